"""Finding a journey file, and reading it into a `Journey`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from tiltyard.engine.errors import InputError, blaming, listing, suggest
from tiltyard.engine.names import fold, match
from tiltyard.files import registry
from tiltyard.files.content import tidy_key, tidy_keys
from tiltyard.files.folders import data_folder
from tiltyard.files.settings import TomlTable, assign, split_key
from tiltyard.files.text import read_text
from tiltyard.files.toml_text import parse_toml
from tiltyard.files.validation import validated
from tiltyard.journeys.file import (
    WRITTEN_STOPS,
    WrittenFight,
    WrittenFind,
    WrittenJourney,
    WrittenRest,
)
from tiltyard.journeys.journey import Journey, Stop
from tiltyard.journeys.stops import fight_stop, find_stop, member_called, with_effect


class StopError(InputError):
    """A fault that shows at one stop, counted from 0."""

    def __init__(self, message: str, stop: int = 0) -> None:
        super().__init__(message)
        self.stop = stop


def own_journeys_folder() -> Path:
    return data_folder() / "journeys"


def own_journeys() -> dict[str, Path]:
    return {file.stem: file for file in sorted(own_journeys_folder().glob("*.toml"))}


def shipped_journeys(system: str) -> dict[str, Path]:
    files = sorted((registry.system(system).folder() / "journeys").glob("*.toml"))
    return {file.stem: file for file in files}


def named_journeys() -> Iterator[tuple[str, Path]]:
    """Yield the user's journeys, then each system's. It is lazy, as a system costs an import."""
    yield from own_journeys().items()
    for system in registry.system_names():
        with suppress(InputError):
            yield from shipped_journeys(system).items()


def catalogue() -> tuple[dict[str, Journey], dict[str, str]]:
    """Every journey that has a name, and the fault of each that cannot be read."""
    sound: dict[str, Journey] = {}
    faults: dict[str, str] = {}
    for name, file in named_journeys():
        if name not in sound | faults:
            try:
                sound[name] = load_journey(file)
            except InputError as error:
                faults[name] = str(error)
    return sound, faults


def journey_called(name: str) -> Journey:
    """Only a listed name will do, since a path would let a request read any file."""
    files = dict(reversed(list(named_journeys())))
    return load_journey(files[match(name, files, "journey called")])


def locate_journey(journey: str | PathLike[str]) -> Path:
    path = Path(journey)
    if not isinstance(journey, str) or path.suffix or path.name != journey:
        return path
    known = []
    for name, file in named_journeys():
        if fold(name) == fold(journey):
            return file
        known.append(name)
    raise InputError(f"there is no journey called {journey!r}. {suggest(journey, known)}")


def is_journey(name: str) -> bool:
    """Whether a name or a file stands for a journey, sound or not, and not for an encounter."""
    try:
        keys = set(map(tidy_key, parse_toml(read_text(locate_journey(name)), name)))
    except InputError:
        return False
    return "combatants" not in keys and not keys.isdisjoint({"stops", "party"})


def load_journey(
    journey: str | PathLike[str], settings: Mapping[str, Any] | None = None
) -> Journey:
    """Read a file, or a journey by its name. `settings` change the party and the house rules."""
    path = locate_journey(journey)
    return read_journey(parse_toml(read_text(path), str(path)), str(path), settings)


def read_journey(
    data: Mapping[str, Any], source: str = "the journey", settings: Mapping[str, Any] | None = None
) -> Journey:
    data = tidy_keys(data, source)
    if "combatants" in data and "stops" not in data:
        raise InputError(f"{source}: is an encounter. A journey has a [[party]] and [[stops]].")
    written = validated(WrittenJourney, dict(data), source)
    with blaming(source):
        setup = registry.system(written.system).setup_model
    party, rules = [dict(member) for member in written.party], dict(written.rules)
    _apply(settings or {}, party, rules, partial(_first_fight, written, party, rules, source))
    stops: list[Stop] = []
    finds: dict[int, WrittenFind] = {}  # By stop, since the last fight.
    for number, table in enumerate(written.stops, start=1):
        try:
            kind, place = _kind_and_place(table, f"{source}, stop {number}")
            stop = validated(WRITTEN_STOPS[kind], table, place)
            if isinstance(stop, WrittenFight):
                # A find is checked only once somebody fights with it.
                since = f", after the find at stop {listing(finds, 'and')}" if finds else ""
                stops.append(fight_stop(stop, written.system, party, rules, place + since))
                for at, find in finds.items():
                    stops[at - 1] = with_effect(stops[at - 1], find, party, stops[-1])
                finds = {}
            elif isinstance(stop, WrittenFind):
                stops.append(find_stop(stop, party, setup, place))
                finds[number] = stop
            elif isinstance(stop, WrittenRest):
                stops.append(Stop(kind="rest", title=stop.rest, about=stop.about))
        except InputError as error:
            raise StopError(str(error), number - 1) from None
    return _whole(written, stops, list(finds), source)


def _whole(written: WrittenJourney, stops: list[Stop], unused: list[int], source: str) -> Journey:
    first = next((stop.fresh for stop in stops if stop.kind == "fight"), None)
    if first is None:
        raise InputError(f'{source}: it needs a fight: a stop with fight = "TITLE" and its foes.')
    if unused:
        last = unused[-1]
        raise StopError(f"{source}, stop {last}: no fight follows this find.", last - 1)
    for figure in written.revive:
        if figure not in (stocks := first.game.stocks(0)):
            cause = f"{first.game.title} carries no figure called {figure!r}."
            raise InputError(f"{source}: revive: {cause} {suggest(figure, stocks)}")
    return Journey(
        system=first.system,
        title=written.title or "A journey",
        about=written.about,
        party=first.game.names[: len(written.party)],
        revive=written.revive,
        stops=tuple(stops),
    )


def _kind_and_place(table: TomlTable, place: str) -> tuple[str, str]:
    kinds = [kind for kind in WRITTEN_STOPS if kind in table]
    if len(kinds) != 1:
        forms = listing(f'{kind} = "TITLE"' for kind in WRITTEN_STOPS)
        raise InputError(f"{place}: it needs exactly one of {forms}.")
    title = table[kinds[0]]
    named = isinstance(title, str) and title and title.isprintable()
    return kinds[0], f"{place} ({title[:60]})" if named else place


def _first_fight(
    written: WrittenJourney, party: list[TomlTable], rules: TomlTable, source: str, field: str
) -> TomlTable:
    """Give the first fight with all filled in, but with a field as the journey itself has it."""

    def without(table: TomlTable) -> TomlTable:
        return {key: value for key, value in table.items() if key != field}

    fight = next((stop for stop in written.stops if "fight" in stop), {})
    own = validated(WrittenFight, fight, f"{source}, its first fight")
    own = own.model_copy(update={"party": [*map(without, own.party)], "rules": without(own.rules)})
    return fight_stop(own, written.system, party, rules, source).fresh.to_dict()


def _apply(
    settings: Mapping[str, Any],
    party: list[TomlTable],
    rules: TomlTable,
    resolved: Callable[[str], TomlTable],
) -> None:
    for key, value in settings.items():
        origin, (owner, path) = f"--set {key}", split_key(key, (one["name"] for one in party))
        if not owner:
            raise InputError(f"{origin}: write NAME.FIELD for one of the party, or rules.RULE.")
        if path[0] in ("side", "count"):
            raise InputError(f"{origin}: one of the party cannot be given a side or a count.")
        whole = table = rules if fold(owner) == "rules" else member_called(party, owner, origin)
        if path[1:]:
            fight = resolved(path[0])
            whole = fight["rules"] if table is rules else fight["combatants"][party.index(table)]
        tidy = str(value) if path == ["name"] else tidy_keys(value, origin)
        with blaming(origin):
            assign(table, whole, path, tidy)
