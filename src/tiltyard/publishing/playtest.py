"""A finished fight as a short text that a reader sends back. Anybody may have written it.

It is `tiltyard1-` and then, deflated and in base 64, a line of JSON that says which fight was
played, followed by the fight's script. The author's machine remembers each fight that it publishes,
so a playtest can still be read after its encounter has been edited.
"""

import re
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.setup import Spent
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script, write_script
from tiltyard.files.disk import write_file
from tiltyard.files.encounter import Encounter
from tiltyard.files.folders import data_folder
from tiltyard.files.text import read_bytes
from tiltyard.journeys.journey import Journey
from tiltyard.publishing.edition import Edition, PublishedFight, mark, subject_called

FORMAT = 1
MOST_CHARACTERS, MOST_BYTES = 30_000, 300_000
"""Of the text, and of what it unpacks to."""

_START = re.compile(r"tiltyard([0-9]{1,3})-")
_CODE = re.compile(r"[A-Za-z0-9.-]*")
# Chat programs take underscores for italics, and a slash would not survive in every address.
_LAST_DIGITS = b"-."
_DAMAGED = "this playtest is damaged or cut short. Ask for it to be copied again, whole."


class Playtest(BaseModel, defer_build=True):
    name: str = Field(pattern=r"^[a-z0-9-]{0,70}$")
    """That of the published encounter or journey."""
    mark: str = Field(pattern=r"^[0-9a-f]{12}$")
    spent: tuple[Spent, ...] = ()
    script: str = Field(default="", exclude=True)

    def replayed(self, played: PublishedFight) -> tuple[Fight, Journey | None]:
        wear = {"spent": [one.model_dump() for one in self.spent]} if self.spent else {}
        encounter = Encounter.from_dict(played.encounter | wear, "the playtest")
        with suppress(InputError):
            play_script(fight := Fight(encounter, seed=0), self.script)
            if fight.over:
                return fight, played.ahead
        raise InputError(
            f"this playtest does not fit the rules of {encounter.title}, "
            "which may have changed since it was played."
        )


def write_playtest(fight: Fight, edition: Edition, ahead: Journey | None = None) -> str:
    place = edition.places.get(marked := mark(fight.opening, ahead))
    about = Playtest(
        name=place.name if place else "", mark=marked, spent=fight.opening.game.setup.spent
    )
    moves = write_script(fight).split("\n")[1:]
    packed = zlib.compress(
        "\n".join([about.model_dump_json(exclude_defaults=True), *moves]).encode(), 9
    )
    # It then ends in a letter, which nothing will take for a sentence's punctuation.
    padded = packed + bytes(3 - len(packed) % 3)
    return f"tiltyard{FORMAT}-{b64encode(padded, _LAST_DIGITS).decode()}"


def holds_playtest(text: str) -> bool:
    return bool(_START.search(text))


def read_playtest(text: str) -> Playtest:
    """Read a link or a text, which may have been wrapped or quoted, with other words around it."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a playtest has at most {MOST_CHARACTERS:,} characters.")
    # The page's own address comes before the #, and could be anything.
    text = re.sub(r"[\s>]+", "", text)
    if not (start := re.search(f"#{_START.pattern}", text) or _START.search(text)):
        raise InputError(f"that is not a playtest, which begins with tiltyard{FORMAT}-.")
    if int(start[1]) > FORMAT:
        raise InputError("this playtest comes from a newer Tiltyard than this one.")
    code = next(_CODE.finditer(text, start.end()))[0]
    packed, inflating = b64decode(code[: len(code) // 4 * 4], _LAST_DIGITS), zlib.decompressobj()
    with suppress(ValueError, zlib.error):
        about, _, script = inflating.decompress(packed, MOST_BYTES).decode().partition("\n")
        if inflating.eof:
            return Playtest.model_validate_json(about).model_copy(update={"script": script})
    raise InputError(_DAMAGED)


def remember(edition: Edition) -> None:
    """Keep the fights of a page, among the user's data, for the playtests that will come back."""
    for marked in edition.places:
        (file := _remembered(marked)).parent.mkdir(parents=True, exist_ok=True)
        fight = edition.fight(marked)
        assert fight
        write_file(file, fight.model_dump_json().encode(), replace=True)


def fight_of(playtest: Playtest, source: str | None = None) -> PublishedFight:
    """Find what was played: in `source`, in what this machine has published, or by its name."""
    if source is None and (file := _remembered(playtest.mark)).is_file():
        with suppress(ValueError):
            return PublishedFight.model_validate_json(read_bytes(file))
    for name in [source] if source else [playtest.name, f"{playtest.name}.toml"]:
        with suppress(*([] if source else [InputError])):
            if found := Edition.of([subject_called(name)]).fight(playtest.mark):
                return found
    called = f"of {playtest.name!r} " if playtest.name else ""
    if source:
        raise InputError(f"this playtest {called}was not played on {source} as it now stands.")
    raise InputError(
        f"this playtest {called}is of a fight that was not published from this machine. "
        "Name its encounter or journey with --encounter, and any system of your own with "
        "--system-file."
    )


def _remembered(marked: str) -> Path:
    return data_folder() / "published" / f"{marked}.json"
