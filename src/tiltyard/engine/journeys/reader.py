"""Finding a journey file, and reading it into a `Journey`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tiltyard.engine import registry
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError, listing, suggest
from tiltyard.engine.files import toml_text
from tiltyard.engine.files.complaints import complain
from tiltyard.engine.files.content import tidy_key, tidy_keys
from tiltyard.engine.files.folders import data_folder
from tiltyard.engine.files.text import fold, match, parse_toml, read_text
from tiltyard.engine.journeys.file import (
    KINDS,
    WRITTEN_STOPS,
    Table,
    WrittenFight,
    WrittenFind,
    WrittenJourney,
    WrittenRest,
)
from tiltyard.engine.journeys.journey import Journey, Stop

Written = TypeVar("Written", bound=BaseModel)

_NOT_A_STOPS_OWN = ("system", "title", "combatants", "spent")


class StopError(InputError):
    """A fault that shows at one stop, counted from 0."""

    def __init__(self, message: str, stop: int = 0) -> None:
        super().__init__(message)
        self.stop = stop


def own_journeys_folder() -> Path:
    return data_folder() / "journeys"


def shipped_journeys(system: str) -> dict[str, Path]:
    files = sorted((registry.system(system).folder() / "journeys").glob("*.toml"))
    return {file.stem: file for file in files}


def named_journeys() -> Iterator[tuple[str, Path]]:
    """The user's own, then each system's. Lazy, since each system costs an import."""
    yield from ((file.stem, file) for file in sorted(own_journeys_folder().glob("*.toml")))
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
    written = _checked(WrittenJourney, dict(data), source)
    try:
        registry.system_name(written.system)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    party, rules = [dict(member) for member in written.party], dict(written.rules)
    _apply(settings or {}, party, rules)
    stops, finds = [], list[str]()
    for number, table in enumerate(written.stops, start=1):
        try:
            kind, place = _kind_and_place(table, f"{source}, stop {number}")
            stop = _checked(WRITTEN_STOPS[kind], table, place)
            if isinstance(stop, WrittenFight):
                # A find is checked only once somebody fights with it.
                since = f", after the find at stop {listing(finds, 'and')}" if finds else ""
                stops.append(_fight(stop, written.system, party, rules, place + since))
                finds = []
            elif isinstance(stop, WrittenFind):
                stops.append(_find(stop, party, place))
                finds.append(str(number))
            elif isinstance(stop, WrittenRest):
                stops.append(Stop(kind="rest", title=stop.rest, about=stop.about))
        except InputError as error:
            raise StopError(str(error), number - 1) from None
    return _whole(written, stops, finds, source)


def _whole(written: WrittenJourney, stops: list[Stop], unused: list[str], source: str) -> Journey:
    first = next((stop.fresh for stop in stops if stop.kind == "fight"), None)
    if first is None:
        raise InputError(f'{source}: it needs a fight: a stop with fight = "TITLE" and its foes.')
    if unused:
        last = unused[-1]
        raise StopError(f"{source}, stop {last}: no fight follows this find.", int(last) - 1)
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


def _checked(model: type[Written], table: Table, place: str) -> Written:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise complain(error, model, table, lambda _: place) from None


def _kind_and_place(table: Table, place: str) -> tuple[str, str]:
    kinds = [kind for kind in KINDS if kind in table]
    if len(kinds) != 1:
        forms = listing(f'{kind} = "TITLE"' for kind in KINDS)
        raise InputError(f"{place}: it needs exactly one of {forms}.")
    title = table[kinds[0]]
    named = isinstance(title, str) and title and title.isprintable()
    return kinds[0], f"{place} ({title[:60]})" if named else place


def _member(party: list[Table], name: object, place: str) -> Table:
    members = {member["name"]: member for member in party}
    try:
        return members[match(str(name), members, "member of the party called")]
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _apply(settings: Mapping[str, Any], party: list[Table], rules: Table) -> None:
    for key, value in settings.items():
        owner, _, field = key.rpartition(".")
        origin = f"--set {key}"
        if not owner or tidy_key(field) == "side":
            raise InputError(f"{origin}: write NAME.FIELD for one of the party, or rules.RULE.")
        table = rules if fold(owner) == "rules" else _member(party, owner, origin)
        table[tidy_key(field)] = tidy_keys(value, origin) if field != "name" else str(value)


def _fight(stop: WrittenFight, system: str, party: list[Table], rules: Table, place: str) -> Stop:
    own, members = stop.model_extra or {}, [dict(member) for member in party]
    if stray := [key for key in _NOT_A_STOPS_OWN if key in own]:
        raise InputError(f"{place}: {stray[0]}: a stop has no such key.")
    for fields in stop.party:
        if "side" in fields or "count" in fields:
            raise InputError(f"{place}: a fight cannot give one of the party a side or a count.")
        member = _member(members, fields.get("name", ""), place)
        member |= {**fields, "name": member["name"]}
    data = {"system": system, "title": stop.fight, "rules": rules | stop.rules, **own}
    encounter = Encounter.from_dict({**data, "combatants": members + stop.foes}, place)
    game = encounter.game
    if game.plays_itself(0):
        raise InputError(f"{place}: the party cannot be the {game.sides[0]}, who play themselves.")
    foes = [name for name, side in zip(game.names, game.side_of, strict=True) if side]
    return Stop(
        kind="fight",
        title=stop.fight,
        about=stop.about,
        detail=listing(foes, "and"),
        encounter=encounter.to_dict(),
    )


def _find(stop: WrittenFind, party: list[Table], place: str) -> Stop:
    """A list is added to the member's own. Anything else takes the place of what they had."""
    member = _member(party, stop.who, place) if stop.who else party[0]
    gained = []
    for field, value in stop.gains.items():
        if field in ("name", "side", "count"):
            raise InputError(f"{place}: gains: a find cannot change anybody's {field}.")
        held = member.get(field, [])
        adds = isinstance(value, list) and isinstance(held, list)
        member[field] = held + value if adds else value
        for one in value if isinstance(value, list) else [value]:
            name = one.get("name") if isinstance(one, dict) else one
            gained.append(name if isinstance(name, str) else f"{field.replace('_', ' ')} {one}")
    detail = f"{member['name']} gains {listing(gained, 'and') or 'nothing'}"
    detail = detail if detail.isprintable() else toml_text.value(detail)
    return Stop(kind="find", title=stop.find, about=stop.about, detail=detail)
