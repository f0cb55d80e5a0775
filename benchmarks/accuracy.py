"""The self-taught bot against the exact solver, and beside OpenSpiel's tree search."""

import json
import subprocess
import time
from collections.abc import Iterator
from statistics import fmean

from figures import Figure
from jobs import MODELS, bravo, has_peer
from opponents import ROUND_LIMIT, Player, Record, percent, play, simple_bot, taught_bot

import tiltyard
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned
from tiltyard.engine import Action, Choice
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter

FIGHTS, DUELS_BESIDE_MCTS = 200, 6
SOLVED_BATTLES = ("tall-grass", "toll-gate", "high-stakes")
OTHER_SOLVED_FIGHTS = {
    "two-at-the-gate": 100,
    "shield-wall": 100,
    "rooftop-duel": 30,
    "standoff": 100,
}


def score_lost(
    encounter: Encounter, advisor: tiltyard.Advisor, bot: Player, side: int, seed: int
) -> float:
    """What a side's choices throw away in one fight against best play, by the exact solver."""
    losses = []

    def judged(fight: Fight, choice: Choice) -> Action:
        advice = advisor.advise(fight.view([choice.seat]), choice.seat)
        if advice.method != "exact":
            raise RuntimeError(f"{encounter.title} is too large to solve, so it measures nothing.")
        action = bot(fight, choice)
        scores = {scored.action: scored.score for scored in advice.actions}
        losses.append(max(scores.values()) - scores[str(action)])
        return action

    def best(fight: Fight, choice: Choice) -> Action:
        seat = choice.seat
        return advisor.choose(fight.view([seat]), seat, "best", fight.bot_random(seat))

    play(encounter, [best, judged] if side else [judged, best], seed, ROUND_LIMIT)
    return sum(losses)


def accuracy(example: str, fights: int, target: float | None) -> Iterator[Figure]:
    """Each bot plays both sides, and is judged on the one that it plays worse."""
    encounter = tiltyard.load(example)
    advisor, game, record = tiltyard.Advisor(encounter), encounter.game, Record()

    def losses(bot: Player) -> list[float]:
        seeds = range(fights // 2)
        by_side = ([score_lost(encounter, advisor, bot, side, s) for s in seeds] for side in (0, 1))
        return max(by_side, key=fmean)

    lost = losses(taught_bot(Bot(game, learned(game)), record))
    figure = Figure(f"{encounter.system}: score lost in {example}", percent(lost))
    yield figure._replace(target=f"≤ {target:.0%}", met=fmean(lost) <= target) if target else figure
    yield Figure.at_most("  its slowest move", max(record.seconds), 0.2, "s")
    yield Figure("  before it has learned", percent(losses(taught_bot(Bot(game, None), Record()))))
    yield Figure("  random", percent(losses(simple_bot(encounter, "random"))))
    advisor.close()


def beside_mcts(peers: str | None) -> Iterator[Figure]:
    """Both choose at every turn of some duels between best players, and the solver judges them."""
    encounter, began = Encounter.from_dict(bravo(3)), time.process_time()
    game, record, positions, scores, ours = encounter.game, Record(), [], [], []
    bot, learning = taught_bot(Bot(game, learned(game)), record), time.process_time() - began
    advisor = tiltyard.Advisor(encounter)

    def best(fight: Fight, choice: Choice) -> Action:
        view, seat = fight.view([choice.seat]), choice.seat
        if "kill" not in choice.actions:
            state = view.state
            stage = "free press" if "decline" in choice.actions else "act"
            position = {
                "dice": state.fight_dice,
                "poise": state.poise,
                "stage": stage,
                "seat": seat,
            }
            positions.append(position | {"closes_round": not state.waiting})
            scores.append({one.action: one.score for one in advisor.advise(view, seat).actions})
            ours.append(bot(fight, choice))
        return advisor.choose(view, seat, "best", fight.bot_random(seat))

    def lost(actions: list[str]) -> float:
        gaps = (max(its.values()) - its[one] for its, one in zip(scores, actions, strict=True))
        return 100 * sum(gaps) / DUELS_BESIDE_MCTS / 2

    for seed in range(DUELS_BESIDE_MCTS):
        play(encounter, [best, best], seed, ROUND_LIMIT)
    # The peer gets all the time that we took to learn, in every duel afresh.
    seconds = fmean(record.seconds) + learning * DUELS_BESIDE_MCTS / len(positions)
    figure = Figure.of(
        f"Bravo: lost in a duel, at {1000 * seconds:.0f} ms a move", lost(ours), "points"
    )
    if not has_peer(peers, "OpenSpiel"):
        yield figure.beside("OpenSpiel: not run")
        return
    command = [peers, MODELS / "openspiel_bravo.py", "choose", str(seconds)]
    said = subprocess.check_output(command, input=json.dumps(positions), text=True)
    theirs = json.loads(said.splitlines()[-1])
    loss = lost(theirs["actions"])
    peer = f"OpenSpiel's MCTS, {theirs['simulations']} playouts a move: {loss:.3g} points"
    yield figure.beside(peer, loss / lost(ours))


def figures(peers: str | None) -> Iterator[Figure]:
    for battle in SOLVED_BATTLES:
        yield from accuracy(battle, FIGHTS, target=0.02)
    for example, fights in OTHER_SOLVED_FIGHTS.items():
        yield from accuracy(example, fights, target=None)
    yield from beside_mcts(peers)
