"""Encounters: finding one, reading it, and binding its system's rules to it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError, create_model

from tiltyard.engine import registry
from tiltyard.engine.complaints import complain
from tiltyard.engine.content import Library, tidy_keys
from tiltyard.engine.errors import InputError, suggest
from tiltyard.engine.game import AnyGame
from tiltyard.engine.notebooks import DrawnInNotebooks
from tiltyard.engine.settings import Draft
from tiltyard.engine.setup import Combatant
from tiltyard.engine.text import Embedded, TextFile, fold, parse_toml, read_text


class Encounter(DrawnInNotebooks):
    """Who fights, under which system and house rules. Immutable."""

    def __init__(self, game: AnyGame, written: Mapping[str, Any] | None = None) -> None:
        self.game = game
        self._written = written

    @classmethod
    def from_dict(
        cls,
        data: Mapping[str, Any],
        source: str = "the encounter",
        settings: Mapping[str, Any] | None = None,
    ) -> "Encounter":
        """From the contents of an encounter file. `settings` are keyed as `--set` keys them."""
        written = tidy_keys(data, source)
        try:
            if not isinstance(written.get("system"), str):
                known = suggest("", registry.system_names())
                raise InputError(f'it needs a line such as system = "NAME". {known}')
            written["system"] = name = registry.system_name(written["system"])
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        return cls.of_system(registry.system(name), written, source, settings)

    @classmethod
    def of_system(
        cls,
        system: type[AnyGame],
        data: Mapping[str, Any],
        source: str = "the encounter",
        settings: Mapping[str, Any] | None = None,
    ) -> "Encounter":
        """As `from_dict`, for a system that is at hand and need not be installed."""
        written = tidy_keys(data, source)
        library = Library(str(written.get("system")), system.folder())

        def validate(draft: Draft) -> Any:
            expanded = draft.expanded()
            try:
                return system.setup_model.model_validate(expanded, context=library)
            except ValidationError as error:
                raise complain(error, system.setup_model, expanded, draft.origin) from None

        draft = Draft(written, source)
        draft.change(settings or {}, lambda: validate(draft).model_dump(mode="json"))
        return cls(system(validate(draft)), draft.written)

    @classmethod
    def from_toml(
        cls, text: str, source: str = "the encounter", settings: Mapping[str, Any] | None = None
    ) -> "Encounter":
        return cls.from_dict(parse_toml(text, source), source, settings)

    @property
    def system(self) -> str:
        return str(self.game.setup.system)

    @property
    def title(self) -> str:
        return str(self.game.setup.title or " against ".join(self.game.sides))

    def to_dict(self) -> dict[str, Any]:
        """Every field as JSON values, with counts expanded and named content written out."""
        return dict(self.game.setup.model_dump(mode="json", exclude_none=True))

    def changed(self, settings: Mapping[str, Any]) -> "Encounter":
        """A copy with some fields set anew, as in `{"Ash.hit_boxes": 4}`."""
        written = self._written or self.to_dict()
        return Encounter.of_system(type(self.game), written, self.title, settings)

    def read_combatant(self, table: Mapping[str, Any], source: str) -> Combatant:
        """One combatant of this system, checked by itself and with named content looked up."""
        listing: Any = self.game.setup_model.model_fields["combatants"].annotation
        model, data = create_model("Alone", combatants=listing), [tidy_keys(table, source)]
        if "count" in data[0]:
            raise InputError(f"{source}: it cannot have a count. Give one at a time.")
        library = Library(self.system, self.game.folder())
        try:
            alone = model.model_validate({"combatants": data}, context=library)
        except ValidationError as error:
            raise complain(error, model, {"combatants": data}, lambda _: source) from None
        combatant: Combatant = dict(alone)["combatants"][0]
        return combatant

    def with_combatant(self, combatant: Combatant, source: str) -> "Encounter":
        """A copy with one more seat, after all the others."""
        data = self.to_dict()
        data["combatants"].append(combatant.model_dump(mode="json", exclude_none=True))
        return Encounter.of_system(type(self.game), data, source)

    def __repr__(self) -> str:
        return f"<Encounter {self.title!r} ({self.system})>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A game holds caches and functions, so a worker process builds its own.
        return _rebuild, (type(self.game), self.game.setup, self._written)


def _rebuild(system: type[AnyGame], setup: Any, written: Mapping[str, Any] | None) -> Encounter:
    return Encounter(system(setup), written)


def load(
    encounter: str | PathLike[str] | Embedded, settings: Mapping[str, Any] | None = None
) -> Encounter:
    """Read a file, a shipped example, or a system's default example."""
    file = encounter if isinstance(encounter, Embedded) else locate(encounter)
    by_name = isinstance(file, Path) and file != Path(str(encounter))
    return Encounter.from_toml(read_text(file), file.stem if by_name else str(file), settings)


def locate(encounter: str | PathLike[str]) -> TextFile:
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
    if f"{encounter}.py" in map(str, Path().glob("*.py")):
        hint = f"To load your own, add --system-file {encounter}.py."
    raise InputError(f"there is no file, example or system called {encounter!r}. {hint}")


def _shipped(wanted: str) -> Iterator[tuple[str, TextFile]]:
    """Every name that stands for an example. Lazy, since each system costs an import."""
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
            raise registry.without_example(system)
        yield from examples.items()
