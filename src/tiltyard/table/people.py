"""The people at a table, who stay from one fight to the next."""

import secrets
from hashlib import sha256
from itertools import count
from typing import Any

from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.names import fold, is_control
from tiltyard.table.errors import ForbiddenError, MissingError

HOST = 0
MAX_PEOPLE = 64
LONGEST_NAME = 40


class CharacterOffer(BaseModel, defer_build=True):
    """A character that somebody offers for their seat, until the host admits it."""

    person: int
    system: str
    character: dict[str, Any]


class People(BaseModel, defer_build=True):
    table: str = Field(default_factory=lambda: secrets.token_hex(12))
    """The table's id. It is unguessable, since whoever knows it may watch and join."""
    names: dict[int, str] = {HOST: "Host"}
    digests: dict[str, int] = {}
    """Each guest, by the digest of their token. The token itself is not kept."""
    joined: int = 0
    holders: dict[int, int] = {}
    """The person in each seat. A seat that has neither person nor bot is open."""
    benched: dict[int, str] = {}
    """The side of each person for whom this fight has no place, so that a later one seats them."""
    claims: dict[int, int] = {}
    """People who say that they are another guest on a new device, and that guest."""
    brought: dict[int, CharacterOffer] = {}
    """The character that is offered for each seat. Some of these offers may have lapsed."""
    earlier_fights: list[int] = []
    version: int = 0
    epoch: int = 0
    """It rises whenever a question may come round again, so that its id does not."""
    withdrawals: dict[int, int] = {}
    """How many plans each seat has withdrawn from the present question."""
    revision: int = 0
    """The fight's revision when this was saved. Another means that it was played elsewhere."""

    def seats_of(self, person: int | None) -> list[int]:
        return sorted(seat for seat, holder in self.holders.items() if holder == person)

    def guest_with(self, token: str) -> int | None:
        return self.digests.get(_digest(token))

    def name(self, person: int) -> str:
        if person not in self.names:
            raise MissingError(f"there is no person {person} at this table.")
        return self.names[person]

    def must_be_self_or_host(self, person: int | None, whom: int) -> None:
        if person != whom:
            must_be_host(person, "do that for somebody else")
        self.name(whom)

    def called(self, given: str) -> int | None:
        return next((one for one, name in self.names.items() if fold(name) == fold(given)), None)

    def admit_claimant(self, namesake: int) -> str:
        """Admit somebody who gave this guest's name, under a numbered one, and give their token."""
        stem = self.names[namesake][: LONGEST_NAME - len(f" {MAX_PEOPLE + 1}")]
        names = (f"{stem} {number}" for number in count(2))
        person, token = self.admit(next(name for name in names if self.called(name) is None))
        self.claims[person] = namesake
        return token

    def replace(self, old: int, new: int) -> None:
        """Dismiss `old`, and give `new` their name, their benched side and their characters."""
        self.names[new] = self.names[old]
        if old in self.benched:
            self.benched[new] = self.benched[old]
        for offer in self.brought.values():
            offer.person = new if offer.person == old else offer.person
        self.dismiss(old)

    def admit(self, name: str) -> tuple[int, str]:
        """Add a guest, and give their number and their token."""
        if len(self.names) >= MAX_PEOPLE:
            raise InputError(f"this table is full, with {MAX_PEOPLE} people. You can still watch.")
        person, token = self.joined + 1, secrets.token_urlsafe(24)
        self.rename(person, name)
        self.joined, self.digests[_digest(token)] = person, person
        return person, token

    def rename(self, person: int, given: str) -> None:
        name = " ".join(given.split())
        if not fold(name) or len(name) > LONGEST_NAME or any(map(is_control, name)):
            raise InputError(f"a name needs 1 to {LONGEST_NAME} characters, all of them printable.")
        if (other := self.called(name)) not in (None, person):
            taken = self.names[other]
            raise InputError(f"somebody here is called {taken!r} already. Choose another name.")
        self.names[person] = name
        self.claims.pop(person, None)

    def dismiss(self, person: int) -> None:
        del self.names[person]
        self.benched.pop(person, None)
        self.claims = {new: old for new, old in self.claims.items() if person not in (new, old)}
        self.digests = {key: guest for key, guest in self.digests.items() if guest != person}


def must_be_host(person: int | None, action: str) -> None:
    if person != HOST:
        raise ForbiddenError(f"only the host can {action}.")


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
