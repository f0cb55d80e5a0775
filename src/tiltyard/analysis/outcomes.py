"""What one action does: the exact chance of each change, as far as the next choice."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from random import Random
from typing import Any

from tiltyard.analysis.query import as_fight
from tiltyard.analysis.spread import Answers, Node, spread
from tiltyard.engine.board import in_words
from tiltyard.engine.errors import IllegalActionError, InputError, listing, shown, suggest
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import has_fallen, health_of
from tiltyard.engine.names import fold
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Roll, choices_in
from tiltyard.engine.stepping import advance, begin
from tiltyard.engine.wording import label_for, signed
from tiltyard.fight.fight import Fight
from tiltyard.fight.journal import Acted, Rolled
from tiltyard.fight.script import split_order
from tiltyard.files.encounter import Encounter
from tiltyard.notebooks import DrawnInNotebooks
from tiltyard.rules import Rules

MOST_STEPS = 500_000
_MOST_STEPS_BEFORE = 25_000
_MOST_LEFT_OVER = 0.5
_THROWS_BEFORE = 100
_ROUNDING = 1e-9

Start = tuple[Position, Mapping[int, Action], float]
"""Where an action is taken, the action with any plans that are known by seat, and its chance."""
_Pairs = dict[tuple[int, str], list[tuple[Any, Any, float]]]
"""By seat and figure: each old value and new value, with their chance."""


@dataclass(frozen=True)
class Outcomes(DrawnInNotebooks):
    """Each table is by combatant. A figure's chances and `left_over` add up to 1."""

    game: AnyGame = field(repr=False)
    chooser: str
    action: str
    left_over: float
    """The chance that the dice have not come to a choice, as far as they were followed."""
    assumed: str
    """A clause on the sealed plans that were not known, if there were any."""
    changes: dict[str, dict[str, dict[float, float]]]
    """By figure, the chance of each change in a number. A switch changes by 1 or -1."""
    becomes: dict[str, dict[str, dict[str, float]]]
    """By figure, the chance of each new value of one that is not a number."""
    damage: dict[str, dict[float, float]]
    """The chance of each amount taken, for those whose health may be refilled on the way."""
    switches: frozenset[str]
    falls: dict[str, float]
    win: dict[str, float]
    """By side, the chance that it has won by then."""
    responds: dict[str, float]
    """The chance that it stops at their choice, in the middle of another's turn."""
    before: str = ""
    """A sentence on the rolls that come before the action, if there are any."""

    def mean(self, name: str, figure: str) -> float:
        return sum(change * chance for change, chance in self.changes[name][figure].items())

    def label(self, figure: str) -> str:
        declared = getattr(self.game, "combatant_figures", {}).get(figure)
        return declared.label if declared else label_for(figure)

    def change(self, figure: str, by: float) -> str:
        """Such as "−4 HP" or "no longer Shaken"."""
        if figure in self.switches:
            return "no longer " * (by < 0) + self.label(figure)
        return f"{signed(by)} {self.label(figure)}"

    @property
    def note(self) -> str:
        exact = "Exact, as far as the next choice"
        sentences = [f"{exact}, {self.assumed}." if self.assumed else f"{exact}.", self.before]
        if self.left_over:
            sentences.append(
                f"A chance of {self.left_over:.2g} is left over, in which the dice go on further."
            )
        return " ".join(filter(None, sentences))

    def to_dict(self) -> dict[str, Any]:
        changes = {
            name: {
                figure: {str(change): chance for change, chance in chances.items()}
                for figure, chances in figures.items()
            }
            for name, figures in self.changes.items()
        }
        means = {name: {one: self.mean(name, one) for one in its} for name, its in changes.items()}
        asked = {"chooser": self.chooser, "action": self.action}
        rest = ("becomes", "damage", "falls", "win", "responds", "left_over", "note")
        return asked | {"changes": changes, "means": means} | {k: getattr(self, k) for k in rest}


def outcomes(subject: Encounter | Fight, action: str) -> Outcomes:
    """What an action would do, written as `ACTION` or `NAME: ACTION`. The fight is not changed.

    It knows all that the fight does, sealed plans and secrets included.
    """
    fight = as_fight(subject)
    seat, starts, before = starts_of(fight, action)
    game, sealed = fight.encounter.game, fight.now.sealed
    known = [(position, {**sealed, **plans}, chance) for position, plans, chance in starts]
    found = outcomes_from(game, seat, known, MOST_STEPS)
    if found.left_over > _MOST_LEFT_OVER:
        raise InputError(
            f"after {found.action!r} the dice go on too long, or fall in too many ways, to be "
            "followed to the next choice."
        )
    return replace(found, before=before)


def actions_ahead(fight: Fight) -> list[str]:
    """List the actions that `outcomes` can be asked about, each as `NAME: ACTION`."""
    met = list(fight.pending) or _way_to(fight, None, "")[2]
    names = fight.encounter.game.names
    in_order = sorted(met, key=lambda choice: choice.seat)
    return list({f"{names[seat]}: {one}": None for seat, actions in in_order for one in actions})


# Following the action.


@dataclass(frozen=True)
class _Origin:
    """How things stood before the action. Starts that look alike share their later nodes."""

    statuses: list[dict[str, Any]] = field(compare=False)
    fallen: list[bool] = field(compare=False)
    looks: str
    turn: Hashable


def outcomes_from(
    game: AnyGame, seat: int, starts: Iterable[Start], work: int, *, one_turn: bool = False
) -> Outcomes:
    """Follow an action through its dice, and through the forced choices of the same turn.

    With `one_turn`, all that the next turn brings is left out, if the game says where a turn ends.
    """
    plans: dict[Node, Mapping[int, Action]] = {}
    chances: dict[Node, float] = defaultdict(float)
    for position, known, chance in starts:
        figures = _figures(game, position)
        node = Node.start(position, _Origin(*figures, repr(figures), _whose_turn(game, position)))
        plans[node] = known
        chances[node] += chance

    def answers(node: Node) -> Answers | None:
        if node.is_start:
            return _answers(node.position, plans[node])
        if isinstance(roll := node.position.question, Roll):
            return roll.dice.chances
        goes_on = _is_forced(node.position) and not node.in_later_round
        return _answers(node.position, {}) if goes_on and _is_same_turn(game, node) else None

    with game.one_turn() if one_turn and isinstance(game, Rules) else nullcontext():
        ends, left_over = spread(game, chances, answers, work)
    first, known = next(iter(plans.items()))
    assumed, tables = _assumed(game, first.position, known), _tallied(game, ends)
    tables["responds"] = _responses(game, seat, first.position, ends)
    return Outcomes(game, game.names[seat], str(known[seat]), left_over, assumed, **tables)


def _tallied(game: AnyGame, ends: Mapping[Node, float]) -> dict[str, Any]:
    pairs: _Pairs = defaultdict(list)
    falls, win = dict.fromkeys(game.names, 0.0), dict.fromkeys(game.sides, 0.0)
    for node, chance in ends.items():
        statuses, fallen = _figures(game, node.position)
        for seat, (old, new) in enumerate(zip(node.origin.statuses, statuses, strict=True)):
            for key in old | new:
                pairs[seat, key].append((old.get(key), new.get(key), chance))
            falls[game.names[seat]] += chance * (fallen[seat] and not node.origin.fallen[seat])
        if isinstance(end := node.position.question, Over) and end.winner is not None:
            win[end.winner] += chance
    return {
        "falls": falls,
        "win": win,
        "damage": _hidden_damage(game, ends),
        **_tables(game, pairs),
    }


def _hidden_damage(game: AnyGame, ends: Mapping[Node, float]) -> dict[str, dict[float, float]]:
    """Find the damage that a change in health does not show, as when Resolve refills HP."""
    tables, health = {}, health_of(game)
    for seat in sorted({seat for end in ends for seat, _ in end.blows}):
        assert health
        chances, is_hidden = defaultdict[float, float](float), False
        for end, chance in ends.items():
            statuses = end.origin.statuses[seat], game.status(end.position.state, seat)
            net = health.damage(*(one.get(health.figure) for one in statuses))
            taken = dict(end.blows).get(seat, 0)
            chances[round(max(taken, net))] += chance
            is_hidden |= taken > net
        if is_hidden:
            tables[game.names[seat]] = dict(sorted(chances.items()))
    return tables


def _responses(
    game: AnyGame, chooser: int, start: Position, ends: Mapping[Node, float]
) -> dict[str, float]:
    """The chance that each of the others is asked something before the action is settled.

    A plain `Game` does not say where a turn ends. There a response is a menu with nothing in common
    with the chooser's, put to somebody who on other dice would get one that has.
    """
    asked = {end: one for end in ends if isinstance(one := end.position.question, Choice)}
    usual = _verbs(choices_in(start.question))
    take_turns = {one.seat for one in asked.values() if _verbs([one]) & usual}
    chances = dict.fromkeys(game.names, 0.0)
    for end, choice in asked.items():
        if isinstance(game, Rules):
            responds = _is_same_turn(game, end)
        else:
            responds = choice.seat in take_turns and not _verbs([choice]) & usual
        if responds and choice.seat != chooser and not end.in_later_round:
            chances[game.names[choice.seat]] += ends[end]
    return chances


def _verbs(choices: Iterable[Choice]) -> set[str]:
    return {str(action).partition(" ")[0] for choice in choices for action in choice.actions}


def _figures(game: AnyGame, position: Position) -> tuple[list[dict[str, Any]], list[bool]]:
    """Each seat's `status`, and whether it has fallen."""
    state, end, seats = position.state, position.question, range(len(game.names))
    lost = [isinstance(end, Over) and end.winner not in (None, side) for side in game.sides]
    fallen = [has_fallen(game, state, one, lost[game.side_of[one]]) for one in seats]
    return [game.status(state, one) for one in seats], fallen


def _tables(game: AnyGame, pairs: _Pairs) -> dict[str, Any]:
    """Sort each figure's old and new values into `changes` and `becomes`, and name the switches."""
    changes: dict[str, Any] = {name: {} for name in game.names}
    becomes: dict[str, Any] = {name: {} for name in game.names}
    for (seat, figure), cases in pairs.items():
        is_number = all(isinstance(value, int | float) for case in cases for value in case[:2])
        chances: dict[Any, float] = defaultdict(float)
        for old, new, chance in cases:
            if is_number:
                change = round(new - old, 9)
                chances[int(change) if change % 1 == 0 else change] += chance
            elif new != old:
                chances[in_words(new)] += chance
        if chances:
            # Without the last digits, a sum of floats that should be 1 is.
            table = {key: min(float(f"{chances[key]:.14g}"), 1.0) for key in sorted(chances)}
            (changes if is_number else becomes)[game.names[seat]][figure] = table
    switches = (figure for (_, figure), cases in pairs.items() if type(cases[0][0]) is bool)
    return {"changes": changes, "becomes": becomes, "switches": frozenset(switches)}


def _is_forced(position: Position) -> bool:
    return {len(choice.actions) for choice in choices_in(position.question)} == {1}


def _whose_turn(game: AnyGame, position: Position) -> Hashable:
    """A plain `Game` does not say, so its turn is taken to be that of whoever is asked."""
    if isinstance(game, Rules):
        return getattr(game.at(position.state).acting, "seat", None)
    return tuple(choice.seat for choice in choices_in(position.question))


def _is_same_turn(game: AnyGame, node: Node) -> bool:
    return bool(_whose_turn(game, node.position) == node.origin.turn)


def _considered(choice: Choice, known: Mapping[int, Action]) -> list[Action]:
    """Somebody whose plan is not known waits if they can, and is otherwise as likely to do any."""
    if choice.seat in known:
        return [known[choice.seat]]
    return [one for one in choice.actions if str(one) == "wait"] or list(choice.actions)


def _answers(position: Position, known: Mapping[int, Action]) -> Iterator[tuple[Hashable, float]]:
    menus = [_considered(choice, known) for choice in choices_in(position.question)]
    chance = 1 / prod(map(len, menus))
    for plans in product(*menus):
        yield plans if isinstance(position.question, Plans) else plans[0], chance


def _assumed(game: AnyGame, position: Position, known: Mapping[int, Action]) -> str:
    waiting, guessed = list[str](), list[str]()
    for choice in choices_in(position.question):
        if choice.seat not in known and len(choice.actions) > 1:
            (guessed if _considered(choice, known)[1:] else waiting).append(game.names[choice.seat])
    clauses = [
        f"{listing(names, 'and') if len(names) < 3 else 'the others'} {verbs[len(names) > 1]}"
        for names, verbs in (
            (waiting, ("waits", "wait")),
            (guessed, ("plans at random", "plan at random")),
        )
        if names
    ]
    return f"if {' and '.join(clauses)}" if clauses else ""


# Finding where it is taken.


def starts_of(fight: Fight, action: str) -> tuple[int, list[Start], str]:
    """Give who takes an action, where, and any sentence on the rolls before it; or refuse it."""
    if not (action.strip() or fight.over):
        raise InputError(f"say which action. {suggest('', actions_ahead(fight))}")
    return _at_a_choice(fight, action) if fight.pending else _later(fight, action)


def _named(fight: Fight, text: str) -> tuple[int | None, str]:
    name, action = split_order(text, fight.encounter.game.names) or ("", text)
    return fight.seat(name) if name else None, action


def _offers(choices: Iterable[Choice], seat: int | None, text: str) -> dict[int, Action]:
    """By seat, the action that some text spells. An exact spelling wins."""
    found: dict[int, Action] = {}
    for chooser, actions in choices:
        spelled = [one for one in actions if fold(str(one)) == fold(text)]
        if spelled and seat in (None, chooser):
            found[chooser] = min(spelled, key=lambda one: str(one) != text)
    return found


def _at_a_choice(fight: Fight, text: str) -> tuple[int, list[Start], str]:
    seat, text = _named(fight, text)
    if seat is None:
        seat = min(_offers(fight.pending, None, text), default=fight.pending[0].seat)
    return seat, [(fight.now.position, {seat: fight.parse(seat, text, sealed_too=True)}, 1.0)], ""


def _later(fight: Fight, typed: str) -> tuple[int, list[Start], str]:
    """Find an action that has rolls before it, or that would be taken unasked."""
    seat, text = _named(fight, typed)
    ends, is_counted, met = _way_to(fight, seat, text)
    offers = {end: _offers(choices_in(end.position.question), seat, text) for end in ends}
    if not any(offers.values()):
        if not met:
            why = fight.awaited() if fight.over else "nobody comes to a choice"
            raise IllegalActionError(f"no action can be taken: {why}.")
        hint = suggest(typed, actions_ahead(fight))
        raise IllegalActionError(f"{shown(typed)} is not a legal action at the next choice. {hint}")
    seat = min(chooser for its in offers.values() for chooser in its)
    legal = [end for end in ends if seat in offers[end]][: None if is_counted else 1]
    share, note = sum(ends[end] for end in legal), ""
    if not is_counted:
        note = "The rolls before it fall in too many ways, so it is for one throw of them."
    elif len(ends) > 1:
        name, note = fight.encounter.game.names[seat], "It is averaged over the rolls before it"
        note += f" that let {name} take it." if share < 1 - _ROUNDING else "."
    starts = [(end.position, {seat: offers[end][seat]}, ends[end] / share) for end in legal]
    return seat, list(starts), note and f"{note} A script can give them."


def _way_to(
    fight: Fight, seat: int | None, text: str
) -> tuple[dict[Node, float], bool, list[Choice]]:
    """Follow the dice to the next choice, or to a forced one that offers this action.

    Give where they stop, whether that is every such place or only a sample, and the choices met.
    """
    game, met, rng = fight.encounter.game, list[Choice](), Random(0)

    def answers(node: Node) -> Answers | None:
        if isinstance(question := node.position.question, Roll):
            return question.dice.chances
        met.extend(choices := choices_in(question))
        passes = _is_forced(node.position) and not _offers(choices, seat, text)
        return _answers(node.position, {}) if passes else None

    def one_answer(node: Node) -> Answers | None:
        question = node.position.question
        return [(question.dice.sample(rng), 1)] if isinstance(question, Roll) else answers(node)

    start = {Node.start(_before_forced_choices(fight)): 1.0}
    ends, left_over = spread(game, start, answers, _MOST_STEPS_BEFORE)
    if left_over < _ROUNDING:
        return ends, True, met
    for _ in range(_THROWS_BEFORE):
        ends |= spread(game, start, one_answer, _MOST_STEPS_BEFORE // _THROWS_BEFORE)[0]
    return ends, False, met


def _before_forced_choices(fight: Fight) -> Position:
    """A fight takes these at once, so the last answer is given again to find where they began."""
    game, now = fight.encounter.game, fight.now.position
    if not fight.journal:
        return begin(game, ignore)
    if fight.over or len(fight.history) < 2:
        return now
    last = fight.history[-2].position
    match fight.journal[-1], last.question:
        case Rolled(faces), Roll(dice=dice):
            return advance(game, last, dice.read(faces), ignore)
        case Acted(seat, action), Choice() as choice:
            return advance(game, last, _offers([choice], seat, action)[seat], ignore)
    return now
