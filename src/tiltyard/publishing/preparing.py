"""The solving, learning and assembling that a page cannot do, as entries for its cache.

`analysis/prepared.py` reads them.
"""

from collections.abc import Callable, Iterator
from functools import partial

from tiltyard.analysis import prepared
from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.cache import write_solution
from tiltyard.analysis.narrowed import IN_ORDER, all_but_certain
from tiltyard.analysis.query import Query, network_for
from tiltyard.compiler.machine_code import assemble_ahead
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import begin
from tiltyard.files import cache, registry
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.stretch import stretch_of
from tiltyard.publishing.edition import Edition, random_play
from tiltyard.rules import Rules
from tiltyard.solver.secret_solution import SecretSolution

Step = tuple[str, Callable[[], cache.Entries]]


def steps(edition: Edition) -> Iterator[Step]:
    """Yield each piece of work, with the words for it."""
    yield "Compiling the rules", partial(_assembled, edition)
    for encounter in map(edition.encounter, edition.encounters):
        yield f"Working out {encounter.title}", partial(_fight, encounter.game)
    for journey in edition.journeys.values():
        for start in journey.stretches():
            yield f"Working out the way to {journey.goal(start)}", partial(_stretch, journey, start)


def _assembled(edition: Edition) -> cache.Entries:
    fights = (fight for one in edition.every_encounter() for fight in random_play(one))
    scenes = {type(scene.rules) for fight in fights if (scene := fight.now.position.scene)}
    with cache.recording() as entries:
        for rules in {*map(registry.system, edition.systems), *scenes}:
            if issubclass(rules, Rules):
                assemble_ahead(rules)
    return dict(sorted(entries.items()))


def _fight(game: AnyGame) -> cache.Entries:
    return _solved(game) or _narrowed(game) | _learned(game)


def _stretch(journey: Journey, start: int) -> cache.Entries:
    """Solve the way to the next rest, or else the next fight alone and then the rest of the way."""
    places, entries, is_fresh = journey.stretch(start), cache.Entries(), True
    while places:
        stretch, places = stretch_of(journey, places[0]), places[1:]
        whole = _solved(stretch) if all(len(one.sides) == 2 for one in stretch.games) else {}
        if not is_fresh:
            # A worn party may begin where a fresh one never gets to, and then the bot takes over.
            entries |= _learned(stretch.games[0])
        if whole:
            for skipped, at in enumerate(places, 1):
                within = {"within": prepared.key_of(stretch), "skipped": skipped}
                whole["solutions", prepared.key_of(stretch_of(journey, at))] = within
                whole |= {} if is_fresh else _learned(journey.stops[at].fresh.game)
            return entries | whole
        entries, is_fresh = entries | _fight(stretch.games[0]), False
    return entries


def _solved(game: AnyGame) -> cache.Entries:
    with cache.recording() as used:
        found = answer(Query.at(game, begin(game, ignore), None), awaited=True)
    if isinstance(found, SecretSolution):
        kept = [found.play.arrays() | {"opening": repr(game.setup.spent)}]
    else:
        kept = [arrays for (section, _), arrays in used.items() if section == "solutions"]
    if isinstance(found, Unsolved) or not kept:
        return {}
    return {("solutions", prepared.key_of(game)): kept[-1]}


def _narrowed(game: AnyGame) -> cache.Entries:
    with cache.recording() as entries:
        if certain := all_but_certain(Query.at(game, begin(game, ignore), None)):
            wide = certain.widened()
            assert wide.graph
            write_solution(prepared.key_of(game, IN_ORDER), wide.graph, wide.tables, (0, 0))
    return {key: arrays for key, arrays in entries.items() if key[0] == "solutions"}


def _learned(game: AnyGame) -> cache.Entries:
    network = network_for(game)
    return {("networks", prepared.key_of(game)): network.arrays()} if network else {}
