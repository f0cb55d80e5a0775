"""Running rules as a state machine, by replay.

To find a state's question, its step is run again from the last rest with the answers given so far.
The first question that has no answer stops it.
"""

import linecache
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache, partial
from inspect import getfile
from operator import contains, itemgetter
from threading import Lock
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from tiltyard.engine.dice import Dice
from tiltyard.engine.errors import EndlessStepError
from tiltyard.engine.events import NEW_ROUND, Names, Tell, ignore
from tiltyard.engine.prompts import Choice, Over, Plans, Prompt, Result, Roll, Scene, choices_in
from tiltyard.engine.tuples import each_once
from tiltyard.rules.bytecode import codes_in, names_in
from tiltyard.rules.figures import Combatant
from tiltyard.rules.flow import Flow, Saying
from tiltyard.rules.mistakes import misused
from tiltyard.rules.state import State, frozen, state_type, thawed

MOST_ANSWERS = 1_000
"""In one step."""
MOST_SILENT_STEPS = 10_000
LARGEST_HAND = 16
MOST_LINES_RUN = 2_000_000
"""Between two questions, in a file that has a loop which may not end."""
OVER = "over"
"""The name of the step of a fight that has ended. Its arguments are the winner and the reason."""
RESULT = "result"
"""The same for a scene that has ended."""

_REMEMBERED = 20_000
_MAY_NOT_END = re.compile(
    r"(?m)^\s*while\b.*[:(]"
    r"|\bitertools\b.*\b(?:count|cycle|repeat)\b"
    r"|\bfor .* in (\w+):(?:.*\n){0,20}.*\b\1(?:\.append|\.extend| \+=)"
)
"""A `while`, an endless iterator, or a `for` that adds to its own list."""
_setting_trace = Lock()
"""Python 3.11 refuses to set a trace while another thread is in an audit hook for the same call."""


Blow = tuple[int | None, int, int, int]
"""The seat that is to blame if any is, the victim's, and its health before and after."""


class Said(NamedTuple):
    text: str

    def told(self, names: Names) -> str:
        """In a scene's words, each role's seat stands between two null characters."""
        return re.sub("\0([0-9]+)\0", lambda role: names[int(role[1])], self.text)


class Aside(Said):
    """A minor remark."""


class Move(str):
    """An action as it is typed, which knows its verb and whom it names."""

    verb: str
    targets: tuple[int, ...]
    option: Any
    rules: Any
    """The rules that offered it, which may be a scene's."""

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class Asked(NamedTuple):
    """A question that a step has put."""

    question: Prompt
    options: Sequence[Any] = ()
    """For a choice, what the rules offered."""
    secret: bool = False

    def typed(self, answer: Any) -> list[str]:
        """The actions that an answer picks, which outlast a change of the menu as places do not."""
        picks = (answer,) if isinstance(self.question, Choice) else answer
        return [str(one.actions[picks[at]]) for at, one in enumerate(self.choices)]

    def answer_for(self, typed: Sequence[str], otherwise: Any) -> Any:
        """The answer that picks these actions, or None. A roll or a scene gives `otherwise`."""
        menus = [choice.actions for choice in self.choices]
        if len(menus) != len(typed) or not all(map(contains, menus, typed)):
            return None
        picks = tuple(menu.index(action) for menu, action in zip(menus, typed, strict=True))
        return picks[0] if isinstance(self.question, Choice) else picks or otherwise

    @property
    def choices(self) -> tuple[Choice, ...]:
        return choices_in(self.question) if isinstance(self.question, Choice | Plans) else ()


class _Stop(BaseException):
    """Unwinds a step. It is no `Exception`, so that a designer's `except` does not catch it."""


class Replay:
    """Runs one instance of some rules, which must be used by one thread alone."""

    def __init__(self, rules: Flow[Any], words: Callable[[Any], str]) -> None:
        self.rules, self.running, self._words = rules, False, words
        self._asked: list[Asked] | None = None
        self._pending = Asked(Over(None, ""))
        self.unlisted: tuple[Sequence[Any], Iterable[Any], bool] | None = None
        """The arguments of a `seal` that is pending, until its menus are looked at."""
        self.at: State = None
        """The state at whose question the figures stand, if they have not been touched since."""
        self._members = [vars(one) for one in rules.combatants]
        declared = rules.combatant_figures
        self.own, self.shared = tuple(declared), tuple(rules.figures)
        """The names of the combatants' figures, and of the game's."""
        self._type = state_type((*self.own, *self.shared))
        self._rich = [
            place
            for place, one in enumerate((*declared.values(), *rules.figures.values()))
            if not isinstance(one.start, int | str)
        ]
        self._row_of, self._shared_of = itemgetter(*self.own, "seat"), itemgetter(*self.shared)
        remembered = lru_cache(_REMEMBERED)
        self._frozen = remembered(frozen)
        self._thawed = remembered(partial(thawed, combatants=rules.combatants))
        self._choice, self.move = remembered(self._make_choice), remembered(self._make_move)
        self._looping = _files_with_loops(type(rules))
        self._tell: Tell = ignore
        self._given: tuple[Any, ...] = ()
        self._faces: tuple[int, ...] | None = None
        self._plans: Sequence[Move] = ()
        self._used = self._lines = 0
        self._stopped = self._counted = False
        self.blows: list[Blow] | None = None
        """If this is a list, the changes of health that follow the last answer are added to it."""
        self.ends_with_turn = False
        """Whether to stop as the turn passes, as if the fight had then ended with no winner."""
        self._blamed: Combatant | None = None
        self._performer: Combatant | None = None
        for one in rules.combatants:
            if health := one.limits.get(rules.damage_figure):
                health.watch = self._note_blow
        vars(rules)["_answers"] = self
        self.first = self.snapshot()

    # States and figures.

    def load(self, state: State) -> None:
        """Set every figure as it was at the state's last rest."""
        values, own, self.at = list(state), self.own, None
        for place in self._rich:
            values[place] = self._thawed(values[place])
        for member, row in zip(self._members, zip(*values[: len(own)]), strict=True):  # noqa: B905
            member.update(zip(own, row))  # noqa: B905
        vars(self.rules).update(zip(self.shared, values[len(own) :]))  # noqa: B905

    def snapshot(self) -> State:
        """The figures as they stand, as a state at rest."""
        *values, _ = zip(*map(self._row_of, self._members))  # noqa: B905
        values += self._shared_of(vars(self.rules))
        for place in self._rich:
            values[place] = self._frozen(values[place])
        return self._type(*values, ())

    @property
    def pending(self) -> Asked:
        """The question at which the last run stopped. Read it before the figures are touched."""
        if self.unlisted:
            unlisted, self.unlisted, at, self.at = self.unlisted, None, self.at, None
            self._pending, self.at = self._listed(*unlisted), at
        return self._pending

    def look(self, state: State) -> None:
        """Bring the figures to where they stand at a state's question."""
        if state is not self.at:
            self.run(state, state.answers, ignore)
            self.at = state

    def run(
        self,
        rest: State,
        answers: tuple[Any, ...],
        tell: Tell,
        faces: tuple[int, ...] | None = None,
        plans: Sequence[Move] = (),
    ) -> State:
        """Play on to the next question. Only what follows the last answer is told.

        `faces` or `plans` are what the last answer stands for, if that is known.
        """
        self.load(rest)
        self._given, self._used, self._tell, self._faces = answers, 0, tell, faces
        rules, self._stopped, self._plans, self.unlisted = self.rules, False, plans, None
        acting = rules.acting
        for _ in range(MOST_SILENT_STEPS):
            name, *arguments = rules.next_step
            if name in (OVER, RESULT):
                ending = (Over if name == OVER else Result)(*arguments)
                self._pending, self._stopped = Asked(ending), True
            else:
                self._call(self._take_step, getattr(rules, name), arguments)
            if self._stopped:
                self.at = self._type(*rest[:-1], self._given)
                return self.at
            if self.ends_with_turn and rules.acting is not acting and rules.next_step[0] != OVER:
                vars(rules)["next_step"] = OVER, None, ""
            rest, self._given, self._used = self.snapshot(), (), 0
        raise RuntimeError(f"the rules go round for ever in {name}, and never roll or ask anything")

    def questions_of(self, state: State) -> list[Asked]:
        """The questions that a state's step has asked. The figures are left at the last."""
        self._asked = asked = list[Asked]()
        try:
            self.run(state, state.answers, ignore)
        finally:
            self._asked = None
        return asked

    def change(self, function: Callable[[], None], tell: Tell) -> bool:
        """Run something that sets figures and may speak. Say whether it went to another step."""
        self._given, self._used, self._tell, self._faces = (), 0, tell, None
        self.at, self._stopped = None, False
        left = self._call(function)
        if self._stopped:
            raise RuntimeError("nothing can be rolled or chosen here. Use go_to, and do it there")
        return left

    def _take_step(self, step: Callable[..., None], arguments: list[Any]) -> None:
        step(*arguments)
        order = self.rules.waiting
        if not isinstance(order, (tuple, list)) or (order and not isinstance(order[0], Combatant)):
            raise TypeError(
                "turn_order must return a list of combatants, as in "
                "return sorted(self.combatants, key=lambda one: one.speed)"
            )
        self.rules.pass_turn()

    def _call(self, function: Callable[..., None], *arguments: Any) -> bool:
        self.running, self._counted, self._blamed, self._performer = True, False, None, None
        try:
            self.watched(function, *arguments)
        except _Stop:
            return True
        finally:
            self.running = False
        return False

    def watched(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function, and raise an error in any loop of the rules' that does not end."""
        # A debugger or a coverage tool has its own trace, which must not be displaced.
        if not self._looping or sys.gettrace():
            return function(*arguments)
        self._lines = 0
        with _setting_trace:
            sys.settrace(self._count_lines)
        try:
            return function(*arguments)
        finally:
            with _setting_trace:
                sys.settrace(None)

    def _count_lines(self, frame: FrameType, event: str, argument: object) -> Any:
        self._lines += 1
        if self._lines > MOST_LINES_RUN:
            raise RuntimeError("this loop never ends. Something in it must change what it tests")
        return self._count_lines if frame.f_code.co_filename in self._looping else None

    # What the verbs call.

    def roll(self, me: Any, dice: Dice, purpose: str, secret: bool) -> Any:
        if self._wants_question():
            if not (isinstance(dice, Dice) and isinstance(me, Combatant | None)):
                raise TypeError(misused("roll"))
            if type(dice) is Dice:
                _refuse_figures_in(dice._read, (*self.own, *self.shared))
            self._ask(Asked(Roll(me.seat if me else None, dice, purpose, secret), (), secret))
        return self._answer()

    def pick(self, me: Any, options: Sequence[Any], secret: bool) -> int:
        if self._wants_question():
            self._ask(Asked(self._choice(me, tuple(options)), options, secret))
        pick: int = self._answer()
        return pick

    def pick_all(self, planners: Sequence[Any], menus: Iterable[Any], secret: bool) -> list[Any]:
        if self._wants_question():
            if self._asked is None:
                self.unlisted = planners, menus, secret
                self._ask(Asked(Plans(()), (), secret))
            menus = list(menus)
            self._ask(self._listed(planners, menus, secret))
        picks, known = self._answer(), self._plans
        # Another thread's options would hold its combatants.
        if known and self._used == len(self._given) and known[0].rules is self.rules:
            return [plan.option for plan in known]
        return [_offered(menu)[pick] for menu, pick in zip(menus, picks, strict=True)]

    def _listed(self, planners: Sequence[Any], menus: Iterable[Any], secret: bool) -> Asked:
        options = tuple(tuple(_offered(menu)) for menu in menus)
        pairs = zip(planners, options, strict=True)
        return Asked(Plans(tuple(self._choice(*pair) for pair in pairs)), options, secret)

    def play(self, scene: Scene) -> Any:
        if self._wants_question():
            self._ask(Asked(scene))
        return self._answer()

    def say(self, saying: Saying, minor: bool) -> None:
        if self._tell is ignore or self._used < len(self._given) or not self.running:
            return
        if callable(saying):
            if self._faces is None:
                return
            saying = saying(self._faces)
        if not (isinstance(saying, str) or hasattr(saying, "told")):
            raise TypeError(misused("say"))
        self._tell((Aside if minor else Said)(saying) if isinstance(saying, str) else saying)

    def count_round(self) -> None:
        self._counted = True
        self._tell(NEW_ROUND)

    def blame(self, one: Any) -> None:
        if not isinstance(one, Combatant):
            raise TypeError(f"blame needs a combatant, and not {one!r}")
        self._blamed = one

    def perform_as(self, one: Any) -> Any:
        """Note who is taking an action, and give whoever was."""
        before, self._performer = self._performer, one
        return before

    def _note_blow(self, victim: int, before: int, after: int) -> None:
        if self.blows is not None and self._used == len(self._given):
            side_of, suspects = self.rules.side_of, (self._performer, self.rules.acting)
            foes = (one for one in suspects if one and side_of[one.seat] != side_of[victim])
            dealer = self._blamed or next(foes, None)
            self.blows.append((dealer.seat if dealer else None, victim, before, after))

    def end(self, result: Any) -> NoReturn:
        vars(self.rules).update(next_step=(RESULT, result))
        raise _Stop

    def rest(self) -> NoReturn:
        raise _Stop

    def finish(self, side: str | None, why: str) -> NoReturn:
        if side is not None and side not in self.rules.sides:
            raise ValueError(
                f"{side!r} is not a side. Give one such as me.side, or None for a draw"
            )
        vars(self.rules).update(next_step=(OVER, side, why), acting=None, waiting=())
        raise _Stop

    def _wants_question(self) -> bool:
        if not self.running:
            raise RuntimeError("only a step or an action can roll or choose")
        if self._counted:
            raise RuntimeError("each answer would count this round again. Use go_to first")
        return self._used == len(self._given) or self._asked is not None

    def _ask(self, asked: Asked) -> None:
        if self._asked is not None:
            self._asked.append(asked)
        if asked.secret and not self.rules.has_secrets:
            raise ValueError("secret=True belongs in one of the system's own methods")
        if self._used >= MOST_ANSWERS:
            raise EndlessStepError(
                f"{self.rules.next_step[0]} can ask over {MOST_ANSWERS:,} questions. "
                "A loop that rolls or chooses should use go_to each time round."
            )
        if self._used == len(self._given):
            self._pending, self._stopped = asked, True
            raise _Stop

    def _answer(self) -> Any:
        self._used += 1
        return self._given[self._used - 1]

    def _make_choice(self, me: Any, options: tuple[Hashable, ...]) -> Choice:
        moves = tuple(map(self.move, options))
        if not isinstance(me, Combatant):
            raise TypeError(misused("choose"))
        if not moves:
            raise ValueError(
                f"{me} is asked to choose from nothing. Ask only when there is something to choose"
            )
        if len(set(moves)) < len(moves):
            twin = next(move for move in moves if moves.count(move) > 1)
            raise ValueError(f"two of {me}'s options are typed as {twin!r}. Offer it once")
        return Choice(me.seat, moves)

    def _make_move(self, option: Hashable) -> Move:
        move, parts = Move(self._words(option)), option if isinstance(option, tuple) else (option,)
        if not move:
            raise ValueError(f'{option!r} cannot be typed. Offer a word for it, such as "pass"')
        move.verb = str(parts[0] if isinstance(parts[0], str) else move).partition(" ")[0]
        move.option, move.rules = option, self.rules
        move.targets = tuple(part.seat for part in parts if isinstance(part, Combatant))
        return move


def _offered(menu: Any) -> Sequence[Any]:
    """Offer like cards once. Machine code would lose too much time in searching any other menu."""
    menu = menu if isinstance(menu, Sequence) else tuple(menu)
    is_plain = 0 < len(menu) <= LARGEST_HAND and (
        type(menu[0]) in (int, str) or isinstance(menu[0], Combatant | None)
    )
    return each_once(menu) if is_plain else menu


def _refuse_figures_in(read: Any, figures: Sequence[str]) -> None:
    """A throw may be read long after it was asked for, when the figures are another state's."""
    cells = getattr(read, "__closure__", None) or ()
    held = getattr(read, "__self__", None), *(getattr(read, "__defaults__", None) or ())
    if any(isinstance(one, Combatant | Flow) for one in (*held, *(c.cell_contents for c in cells))):
        for name in filter(figures.__contains__, names_in(read)):
            raise TypeError(
                f"a Dice's function cannot read the figure {name}. "
                "Copy that to a variable first, and read the variable"
            )


@cache
def _files_with_loops(system: type) -> frozenset[str]:
    """Only these are watched for a loop without end, since watching makes rules slower."""
    files = {file for one in system.__mro__[: system.__mro__.index(Flow)] for file in _files(one)}
    texts = {file: "".join(linecache.getlines(file)) for file in files}
    return frozenset(file for file in files if _MAY_NOT_END.search(texts[file]))


def _files(kind: type) -> set[str]:
    """A class that a script defines has no file in a worker process, but its methods do."""
    if kind.__module__ != "__main__":
        return {getfile(kind)}
    own = (one for one in vars(kind).values() if getattr(one, "__module__", "") == "__main__")
    return {code.co_filename for one in own for code in codes_in(one)}
