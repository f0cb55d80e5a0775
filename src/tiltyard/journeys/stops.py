"""A journey's fights and finds, each made from what is written and the party as it then is."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from tiltyard.engine.errors import InputError, blaming, listing, sentence
from tiltyard.engine.field_types import (
    alternatives,
    has_fixed_length,
    is_list,
    models_in,
    types_by_key,
)
from tiltyard.engine.forms import Card
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.engine.setup import Setup
from tiltyard.files import toml_text
from tiltyard.files.encounter import Encounter
from tiltyard.files.settings import TomlTable
from tiltyard.journeys.file import WrittenFight, WrittenFind
from tiltyard.journeys.journey import Stop

_NOT_A_STOPS_OWN = ("system", "title", "combatants", "spent")
_NOTES = ("about", "description")


class _Gained(list[Any]):
    """Finds for a list that a member does not write out, but may have from a class or a default."""


def member_called(party: list[TomlTable], name: object, place: str) -> TomlTable:
    members = {member["name"]: member for member in party}
    with blaming(place):
        return members[match(str(name), members, "member of the party called")]


def fight_stop(
    stop: WrittenFight, system: str, party: list[TomlTable], rules: TomlTable, place: str
) -> Stop:
    own, members = stop.model_extra or {}, [dict(member) for member in party]
    if stray := [key for key in _NOT_A_STOPS_OWN if key in own]:
        raise InputError(f"{place}: {stray[0]}: a stop has no such key.")
    for fields in stop.party:
        if "side" in fields or "count" in fields:
            raise InputError(f"{place}: a fight cannot give one of the party a side or a count.")
        member = member_called(members, fields.get("name", ""), place)
        member |= {**fields, "name": member["name"]}
    data = {"system": system, "title": stop.fight, "rules": rules | stop.rules, **own}
    encounter = _with_gains({**data, "combatants": members + stop.foes}, place)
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


def _with_gains(data: TomlTable, place: str) -> Encounter:
    """Read an encounter, with finds added to the lists that its members have by default."""
    listed: list[TomlTable] = data["combatants"]
    gains = [
        (seat, field, value)
        for seat, one in enumerate(listed)
        for field, value in one.items()
        if isinstance(value, _Gained)
    ]
    if gains:
        bare = [{k: v for k, v in one.items() if not isinstance(v, _Gained)} for one in listed]
        # If the list is a required one, the finds are all of it. Any other fault shows below.
        with suppress(InputError):
            held = Encounter.from_dict({**data, "combatants": bare}, place).to_dict()["combatants"]
            for seat, field, value in gains:
                listed[seat][field] = [*held[seat].get(field, ()), *value]
    return Encounter.from_dict(data, place)


def _can_grow(field: str, setup: type[Setup]) -> bool:
    """Whether a field is a list of any length, and not a pair such as two thresholds."""
    models = models_in(setup.model_fields["combatants"].annotation)
    kinds = [kind for model in models for kind in alternatives(types_by_key(model).get(field))]
    return any(is_list(kind) and not has_fixed_length(kind) for kind in kinds)


def find_stop(stop: WrittenFind, party: list[TomlTable], setup: type[Setup], place: str) -> Stop:
    """Give a find to one of `party`. A list is added to theirs, and anything else replaces it."""
    member = member_called(party, stop.who, place) if stop.who else party[0]
    gained = []
    for field, value in stop.gains.items():
        if field in ("name", "side", "count"):
            raise InputError(f"{place}: gains: a find cannot change anybody's {field}.")
        held = member.get(field, _Gained())
        if isinstance(value, list) and isinstance(held, list) and _can_grow(field, setup):
            member[field] = type(held)(held + value)
        else:
            member[field] = value
        for one in value if isinstance(value, list) else [value]:
            name = one.get("name") if isinstance(one, dict) else one
            gained.append(name if isinstance(name, str) else f"{field.replace('_', ' ')} {one}")
    # A number takes the place of the old one, and is not added to it.
    verb = "now has" if any(isinstance(one, int) for one in stop.gains.values()) else "gains"
    detail = f"{member['name']} {verb} {listing(gained, 'and') or 'nothing'}"
    detail = detail if detail.isprintable() else toml_text.value(detail)
    return Stop(kind="find", title=stop.find, about=stop.about, detail=detail)


def with_effect(stop: Stop, find: WrittenFind, party: list[TomlTable], fight: Stop) -> Stop:
    """The stop of a find, with what it does in the next fight."""
    seat = party.index(member_called(party, find.who, stop.title)) if find.who else 0
    return stop.model_copy(update={"effect": _effect(find.gains, fight.fresh.game, seat)})


def _effect(gains: Mapping[str, Any], game: AnyGame, seat: int) -> str:
    """Say what some gains do. Named content is described by its cards, a value by its field."""
    member = game.setup.combatants[seat]
    fields = {info.alias or name: (name, info) for name, info in type(member).model_fields.items()}
    effects = {}
    for key, gained in gains.items():
        if key not in fields:
            continue
        name, info = fields[key]
        content = list(_content(getattr(member, name), gained))
        for entry in content:
            effects[str(getattr(entry, "name", key))] = _described(entry, key, game)
        if not content and info.description:
            effects[key.replace("_", " ")] = info.description.removeprefix("Ours: ")
    if len(effects) > 1:
        return " ".join(sentence(f"{name}: {words}") for name, words in effects.items())
    return "".join(map(sentence, effects.values()))


def _content(held: object, gained: object) -> Iterator[BaseModel]:
    """The entries among `held` that were gained."""
    if isinstance(held, BaseModel):
        yield held
    elif isinstance(held, tuple | list) and isinstance(gained, list):
        names = {fold(str(one.get("name") if isinstance(one, dict) else one)) for one in gained}
        entries = (one for one in held if isinstance(one, BaseModel))
        yield from (one for one in entries if fold(str(getattr(one, "name", None))) in names)


def _described(entry: BaseModel, key: str, game: AnyGame) -> str:
    hints = game.form_hints.content_cards
    if cards := hints.get(key) or hints.get(f"{key}s"):
        first, *others = cards(entry)
        titled = (f"{card.title}: {_words(card)}" for card in others)
        return " ".join([_words(first), *titled])
    fields = entry.model_dump(mode="json", exclude={"name"}, exclude_none=True)
    note = " ".join(filter(None, (fields.pop(one, "") for one in _NOTES)))
    figures = {field.replace("_", " "): _plain(value) for field, value in fields.items()}
    return _words(Card("", figures, note))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return str(value.get("name", "of its own"))
    return "/".join(map(_plain, value)) if isinstance(value, list) else str(value)


def _words(card: Card) -> str:
    figures = ", ".join(f"{name} {value}" for name, value in card.figures.items())
    return " ".join(sentence(part) for part in (card.note, figures) if part)
