"""`Rules`, the base of a system, with all that follows from its figures."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from tiltyard import engine
from tiltyard.engine.board import UNKNOWN, Board, Meter, Piece, Preview, by_sides, latest_roll
from tiltyard.engine.events import Tell, ignore
from tiltyard.engine.game import Gauge
from tiltyard.engine.prompts import Action, Machine, choices_in
from tiltyard.engine.view import View, own_choice
from tiltyard.rules import corrections
from tiltyard.rules.actions import marked
from tiltyard.rules.bytecode import names_in, reached_from
from tiltyard.rules.declaring import read_declarations
from tiltyard.rules.figures import (
    Combatant,
)
from tiltyard.rules.running import Running
from tiltyard.rules.state import State

C = TypeVar("C", bound=Combatant)

_WIDEST_CORRECTION = 1_000_000


class Rules(Running[C]):
    """The base of a system. `Flow` has the steps to override and the verbs to write them in.

    House rules are declared by annotating `rules` with their class. A variant that needs more of
    its combatants annotates `combatants` with a tuple of its own subclass.
    """

    duel: ClassVar[bool] = False
    """Whether an encounter must have exactly two combatants."""
    takes_newcomers = True
    minor_events: ClassVar[tuple[str, ...]] = ("Aside",)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        read_declarations(cls, Rules)
        # The engine takes a game with a `seen_by` of its own to have secrets.
        if cls.has_secrets and cls.seen_by is Machine.seen_by:
            cls.seen_by = cls._hidden_from  # type: ignore[assignment, method-assign]

    @classmethod
    def folder(cls) -> Path:
        """A variant keeps the rulebook, examples and content of the system that it is made from."""
        homes = [Path(inspect.getfile(one)) for one in cls.__mro__[: cls.__mro__.index(Rules)]]
        packaged = [home for home in homes if home.with_name("rulebook.md").exists()]
        return (packaged or homes)[0].parent

    # What people see.

    def explain(self, me: C, option: Any) -> str:
        """A few words beside an option in a menu. By default, an action's docstring."""
        actions = (one.action for one in marked(type(self), "action").values())
        verb = option[0] if isinstance(option, tuple) else None
        return next((one.summary for one in actions if one.verb == verb), "")

    def status(self, state: State, seat: int) -> dict[str, Any]:
        one = self.at(state).combatants[seat]
        return {name: _shown(getattr(one, name)) for name, its in one.figures.items() if its.shown}

    def secret_figures(self, seats: Collection[int]) -> frozenset[tuple[int, str]] | None:
        """Each seat and key of `status` that is hidden from these, unless a system has its own."""
        if type(self).status is not Rules.status or not self.declares_secrets:
            return None
        others = (one for one in self.combatants if one.seat not in seats)
        return frozenset(
            (one.seat, name)
            for one in others
            for name, declared in one.figures.items()
            if declared.secret and declared.shown
        )

    def sheet(self, seat: int) -> dict[str, Any]:
        secret = {name for name, one in self.combatants[seat].figures.items() if one.secret}
        return {key: value for key, value in super().sheet(seat).items() if key not in secret}

    def key_figures(self, view: View, seat: int) -> dict[str, Any]:
        one, figures = self.at(view.state).combatants[seat], {}
        for name, value in self.status(view.state, seat).items():
            if declared := one.figures.get(name):
                whole = vars(one)["limits"][name].most if declared.is_resource else None
                if whole != 0 and (value or declared.shown != "badge"):
                    figures[declared.label] = Gauge(value, whole) if whole else value
        return figures

    def board(self, view: View) -> Board:
        rules = self.at(view.state)
        order = [one.seat for one in (rules.acting, *rules.waiting) if one and not one.out]
        meters = [meter for meter in _meters(rules) if meter.value not in (None, [])]
        pieces = [rules.piece(view, one) for one in rules.combatants]
        return Board(by_sides(self.side_of, pieces), latest_roll(view), order, meters=meters)

    def piece(self, view: View, me: C) -> Piece:
        """A combatant as the board shows it. Figures can be read here, as they can in a step."""
        meters = _meters(me, [name for seat, name in view.unknown if seat == me.seat])
        choice, scene = own_choice(view), view.position.scene
        cast = scene.cast if scene else range(len(self.names))
        aimed = [
            str(move)
            for move in (choice.actions if choice else ())
            if any(cast[target] == me.seat for target in getattr(move, "targets", ()))
        ]
        return Piece(
            me.seat,
            meters,
            previews=[Preview(move) for move in aimed],
            action=aimed[0] if len(aimed) == 1 else "",
            active=me.seat in view.waiting if view.waiting else me is self.acting,
            out=me.out,
        )

    def describe(self, view: View, seat: int, action: Action) -> str:
        scene, state = view.position.scene, view.position.local_state
        game: Any = scene.rules if scene else self
        if scene:
            # One combatant may play several roles.
            roles = (choice.seat for choice in choices_in(game.prompt(state)))
            seat = next((role for role in roles if scene.cast[role] == seat), 0)
        option, rules = game.options(state, seat).get(action), game.at(state)
        return "" if option is None else str(rules.explain(rules.combatants[seat], option))

    def is_out(self, state: State, seat: int) -> bool:
        return self.at(state).combatants[seat].out

    # A journey's wear, and a game master's corrections.

    def settle(self, me: C) -> None:
        """Do what follows once a game master has changed, removed or added this combatant."""

    def join(self, me: C) -> None:
        """Give a newcomer its place. By default it is last in this round, and in a rolled order."""
        self.waiting = (*self.waiting, me) if self.acting else self.waiting
        others = {one for one in self.combatants if not one.out} - {me}
        read = map(names_in, reached_from(type(self), ["turn_order"], ()))
        for name in (self.figures.keys() - Running.figures.keys()).intersection(chain(*read)):
            order = getattr(self, name)
            if isinstance(order, tuple) and others <= set(order) and me not in order:
                setattr(self, name, (*order, me))

    def stocks(self, seat: int) -> dict[str, int]:
        me = self.combatants[seat]
        return {name: one for name, one in self.first_figures(me).items() if me.figures[name].lasts}

    def start_with(self, figures: Mapping[int, Mapping[str, Any]], tell: Tell) -> State:
        """Figures are set before the first step, which may already hurt or heal somebody."""
        if not self.is_all_in_its_steps:
            return super().start_with(figures, tell)
        replay, others = self._replay, dict[int, dict[str, Any]]()
        replay.load(self.first_state)
        for seat, changes in figures.items():
            me = replay.rules.combatants[seat]
            others[seat] = {name: changes[name] for name in changes.keys() - me.figures.keys()}
            own = {name: value for name, value in changes.items() if name in me.figures}
            replay.change(partial(self._change, seat, partial(_set_figures, own)), ignore)
        if len({one.side for one in replay.rules.combatants if not one.out}) < 2:
            # The fight is decided, which only a correction can say at once.
            return super().start_with(figures, tell)
        state = replay.run(replay.snapshot(), (), tell)
        # These are figures of `status` alone, such as the uses left in an item.
        for seat in filter(others.get, others):
            state = self.corrected(state, seat, others[seat], ignore)
        return state

    def correctable(self, state: State, seat: int) -> dict[str, Any]:
        figures = self.combatants[seat].figures
        return {
            name: value
            for name, value in self.status(state, seat).items()
            if (one := figures.get(name)) and not one.secret and (one.is_number or one.words)
        }

    def allowed(self, seat: int, field: str) -> Sequence[Any] | None:
        one = self._replay.rules.combatants[seat]
        limits, words = one.limits[field], one.figures[field].words
        if limits.kind is not int:
            return words or (True, False)
        least = -_WIDEST_CORRECTION if limits.least is None else limits.least
        return range(least, (_WIDEST_CORRECTION if limits.most is None else limits.most) + 1)

    def corrected(self, state: State, seat: int, changes: Mapping[str, Any], tell: Tell) -> State:
        return self.changed(state, seat, partial(_set_figures, changes), tell)

    def without(self, state: State, seat: int, tell: Tell) -> State:
        vital = [name for name, one in self.combatants[seat].figures.items() if one.vital]
        return self.corrected(state, seat, {**dict.fromkeys(vital, 0), "out": True}, tell)

    def joined(self, state: State, newcomer: engine.Combatant, tell: Tell) -> State:
        smaller = type(self)(
            self.setup.model_copy(update={"combatants": self.setup.combatants[:-1]})
        )
        asked = smaller._replay.questions_of(state)
        first, replay = self.first_figures(self.combatants[-1]), self._replay
        rest, now = (
            self.first_state._replace(
                **{name: getattr(one, name) for name in (*replay.shared, "answers")},
                **{
                    name: (*getattr(one, name, [None] * len(smaller.names)), first.get(name))
                    for name in replay.own
                },
            )
            for one in (state, smaller._replay.snapshot())
        )
        change = partial(self._change, len(self.names) - 1, type(self).join)
        return corrections.corrected(replay, rest, now, asked, change, tell)

    def changed(
        self, state: State, seat: int, change: Callable[[Self, C], None], tell: Tell
    ) -> State:
        """The state after a game master's `change`, which is given the rules and a combatant."""
        replay = self._replay
        asked = replay.questions_of(state)
        whole_change = partial(self._change, seat, change)
        return corrections.corrected(replay, state, replay.snapshot(), asked, whole_change, tell)

    def _change(self, seat: int, change: Callable[[Any, C], None]) -> None:
        rules: Any = self._replay.rules
        change(rules, rules.combatants[seat])
        rules.settle(rules.combatants[seat])


def _set_figures(changes: Mapping[str, Any], rules: object, me: Combatant) -> None:
    for name, value in changes.items():
        setattr(me, name, value)


def _meters(owner: Any, unknown: Collection[str] = ()) -> list[Meter]:
    """The figures of a combatant or of the game that are worth showing now."""
    meters = []
    for name, declared in owner.figures.items():
        value = UNKNOWN if name in unknown else _shown(getattr(owner, name))
        most = owner.limits[name].most
        is_nobodys_secret = declared.secret and not isinstance(owner, Combatant)
        is_absent = not (value if declared.shown == "badge" else most != 0)
        if declared.shown and not is_absent and not is_nobodys_secret:
            meters.append(Meter(declared.label, value, declared.shown, most))
    return meters


def _shown(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_shown, value))
    return value.name if isinstance(value, Combatant) else value
