"""The functions that worker processes run for tables. `Workers` says which process runs which."""

import pickle
import threading
from contextlib import AbstractContextManager
from functools import lru_cache
from random import Random
from typing import Any

from tiltyard.analysis.advisor import Advisor, advice_note
from tiltyard.analysis.query import network_for
from tiltyard.bots.bot import Bot, choice_of
from tiltyard.bots.moves import Bots
from tiltyard.bots.policies import policy
from tiltyard.fight import saves
from tiltyard.jobs import Inline
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.objective import THIS_FIGHT, objective_of
from tiltyard.solver.results import ranked
from tiltyard.table.move_request import MoveRequest, PickledEncounter, unpickled
from tiltyard.table.snapshot import SeatAdvice

MOST_SOLUTIONS = 8
MOST_SOLVES_AT_ONCE = 3
MOST_BOTS = 16

_solves = threading.Semaphore(MOST_SOLVES_AT_ONCE)


def solved_advice(request: MoveRequest) -> SeatAdvice:
    advisor, lock = _advisor(request.encounter)
    with lock:
        odds = advisor.advise(request.view(), request.seat)
    return SeatAdvice.model_validate(odds, from_attributes=True)


def solved_move(request: MoveRequest, policy_name: str, rng: Random) -> str:
    advisor, lock = _advisor(request.encounter)
    with lock:
        return str(advisor.choose(request.view(), request.seat, policy_name, rng))


def why_unsolved(sent: PickledEncounter) -> str:
    """Solve the encounter from its opening, and give the reason if that fails."""
    return _advisor(sent)[0].why_unsolved


def learn(sent: PickledEncounter) -> bytes:
    """Have the bot learn an encounter. The server hands the result on without reading it."""
    with _solves:
        return pickle.dumps(network_for(unpickled(sent).game))


def bots_advice(request: MoveRequest, learned: bytes, why_unsolved: str) -> SeatAdvice:
    """Until it has `learned`, only a bot with a shipped network has any advice to give."""
    bot = _bot(request.encounter, learned)
    scores = bot.advice(request.view(), request.seat) if learned or not bot.is_untaught else {}
    return SeatAdvice(
        method="estimate",
        actions=ranked(scores),
        win={},
        note=advice_note(bot, why_unsolved) if learned else why_unsolved,
        goal=THIS_FIGHT if request.encounter.ahead else "",
        provisional=not learned,
    )


def bots_move(request: MoveRequest, learned: bytes, policy_name: str, rng: Random) -> str:
    bot, view = _bot(request.encounter, learned), request.view()
    choice, chosen = choice_of(bot.game, view.position, request.seat), policy(bot.game, policy_name)
    bots = Bots(lambda: bot, lambda _: None)
    return str(bots.choose(view.position, choice, chosen, rng, view.knowledge))


def reviewed(saved: saves.Save, ahead: Journey | None, max_states: int | None) -> dict[str, Any]:
    from tiltyard.analysis.review import review

    fight = saves.restore(saved)
    return review(fight, max_states=max_states, objective=objective_of(ahead)).to_dict()


@lru_cache(MOST_SOLUTIONS)
def _advisor(sent: PickledEncounter) -> tuple[Advisor, AbstractContextManager[Any]]:
    """Solve an encounter. Callers hold the lock, since a correction can make it solve anew."""
    objective = objective_of(Journey.model_validate_json(sent.ahead) if sent.ahead else None)
    with _solves:
        advisor = Advisor(unpickled(sent), sent.max_states, objective=objective, executor=Inline())
    return advisor, threading.Lock()


@lru_cache(MOST_BOTS)
def _bot(sent: PickledEncounter, learned: bytes) -> Bot:
    return Bot(unpickled(sent).game, pickle.loads(learned) if learned else None)
