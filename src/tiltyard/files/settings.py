"""An encounter before validation: its `count`s, and the changes that `--set` makes to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tiltyard.engine.coercion import read_number
from tiltyard.engine.errors import InputError, blaming, nearest, shown
from tiltyard.engine.names import fold, group_name, match
from tiltyard.engine.setup import MAX_COMBATANTS
from tiltyard.files.content import check_entry_size, tidy_key, tidy_keys
from tiltyard.files.toml_text import parse_toml

TomlTable = dict[str, Any]
Origins = dict[tuple[str, ...], str]
"""Where values came from, by folded name and field, or by name alone for a whole combatant."""

_COUNTS = range(1, MAX_COMBATANTS + 1)


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts."""
    settings: dict[str, Any] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {text}: write KEY=VALUE, as in NAME.FIELD=4 or rules.RULE=4.")
        # A key that is given again takes its later place, since settings apply in order.
        settings.pop(key.strip(), None)
        settings[key.strip()] = parse_value(value.strip())
    return settings


def parse_value(text: str) -> Any:
    """Read a value as TOML, or else as a bare word."""
    with suppress(InputError):
        table = parse_toml(f"value = {text}", "the value")
        # What follows a # or a line break would otherwise be dropped without a word.
        if len(table) == 1 and ("#" not in text or text.endswith(tuple("\"']}"))):
            return table["value"]
    return text


def split_key(key: str, names: Iterable[str]) -> tuple[str, list[str]]:
    """Split a `--set` key into its owner, if it has one, and the path of a field."""
    parts, folded = key.split("."), set(map(fold, names))
    # A name may hold full stops, so the longest that fits wins.
    fits = [cut for cut in range(1, len(parts)) if fold(".".join(parts[:cut])) in folded]
    cut = max(fits, default=min(1, len(parts) - 1))
    return ".".join(parts[:cut]), list(map(tidy_key, parts[cut:]))


def read_count(given: object) -> int:
    """Read a combatant's `count`, or raise a `ValueError`."""
    count = read_number(given) if isinstance(given, str) else given
    if isinstance(count, int | float) and count is not True and count in _COUNTS:
        return int(count)
    raise ValueError(f"it must be a whole number from 1 to {MAX_COMBATANTS}, not {shown(given)}")


class RawEncounter:
    """An encounter as it was written, open to change."""

    def __init__(self, written: TomlTable, source: str, origins: Origins | None = None) -> None:
        self.written, self._source = written, source
        self._set_by = dict(origins or {})
        listed = written.get("combatants")
        if not (isinstance(listed, list) and listed and all(type(c) is dict for c in listed)):
            typo = listed is None and nearest("combatants", written)
            hint = f" Is {typo!r} meant to be 'combatants'?" if typo else ""
            raise InputError(f"{source}: it needs a [[combatants]] table for each combatant.{hint}")

    def expanded(self) -> TomlTable:
        """Give each member of a `count` a table of its own, and each side its first spelling."""
        combatants: list[TomlTable] = []
        for group in self.written["combatants"]:
            check_entry_size(group, f"{self._source}: {shown(group.get('name'))}")
            combatants += self._members(group)
            if len(combatants) > MAX_COMBATANTS:
                raise InputError(f"{self._source}: the limit is {MAX_COMBATANTS} combatants.")
        sides: dict[str, str] = {}
        for one in combatants:
            if isinstance(side := one.get("side"), str):
                one["side"] = sides.setdefault(fold(side), side)
        return {**self.written, "combatants": combatants}

    def origin(self, place: Sequence[str]) -> str:
        """Name the `--set`, cell or file that put a value at a place such as ("Ash", "hp")."""
        if not place:
            return self._source
        name, *field = map(fold, place[:2])
        group = group_name(name)
        keys = (name, *field), (name,), (group, *field), (group,)
        # A group's members have no row of their own, and a setting names each member itself.
        usable = keys if (group,) in self._set_by else keys[:2]
        return next((self._set_by[key] for key in usable if key in self._set_by), self._source)

    def change(self, settings: Mapping[str, Any], resolved: Callable[[], TomlTable]) -> None:
        """Apply settings. `resolved` gives the encounter with defaults and content filled in."""
        for key, value in settings.items():
            origin = f"--set {key}"
            tidy = tidy_keys(value, origin)
            names = self._names()
            with blaming(origin):
                tables, path = self._target(key, names)
                for table in tables:
                    whole = self._resolved(table, resolved()) if len(path) > 1 else table
                    assign(table, whole, path, tidy)
            for table in tables:
                self._set_by[fold(str(table.get("name"))), fold(path[0])] = origin
                for owner in self._owners(table):
                    self._set_by[tuple(map(fold, (*owner, path[0])))] = origin

    def _members(self, group: TomlTable) -> list[TomlTable]:
        member = {key: value for key, value in group.items() if key != "count"}
        name = str(group.get("name", "a combatant"))
        try:
            count = read_count(group.get("count", 1))
        except ValueError as error:
            origin = self.origin([name, "count"])
            raise InputError(f"{origin}: {shown(name)}, count: {error}.") from None
        if count == 1 or not isinstance(group.get("name"), str):
            return [member]
        return [{**member, "name": f"{name} {number + 1}"} for number in range(count)]

    def _names(self) -> list[str]:
        groups = self.written["combatants"]
        everyone = (*groups, *self.expanded()["combatants"])
        return [*map(_stem, groups), *(str(one.get("name")) for one in everyone)]

    def _owners(self, table: TomlTable) -> list[tuple[str, ...]]:
        if table is self.written:
            return [()]
        if table is self.written.get("rules"):
            return [("rules",)]
        return [(str(one.get("name")),) for one in self._members(table)]

    def _target(self, key: str, names: list[str]) -> tuple[list[TomlTable], list[str]]:
        """Find the tables that a key is about, and the path within each."""
        if "." not in key:
            if tidy_key(key) in ("system", "combatants"):
                raise InputError("only the file can say that. Write NAME.FIELD or rules.RULE.")
            return [self.written], [tidy_key(key)]
        owner, path = split_key(key, names)
        owner = match(owner, [*names, "rules"], "combatant called")
        if owner != "rules":
            return self._combatants(owner, path[0]), path
        if not isinstance(self.written.setdefault("rules", {}), dict):
            raise InputError("the encounter's rules are not a table.")
        return [self.written["rules"]], path

    def _combatants(self, name: str, field: str) -> list[TomlTable]:
        """Find the one combatant with this name, or else the whole group."""
        groups: list[TomlTable] = self.written["combatants"]
        for index, group in enumerate(groups):
            members = self._members(group)
            if found := _called(name, members):
                if len(members) == 1:
                    return [group]
                groups[index : index + 1] = members
                return found
        if whole := _called(name, groups):
            return whole
        if field in ("count", "name"):
            raise InputError(f"the members of {name!r} are listed singly, so it has no {field}.")
        return [group for group in groups if fold(_stem(group)) == fold(name)]

    def _resolved(self, table: TomlTable, resolved: TomlTable) -> TomlTable:
        if table is self.written.get("rules"):
            return dict(resolved["rules"])
        return _called(str(self._members(table)[0]["name"]), resolved["combatants"])[0]


def _called(name: str, tables: Iterable[TomlTable]) -> list[TomlTable]:
    return [table for table in tables if fold(str(table.get("name"))) == fold(name)]


def _stem(combatant: TomlTable) -> str:
    """Drop a name's number, since a group is still known by the rest once it is split up."""
    return group_name(str(combatant.get("name")))


def assign(written: Any, whole: Any, path: Sequence[str], value: Any) -> None:
    """Set a value within `written`. `whole` is the same data with its defaults and named content,
    from which only the parts on the path are copied."""
    step, *rest = path
    key: Any
    if isinstance(whole, list):
        labels = [
            item["name"] if isinstance(item, dict) and "name" in item else str(number)
            for number, item in enumerate(whole, start=1)
        ]
        key = labels.index(match(step, labels, "entry called"))
    elif isinstance(whole, dict):
        key = match(step, whole, "field called") if rest else step
    else:
        raise InputError(f"{whole!r} is not a table, so it has no {step!r}.")
    if not rest:
        written[key] = value
        return
    part, full = written[key] if isinstance(written, list) else written.get(key), whole[key]
    is_spelt_out = type(part) is type(full) and (type(part) is not list or len(part) == len(full))
    # A copy either way, since the members of a group that has been split up share their tables.
    written[key] = _without_nulls(part if is_spelt_out else full)
    assign(written[key], full, rest, value)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
