"""The home page: a fight to start in each system, and those that can be taken up again."""

from contextlib import nullcontext, suppress
from functools import lru_cache
from typing import NamedTuple

from fastapi import Request, Response
from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame
from tiltyard.engine.seats import playable
from tiltyard.files import registry
from tiltyard.files.encounter import load
from tiltyard.files.text import EmbeddedFile, TextFile
from tiltyard.solver.policy import BEST
from tiltyard.web.access import IsHost, Tables, links_for
from tiltyard.web.pages.rendering import page
from tiltyard.web.routing import Router, off_loop

router = Router()


class ExampleFight(BaseModel):
    name: str
    title: str
    seatings: dict[str, dict[str, str]] = Field(exclude=True)
    """Who plays whom, by the name of the button that starts the fight."""


class InstalledSystem(NamedTuple):
    system: type[AnyGame]
    examples: list[ExampleFight]


def installed_systems() -> dict[str, InstalledSystem]:
    """List every system that loads, with its examples. A broken plug-in hides no other."""
    found = {name: _system_or_error(name) for name in registry.system_names()}
    return {name: one for name, one in found.items() if isinstance(one, InstalledSystem)}


def _system_or_error(name: str) -> InstalledSystem | str:
    try:
        return _offered(name, registry.system(name))
    except InputError as error:
        return str(error)


@lru_cache(maxsize=256)
def _offered(name: str, system: type[AnyGame]) -> InstalledSystem:
    with registry.reporting_crashes(name):
        files = list(registry.examples(name).values())
        examples = [_example(file) for file in files[:1]]
        for file in files[1:]:
            # An example that a variant inherits need not suit it.
            with suppress(InputError) if isinstance(file, EmbeddedFile) else nullcontext():
                examples.append(_example(file))
        return InstalledSystem(system, examples)


def _example(file: TextFile) -> ExampleFight:
    encounter = load(file)
    game = encounter.game
    seatings = {"friends": _seats_with_friends(game), "master": _seats_with_game_master(game)}
    return ExampleFight(name=file.stem, title=encounter.title, seatings=seatings)


def _seats_with_friends(game: AnyGame) -> dict[str, str]:
    """Seat friends in the host's party against the bots, or as the foes if there is no party."""
    seats = playable(game)
    party = [seat for seat in seats if game.side_of[seat] == game.side_of[seats[0]]]
    people = party if party[1:] else seats
    who = dict.fromkeys(seats, BEST.name) | dict.fromkeys(people, "open")
    return {game.names[seat]: who[seat] if seat != seats[0] else "host" for seat in seats}


def _seats_with_game_master(game: AnyGame) -> dict[str, str]:
    """Open the first side to the players, and give the host all the others."""
    seats = playable(game)
    party = game.side_of[seats[0]]
    return {game.names[seat]: "open" if game.side_of[seat] == party else "host" for seat in seats}


@router.get("/")
async def home(request: Request, tables: Tables, is_host: IsHost) -> Response:
    if not is_host:
        return page(request, "gate.html", guest=True)
    offers = await off_loop(installed_systems)
    return page(
        request,
        "home.html",
        offers=offers,
        systems={name: one.system for name, one in offers.items()},
        faults=[e for e in map(_system_or_error, registry.system_names()) if isinstance(e, str)],
        fights=tables.listing(),
        vacant=tables.vacant_tables(),
        links=links_for(request, None, is_host),
    )
