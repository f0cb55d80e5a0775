"""A fight looked back on: what each choice lost, and what each roll brought."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from itertools import pairwise
from math import fsum
from typing import Any, Literal

from tiltyard.analysis.objective import Objective, SolutionKeeper
from tiltyard.analysis.query import network_for
from tiltyard.bots.bot import Bot
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.prompts import Action, Over, Plans, Roll
from tiltyard.engine.stepping import seen_from
from tiltyard.engine.wording import score_figure, side_label
from tiltyard.fight.fight import Fight
from tiltyard.fight.journal import Acted, Corrected, Rolled
from tiltyard.fight.public import public_journal, public_past
from tiltyard.fight.state import FightState

GRADES = {"best": 0.0, "good": 0.02, "inaccuracy": 0.05, "mistake": 0.15, "blunder": 1.0}
"""The most score that a choice of each grade has lost."""

_ROUNDING = 1e-9
_BOTS_NOISE = 1e-3
"""The bot cannot tell scores apart that are closer than this."""
_MOST_COSTLIEST = 4

StepKind = Literal["choice", "roll", "plans", "correction"]


@dataclass(frozen=True, kw_only=True)
class ReviewStep:
    index: int
    """The key in `public_past` of the moment that it led to."""
    round: int
    kind: StepKind
    """Each sealed plan is a "choice". How they all came out together is "plans"."""
    who: str | None
    side: str | None
    what: str
    before: float
    after: float
    """The score of the side that the review follows."""
    best: str | None = None
    lost: float | None = None
    """What a choice cost its own side."""
    grade: str | None = None

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def luck(self) -> float | None:
        return self.change if self.kind in ("roll", "plans") else None

    def to_dict(self) -> dict[str, Any]:
        fields = {**asdict(self), "luck": self.luck}
        return {key: value for key, value in fields.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Review:
    """Every figure is in the score of `side`, and start + luck + skill + corrections = end."""

    method: Literal["exact", "estimate"]
    side: str
    start: float
    end: float
    luck: float
    skill: dict[str, float]
    """What each side's choices did to the score. A rival's mistakes count upwards."""
    corrections: float
    steps: tuple[ReviewStep, ...]
    note: str = ""
    """Why it is an estimate, and what it leaves out."""
    goal: str = ""
    """What a score is the chance of, if it is for a journey and not just for this fight."""

    def figure(self, score: float) -> str:
        return score_figure(score, self.method, end=self.end)

    @property
    def summary(self) -> str:
        """A sentence on how much was dice, and how much decisions."""
        kinds, chance = {step.kind for step in self.steps}, "dice"
        if "plans" in kinds:
            chance = "luck in dice and guesses" if "roll" in kinds else "guesswork"
        weights = {
            chance: abs(self.luck),
            "decisions": sum(map(abs, self.skill.values())),
            "corrections": abs(self.corrections),
        }
        start, end = self.figure(self.start), self.figure(self.end)
        side = f"the {side_label(self.side)}"
        if (whole := sum(weights.values())) < 1e-9:
            return f"Nothing has moved the score of {side} from {start}."
        shares = [
            f"{weight / whole:.0%} {cause}"
            for cause, weight in weights.items()
            if weight or cause != "corrections"
        ]
        about = "" if self.method == "exact" else "roughly "
        return f"The score of {side} went from {start} to {end}: {about}{listing(shares, 'and')}."

    @property
    def costliest(self) -> list[int]:
        """The places in `steps` of the choices that lost most, worst first.

        Every side's own worst is among them, however badly another side played.
        """
        losses = [place for place, step in enumerate(self.steps) if step.lost]
        losses.sort(key=lambda place: -(self.steps[place].lost or 0))
        worst_of_sides = {self.steps[place].side: place for place in reversed(losses)}
        chosen = {*losses[:_MOST_COSTLIEST], *worst_of_sides.values()}
        return [place for place in losses if place in chosen]

    def to_dict(self) -> dict[str, Any]:
        steps = [step.to_dict() for step in self.steps]
        return {**vars(self), "summary": self.summary, "costliest": self.costliest, "steps": steps}


def review(
    fight: Fight, *, max_states: int | None = None, objective: Objective | None = None
) -> Review:
    """Judge a fight, for its first-listed side, as far as it holds no secret.

    With a journey's `objective`, a score is the chance of reaching the next rest.
    """
    past = public_past(fight)
    if not past:
        raise InputError("there is nothing to review yet, because a plan is still secret.")
    keeper = SolutionKeeper(objective, max_states, awaited=False)
    reviewer = _Reviewer(fight, keeper, past)
    start, steps = reviewer.score, tuple(reviewer.steps())
    choices = [step for step in steps if step.kind == "choice"]
    sides = past[max(past)].game.sides
    notes = [keeper.why_unsolved, keeper.objective.note]
    if min(past):
        notes.append("It begins where the fight was resumed under changed rules.")
    if max(past) < len(fight.journal):
        notes.append("It stops short of what is still secret.")
    return Review(
        method="estimate" if keeper.why_unsolved else "exact",
        side=sides[0],
        start=start,
        end=reviewer.score,
        luck=fsum(step.luck or 0.0 for step in steps),
        skill={side: fsum(one.change for one in choices if one.side == side) for side in sides},
        corrections=fsum(step.change for step in steps if step.kind == "correction"),
        steps=steps,
        note=" ".join(filter(None, notes)),
        goal=keeper.objective.goal(0) if keeper.objective.looks_ahead else "",
    )


class _Reviewer:
    """Follows the score from moment to moment: exactly if it can, and else by the bot."""

    def __init__(self, fight: Fight, keeper: SolutionKeeper, past: dict[int, FightState]) -> None:
        self._fight, self._keeper, self._past = fight, keeper, past
        first = past[min(past)].game
        network = cache(lambda: network_for(first))
        self._bot = lru_cache(1)(lambda game: Bot(game, network()))
        self.score = self._score_at(past[min(past)])

    def steps(self) -> Iterator[ReviewStep]:
        # By identity, since a cancelled plan may equal one that was carried out.
        public = set(map(id, public_journal(self._fight)))
        for (earlier, before), (index, after) in pairwise(self._past.items()):
            entry = self._fight.journal[earlier]
            if id(entry) not in public:
                continue
            if isinstance(entry, Acted):
                yield from self._choice(index, entry, before, after)
            elif isinstance(entry, Rolled):
                roll = before.position.question
                assert isinstance(roll, Roll)
                what = f"rolls {' '.join(map(str, entry.faces))} {roll.purpose}"
                yield self._step(index, "roll", roll.seat, what, self._score_at(after))
            elif isinstance(entry, Corrected):
                what = self._fight.log[before.log_length].text.rstrip(".")
                yield self._step(index, "correction", None, what, self._score_at(after))

    def _choice(
        self, index: int, entry: Acted, before: FightState, after: FightState
    ) -> Iterator[ReviewStep]:
        game, seat = before.game, entry.seat
        played = next(one for one in dict(before.pending)[seat] if str(one) == entry.action)
        best, lost = self._best_and_loss(before, seat, played)
        sealed = isinstance(before.position.question, Plans)
        ends = isinstance(after.position.question, Over)
        guessed = not self._keeper.why_unsolved and self._fight.view(at=before).past is not None
        if sealed or guessed or (self._keeper.why_unsolved and not ends):
            # The bot changes its mind as it sees further. That is no fault of the chooser's.
            score = self.score + (lost / (len(game.sides) - 1) if game.side_of[seat] else -lost)
        else:
            score = self._score_at(after)
        grade = next((grade for grade, most in GRADES.items() if lost <= most), "blunder")
        yield self._step(
            index, "choice", seat, entry.action, score, best=str(best), lost=lost, grade=grade
        )
        if sealed and after.turn > before.turn:
            yield self._step(index, "plans", None, "the plans are revealed", self._score_at(after))
        elif (
            guessed
            and not sealed
            and abs((score := self._score_at(after)) - self.score) > _ROUNDING
        ):
            yield self._step(index, "plans", None, "the secrets come into play", score)

    def _best_and_loss(self, moment: FightState, seat: int, played: Action) -> tuple[Action, float]:
        """Judge an action by what its seat could see. Among equals, it is itself the best."""
        game, position = moment.game, moment.position
        known = self._fight.view([seat], moment).knowledge
        solution = self._keeper.solution(game, position, known)
        if solution and (odds := solution.odds(position, 0, seat, known)).actions:
            by_text = {one.action: one.score for one in odds.actions}
            best: Action = odds.actions[0].action
            lost, noise = odds.actions[0].score - by_text[str(played)], _ROUNDING + odds.error
        else:
            seen, noise = seen_from(game, position, [seat]), _BOTS_NOISE
            scores = self._bot(game).scores(seen, seat)
            best = max(scores, key=scores.__getitem__)
            lost = scores[best] - scores[played]
        return (best, lost) if lost > noise else (played, 0.0)

    def _step(
        self, index: int, kind: StepKind, seat: int | None, what: str, score: float, **verdict: Any
    ) -> ReviewStep:
        game = self._past[index].game
        before, self.score = self.score, min(max(score, 0.0), 1.0)
        return ReviewStep(
            index=index,
            round=self._round_of(index, kind),
            kind=kind,
            who=None if seat is None else game.names[seat],
            side=None if seat is None else game.sides[game.side_of[seat]],
            what=what,
            before=before,
            after=self.score,
            **verdict,
        )

    def _round_of(self, index: int, kind: StepKind) -> int:
        # A choice that opens a round and goes on in it, as a Lock On does, belongs to that round.
        before, after = self._past[index - 1], self._past[index]
        told = [line.kind for line in self._fight.log[before.log_length : after.log_length]]
        opens = kind == "choice" and told[:2] == ["choice", "round"] and len(told) > 2
        return before.rounds + opens

    def _score_at(self, moment: FightState) -> float:
        game, position = moment.encounter.game, moment.position
        # In a journey, a victory is worth only the chance of the fights that follow it.
        is_final = isinstance(position.question, Over) and not self._keeper.objective.looks_ahead
        known = self._fight.view(range(len(game.names)), moment).knowledge
        if not is_final and (solution := self._keeper.solution(game, position, known)):
            return solution.score(position, 0, known)
        return self._bot(game).value(position, 0)
