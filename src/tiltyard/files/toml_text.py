"""Reading TOML as people type it, and writing JSON values as TOML.

TOML has no null, and says the same by leaving a key out. tomlkit is imported late, since most
commands write nothing.
"""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tiltyard.engine.errors import InputError, shown

MAX_NESTING = 12
MAX_MARKS = 300_000
"""Each key, value and table costs one of the marks `=,.[{`, and tomllib up to a kilobyte."""

# A closing quote is optional, so that no stretch of a broken file is scanned twice. Groups are
# atomic and not possessive, since Python before 3.11.5 matches `(...)*+` wrongly.
TEXT_OR_COMMENT = (
    r'"""(?>(?:[^"\\]++|\\[\s\S]|"(?!""))*)"{0,5}'
    r"|'''(?>(?:[^']++|'(?!''))*)'{0,5}"
    r'|"(?>(?:[^"\\\n]++|\\.)*)"?'
    r"|'[^'\n]*+'?"
    r"|#.*"
)
_SLIP = (
    rf"(?m){TEXT_OR_COMMENT}"
    r"|(?<==)(?P<gap>[ \t]*+)(?P<value>[+-]?\d++,\d++|(?i:true|false));?(?=[ \t]*+(?:#|$))"
    r"|(?P<words>\w[\w-]*+(?>(?:[ \t]++[\w-]++)*))(?P<ending>[ \t]*+(?:[=.]|\]\]?[ \t]*+(?:#|$)))?"
)


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """Parse a text within the limits. The slips that `repaired` mends are accepted."""
    bare = re.sub(TEXT_OR_COMMENT, "_", text)
    if sum(map(bare.count, "=,.[{")) > MAX_MARKS:
        raise InputError(f"{source}: it has too many keys and values: the limit is {MAX_MARKS:,}.")
    if re.search(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_NESTING + 1}}}", bare):
        raise InputError(f"{source}: tables are nested more than {MAX_NESTING} deep.")
    # Python can neither read nor print a number of some thousands of digits.
    if re.search(r"(?<!\w)\w{200}", bare):
        raise InputError(f"{source}: it has a number or a key that is far too long.")
    try:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
        return tomllib.loads(text := repaired(text))
    except tomllib.TOMLDecodeError as error:
        hint = _hint(text, str(error))
        raise InputError(f"{source}: is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InputError(f"{source}: its brackets are nested too deeply.") from None


def repaired(text: str) -> str:
    """Put quotes round `Hit Boxes` and `1,5`, and write `True` in small letters. No line moves."""

    def repair(found: re.Match[str]) -> str:
        if given := found["value"]:
            return found["gap"] + (f'"{given}"' if "," in given else given.lower())
        words = found["words"]
        if found["ending"] and words[0].isalpha() and not re.fullmatch(r"[A-Za-z0-9_-]+", words):
            return f'"{words}"{found["ending"]}'
        return found[0]

    return re.sub(_SLIP, repair, text)


def _hint(text: str, error: str) -> str:
    if not (place := re.search(r"line (\d+), column (\d+)\)$", error)):
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    character = line[int(place[2]) - 1 :][:1]
    # Word processors swap in curly quotes and odd spaces, which are hard to spot by eye.
    if not (character.isascii() or character.isalnum()):
        name = unicodedata.name(character, repr(character)).lower()
        return f" That character is a {name}: type a plain one in its place."
    if line.startswith("```"):
        return " Remove the ``` lines that came with a copied block."
    if error.startswith(("Expected '='", "Invalid statement")):
        return f" Write {shown(line.strip())} as KEY = VALUE, or begin it with # if it is a note."
    if error.startswith("Invalid value") and character.isalpha():
        return f" Put quotes round the text in {shown(line.strip())}."
    return f" The line is {shown(line.strip())}."


def value(item: Any) -> str:
    """Write a value on one line, unless it is itself text with line breaks, such as a map."""
    return str(as_item(item).as_string())


def assignment(key: str, item: Any) -> str:
    import tomlkit

    return f"{tomlkit.key(key).as_string()} = {value(item)}"


def document(table: Mapping[str, Any]) -> str:
    """Write a whole file, with a blank line and a header for each table."""
    import tomlkit

    text = tomlkit.dumps(_with_headers(table)).lstrip("\n")
    return re.sub(rf"({TEXT_OR_COMMENT})|\n+(?=\[)", lambda found: found[1] or "\n\n", text)


def has_headers(item: Any) -> bool:
    """Tell whether `document` writes this value as a table, or as an array of tables."""
    items = item if isinstance(item, list) else [item]
    return bool(items) and all(isinstance(one, Mapping) for one in items)


def as_item(item: Any, *, multiline: bool = True) -> Any:
    """Make the tomlkit item that follows a key's equals sign."""
    import tomlkit

    if isinstance(item, Mapping):
        table = tomlkit.inline_table()
        table.update({k: as_item(v, multiline=False) for k, v in item.items() if v is not None})
        return table
    if isinstance(item, list | tuple):
        array = tomlkit.array()
        array.extend(as_item(one, multiline=False) for one in item)
        return array
    if item is None:
        raise InputError("null cannot be written in TOML, so leave it out.")
    if multiline and isinstance(item, str) and item.find("\n") > 0 and "\r" not in item:
        # A break after the opening quotes is not part of the text, and lines a map's rows up.
        return tomlkit.value('"""\n' + tomlkit.string(item, multiline=True).as_string()[3:])
    return tomlkit.item(item)


def _with_headers(item: Any) -> Any:
    """Leave as plain dicts only the tables that get headers, and put those last."""
    if not has_headers(item):
        return as_item(item)
    if isinstance(item, list):
        return list(map(_with_headers, item))
    keys = sorted(item, key=lambda key: has_headers(item[key]))
    return {key: _with_headers(item[key]) for key in keys if item[key] is not None}
