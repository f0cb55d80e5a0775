"""What an analysis reports."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from random import Random
from typing import Any, Literal, Protocol

from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, choices_in
from tiltyard.engine.seats import members
from tiltyard.engine.view import Knowledge
from tiltyard.engine.wording import counted, mean_figure, percent, sampled_percent
from tiltyard.notebooks import DrawnInNotebooks
from tiltyard.solver.costs import Costs, Pace

MOST_CUT_OFF = 0.5
"""With more than this share of sampled fights cut off, the chances are unknown."""
MIX_ADVICE = "Best play keeps a rival guessing, by picking at random as often as shown."
_WIDEST_ERROR = 0.25
WIDEST_GAIN = 0.1
"""If a side could gain more than this on the bots, its chance is given only as a range."""


def final_score(game: AnyGame, end: Over, side: int) -> float:
    if end.winner is None:
        return game.no_winner_worth(side)
    return float(end.winner == game.sides[side])


def asked_of(position: Position, seat: int | None, known: Knowledge | None) -> Choice | None:
    """The choice whose actions are to be scored: this seat's, or else the first that is open."""
    if isinstance(question := position.question, Choice):
        return question
    sealed = known.plans if known else {}
    open_ = [one for one in choices_in(question) if len(one.actions) > 1 and one.seat not in sealed]
    return next((one for one in choices_in(question) if one.seat == seat), next(iter(open_), None))


def is_vague(error: float, cut_off: float, reply_gain: float) -> bool:
    """Whether an estimate leaves best play so open that no single figure would be honest."""
    return reply_gain > WIDEST_GAIN or error - cut_off > _WIDEST_ERROR


def cut_off_sentence(share: float, round_limit: int | None) -> str:
    """A sentence that says how many sampled fights were stopped, or "" if none was."""
    if not share:
        return ""
    some = "All" if share == 1 else f"{percent(share, 0)} of"
    limit = f" at the limit of {counted(round_limit, 'round')}" if round_limit else ""
    return (
        f"{some} the fights were cut off{limit}. "
        "Who would have won them is unknown, and the margin allows for any result."
    )


@dataclass(frozen=True)
class ScoredAction:
    action: str
    score: float
    """The chooser's chance of winning, plus the worth to them of a fight that nobody wins."""
    chance: float | None = None
    """How often best play takes it, where best play has to keep a rival guessing."""


def mixed(scores: Mapping[Action, float], mix: Mapping[Action, float]) -> tuple[ScoredAction, ...]:
    """Sort actions with those of best play's `mix` first, and the likeliest of them ahead."""
    order = sorted(scores, key=lambda one: (-round(mix.get(one, 0), 9), -round(scores[one], 9)))
    # Actions that are mixed score the same, which the last digits should not hide.
    return tuple(
        ScoredAction(str(one), round(scores[one], 13), round(mix.get(one, 0.0), 13))
        for one in order
    )


def in_the_mix(actions: Sequence[ScoredAction]) -> dict[str, str]:
    """Say how often best play takes each action that it mixes. One sure action is no mix."""
    mix = {one.action: percent(one.chance, 0) for one in actions if one.chance}
    return mix if len(mix) > 1 else {}


def drawn(mix: Mapping[Action, float], rng: Random) -> Action:
    """Draw an action from a strategy. One that is sure leaves `rng` as it was."""
    actions = list(mix)
    return rng.choices(actions, list(mix.values()))[0] if actions[1:] else actions[0]


def ranked(scores: Mapping[Hashable, float], pick: Hashable = None) -> tuple[ScoredAction, ...]:
    """Sort actions, best first. Best play's own `pick` goes ahead of its equals."""
    order = sorted(scores, key=lambda action: (action != pick, -scores[action]))
    ceiling = 1.0 if pick is None else scores[pick]
    # An equal may lie above the pick by rounding alone.
    return tuple(ScoredAction(str(action), min(scores[action], ceiling)) for action in order)


@dataclass(frozen=True, kw_only=True)
class Odds(DrawnInNotebooks):
    method: Literal["exact", "estimate"]
    win: dict[str, float]
    """Each side's chance of winning."""
    no_winner: float
    """The chance of a draw or of a fight that is proved to have no end."""
    cut_off: float = 0.0
    """The share of sampled fights that were stopped. They are in neither figure above."""
    rounds: float | None
    """The mean length of the fights that end, counted from the fight's first round."""
    error: float
    """Exact: a bound on the error in a score. Estimate: how far a chance may be out, at 95%."""
    reply_gain: float = 0.0
    """The part of an estimate's error that is what a side gained by training against the bots."""
    policies: dict[str, str]
    """The policy that these figures assume for each side."""
    chooser: str | None = None
    actions: tuple[ScoredAction, ...] = ()
    """At a choice, the chooser's actions, best first."""
    fights: int | None = None
    """How many fights an estimate rests on."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For an estimate, each side's 95% interval."""
    score_intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For an estimate of best play, the same for each side's score."""
    rounds_error: float | None = None
    """For an estimate, the 95% half-width of `rounds`."""
    round_limit: int | None = None
    """The round at which a sampled fight is cut off."""
    note: str = ""
    """Why this is an estimate, or what else its figures rest on."""
    goal: str = ""
    """For advice in a journey, what the scores are the chance of, as in "reaching the Spring"."""
    costs: Costs | None = None
    """Who falls, what is left, and the time at the table. Advice leaves them out."""

    @property
    def unknown(self) -> bool:
        """Whether most fights were cut off, or began from a guess, so the chances say little."""
        return self.cut_off > MOST_CUT_OFF or (0, 1) in self.intervals.values()

    @property
    def cut_off_note(self) -> str:
        return cut_off_sentence(self.cut_off, self.round_limit)

    @property
    def is_of_best_play(self) -> bool:
        return "best" in self.policies.values()

    @property
    def is_only_a_range(self) -> bool:
        return self.is_of_best_play and is_vague(self.error, self.cut_off, self.reply_gain)

    @property
    def is_of_the_bots(self) -> bool:
        """Whether best play might make quite another fight of it than the bots did."""
        return self.is_of_best_play and self.error - self.cut_off > WIDEST_GAIN

    @property
    def no_winner_interval(self) -> tuple[float, float]:
        """For an estimate, all that the sides' intervals leave open."""
        least, most = map(sum, zip(*self.intervals.values(), strict=True))
        return min(max(1 - most, 0), self.no_winner), max(1 - least, self.no_winner)

    def score(self, game: AnyGame, side: str) -> float:
        """A side's chance of winning, plus the worth to it of the fights that nobody has won."""
        worth = game.no_winner_worth(game.sides.index(side))
        return self.win[side] + worth * (self.no_winner + self.cut_off)

    def figure(self, side: str | None, digits: int = 1) -> str:
        """Write a side's chance as a percentage, or with None, the chance that nobody wins."""
        if self.unknown:
            return "unknown"
        chance = self.no_winner if side is None else self.win[side]
        if self.is_only_a_range and (side is not None or chance > WIDEST_GAIN):
            ends = self.no_winner_interval if side is None else self.intervals[side]
            return " to ".join(percent(end, 0) for end in ends)
        return (percent if self.method == "exact" else sampled_percent)(chance, digits)

    def rounds_figure(self, digits: int = 1) -> str:
        """Write the mean length, as in "6.2" or "6.2 ± 0.3". A margin never reads as none."""
        spread = self.rounds_error and mean_figure(max(self.rounds_error, 10**-digits), digits)
        return mean_figure(self.rounds or 0, digits) + (f" ± {spread}" if spread else "")

    def to_dict(self) -> dict[str, Any]:
        """Give the figures as JSON values, without the keys that do not apply."""
        always = ("no_winner", "rounds", "error")
        figures = asdict(replace(self, costs=None))
        for action in figures["actions"]:
            if action["chance"] is None:
                del action["chance"]
        figures = {key: value for key, value in figures.items() if value or key in always}
        return figures | (self.costs.to_dict() if self.costs else {})

    def at_pace(self, pace: Pace | None) -> "Odds":
        """These odds, with the time at the table reckoned at another pace."""
        return replace(self, costs=replace(self.costs, pace=pace)) if self.costs and pace else self

    def prospect(self, game: AnyGame, side: str) -> str:
        """Sum up a side's fight in a game master's words, if enough is known of it."""
        if not self.costs or self.unknown or self.rounds is None:
            return ""
        loses = sum(self.win.values()) - self.win[side]
        told = self.costs.prospect(side, self.win[side], loses, members(game, side))
        if self.is_of_the_bots:
            return f"Between the bots, {told[0].lower()}{told[1:]}"
        return told


class SolvedFight(Protocol):
    """What advice, bots and review ask of a solution.

    A position may be one as some seats see it. `known` is then the rest of what they know, from
    `View.knowledge`, and no answer rests on more. Without it, the question is the chooser's, who
    is taken to remember nothing and to know of no sealed plan.
    """

    game: AnyGame

    def reaches(self, position: Position, known: Knowledge | None = None) -> bool: ...

    def score(self, position: Position, side: int, known: Knowledge | None = None) -> float: ...

    def strategy(
        self, position: Position, seat: int, known: Knowledge | None = None
    ) -> Mapping[Action, float]:
        """The actions that a seat which plays `best` may take, with the chance of each.

        Friends who plan at once act as one, so each must know the plans that the others have drawn.
        """

    def odds(
        self,
        position: Position,
        rounds: int,
        seat: int | None = None,
        known: Knowledge | None = None,
    ) -> Odds:
        """The odds once so many `rounds` have begun, with the actions of a seat that must choose.

        By default that is the first which must.
        """
