"""JSON values written as TOML, which the standard library can only read.

Libraries that write it cannot put a table on one line, as a correction and `--set` need.
"""

import datetime
import json
import re
from collections.abc import Mapping
from typing import Any


def value(item: Any) -> str:
    """On one line, unless it is itself text with line breaks, such as a map."""
    if isinstance(item, str) and "\n" in item:
        return '"""\n' + "\n".join(_json(line)[1:-1] for line in item.split("\n")) + '"""'
    return _one_line(item)


def assignment(key: str, item: Any) -> str:
    return f"{_key(key)} = {value(item)}"


def document(table: Mapping[str, Any], path: str = "") -> str:
    """With a header for each table. TOML has no null, and says the same by leaving a key out."""
    plain, nested = [], []
    for key, item in table.items():
        header = path + _key(key)
        if isinstance(item, Mapping):
            nested.append(f"\n[{header}]\n{document(item, f'{header}.')}")
        elif isinstance(item, list) and item and all(isinstance(one, Mapping) for one in item):
            nested += [f"\n[[{header}]]\n{document(one, f'{header}.')}" for one in item]
        elif item is not None:
            plain.append(f"{assignment(key, item)}\n")
    return "".join(plain + nested).removeprefix("" if path else "\n")


def _one_line(item: Any) -> str:
    if isinstance(item, Mapping):
        pairs = [f"{_key(key)} = {_one_line(one)}" for key, one in item.items() if one is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    if isinstance(item, list | tuple):
        return f"[{', '.join(map(_one_line, item))}]"
    if isinstance(item, float | datetime.date | datetime.time):
        return str(item)
    return _json(item)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _json(key)


def _json(item: Any) -> str:
    # The one character that JSON leaves bare and TOML does not.
    return json.dumps(item, ensure_ascii=False).replace("\x7f", r"\u007f")
