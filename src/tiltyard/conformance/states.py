"""Checks on the bare rules: states, `prompt`, `step`, and the optional hooks that work on them."""

import copy
import random
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, prod

from tiltyard.conformance.walks import fault_at, parts, positions, random_answer, rules_at, sample
from tiltyard.engine.dice import Dice
from tiltyard.engine.events import Event
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import is_control
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Prompt, Question, Roll, choices_in
from tiltyard.fight.corrections import uncommented
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules
from tiltyard.rules.dice import Written

_MOST_HANDFULS = 20_000
_SAMPLE_NUMBERS = range(1, 16)


def live_states_have_prompts(encounter: Encounter, rng: random.Random) -> None:
    """Every state asks something that can be answered, or names a winner that exists."""
    for position in positions(encounter.game, rng):
        if position.state is None:
            raise fault_at(position, "start or step gave None. Each must return a state.")
        if problem := question_fault(position.question, encounter.game):
            raise fault_at(position, problem)


def question_fault(question: object, game: AnyGame) -> str | None:
    if not isinstance(question, Question):
        return f"prompt gave {question!r}. It must give a Choice, Roll, Plans, Scene or Over."
    if isinstance(question, Over):
        if question.winner not in (*game.sides, None):
            return f"The winner is {question.winner!r}, which is not a side of this encounter."
        return None
    choices = choices_in(question)
    seats = [choice.seat for choice in choices]
    if isinstance(question, Roll) and question.seat is not None:
        seats = [question.seat]
    if empty := [seat for seat in seats if seat not in range(len(game.names))]:
        return f"The prompt is for seat {empty[0]!r}, where nobody sits."
    if isinstance(question, Plans) and not 0 < len(seats) == len(set(seats)):
        return "Plans must ask at least one seat, and none twice."
    if stuck := [game.names[seat] for seat, actions in choices if not actions]:
        return f"{stuck[0]} must choose, but has no action. Offer a pass, or end the fight."
    return None


def steps_are_pure(encounter: Encounter, rng: random.Random) -> None:
    """States can be hashed, and the same answer to the same state always does the same thing."""
    game = encounter.game
    for position in positions(game, rng):
        rules, state = rules_at(game, position), position.local_state
        if problem := _mutability_fault(position.state) or _mutability_fault(state):
            raise fault_at(position, problem)
        if isinstance(position.question, Over):
            return
        before, answer = copy.deepcopy(state), random_answer(position.question, rng)
        told: tuple[list[Event], list[Event]] = ([], [])
        one, other = (rules.step(state, answer, events.append) for events in told)
        if state != before:
            raise fault_at(position, "step changed the state it was given. Return a new one.")
        if one != other or _story(told[0], game, position) != _story(told[1], game, position):
            remedy = (
                "The rules must change nothing but figures, not even a list on self."
                if isinstance(game, Rules)
                else "step must not roll dice or remember anything: ask with a Roll, and keep all "
                "that matters in the state."
            )
            raise fault_at(position, f"The answer {answer!r} had two different results. {remedy}")


def _mutability_fault(state: Hashable) -> str | None:
    """Describe the innermost part of a state that is mutable, if any is."""
    for path, part in reversed(list(parts(state, "state"))):
        kind = type(part).__name__
        try:
            hash(part)
        except TypeError:
            flaw = "can be changed in place and cannot be hashed"
        else:
            if copy.deepcopy(part) == part:
                continue
            flaw = "does not equal a copy of itself"
        return (
            f"The state is mutable: {path} is a {kind}, which {flaw}. Undo, saves and the solver "
            "keep old states, so build them of numbers, text, tuples and NamedTuples."
        )
    return None


def _story(events: list[Event], game: AnyGame, position: Position) -> list[str]:
    names = [game.names[seat] for seat in position.scene.cast] if position.scene else game.names
    return [event.told(names) for event in events]


def weights_match_readings(encounter: Encounter, rng: random.Random) -> None:
    """The chances that the solver is given sum to one, and are those of really rolling."""
    checked: set[Dice] = set()
    for position in positions(encounter.game, rng):
        roll = position.question
        if not isinstance(roll, Roll) or roll.dice in checked:
            continue
        checked.add(roll.dice)
        listed, what = dict(roll.dice.outcomes), f"{roll.dice} {roll.purpose}"
        if (total := sum(chance for _, chance in roll.dice.outcomes)) != 1:
            raise fault_at(position, f"The chances of {what} sum to {total}, not 1.")
        counted = _counted(roll.dice)
        if not counted:
            continue
        for reading in (*counted, *listed):
            if listed.get(reading, 0) != counted.get(reading, 0):
                raise fault_at(
                    position,
                    f"{what} lists a chance of {listed.get(reading, 0)} for {reading!r}, "
                    f"but reading every possible roll gives {counted.get(reading, 0)}.",
                )


def _counted(dice: Dice) -> dict[Hashable, Fraction]:
    """Work out each reading's chance from every handful of faces, unless there are too many."""
    if isinstance(dice, Written) or comb(dice.count + dice.sides - 1, dice.count) > _MOST_HANDFULS:
        return {}
    ways: Counter[Hashable] = Counter()
    for faces in combinations_with_replacement(range(1, dice.sides + 1), dice.count):
        orders = factorial(dice.count) // prod(map(factorial, Counter(faces).values()))
        ways[dice.read(faces)] += orders
    return {reading: Fraction(n, dice.sides**dice.count) for reading, n in ways.items()}


def canonical_is_idempotent(encounter: Encounter, rng: random.Random) -> None:
    """`canonical` settles on one state at once, and that state asks the same kind of question."""
    game = encounter.game
    for position in positions(game, rng):
        for rules, state in (
            (game, position.state),
            (rules_at(game, position), position.local_state),
        ):
            once = rules.canonical(state)
            if (twice := rules.canonical(once)) != once:
                raise fault_at(
                    position, f"canonical gave {once!r}, and then changed that to {twice!r}."
                )
            in_scene = rules is not game
            if _gist(rules.prompt(once), in_scene) != _gist(rules.prompt(state), in_scene):
                raise fault_at(
                    position,
                    f"canonical gave {once!r}, which asks something else. "
                    "It may merge only states with the same future.",
                )


def _gist(prompt: Prompt, in_scene: bool) -> object:
    """Return what a merge must keep. Outside a scene seats may swap, which renames actions."""
    if isinstance(prompt, Over):
        return Over, prompt.winner
    if not isinstance(prompt, Choice | Plans):
        return type(prompt)
    actions = [tuple(choice.actions) for choice in choices_in(prompt)]
    return actions if in_scene else sorted(map(len, actions))


def styles_are_legal(encounter: Encounter, rng: random.Random) -> None:
    """Every style picks a legal action, wherever random play takes it."""
    game = encounter.game
    styles = {
        name: game.style(name, rng.choice(_SAMPLE_NUMBERS) if name.endswith("N") else None)
        for name in game.styles
    }
    asked = [
        (position, choice)
        for position in positions(game, rng)
        for choice in choices_in(position.question)
        if len(choice.actions) > 1
    ]
    for position, choice in sample(asked, rng):
        for name, style in styles.items():
            if (action := style(position.local_state, choice)) not in choice.actions:
                who = game.names[choice.seat]
                problem = f"The style {name} chose {action!r}, which {who} may not do."
                raise fault_at(position, problem)


def actions_round_trip(encounter: Encounter, rng: random.Random) -> None:
    """Every action has a text of its own, which a script can hold."""
    for position in positions(encounter.game, rng):
        for choice in choices_in(position.question):
            spelt: dict[str, Action] = {}
            for action in choice.actions:
                text = str(action)
                kept = uncommented(text, encounter.game.names)
                if not text or text != kept or any(map(is_control, text)):
                    raise fault_at(
                        position,
                        f"A script cannot hold the action {text!r}. "
                        "It must be one line, with no '#' and no space at either end.",
                    )
                if text in spelt:
                    problem = f"Two actions are both written {text!r}, so one cannot be typed."
                    raise fault_at(position, problem)
                spelt[text] = action
