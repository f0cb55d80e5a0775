"""Names as people type them, in which case and separators do not count."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tiltyard.engine.errors import InputError, shown, suggest

_SEPARATORS = re.compile(r"[\s_-]+")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """The form in which names and actions are compared: case and separators do not count."""
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()


def match(given: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that `given` spells, or an error that offers the nearest."""
    known = {fold(name): name for name in names}
    if fold(given) not in known:
        raise InputError(f"there is no {what} {shown(given)}. {suggest(given, known.values())}")
    return known[fold(given)]


def group_name(name: str) -> str:
    """Drop a name's number, so that "Goblin 2" gives "Goblin"."""
    return re.sub(r" \d+$", "", name)


def is_control(character: str) -> bool:
    """Whether a terminal would act on this character instead of showing it."""
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
