"""`Rules`: a system written as methods over declared figures, which runs as a `Game`."""

import inspect
import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from operator import getitem
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from tiltyard import engine
from tiltyard.engine.board import UNKNOWN, Board, Meter, Piece, Preview, by_sides, latest_roll
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import Tell, ignore
from tiltyard.engine.game import Gauge, Style
from tiltyard.engine.prompts import Action, Choice, Machine, Plans, Prompt, choices_in
from tiltyard.engine.view import View, own_choice
from tiltyard.rules import corrections, secrets
from tiltyard.rules.actions import marked
from tiltyard.rules.bytecode import names_in
from tiltyard.rules.declaring import read_declarations
from tiltyard.rules.figures import (
    Combatant,
    Limits,
    in_play,
)
from tiltyard.rules.flow import Flow
from tiltyard.rules.replay import OVER, Blow, Replay
from tiltyard.rules.resuming import questions_answered, resumed
from tiltyard.rules.state import State, from_json, to_json

C = TypeVar("C", bound=Combatant)

_REMEMBERED_QUESTIONS = 50_000
_WIDEST_CORRECTION = 1_000_000


class Thrown(NamedTuple):
    """The answer to a roll whose faces are known."""

    reading: Hashable
    faces: tuple[int, ...]


class Rules(Flow[C]):
    """The base of a system. `Flow` has the steps to override and the verbs to write them in.

    House rules are declared by annotating `rules` with their class. A variant that needs more of
    its combatants annotates `combatants` with a tuple of its own subclass.
    """

    duel: ClassVar[bool] = False
    """Whether an encounter must have exactly two combatants."""
    takes_newcomers = True
    minor_events: ClassVar[tuple[str, ...]] = ("Aside",)
    rules: Any

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        read_declarations(cls, Rules)
        # The engine takes a game with a `seen_by` of its own to have secrets.
        if cls.has_secrets and cls.seen_by is Machine.seen_by:
            cls.seen_by = cls._hidden_from  # type: ignore[assignment, method-assign]

    def __init__(self, setup: Any) -> None:
        """Work out here whatever depends on the encounter alone. No figure can be read yet."""
        super().__init__(setup)
        self.rules = setup.rules
        self.combatants = tuple(in_play(one, seat) for seat, one in enumerate(setup.combatants))
        self._threads = threading.local()
        self._questions: dict[State, Prompt] = {}

    # What a system may add, beyond the steps.

    def first_figures(self, me: C) -> dict[str, Any]:
        """A combatant's figures as a fight begins: as its sheet gives them, or as declared."""
        sheet, figures = me.sheet, me.figures.items()
        return {name: getattr(sheet, name) if one.on_sheet else one.start for name, one in figures}

    def words(self, option: Any) -> str:
        """How an option is typed: by default its parts in order, each by its name."""
        parts = option if isinstance(option, tuple) else (option,)
        return " ".join(str(getattr(part, "name", part)) for part in parts if part is not None)

    def explain(self, me: C, option: Any) -> str:
        """A few words beside an option in a menu. By default, an action's docstring."""
        actions = (one.action for one in marked(type(self), "action").values())
        verb = option[0] if isinstance(option, tuple) else None
        return next((one.summary for one in actions if one.verb == verb), "")

    def settle(self, me: C) -> None:
        """Do what follows once a game master has changed, removed or added this combatant."""

    def join(self, me: C) -> None:
        """Give a newcomer its place. By default it is last in this round, and in a rolled order."""
        self.waiting = (*self.waiting, me) if self.acting else self.waiting
        others = {one for one in self.combatants if not one.out} - {me}
        for name in self.figures.keys() & names_in(type(self).turn_order):
            order = getattr(self, name)
            if isinstance(order, tuple) and others <= set(order) and me not in order:
                setattr(self, name, (*order, me))

    def at(self, state: State) -> Self:
        """These rules with every figure as it stands in a state, to be read and then let go."""
        self._replay.look(state)
        return self.running_copy

    def options(self, state: State, seat: int) -> dict[Action, Any]:
        """Each action on offer, with the option behind it. `seat` picks among planners."""
        self._replay.look(state)
        question, options, _ = self._replay.pending
        menus = [(question, options)]
        if isinstance(question, Plans):
            menus = [
                one for one in zip(question.choices, options, strict=True) if one[0].seat == seat
            ]
        choice, options = menus[0] if menus else (None, ())
        return dict(zip(choice.actions, options, strict=True)) if isinstance(choice, Choice) else {}

    def move_for(self, option: Hashable) -> Action:
        return self._replay.move(option)

    # The state machine.

    def fresh_copy(self) -> Self:
        """Another instance, whose figures are as a fight begins and can be set."""
        twin = type(self)(self.setup)
        owners: list[Any] = [twin, *twin.combatants]
        bounded = [
            {name: one.bounded(name, twin) for name, one in it.figures.items()} for it in owners
        ]
        vars(twin).update({name: one.start for name, one in self.figures.items()})
        for one in twin.combatants:
            vars(one).update(dict.fromkeys(self.combatant_figures) | twin.first_figures(one))
        for owner, figures in zip(owners, bounded, strict=True):
            values = vars(owner)
            values["limits"] = {name: Limits(name, figures[name], values[name]) for name in figures}
        return twin

    @property
    def _replay(self) -> Replay:
        """Each thread runs the rules on a copy of its own, since running them sets figures."""
        try:
            replay: Replay = self._threads.replay
        except AttributeError:
            twin = self.fresh_copy()
            replay = self._threads.replay = twin._threads.replay = Replay(twin, twin.words)
        return replay

    @property
    def running_copy(self) -> Self:
        """The instance on which this thread runs the rules."""
        return self._replay.rules  # type: ignore[return-value]

    @property
    def first_state(self) -> State:
        """The figures before the fight's first step."""
        return self._replay.first

    @property
    def is_all_in_its_steps(self) -> bool:
        """Whether nothing has replaced the state machine that is made from the steps."""
        hooks = ("start", "prompt", "step", "canonical")
        return all(
            getattr(getattr(self, one), "__func__", None) is vars(Rules)[one] for one in hooks
        )

    @classmethod
    def style_methods(cls) -> dict[str, Any]:
        return {one.style: getattr(cls, name) for name, one in marked(cls, "style").items()}

    def start(self, tell: Tell) -> State:
        return self._replay.run(self.first_state, (), tell)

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

    def prompt(self, state: State) -> Prompt:
        if (question := self._questions.get(state)) is None:
            self._replay.look(state)
            question = self._remember(state, self._replay.pending.question)
        return question

    def step(self, state: State, answer: Any, tell: Tell) -> State:
        replay, faces, plans = self._replay, None, list[Any]()
        if type(answer) is Thrown:
            answer, faces = answer
        elif type(question := Rules.prompt(self, state)) is Choice:
            answer = question.actions.index(answer)
        elif type(question) is Plans:
            menus: list[Any] = [choice.actions for choice in question.choices]
            answer = tuple([menu.index(plan) for menu, plan in zip(menus, answer, strict=True)])
            plans = list(map(getitem, menus, answer))
        after = replay.run(state, (*state.answers, answer), tell, faces, plans)
        if not replay.unlisted:
            self._remember(after, replay.pending.question)
        return after

    def blows(self, state: State, answer: Any) -> list[Blow]:
        """List the changes in anybody's health that follow an answer."""
        replay, blows = self._replay, list[Blow]()
        self.prompt(state)  # To find this may replay earlier blows.
        replay.blows = blows
        try:
            self.step(state, answer, ignore)
        finally:
            replay.blows = None
        return blows

    @contextmanager
    def one_turn(self) -> Iterator[None]:
        """Within this, a fight is over as soon as the turn passes. That holds for one thread."""
        self._replay.ends_with_turn = True
        try:
            yield
        finally:
            self._replay.ends_with_turn = False

    def _remember(self, state: State, question: Prompt) -> Prompt:
        if len(self._questions) > _REMEMBERED_QUESTIONS:
            self._questions.clear()
        self._questions[state] = question
        return question

    def canonical(self, state: State) -> State:
        if state.next_step[0] == OVER:
            return self.first_state._replace(next_step=(*state.next_step[:2], ""))
        if type(self).forget is Flow.forget:
            return state
        replay = self._replay
        replay.load(state)
        replay.change(replay.rules.forget, ignore)
        return replay.snapshot()._replace(answers=state.answers)

    def _hidden_from(self, state: State, seats: Collection[int]) -> State:
        return secrets.seen_by(self._replay, state, seats)

    @property
    def declares_secrets(self) -> bool:
        """Whether it has secrets, and leaves it to us to hide them."""
        return type(self).seen_by is Rules._hidden_from

    def other_deals(self, seen: State, seats: Collection[int], most: int) -> secrets.Deals | None:
        """The ways in which the unseen cards may lie, if cards are the only secrets."""
        if not self.declares_secrets:
            return None
        return secrets.other_deals(self._replay, seen, seats, most)

    def candidates(self, state: State, choice: Choice) -> Sequence[Action]:
        if type(self).shortlist is Flow.shortlist or not isinstance(self.prompt(state), Plans):
            return choice.actions
        offered = {option: plan for plan, option in self.options(state, choice.seat).items()}
        now = self.at(state)
        wanted = dict.fromkeys(now.shortlist(now.combatants[choice.seat], tuple(offered)))
        return [offered[one] for one in wanted if one in offered] or choice.actions

    def style(self, name: str, number: int | None) -> Style:
        def pick(state: State, choice: Choice) -> Action:
            # Inside a scene the state is the scene's, and so is the style of this name.
            game = getattr(choice.actions[0], "rules", self)
            offered, rules = game.options(state, choice.seat), game.at(state)
            question: Any = game._replay.pending.question
            me = rules.combatants[choice.seat if isinstance(question, Plans) else question.seat]
            options = [offered[action] for action in choice.actions]
            return choice.actions[rules._styled_pick(me, options, name, number or 0)]

        return pick

    # What follows from the figures.

    @classmethod
    def folder(cls) -> Path:
        """A variant keeps the rulebook, examples and content of the system that it is made from."""
        homes = [Path(inspect.getfile(one)) for one in cls.__mro__[: cls.__mro__.index(Rules)]]
        packaged = [home for home in homes if home.with_name("rulebook.md").exists()]
        return (packaged or homes)[0].parent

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

    def asks_in_secret(self, state: State) -> bool:
        self._replay.look(state)
        return self._replay.pending.secret

    def keeps_plans_in_view(self, state: State, plans: Hashable) -> bool:
        """Whether a step goes on after open plans, which are then a part of everybody's view."""
        return not self.asks_in_secret(state) and bool(self.step(state, plans, ignore).answers)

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

    def stocks(self, seat: int) -> dict[str, int]:
        me = self.combatants[seat]
        return {name: one for name, one in self.first_figures(me).items() if me.figures[name].lasts}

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

    # Saving.

    def state_to_json(self, state: State) -> dict[str, Any]:
        at_rest = dict(zip(state._fields, to_json(state), strict=True))
        answered = questions_answered(self._replay, state)
        return {"now": self.figures_now(state), "at_rest": at_rest, "answered": answered}

    def figures_now(self, state: State) -> dict[str, Any]:
        """The combatants' figures at a state's question, as JSON. A replay is checked by these."""
        replay = self._replay
        replay.look(state)
        now = replay.snapshot()
        return {name: to_json(getattr(now, name)) for name in replay.own}

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        """The figures, by name, of a state saved before the system was built on `Rules`."""
        raise InputError(f"this fight was saved by rules too unlike {self.title}'s to carry on.")

    def state_from_json(self, data: Any) -> State:
        """A figure that was not stored begins afresh, as does a step whose answers do not fit."""
        replay, stored = self._replay, dict(data.get("at_rest") or self.migrated(data))
        answers = stored.pop("answers", [])
        known = {
            name: from_json(stored[name]) for name in stored.keys() & {*replay.own, *replay.shared}
        }
        rest = self.first_state._replace(**known)
        if "answered" in data:
            return resumed(replay, rest, from_json(answers), data["answered"])
        try:
            return replay.run(rest, from_json(answers), ignore)
        except (LookupError, TypeError):
            return replay.run(rest, (), ignore)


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
