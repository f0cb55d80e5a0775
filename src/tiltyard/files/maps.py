"""Battle maps from other programs, handed to the system that reads them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from tiltyard.engine.errors import InputError, listing
from tiltyard.files import registry
from tiltyard.files.text import read_bytes
from tiltyard.files.toml_text import MAX_MARKS
from tiltyard.files.validation import Checked, reworded

MAX_MAP_BYTES = 100_000_000


def import_file(path: Path) -> dict[str, Any]:
    readers: dict[str, str] = {}
    for name in registry.system_names():
        with suppress(InputError):
            readers = dict.fromkeys(registry.system(name).map_files, name) | readers
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: the name of a map's file ends in {listing(readers)}.")
    return import_data(readers[path.suffix.lower()], read_bytes(path, MAX_MAP_BYTES), str(path))


def import_data(
    system: str, data: bytes, source: str, tokens: Sequence[tuple[int, int]] = ()
) -> dict[str, Any]:
    """Turn a map into the contents of an encounter file, with `Game.import_map`."""
    try:
        return {"system": system, **registry.system(system).import_map(data, source, tokens)}
    except InputError:
        raise
    except ValidationError as error:
        raise reworded(error, BaseModel, {}, lambda _: source) from None
    except ValueError as error:
        raise InputError(f"{source}: {error}.") from None


def read_json(model: type[Checked], data: bytes, kind: str) -> Checked:
    """Read a map that is JSON, within the limits."""
    # A picture, which is nearly all of such a file, has none of these marks.
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_MARKS:
        raise ValueError(f"it has too many keys and values: the limit is {MAX_MARKS:,}")
    try:
        document = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not {kind}, which is JSON: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"is not {kind}, which is JSON: it is not one JSON object")
    return model.model_validate(document)


def note_on(encounter: Mapping[str, Any]) -> str:
    """Say what an import had to leave out, if anything."""
    grid = registry.system(encounter["system"]).form_hints.grid
    return str(encounter.get(grid.imported, {}).get("note", "")) if grid else ""
