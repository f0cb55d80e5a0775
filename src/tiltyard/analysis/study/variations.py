"""The single changes that a survey tries on an encounter."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from tiltyard.analysis.study.measures import ActionUse
from tiltyard.analysis.study.sampled import Trial
from tiltyard.bots.policies import typical_styles
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Choice, Over, Roll
from tiltyard.engine.seats import playable_sides
from tiltyard.engine.stepping import advance, begin
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import RANDOM

_MOST_OPENING_ROLLS = 100


class Variation(NamedTuple):
    side: str
    subject: str
    encounter: Encounter
    style: str | None = None
    forbidden: str | None = None
    owner: str = ""
    step: str = ""

    def trial(self, policy: str) -> Trial:
        """The trial in which `policy` plays for every side that has no style."""
        trial, side = Trial.of(self.encounter, policy), self.encounter.game.sides.index(self.side)
        if self.forbidden:
            return trial._replace(forbidden=(side, self.forbidden))
        return trial.with_style(self.side, self.style or policy)


def without_each_action(encounter: Encounter, uses: Sequence[ActionUse]) -> list[Variation]:
    """Forbid each kind of action, beginning with those that are taken most."""
    uses = sorted(uses, key=lambda use: -use.share.value * use.offers)
    return [Variation(use.side, use.action, encounter, forbidden=use.action) for use in uses]


def in_each_style(encounter: Encounter) -> list[Variation]:
    game = encounter.game
    return [
        Variation(side, name, encounter, style=name)
        for side in playable_sides(game)
        for name in (*typical_styles(game), RANDOM.name)
    ]


def with_each_stat_raised(encounter: Encounter) -> Iterator[Variation]:
    """Raise each stat that is not at its limit. One combatant stands for all who are like it."""
    game, seen = encounter.game, []
    for seat, combatant in enumerate(game.setup.combatants):
        if (fields := combatant.model_dump(exclude={"name"})) in seen:
            continue
        seen.append(fields)
        for stat, value in game.one_more(seat).items():
            written = encounter.to_dict()
            old, written["combatants"][seat][stat] = fields.get(stat), value
            by_one = not isinstance(old, int | str) or (type(old) is int and value == old + 1)
            step = "" if by_one else f"{old} to {value}"
            with suppress(InputError):
                raised = Encounter.of_system(type(game), written)
                yield Variation(combatant.side, stat, raised, owner=combatant.name, step=step)


def moving_last(encounter: Encounter) -> list[Variation]:
    """List the side that opens last, if that makes another side open."""
    if (side := _opener(encounter.game)) is None:
        return []
    written = encounter.to_dict()
    written["combatants"].sort(key=lambda combatant: combatant["side"] == side)
    with suppress(InputError):
        reordered = Encounter.of_system(type(encounter.game), written)
        if _opener(reordered.game) != side:
            return [Variation(side, "moving last", reordered)]
    return []


def _opener(game: AnyGame) -> str | None:
    """The side that chooses first, or that rolls first if the dice come to no choice."""
    position, rng, seat = begin(game, ignore), Random(0), None
    for _ in range(_MOST_OPENING_ROLLS):
        if not isinstance(question := position.question, Roll | Over):
            seat = question.seat if isinstance(question, Choice) else None
        if not isinstance(question, Roll):
            break
        seat = question.seat if seat is None else seat
        position = advance(game, position, question.dice.sample(rng), ignore)
    return None if seat is None else game.sides[game.side_of[seat]]
