"""Steps and figures, run as the state machine that the engine and the solver know."""

import threading
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from operator import getitem
from typing import Any, NamedTuple, Self, TypeVar

from tiltyard.engine.errors import InputError
from tiltyard.engine.events import Tell, ignore
from tiltyard.engine.game import Style
from tiltyard.engine.prompts import Action, Choice, Plans, Prompt
from tiltyard.rules import secrets
from tiltyard.rules.actions import marked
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


class Thrown(NamedTuple):
    """The answer to a roll whose faces are known."""

    reading: Hashable
    faces: tuple[int, ...]


class Running(Flow[C]):
    """The half of `Rules` that makes a `Game` of the steps."""

    rules: Any

    def __init__(self, setup: Any) -> None:
        """Work out here whatever depends on the encounter alone. No figure can be read yet."""
        super().__init__(setup)
        self.rules = setup.rules
        self.combatants = tuple(in_play(one, seat) for seat, one in enumerate(setup.combatants))
        self._threads = threading.local()
        self._questions: dict[State, Prompt] = {}

    def first_figures(self, me: C) -> dict[str, Any]:
        """A combatant's figures as a fight begins: as its sheet gives them, or as declared."""
        sheet, figures = me.sheet, me.figures.items()
        return {name: getattr(sheet, name) if one.on_sheet else one.start for name, one in figures}

    def words(self, option: Any) -> str:
        """How an option is typed: by default its parts in order, each by its name."""
        parts = option if isinstance(option, tuple) else (option,)
        return " ".join(str(getattr(part, "name", part)) for part in parts if part is not None)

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
            getattr(getattr(self, one), "__func__", None) is vars(Running)[one] for one in hooks
        )

    def start(self, tell: Tell) -> State:
        return self._replay.run(self.first_state, (), tell)

    def prompt(self, state: State) -> Prompt:
        if (question := self._questions.get(state)) is None:
            self._replay.look(state)
            question = self._remember(state, self._replay.pending.question)
        return question

    def step(self, state: State, answer: Any, tell: Tell) -> State:
        replay, faces, plans = self._replay, None, list[Any]()
        if type(answer) is Thrown:
            answer, faces = answer
        elif type(question := Running.prompt(self, state)) is Choice:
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

    # Secrets.

    def _hidden_from(self, state: State, seats: Collection[int]) -> State:
        return secrets.seen_by(self._replay, state, seats)

    @property
    def declares_secrets(self) -> bool:
        """Whether it has secrets, and leaves it to us to hide them."""
        return type(self).seen_by is Running._hidden_from

    def open_figures(self, state: Any, seats: Collection[int]) -> Hashable:
        """The part of a state that its stand-in for these seats is sure to share."""
        shared = (getattr(state, name) for name, one in self.figures.items() if not one.secret)
        own = (
            getattr(state, name)[me.seat]
            for me in self.combatants
            for name, one in me.figures.items()
            if me.seat in seats or not one.secret
        )
        return (*shared, *own)

    def other_deals(self, seen: State, seats: Collection[int], most: int) -> secrets.Deals | None:
        """The ways in which the unseen cards may lie, if cards are the only secrets."""
        if not self.declares_secrets:
            return None
        return secrets.other_deals(self._replay, seen, seats, most)

    def asks_in_secret(self, state: State) -> bool:
        self._replay.look(state)
        return self._replay.pending.secret

    # Bots.

    def candidates(self, state: State, choice: Choice) -> Sequence[Action]:
        if type(self).shortlist is Flow.shortlist or not isinstance(self.prompt(state), Plans):
            return choice.actions
        offered = {option: plan for plan, option in self.options(state, choice.seat).items()}
        now = self.at(state)
        wanted = dict.fromkeys(now.shortlist(now.combatants[choice.seat], tuple(offered)))
        return [offered[one] for one in wanted if one in offered] or choice.actions

    @classmethod
    def style_methods(cls) -> dict[str, Any]:
        return {one.style: getattr(cls, name) for name, one in marked(cls, "style").items()}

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
