"""The verbs that rules are written in, and the order of rounds and turns.

Everything here is itself written as rules are, and is compiled with them.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    NoReturn,
    ParamSpec,
    Protocol,
    TypeVar,
)

from tiltyard.engine.dice import Dice
from tiltyard.engine.events import Event
from tiltyard.engine.game import Game
from tiltyard.engine.prompts import Scene
from tiltyard.engine.tuples import each_once
from tiltyard.engine.wording import side_label
from tiltyard.rules.dice import written
from tiltyard.rules.figures import Combatant, Declaration, Limits, undeclared, unread
from tiltyard.rules.mistakes import misused

C = TypeVar("C", bound=Combatant)
T = TypeVar("T")
Arguments = ParamSpec("Arguments")

NARRATION = object()
"""Marks a parameter that only the log reads, so the compiler leaves its argument out."""
Words = Annotated[str, NARRATION]
Saying = Annotated[str | Event | Callable[[tuple[int, ...]], str | Event], NARRATION]

WAIT = ("wait",)
"""The option of somebody who has no legal action."""
_LONGEST_SEARCHED = 32


class Answers(Protocol):
    """Where a running step gets its answers, and sends what it says."""

    running: bool

    def roll(self, me: Any, dice: Dice, purpose: str, secret: bool) -> Any: ...
    def pick(self, me: Any, options: Sequence[Any], secret: bool) -> int: ...
    def pick_all(
        self, planners: Sequence[Any], menus: Iterable[Any], secret: bool
    ) -> list[Any]: ...
    def play(self, scene: Scene) -> Any: ...
    def say(self, saying: Saying, minor: bool) -> None: ...
    def count_round(self) -> None: ...
    def blame(self, one: Any) -> None: ...
    def perform_as(self, one: Any) -> Any: ...
    def end(self, result: Any) -> NoReturn: ...
    def rest(self) -> NoReturn: ...
    def finish(self, side: str | None, why: str) -> NoReturn: ...


class Flow(Game[Any, Any], Generic[C]):
    """A fight is a chain of steps: `begin`, then for each round `round` and everybody's `turn`.

    Between two steps it is at rest, and nothing but its figures matters. A step is run again from
    its start for each answer, so it must change nothing except figures.
    """

    figures: ClassVar[dict[str, Declaration]] = {
        "next_step": Declaration(("begin",), shown=None),
        "acting": Declaration(None, shown=None),
        "waiting": Declaration((), shown=None),
    }

    combatant_figures: ClassVar[dict[str, Declaration]] = {}
    has_secrets: bool = False
    """A system that has its own `seen_by` sets this, in `__init__` if a house rule decides it."""

    counts_own_rounds: ClassVar[bool] = False
    """Whether the rules call `count_round` themselves, and the step `round` is not counted."""

    summed_up: ClassVar[tuple[str, ...]] = ()
    """The figures that `features` stands for. A bot is shown neither these nor anybody's name."""

    combatants: tuple[C, ...]
    acting: C | None
    """Whose turn it is."""
    waiting: Sequence[C]
    """Those whose turn is still to come in this round, in order."""
    next_step: tuple[Any, ...]
    """The name and the arguments of the step that is under way."""
    limits: dict[str, Limits]
    _answers: Answers

    # The steps, which a system overrides.

    def begin(self) -> None:
        """Do what comes before the first round, such as rolling for initiative."""

    def round(self) -> None:
        """Begin a round. Where everybody acts at once, play the whole round here instead."""
        self.waiting = self.turn_order()

    def turn_order(self) -> Sequence[C]:
        """Everybody in the order in which they act. Those who are out at their turn are passed."""
        return self.combatants

    def turn(self, me: C) -> None:
        self.act(me)

    def check_for_winner(self) -> None:
        """End the fight if it is decided. By default the last side standing wins."""
        side = None
        for one in self.combatants:
            if not one.out:
                if side is not None and one.side != side:
                    return
                side = one.side
        self.win(side, self.why_won(side))

    def why_won(self, side: str | None) -> str:
        """The last line of the log, when one side or none is left standing."""
        if side is None:
            return "Nobody is left standing."
        return f"The {side_label(side)} wins, as the last one standing."

    def forget(self) -> None:
        """Reset the figures that can no longer matter, so that the solver meets fewer states."""

    def features(self, me: C) -> Sequence[int]:
        """Give what a bot should notice about somebody beyond their figures, such as being flanked.

        There are always as many of these whole numbers, and each is best kept from -10 to 10.
        """
        return ()

    def shortlist(self, me: C, options: Sequence[Any]) -> Sequence[Any]:
        """Give those of somebody's sealed plans that a bot should weigh, best guess first.

        Any that is not among the options is ignored. If none is left, the bot weighs them all.
        """
        return ()

    # The verbs.

    def roll(self, me: C | None, dice: str | Dice, purpose: Words, *, secret: bool = False) -> Any:
        """Roll dice such as "2d6+3", and give their total. `purpose` completes "Ann rolls"."""
        return self._answers.roll(me, as_dice(dice), purpose, secret)

    def roll_against(
        self,
        me: C | None,
        dice: str,
        targets: int | Sequence[int],
        purpose: Words,
        *,
        secret: bool = False,
    ) -> int:
        """Roll, and say how many of these targets the total equals or beats.

        The solver then follows a hit and a miss, where `roll` would have it follow every total.
        """
        wanted = (targets,) if isinstance(targets, int) else tuple(targets)
        reached: int = self.roll(me, written(dice, wanted), purpose, secret=secret)
        return reached

    def choose(self, me: C, options: Iterable[T], *, secret: bool = False) -> T:
        """Ask somebody to pick one of some words, numbers or combatants. Equals count as one."""
        menu = distinct(options)
        return menu[self._pick(me, menu, secret)]

    def act(self, me: C, verbs: Sequence[str] = ()) -> None:
        """Have somebody choose and take one of the actions, or one of those with these verbs.

        Somebody who has just fallen, as to poison, takes none unless its verb is given.
        """
        if me.out and not verbs:
            return
        options = self.legal(me, verbs)
        if options:
            self.perform(me, self._choose_action(me, options))
        else:
            self._pick(me, (WAIT,), False)
            self.say(self.why_idle(me), minor=True)

    def perform(self, me: C, option: tuple[Any, ...]) -> None:
        """Take one of the actions that are `legal`. Its damage is put down to whoever takes it."""
        interrupted = self._answers.perform_as(me)
        self._perform(me, option)
        self._answers.perform_as(interrupted)

    def why_idle(self, me: C) -> Saying:
        return f"{me} can do nothing."

    def seal(
        self, planners: Sequence[C], menus: Iterable[Sequence[T]], *, secret: bool = False
    ) -> list[T]:
        """Have these combatants each pick from their own menu, at once and unseen.

        `secret` plans are not shown even when all are in. Give long menus by a generator, and they
        are listed only when somebody looks at them.
        """
        return self._answers.pick_all(planners, menus, secret)

    def play(self, scene: Any, cast: Sequence[C], arguments: tuple[Any, ...] = ()) -> Any:
        """Play some `SceneRules` with these combatants in its roles, and give its result."""
        return self._answers.play(staged(scene, cast, arguments))

    def say(self, saying: Saying, minor: bool = False) -> None:
        """Add a sentence or an event to the log. A `minor` one is dropped first from short news.

        A function is given the faces of the roll just made, and returns the sentence.
        """
        self._answers.say(saying, minor)

    def go_to(
        self, step: Callable[Arguments, None], *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> NoReturn:
        """Leave this step, come to rest, and carry on with another in the same turn.

        Fights with equal figures merge at rest, so a loop that does this can be solved. Everybody
        can see the arguments.
        """
        is_a_method = getattr(step, "__self__", None) is self
        if named or not is_a_method:
            raise TypeError(misused("go_to"))
        self.next_step = (step.__name__, *arguments)
        self._answers.rest()

    def count_round(self) -> None:
        """Add one to the length of the fight. Call `go_to` before anything is next asked."""
        self._answers.count_round()

    def blame(self, one: C) -> None:
        """Put the damage in the rest of this step down to somebody, for a fight's costs.

        Otherwise it goes to a foe who is taking an action or has the turn, or to the only foe.
        """
        self._answers.blame(one)

    def win(self, side: str | None, why: Words) -> NoReturn:
        """End the fight at once. With no side it is a draw."""
        self._answers.finish(side, why)

    # Who is who.

    def foes(self, me: C) -> list[C]:
        """Those of other sides who still stand."""
        return [one for one in self.combatants if not one.out and one.side != me.side]

    def allies(self, me: C) -> list[C]:
        """Those of the same side who still stand, `me` among them."""
        return [one for one in self.combatants if not one.out and one.side == me.side]

    def side_with(self, me: C) -> list[C]:
        """All of the same side, standing or not."""
        return [one for one in self.combatants if one.side == me.side]

    # These are written for each system, from its declarations.

    def legal(self, me: C, verbs: Sequence[str] = ()) -> list[tuple[Any, ...]]:
        """List the actions open to somebody, each as its verb and then its parts."""
        raise NotImplementedError

    _perform: Callable[[C, tuple[Any, ...]], None]
    _wishes: Callable[[C, str, int], Sequence[Any]]
    _wear_off_at_turn_start: Callable[[C], None]
    _wear_off_at_turn_end: Callable[[C], None]
    _wear_off_at_round_start: Callable[[C], None]

    # What happens between steps.

    def pass_turn(self) -> NoReturn:
        """End the turn, and go on to the next turn or round. A step that returns does this."""
        if self.acting is not None:
            self._wear_off_at_turn_end(self.acting)
        self.check_for_winner()
        waiting = self.waiting
        for place, me in enumerate(waiting):
            if not me.out:
                self.acting, self.waiting = me, waiting[place + 1 :]
                self._wear_off_at_turn_start(me)
                self.go_to(self.turn, me)
        self.acting, self.waiting = None, ()
        for one in self.combatants:
            self._wear_off_at_round_start(one)
        if not self.counts_own_rounds:
            self.count_round()
        self.go_to(self.round)

    def _styled_pick(self, me: C, options: Sequence[Any], style: str, number: int) -> int:
        for wish in self._wishes(me, style, number):
            for place, option in enumerate(options):
                if option == wish or (isinstance(option, tuple) and _begins_with(option, wish)):
                    return place
        return 0

    def _choose_action(self, me: C, options: Sequence[T]) -> T:
        """This spares a search for equals. A system's own `choose` takes its place."""
        return options[self._pick(me, options, False)]

    def _pick(self, me: C, options: Sequence[Any], secret: bool) -> int:
        return self._answers.pick(me, options, secret)

    def __setattr__(self, name: str, value: Any) -> None:
        values = self.__dict__
        if limits := values.get("limits", {}).get(name):
            limits.set(values, value)
        elif "_answers" in values and self._answers.running:
            raise undeclared(self, name)
        elif name in self.figures:
            raise unread(self, name)
        else:
            values[name] = value

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise unread(self, name)


def _begins_with(option: tuple[Any, ...], wish: Any) -> bool:
    """A wish may give only an action's verb, or that and its first few parts."""
    if option[0] == wish:
        return True
    return isinstance(wish, tuple) and len(wish) < len(option) and option[: len(wish)] == wish


def distinct(values: Iterable[T]) -> Sequence[T]:
    """List each value once, as a hand with two like cards is to be offered."""
    if not isinstance(values, (tuple, list)) or len(values) > _LONGEST_SEARCHED:
        return each_once(values)
    # Machine code is quick to see that a short menu has no repeats, and leaves the rest to Python.
    for place in range(1, len(values)):
        if values.index(values[place]) < place:
            return each_once(values)
    return values


def staged(scene: Any, cast: Sequence[Combatant], arguments: tuple[Any, ...]) -> Scene:
    if isinstance(scene, type):
        raise TypeError(f"give a scene its roles, as in {scene.__name__}.of(self.rules, roles)")
    return Scene(scene, scene.opened(arguments), tuple([one.seat for one in cast]))


def as_dice(dice: str | Dice) -> Dice:
    return written(dice) if isinstance(dice, str) else dice
