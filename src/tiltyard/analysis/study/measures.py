"""What a survey of an encounter finds, as figures with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum, hypot, sqrt
from statistics import fmean, linear_regression

from tiltyard.analysis.sampling.tally import Z_95, wilson_interval
from tiltyard.solver.results import Odds

COMEBACK_DEPTHS = (0.4, 0.3, 0.2, 0.1, 0.05)
MOST_LEAD_CHANGES = 6
"""This many or more are counted together."""
LEVEL = 1e-9
"""Scores this close to each other are taken to be equal."""
LEAST_SEEN = 0.005
"""A bot cannot be trusted with a smaller difference in score, however many fights it plays."""
RISK = 0.05
"""The chance that an interval misses, and that a report gives any finding by chance alone."""


@dataclass(frozen=True)
class Measure:
    value: float
    interval: tuple[float, float] | None = None
    """The 95% interval. An exact value has none."""
    fights: int = 0

    @classmethod
    def of_count(cls, count: int, fights: int, unknown: int = 0) -> "Measure":
        return cls(count / fights, wilson_interval(count, fights, unknown), fights)

    @classmethod
    def of_wins(cls, odds: Odds, side: str) -> "Measure":
        return cls(odds.win[side], odds.intervals.get(side), odds.fights or 0)

    @classmethod
    def of_mean(cls, samples: Sequence[float], step: float = 1.0) -> "Measure":
        """Estimate a mean. A fight that is too rare to have been met might lie a `step` away."""
        count = len(samples)
        mean = fsum(samples) / count
        squares = fsum((sample - mean) ** 2 for sample in samples)
        # An imagined fight that went the other way, or two if none did, keeps the interval honest.
        squares += step**2 * (1 if squares else 2)
        reach = _quantile(count, RISK) * sqrt(squares / max(count - 1, 1) / count)
        return cls(mean, (mean - reach, mean + reach), count)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.interval or (self.value, self.value)

    def among(self, questions: int) -> "Measure":
        """Widen the interval, so that those of so many questions are all likely to hold at once."""
        if self.interval is None:
            return self
        (low, high), fights = self.interval, self.fights
        more = _quantile(fights, RISK / questions) / _quantile(fights, RISK) - 1
        return self.widened(more * (self.value - low), more * (high - self.value))

    def widened(self, down: float, up: float) -> "Measure":
        low, high = self.bounds
        return Measure(self.value, (low - down, high + up), self.fights)

    def clipped(self, least: float, most: float) -> "Measure":
        value, low, high = (min(max(x, least), most) for x in (self.value, *self.bounds))
        return Measure(value, self.interval and (low, high), self.fights)

    def taken_from(self, whole: float) -> "Measure":
        low, high = self.bounds
        interval = self.interval and (whole - high, whole - low)
        return Measure(whole - self.value, interval, self.fights)


def _quantile(fights: int, risk: float) -> float:
    """How many standard errors a mean strays with this chance, by Student's distribution."""
    from scipy.special import stdtrit

    return float(stdtrit(max(fights - 1, 1), 1 - risk / 2))


def paired_change(olds: Sequence[float], news: Sequence[float], step: float = 1.0) -> Measure:
    """Estimate the change in a mean between two sets of fights that had the same dice.

    There may be more `olds` than `news`. Pairs are compared as far as they move together, and for
    the rest the whole of `olds` counts. `step` is as for `Measure.of_mean`.
    """
    paired, slope = list(olds[: len(news)]), 1.0
    if paired == list(news):
        return Measure.of_mean([0.0] * len(news), step)
    if len(olds) > len(news):
        slope = min(max(linear_regression(paired, news).slope, 0), 1) if len(set(paired)) > 1 else 0
    residuals = [new - slope * old for old, new in zip(paired, news, strict=True)]
    rest, before = Measure.of_mean(residuals, step), Measure.of_mean(olds, step)
    change, arm = rest.value - (1 - slope) * before.value, rest.bounds[1] - rest.value
    reach = hypot(arm, (1 - slope) * (before.bounds[1] - before.value))
    stretch = _skew(residuals) * arm
    interval = change - reach + min(stretch, 0), change + reach + max(stretch, 0)
    return Measure(change, interval, len(news))


def _skew(samples: Sequence[float]) -> float:
    """The share by which the arm on the side of the long tail must grow (Cornish and Fisher).

    Most pairs of fights differ little and a few a great deal, and a sample tends to miss those.
    """
    mean = fmean(samples)
    squares, cubes = (fsum((sample - mean) ** power for sample in samples) for power in (2, 3))
    return float(cubes / (squares + 1) ** 1.5 * (2 * Z_95**2 + 1) / (6 * Z_95))


@dataclass(frozen=True)
class Progression:
    """How the fight unfolds."""

    endings: list[tuple[float, ...]]
    """The chance of a win for each side, and of a draw, in each round from round 0."""
    endless: Measure
    """The chance that it never ends or, if sampled, that it is cut off."""
    comebacks: dict[float, Measure]
    """The chance that the winner began some round with a score below each depth."""
    lead_changes: list[Measure]
    """The chance of each number of changes. It and `comebacks` are empty if no lead is known."""
    fights: int = 0
    """How many fights were sampled, or 0 if all this is exact."""

    def measure(self, chance: float) -> Measure:
        if self.fights:
            return Measure.of_count(round(chance * self.fights), self.fights)
        return Measure(chance)

    def won_within(self, side: int, rounds: int) -> Measure:
        return self.measure(fsum(ending[side] for ending in self.endings[: rounds + 1]))

    def over_by(self, share: float) -> int | None:
        """The first round by which this share of the fights that end have ended."""
        wanted, ended = share * (1 - self.endless.value), 0.0
        for number, ending in enumerate(self.endings):
            ended += sum(ending)
            if ended > 0 and ended >= wanted - LEVEL:
                return number
        return None


@dataclass(frozen=True)
class Judgement:
    """What the self-taught bot's scores say of a kind of action."""

    choices: int
    """How many choices that offered it were scored, other than those where all kinds tied."""
    best_in: int
    """In how many of those no other kind scored more."""
    lead: float
    """The most by which it beat every other kind. It is negative if it never did."""
    loss: Measure
    """The mean score that is lost by taking it, and not the best action."""


@dataclass(frozen=True)
class ActionUse:
    """How often a kind of action is taken, out of the choices that offer it and another kind."""

    side: str
    action: str
    share: Measure
    offers: float
    """How often it is offered in an average fight."""
    stands_alone: bool
    """Whether it is ever the only kind on offer, and so has a use whatever its share."""
    judgement: Judgement | None = None


@dataclass(frozen=True)
class Contrast:
    """One side's score with a single thing changed."""

    side: str
    subject: str
    """The action forbidden, the style played or the stat raised."""
    score: Measure
    change: Measure
    owner: str = ""
    """The combatant whose stat it is."""
    inert: bool = False
    """The exact score is the same, or else every sampled fight went just as it did before."""
    step: str = ""
    """For a stat that cannot rise by just 1, its old and new values, as in "8 to 10"."""


@dataclass(frozen=True)
class Guarantee:
    """How a side makes sure that it never loses."""

    side: str
    actions: tuple[str, ...]
    """The actions that it has to take, in order, in the tightest round."""
    example: tuple[str, ...]
    """A round in which it does so, in the system's own sentences."""


@dataclass(frozen=True)
class StudyTable:
    """A system's study, filled in. `cells` is by row and column, with None for a blank."""

    kind: str
    """One of "crib" (actions), "matchups" (scores), "figures" (amounts) and "map" (rates)."""
    title: str
    about: str
    caption: str
    axes: tuple[str, str]
    rows: list[str]
    columns: list[str]
    cells: list[list[str | Measure | None]]
    policy: str | None
    """The policy that an estimate assumes, or None if the table is exact."""


@dataclass(frozen=True)
class Finding:
    kind: str
    headline: str
    text: str
    side: str | None = None
    action: str | None = None


@dataclass(frozen=True)
class Unsettled:
    """A question that the sampled fights could not answer."""

    kind: str
    question: str
    text: str
    subjects: tuple[str, ...] = ()
    """The actions, styles or stats that it is open for."""


@dataclass(frozen=True, kw_only=True)
class Survey:
    odds: Odds
    policy: str
    """The policy that estimates of the fight itself, and of `forbidden`, assume."""
    variations_policy: str
    """The policy that estimates of `scores` and other contrasts assume. It may be quicker."""
    scores: dict[str, Measure]
    """Each side's score."""
    course: Progression
    uses: list[ActionUse]
    forbidden: list[Contrast]
    styles: list[Contrast]
    stats: list[Contrast]
    moving_last: Contrast | None
    guarantees: list[Guarantee]
    grids: list[StudyTable]
    unmeasured: dict[str, list[str]] = field(default_factory=dict)
    """The contrasts that would have taken too long, in words, under the name of their list."""
    notes: list[str] = field(default_factory=list)

    @property
    def questions(self) -> int:
        """How many chances there are for noise to look like a finding."""
        contrasts = [*self.forbidden, *self.stats, *filter(None, [self.moving_last])]
        sampled = sum(bool(one.change.interval) for one in contrasts)
        # Length is one more, and so is each side's being far ahead.
        return sampled + sum(bool(use.judgement) for use in self.uses) + 1 + len(self.scores)

    def is_clear(self, measure: Measure) -> bool:
        """Whether a measure differs from 0 by more than chance explains in so many questions."""
        doubt = LEAST_SEEN if measure.interval else 0.0
        low, high = measure.among(self.questions).bounds
        return low > doubt or high < -doubt
