"""The fights from one rest to the next, presented to the solver as one game."""

from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Any, cast

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.engine.carry_over import worn_start
from tiltyard.engine.events import Tell, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Plans, Prompt, Scene
from tiltyard.engine.setup import Combatant, Setup
from tiltyard.engine.stepping import may_hide, position_at
from tiltyard.fight.worlds import Worlds
from tiltyard.files.fingerprint import source_digest
from tiltyard.journeys.journey import Journey, Wear
from tiltyard.solver.budget import NO_BEST_PLAY
from tiltyard.solver.series import Series, SeriesState

if TYPE_CHECKING:
    from tiltyard.solver.solution import Solution

PARTY, FOES = "party", "foes"
_UNKEYED = {"title", "spent"}
"""These are left out of a solution's key. Its position is in the key, and shows what is spent."""
_ONWARD = object()
"""The one action after a victory, which leads to the next fight."""


class StretchSetup(Setup):
    """Everything that the solution depends on, since it is cached under this."""

    fights: tuple[Any, ...]
    revive: dict[str, int]
    members: int
    source: str | None


class Stretch(Series):
    """A game with a seat for each of two sides, in which the party must win every fight."""

    def __init__(self, journey: Journey, games: Sequence[AnyGame], goal: str) -> None:
        setup = StretchSetup(
            system=journey.system,
            combatants=tuple(Combatant(name=side, side=side) for side in (PARTY, FOES)),
            fights=tuple(game.setup.model_dump(mode="json", exclude=_UNKEYED) for game in games),
            revive=journey.revive,
            members=len(journey.party),
            source=source_digest(type(games[0])),
        )
        super().__init__(setup)
        self.games, self.goal, self.journey = games, goal, journey
        self.place = f"{journey.title}: {goal}"
        self._openings: dict[tuple[int, Wear], SeriesState] = {}

    def position_of(self, position: Position) -> Position:
        """The place in the stretch of a position of its first fight."""
        return position_at(self, SeriesState(0, position.state), ignore, position.inner)

    def answer(self, openings: Worlds, max_states: int | None, **how: Any) -> "Solution | Unsolved":
        """Solve the stretch from where its first fight stands. `how` is passed on to `answer`."""
        if any(len(game.sides) > 2 for game in self.games):
            return Unsolved(NO_BEST_PLAY)
        worlds = openings._replace(positions=tuple(map(self.position_of, openings.positions)))
        # A series with secrets is never solved.
        found = answer(Query(self, worlds, 0, (None, None), max_states), **how)
        return cast("Solution | Unsolved", found)

    def start(self, tell: Tell) -> SeriesState:
        return SeriesState(0, worn_start(self.games[0], tell))

    def prompt(self, state: SeriesState) -> Prompt:
        game = self.games[state.number]
        prompt = game.prompt(state.state)
        if type(prompt) is Scene:
            return Scene(prompt.rules, prompt.start, tuple(game.side_of[s] for s in prompt.cast))
        if type(prompt) is Choice:
            return Choice(game.side_of[prompt.seat], prompt.actions)
        if type(prompt) is Plans:
            return Plans(tuple(Choice(game.side_of[seat], its) for seat, its in prompt.choices))
        if type(prompt) is not Over:
            return prompt
        if prompt.winner != game.sides[0]:
            return Over(FOES, "The party is defeated.")
        if state.number + 1 == len(self.games):
            return Over(PARTY, "The party wins through.")
        return Choice(0, (_ONWARD,))

    def step(self, state: SeriesState, answer: Any, tell: Tell) -> SeriesState:
        if answer is _ONWARD:
            return self.following(state)
        return SeriesState(state.number, self.games[state.number].step(state.state, answer, tell))

    def following(self, won: SeriesState) -> SeriesState:
        game, following = self.games[won.number : won.number + 2]
        return self.opening(won.number + 1, self.journey.wear_after(game, won.state, following))

    def opening(self, number: int, wear: Wear) -> SeriesState:
        game = self.games[number]
        if (number, wear) not in self._openings:
            self._openings[number, wear] = SeriesState(number, worn_start(game, ignore, wear))
        return self._openings[number, wear]

    def carried(self, number: int) -> list[tuple[int, str]]:
        figures = []
        for me in self.games[number].combatants[: self.setup.members]:  # type: ignore[attr-defined]
            names = list(self.games[number].stocks(me.seat))
            if not me.figures.keys() >= {*names}:
                # A stock that is no figure may be worked out from any of them but a switch.
                names = [name for name, one in me.figures.items() if type(one.start) is not bool]
            figures += [(me.seat, name) for name in names]
        return figures

    def canonical(self, state: SeriesState) -> SeriesState:
        # A fight may merge states that its sequel tells apart, by swapping like members of the
        # party. Only merges that leave the members' lasting figures in place are kept.
        number, before = state
        game = self.games[number]
        after = game.canonical(before)
        if after != before and number + 1 < len(self.games):
            for seat in range(self.setup.members):
                if _lasting(game, before, seat) != _lasting(game, after, seat):
                    return state
        return SeriesState(number, after)

    def no_winner_worth(self, side: int) -> float:
        return float(side)


class _StretchWithSecrets(Stretch):
    def seen_by(self, state: SeriesState, seats: Collection[int]) -> SeriesState:
        """A view that differs from the state if anything is hidden from a member of these sides."""
        game = self.games[state.number]
        members = (seat for seat, side in enumerate(game.side_of) if side in seats)
        views = (game.seen_by(state.state, [seat]) for seat in members)
        return next(
            (SeriesState(state.number, seen) for seen in views if seen != state.state), state
        )


def stretch_of(journey: Journey, start: int, first: AnyGame | None = None) -> Stretch:
    """Make the stretch from the next fight at stop `start`, or from `first` in its place."""
    start = journey.fights(start)[0]
    opening, *later = (journey.stops[at] for at in journey.stretch(start))
    games = [first or opening.fresh.game, *(stop.fresh.game for stop in later)]
    return (_StretchWithSecrets if may_hide(games[0]) else Stretch)(
        journey, games, journey.goal(start)
    )


def _lasting(game: AnyGame, state: Hashable, seat: int) -> list[int]:
    status = game.status(state, seat)
    return [status[figure] for figure in game.stocks(seat)]
