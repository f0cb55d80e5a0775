"""An encounter before validation: its `count`s, and the changes that `--set` makes to it."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tiltyard.engine.content import tidy_key, tidy_keys
from tiltyard.engine.errors import InputError, nearest
from tiltyard.engine.setup import MAX_COMBATANTS
from tiltyard.engine.text import fold, match

Table = dict[str, Any]


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """From `KEY=VALUE` texts."""
    settings = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {text}: write KEY=VALUE, as in NAME.FIELD=4 or rules.RULE=4.")
        settings[key.strip()] = parse_value(value.strip())
    return settings


def parse_value(text: str) -> Any:
    """A value as TOML reads it, or else the bare word."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


class Draft:
    """An encounter as it was written, open to change."""

    def __init__(self, written: Table, source: str) -> None:
        self.written, self._source = written, source
        self._set_by: dict[tuple[str, ...], str] = {}
        listed = written.get("combatants")
        if not (isinstance(listed, list) and listed and all(type(c) is dict for c in listed)):
            typo = listed is None and nearest("combatants", written)
            hint = f" Is {typo!r} meant to be 'combatants'?" if typo else ""
            raise InputError(f"{source}: it needs a [[combatants]] table for each combatant.{hint}")

    def expanded(self) -> Table:
        """With a table of its own for each of a `count`."""
        combatants: list[Table] = []
        for group in self.written["combatants"]:
            combatants += self._members(group)
            if len(combatants) > MAX_COMBATANTS:
                raise InputError(f"{self._source}: the limit is {MAX_COMBATANTS} combatants.")
        return {**self.written, "combatants": combatants}

    def origin(self, place: Sequence[str]) -> str:
        """The `--set` or the file that put a value at a place such as ("Ash", "hit_boxes")."""
        return self._set_by.get(tuple(map(fold, place[:2])), self._source)

    def change(self, settings: Mapping[str, Any], resolved: Callable[[], Table]) -> None:
        """Apply settings. `resolved` gives the draft with its defaults and content written out."""
        for key, value in settings.items():
            origin = f"--set {key}"
            tidy = tidy_keys(value, origin)
            names = self._names()
            try:
                table, path = self._target(key, names)
                if len(path) > 1:
                    table[path[0]] = self._written_out(table, path[0], resolved())
                _assign(table, path, tidy)
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
            self._set_by[fold(str(table.get("name"))), fold(path[0])] = origin
            for owner in self._owners(table):
                self._set_by[tuple(map(fold, (*owner, path[0])))] = origin

    def _members(self, group: Table) -> list[Table]:
        member = {key: value for key, value in group.items() if key != "count"}
        count, name = group.get("count", 1), str(group.get("name", "a combatant"))
        if str(count).strip() not in map(str, range(1, MAX_COMBATANTS + 1)):
            raise InputError(
                f"{self.origin([name, 'count'])}: {name!r}, count: it must be a whole number "
                f"from 1 to {MAX_COMBATANTS}, not {count!r}."
            )
        if int(count) == 1 or "name" not in group:
            return [member]
        return [{**member, "name": f"{name} {number + 1}"} for number in range(int(count))]

    def _names(self) -> list[str]:
        groups = self.written["combatants"]
        return [str(one.get("name")) for one in (*groups, *self.expanded()["combatants"])]

    def _owners(self, table: Table) -> list[tuple[str, ...]]:
        if table is self.written:
            return [()]
        if table is self.written.get("rules"):
            return [("rules",)]
        return [(str(one.get("name")),) for one in self._members(table)]

    def _target(self, key: str, names: list[str]) -> tuple[Table, list[str]]:
        """The table that a key is about, and the path within it."""
        parts = key.split(".")
        if len(parts) == 1:
            return self.written, [tidy_key(key)]
        # A name may hold full stops, so the longest that fits wins.
        folded = set(map(fold, names))
        fits = [cut for cut in range(1, len(parts)) if fold(".".join(parts[:cut])) in folded]
        cut = max(fits, default=1)
        owner = match(".".join(parts[:cut]), [*names, "rules"], "combatant called")
        path = [tidy_key(part) for part in parts[cut:]]
        if owner != "rules":
            return self._combatant(owner), path
        if not isinstance(self.written.setdefault("rules", {}), dict):
            raise InputError("the encounter's rules are not a table.")
        return self.written["rules"], path

    def _combatant(self, name: str) -> Table:
        groups: list[Table] = self.written["combatants"]
        for index, group in enumerate(groups):
            if str(group.get("name")) == name:
                return group
            members = self._members(group)
            for member in members:
                if member.get("name") == name:
                    groups[index : index + 1] = members
                    return member
        raise InputError(f"there is no combatant called {name!r}.")

    def _written_out(self, table: Table, field: str, resolved: Table) -> Any:
        if table is self.written.get("rules"):
            whole = resolved["rules"]
        else:
            name = fold(str(self._members(table)[0]["name"]))
            whole = next(one for one in resolved["combatants"] if fold(one["name"]) == name)
        return whole[match(field, whole, "field called")]


def _assign(container: Any, path: Sequence[str], value: Any) -> None:
    step, *rest = path
    key: int | str
    if isinstance(container, list):
        labels = [
            item["name"] if isinstance(item, dict) and "name" in item else str(number)
            for number, item in enumerate(container, start=1)
        ]
        key = labels.index(match(step, labels, "entry called"))
    elif isinstance(container, dict):
        key = match(step, container, "field called") if rest else step
    else:
        raise InputError(f"{container!r} is not a table, so it has no {step!r}.")
    if rest:
        _assign(container[key], rest, value)
    else:
        container[key] = value
