"""Who is at a shared table. It lasts from one fight to the next."""

import secrets
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.files.text import fold, is_control
from tiltyard.table.refusals import MissingError

HOST = 0
MAX_PEOPLE = 64
LONGEST_NAME = 40


class Brought(BaseModel):
    """A character that somebody offers for their seat, until the host admits it."""

    person: int
    system: str
    character: dict[str, Any]


class Roster(BaseModel):
    table: str = Field(default_factory=lambda: secrets.token_hex(12))
    """Unguessable, since whoever knows it may watch and join."""
    names: dict[int, str] = {HOST: "Host"}
    digests: dict[str, int] = {}
    """Each guest, by the digest of their token. The token itself is not kept."""
    joined: int = 0
    holders: dict[int, int] = {}
    """The person in each seat. A seat that has neither person nor bot is open."""
    brought: dict[int, Brought] = {}
    """By seat."""
    earlier_fights: list[int] = []
    version: int = 0
    epoch: int = 0
    """Rises whenever a question may come round again, so that its id does not."""
    withdrawals: dict[int, int] = {}
    """How many plans each seat has withdrawn from the present question."""
    revision: int = 0
    """Of the fight's record when this was saved. Another means that it was played elsewhere."""

    def seats_of(self, person: int | None) -> list[int]:
        return sorted(seat for seat, holder in self.holders.items() if holder == person)

    def guest_with(self, token: str) -> int | None:
        return self.digests.get(_digest(token))

    def name(self, person: int) -> str:
        if person not in self.names:
            raise MissingError(f"there is no person {person} at this table.")
        return self.names[person]

    def admit(self, name: str) -> tuple[int, str]:
        """A new guest's number and token."""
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
        for other, taken in self.names.items():
            if other != person and fold(taken) == fold(name):
                raise InputError(f"somebody here is called {taken!r} already. Choose another name.")
        self.names[person] = name

    def dismiss(self, person: int) -> None:
        del self.names[person]
        self.digests = {key: guest for key, guest in self.digests.items() if guest != person}


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
