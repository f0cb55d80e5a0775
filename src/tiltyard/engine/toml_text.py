"""JSON values written as TOML, which the standard library can only read."""

import json
import re
from collections.abc import Mapping
from typing import Any


def value(item: Any) -> str:
    """On one line, unless it is text with line breaks, such as a map."""
    if isinstance(item, Mapping):
        pairs = ", ".join(assignment(*pair) for pair in item.items() if pair[1] is not None)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(item, list | tuple):
        return f"[{', '.join(map(value, item))}]"
    if isinstance(item, str) and "\n" in item:
        return '"""\n' + "\n".join(value(line)[1:-1] for line in item.split("\n")) + '"""'
    return json.dumps(item, ensure_ascii=False)


def assignment(key: str, item: Any) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else value(key)} = {value(item)}"


def document(table: Mapping[str, Any], path: str = "") -> str:
    """With a header for each table. Keys that have one must need no quotes."""
    plain, nested = [], []
    for key, item in table.items():
        if isinstance(item, Mapping):
            nested.append(f"\n[{path}{key}]\n{document(item, f'{path}{key}.')}")
        elif isinstance(item, list) and item and all(isinstance(one, Mapping) for one in item):
            nested += [f"\n[[{path}{key}]]\n{document(one, f'{path}{key}.')}" for one in item]
        elif item is not None:
            plain.append(f"{assignment(key, item)}\n")
    return "".join(plain + nested)
