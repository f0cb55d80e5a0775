"""Encounters: finding one, reading it, and binding its system's rules to it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tiltyard.engine.errors import InputError, blaming, suggest
from tiltyard.engine.field_types import models_in, types_by_key
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold
from tiltyard.engine.setup import Combatant, Setup, combatants_alone
from tiltyard.files import registry
from tiltyard.files.content import Library, check_entry_size, tidy_key, tidy_keys
from tiltyard.files.dry_run import refuse_hidden_state
from tiltyard.files.original import ROSTER_CHANGES, Original, RosterRead, changed_rows
from tiltyard.files.rosters import sheets
from tiltyard.files.settings import RawEncounter, TomlTable
from tiltyard.files.text import EmbeddedFile, TextFile, read_bytes, read_text
from tiltyard.files.toml_text import parse_toml
from tiltyard.files.validation import reworded, validated
from tiltyard.notebooks import DrawnInNotebooks


class Encounter(DrawnInNotebooks):
    """Who fights, under which system and house rules. Immutable."""

    def __init__(self, game: AnyGame, written: Mapping[str, Any] | None = None) -> None:
        self.game = game
        self._written = written
        self._original = Original()

    @classmethod
    def from_dict(
        cls,
        data: Mapping[str, Any],
        source: str = "the encounter",
        settings: Mapping[str, Any] | None = None,
    ) -> "Encounter":
        """Read the contents of an encounter file. `settings` are keyed as `--set` keys them."""
        written = tidy_keys(data, source)
        return cls.of_system(_system_of(written, source), written, source, settings)

    @classmethod
    def of_system(
        cls,
        system: type[AnyGame],
        data: Mapping[str, Any],
        source: str = "the encounter",
        settings: Mapping[str, Any] | None = None,
    ) -> "Encounter":
        """Read an encounter for a given system, which need not be registered."""
        written = tidy_keys(data, source)
        if "roster" in written:
            # Text may come from anybody, and must not be able to have a file read.
            raise InputError(
                f"{source}: only an encounter file that is opened by its path can name a roster. "
                "List the combatants, or add the spreadsheet in the browser's builder."
            )
        return _checked(system, RawEncounter(written, source), settings)

    @classmethod
    def from_toml(
        cls, text: str, source: str = "the encounter", settings: Mapping[str, Any] | None = None
    ) -> "Encounter":
        return cls.from_dict(parse_toml(text, source), source, settings)._read_from(Original(text))

    @property
    def system(self) -> str:
        return str(self.game.setup.system)

    @property
    def title(self) -> str:
        return str(self.game.setup.title or " against ".join(self.game.sides))

    def to_dict(self) -> dict[str, Any]:
        """Give every field as JSON values, with counts expanded and named content written out."""
        return dict(self.game.setup.model_dump(mode="json", exclude_none=True))

    def as_written(self) -> dict[str, Any]:
        """Give what its file says, with any settings and a roster's rows. Names and counts stay."""
        return deepcopy(dict(self._written)) if self._written else self.to_dict()

    def to_toml(self, folder: str | PathLike[str] | None = None) -> str:
        """Write `as_written` as TOML, with the comments and layout that its file had.

        Given the `folder` that the file is for, it names its roster. Otherwise it lists the rows.
        """
        return self._original.rewritten(self.as_written(), None if folder is None else Path(folder))

    def changed(self, settings: Mapping[str, Any]) -> "Encounter":
        """Make a copy with some fields set anew, as in `{"Ash.hit_boxes": 4}`."""
        written = self._written or self.to_dict()
        copy = Encounter.of_system(type(self.game), written, self.title, settings)
        return copy._read_from(self._original)

    def read_combatant(self, table: Mapping[str, Any], source: str) -> Combatant:
        """Validate one combatant of this system by itself, and look up its named content."""
        model = combatants_alone(self.game.setup_model)
        given = tidy_keys(table, source)
        if "count" in given:
            raise InputError(f"{source}: it cannot have a count. Give one at a time.")
        check_entry_size(given, source)
        sides = {fold(side): side for side in self.game.sides}
        if isinstance(side := given.get("side"), str):
            given["side"] = sides.get(fold(side), side)
        library = Library(self.system, self.game.folder())
        alone = validated(model, {"combatants": [given]}, source, library)
        combatant: Combatant = dict(alone)["combatants"][0]
        return combatant

    def with_combatant(self, combatant: Combatant, source: str) -> "Encounter":
        """Make a copy with one more seat, after all the others."""
        data = self.to_dict()
        data["combatants"].append(combatant.model_dump(mode="json", exclude_none=True))
        return Encounter.of_system(type(self.game), data, source)

    def _read_from(self, original: Original) -> "Encounter":
        self._original = original
        return self

    def __repr__(self) -> str:
        return f"<Encounter {self.title!r} ({self.system})>"

    def __copy__(self) -> "Encounter":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A game holds caches and functions, so a worker process builds its own.
        system = registry.portable(type(self.game))
        return _rebuild, (system, self.game.setup, self._written, self._original)


def _system_of(written: TomlTable, source: str) -> type[AnyGame]:
    """Find the system that an encounter names, and put its registered spelling in `written`."""
    with blaming(source):
        if not isinstance(written.get("system"), str):
            known = suggest("", registry.system_names())
            raise InputError(f'it needs a line such as system = "NAME". {known}')
        written["system"] = name = registry.system_name(written["system"])
    return registry.system(name)


def _checked(
    system: type[AnyGame], raw: RawEncounter, settings: Mapping[str, Any] | None
) -> Encounter:
    library = Library(str(raw.written.get("system")), system.folder())

    def validate() -> Any:
        expanded = raw.expanded()
        try:
            return system.setup_model.model_validate(expanded, context=library)
        except ValidationError as error:
            raise reworded(error, system.setup_model, expanded, raw.origin) from None

    for key in settings or ():
        _check_owner(key, system.setup_model, raw)
    raw.change(settings or {}, lambda: validate().model_dump(mode="json"))
    game = system(validate())
    refuse_hidden_state(game)
    return Encounter(game, raw.written)


def _check_owner(key: str, setup: type[Setup], raw: RawEncounter) -> None:
    """Refuse a combatant's field or a house rule that is set without saying whose it is."""
    field, top = tidy_key(key), types_by_key(setup)
    if field in top:
        return
    first = raw.written["combatants"][0].get("name", "NAME")
    for owner, part in ((first, "combatants"), ("rules", "rules")):
        if any(field in types_by_key(model) for model in models_in(top[part])):
            raise InputError(f"--set {key}: say whose it is, as in {owner}.{field}.")


def _rebuild(
    system: type[AnyGame], setup: Any, written: Mapping[str, Any] | None, original: Original
) -> Encounter:
    return Encounter(system(setup), written)._read_from(original)


def load(
    encounter: str | PathLike[str] | EmbeddedFile, settings: Mapping[str, Any] | None = None
) -> Encounter:
    """Read a file, a roster, a shipped example, or a system's default example."""
    file = encounter if isinstance(encounter, EmbeddedFile) else locate(encounter)
    if isinstance(file, EmbeddedFile):
        return Encounter.from_toml(file.text, file.source, settings)
    if file.suffix.lower() in (*sheets.READ, *sheets.NOT_READ):
        return _roster_alone(file, dict(settings or {}))
    source = str(file) if file == Path(str(encounter)) else file.stem
    text = read_text(file)
    written = tidy_keys(parse_toml(text, source), source)
    return _from_file(written, text, file.parent, source, settings)


def _roster_alone(file: Path, settings: dict[str, Any]) -> Encounter:
    if "system" not in settings:
        # If the file is missing or cannot be read, that is the first thing to say.
        sheets.read_sheets(read_bytes(file), str(file))
        raise InputError(
            f"{file}: a roster does not say which system it is for. Add --set system=NAME, or name "
            f'it in an encounter file, as roster = "{file.name}". '
            + suggest("", registry.system_names())
        )
    choices: TomlTable = {
        key: settings.pop(key) for key in ("sheet", "only", "ignore") if key in settings
    }
    written = {"system": settings.pop("system"), "roster": {"file": file.name, **choices}}
    return _from_file(written, "", file.parent, str(file), settings)


def _from_file(
    written: TomlTable, text: str, folder: Path, source: str, settings: Mapping[str, Any] | None
) -> Encounter:
    """Read an encounter that came from a file in `folder`, and so may name rosters."""
    system = _system_of(written, source)
    if "roster" not in written:
        return _checked(system, RawEncounter(written, source), settings)._read_from(Original(text))
    from tiltyard.files.rosters.roster import read_rosters

    library = Library(written["system"], system.folder())
    named = written.pop("roster")
    roster = read_rosters(named, folder, system.setup_model, library, source)
    rows = changed_rows(roster, written.pop(ROSTER_CHANGES, {}), source)
    if isinstance(listed := written.setdefault("combatants", []), list):
        listed += rows
    original = Original(text, RosterRead(named, folder.resolve(), roster.tables))
    try:
        encounter = _checked(system, RawEncounter(written, source, roster.origins), settings)
    except InputError as error:
        raise InputError("\n".join([str(error), *roster.advice])) from None
    return encounter._read_from(original)


def locate(encounter: str | PathLike[str]) -> TextFile:
    """Find the file that a path, an example's name or a system's name stands for."""
    path = Path(encounter)
    if not isinstance(encounter, str) or path.suffix or path.name != encounter:
        return path
    with suppress(OSError):
        if path.is_file():
            return path
    known = []
    for name, file in _shipped(encounter):
        if fold(name) == fold(encounter):
            return file
        known.append(name)
    hint = suggest(encounter, known)
    here = {file.name for file in Path().glob("*")}
    if meant := [encounter + end for end in (".toml", *sheets.READ) if encounter + end in here]:
        hint = f"Did you mean {meant[0]!r}?"
    elif f"{encounter}.py" in here:
        hint = f"To load your own, add --system-file {encounter}.py."
    raise InputError(f"there is no file, example or system called {encounter!r}. {hint}")


def _shipped(wanted: str) -> Iterator[tuple[str, TextFile]]:
    """Yield every name that stands for an example, lazily, since each system costs an import."""
    for system in sorted(registry.system_names(), key=lambda name: fold(name) != fold(wanted)):
        try:
            examples = registry.examples(system)
        except InputError:
            if fold(system) == fold(wanted):
                raise
            continue
        if examples:
            yield system, next(iter(examples.values()))
        elif fold(system) == fold(wanted):
            raise registry.no_example_error(system)
        yield from examples.items()
