"""The entries of a fight's journal. With its encounter and seed, they are the whole fight."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Acted:
    """A choice made, or a plan sealed."""

    seat: int
    action: str
    kind: Literal["acted"] = "acted"


@dataclass(frozen=True)
class Rolled:
    faces: tuple[int, ...]
    typed: bool
    """The faces came from real dice or a script, not from the seed."""
    kind: Literal["rolled"] = "rolled"


@dataclass(frozen=True)
class Noted:
    """A remark for the log that changes nothing, such as the mark that an undo leaves."""

    text: str
    kind: Literal["noted"] = "noted"


Entry = Acted | Rolled | Noted
