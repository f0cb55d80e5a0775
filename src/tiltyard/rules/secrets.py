"""A state as some seats may know it, with a stand-in for each secret.

The stand-in is the first state, in a fixed order, whose step looks to these seats as the real one
has looked at each of its questions. So it depends only on what they can see.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, product
from math import ceil, perm, prod
from operator import sub
from random import Random
from typing import Any, NamedTuple

from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Choice, Plans, Roll, Scene
from tiltyard.rules.dealing import count_deals, every_hand, packs_of, values_met
from tiltyard.rules.figures import Declaration
from tiltyard.rules.replay import Asked, Replay
from tiltyard.rules.state import State, seat

_MOST_TRIES, _TRIES_A_DEAL = 2_000, 10
_MOST_VALUES = 30
"""Of one secret figure, that are tried in its place."""


class Deals(NamedTuple):
    weights: dict[State, float]
    draws: int
    """How many independent draws they are worth, or 0 if they are all that there are."""


class _Place(NamedTuple):
    """One secret figure of one combatant, or with no seat, of the game."""

    name: str
    seat: int | None
    declared: Declaration

    def value_in(self, state: State) -> Any:
        value = getattr(state, self.name)
        return value if self.seat is None else value[self.seat]


def seen_by(replay: Replay, state: State, seats: Collection[int]) -> State:
    """Hide others' secret figures, and the secret answers that they have given in this step."""
    seen = _Search(replay, state, seats).stand_in()
    return state if seen == state else seen


def other_deals(replay: Replay, seen: State, seats: Collection[int], most: int) -> Deals | None:
    """Weigh the states behind a view, if all the secret figures are cards.

    Where there are many more than `most`, they are a fair sample.
    """
    figures = replay.rules.figures | replay.rules.combatant_figures
    if {one.is_cards for one in figures.values() if one.secret} != {True}:
        return None
    return _Search(replay, seen, seats).deals(most)


class _Search:
    def __init__(self, replay: Replay, truth: State, seats: Collection[int]) -> None:
        self._replay, self._truth, self._seats = replay, truth, seats
        others = [(one.seat, one) for one in replay.rules.combatants if one.seat not in seats]
        places = [
            _Place(name, at, declared)
            for at, owner in ((None, replay.rules), *others)
            for name, declared in owner.figures.items()
            if declared.secret
        ]
        self._piles = [place for place in places if place.declared.is_cards]
        figures = replay.rules.figures | replay.rules.combatant_figures
        is_one_pack = sum(one.is_cards for one in figures.values()) <= 2
        self._packs = {} if is_one_pack else packs_of(replay.rules)
        if any(self._pack(c) != self._pack(p) for p in self._piles for c in p.value_in(truth)):
            self._packs = {}
        self._piles.sort(key=self._pack)
        self._figures = [place for place in places if not place.declared.is_cards]
        self._asked, self._looks = list[Asked](), list[Any]()
        for given in range(len(truth.answers) + 1):
            replay.run(truth, truth.answers[:given], ignore)
            self._asked.append(replay.pending)
            self._looks.append(self._look())
        self._shown = self._cards_shown(self._cards(replay.snapshot()))
        self._others = list((Counter(self._cards(truth)) - Counter(self._shown)).elements())
        """The unseen cards that could be anywhere."""

    def stand_in(self) -> State:
        """Deal the unseen cards in order, and find the first state that looks right."""
        trying: list[Iterator[State]] = [self._rests()]
        for _ in range(_MOST_TRIES):
            state = None
            while trying and (state := next(trying[-1], None)) is None:
                trying.pop()
            if state is None:
                break
            if self._looks_right(state):
                if len(state.answers) == len(self._truth.answers):
                    return state
                trying.append(iter(self._following(state)))
        # A secret has steered this step in the open. Its start is all that can safely be shown.
        return self._covered(self._truth)

    def deals(self, most: int) -> Deals:
        """Follow every deal through the step's answers, and keep those that look right."""
        rng, tries = Random(0), max(_TRIES_A_DEAL * most, _MOST_TRIES)
        found, draws = self._first_deals(most, rng)
        for _ in self._truth.answers:
            following = defaultdict[State, float](float)
            order = rng.sample(list(found), len(found))
            for count, state in enumerate(order):
                if len(following) > tries:
                    draws = min(draws or count, count)
                    break
                if self._looks_right(state):
                    for after, chance in self._following(state).items():
                        following[after] += found[state] * chance
            found = dict(following)
        found = {state: weight for state, weight in found.items() if self._looks_right(state)}
        if draws and found and self._truth.answers:
            # A few heavy states count for less than as many equal ones.
            worth = sum(found.values()) ** 2 / sum(weight**2 for weight in found.values())
            draws = min(draws, ceil(worth))
        return Deals(found, draws)

    def _pack(self, card_or_pile: Any) -> int:
        is_pile = isinstance(card_or_pile, _Place)
        return self._packs.get((is_pile, card_or_pile.name if is_pile else card_or_pile), 0)

    # What can be seen.

    def _look(self) -> Any:
        """The question that has just been put, and the figures, as far as they can be seen."""
        asked = self._replay.pending
        return self._open_part(asked.question, asked), self._covered(self._replay.snapshot())

    def _open_part(self, question: Any, asked: Asked) -> Any:
        match question:
            case Choice(chooser):
                return question if chooser in self._seats else chooser
            case Plans(choices):
                return [self._open_part(choice, asked) for choice in choices]
            case Roll(roller, dice, purpose):
                return Roll, roller, self._is_hidden(asked, roller) or (str(dice), purpose)
            case Scene():
                return Scene, question.cast
        return question

    def _is_hidden(self, asked: Asked, answering: int | None) -> bool:
        return asked.secret and answering not in self._seats

    def _cards(self, state: State) -> list[Any]:
        """All the unseen cards. Which they are is known, since the others have been seen."""
        cards = (card for pile in self._piles for card in pile.value_in(state))
        return sorted(cards, key=lambda card: (self._pack(card), _rank(card)))

    def _cards_shown(self, still_unseen: Sequence[Any]) -> list[Any]:
        """The unseen cards that this step has turned up, or that an open choice has named."""
        unseen, named = Counter(self._cards(self._truth)), set[Any]()
        for asked, answer in zip(self._asked, self._truth.answers, strict=False):
            for choice, options, pick in _picks(asked, answer):
                if not self._is_hidden(asked, choice.seat):
                    option = options[pick]
                    named.update(option if isinstance(option, tuple) else (), [option])
        shown = (unseen - Counter(still_unseen)) | (unseen & Counter(named))
        return sorted(shown.elements(), key=_rank)

    def _covered(self, state: State) -> State:
        """The state at rest, with its secret figures as declared and its cards dealt afresh."""
        starts = [place.declared.start for place in self._figures]
        return self._with(state, starts, self._dealt(state, self._cards(state), ()))

    # What is tried.

    def _placings(self) -> Iterator[tuple[list[tuple[Any, int]], list[int], int]]:
        """Yield each way to put the shown cards in piles, with the room left and its weight."""
        sizes = [len(pile.value_in(self._truth)) for pile in self._piles]
        packs = list(map(self._pack, self._piles))
        fitting = (
            [at for at, one in enumerate(packs) if one == self._pack(c)] for c in self._shown
        )
        for homes in islice(product(*fitting), _MOST_TRIES):
            taken = list(map(homes.count, range(len(sizes))))
            if weight := prod(map(perm, sizes, taken)):
                yield [*zip(self._shown, homes, strict=True)], list(map(sub, sizes, taken)), weight

    def _first_deals(self, most: int, rng: Random) -> tuple[dict[State, float], int]:
        """Weigh the states at which the step may have begun. Say how many were drawn, if any."""
        placings, others = list(self._placings()), self._others
        found = defaultdict[State, float](float)
        every = (
            (placed, cards, weight * ways / count_deals(room))
            for placed, room, weight in placings
            for cards, ways in self._every_deal(Counter(others), room)
        )
        listed = list(islice(every, most + 1))
        if is_sample := len(listed) > most:
            drawn = rng.choices(placings, [weight for *_, weight in placings], k=most)
            listed = [
                (placed, sorted(rng.sample(others, len(others)), key=self._pack), 1)
                for placed, *_ in drawn
            ]
        for placed, cards, weight in listed:
            found[self._with(self._truth, (), self._dealt(self._truth, cards, placed))] += weight
        return dict(found), most * is_sample

    def _every_deal(self, cards: Counter[Any], room: list[int]) -> Iterator[tuple[list[Any], int]]:
        """Yield each way to fill the last piles' room, as the cards in order, with its weight."""
        if not room:
            yield [], 1
            return
        pack = self._pack(self._piles[-len(room)])
        own = [(card, count) for card, count in cards.items() if self._pack(card) == pack]
        for pile, ways in every_hand(own, room[0]):
            for rest, more in self._every_deal(cards - Counter(pile), room[1:]):
                yield pile + rest, ways * more

    def _rests(self) -> Iterator[State]:
        deals = [self._dealt(self._truth, self._others, placed) for placed, *_ in self._placings()]
        firsts = [place.declared.start for place in self._figures]
        yield from (self._with(self._truth, firsts, deal) for deal in deals)
        values = list(map(self._values, self._figures))
        one_changed = (
            (*firsts[:at], value, *firsts[at + 1 :])
            for at, its in enumerate(values)
            for value in its[1:]
        )
        for figures in chain(one_changed, islice(product(*values), 1, None)):
            yield from (self._with(self._truth, figures, deal) for deal in deals)

    def _dealt(
        self, state: State, cards: Sequence[Any], placed: Sequence[tuple[Any, int]]
    ) -> list[tuple[Any, ...]]:
        """Fill each pile from `cards`, with any that are `placed` in it at the bottom."""
        piles, left = [], iter(cards)
        for number, pile in enumerate(self._piles):
            own = [card for card, home in placed if home == number]
            drawn = islice(left, max(len(pile.value_in(state)) - len(own), 0))
            piles.append((*sorted(drawn, key=_rank), *own))
        return piles

    def _values(self, place: _Place) -> list[Any]:
        """List what a figure's declaration suggests, and then what else it is known to take."""
        declared, rules = place.declared, self._replay.rules
        start, least = declared.start, declared.least if isinstance(declared.least, int) else 0
        others: Sequence[Any] = declared.words
        if declared.is_number:
            most = declared.most if isinstance(declared.most, int) else least + _MOST_VALUES
            others = list(map(type(start), range(least, most + 1)[:_MOST_VALUES]))
        elif isinstance(start, tuple):
            others = [(1,) * length for length in range(1, _MOST_VALUES)]
        elif start is None:
            others = [*declared.words, *map(seat, range(len(rules.names)))]
        return list(dict.fromkeys([start, *others, *values_met(rules)[place.name]]))

    def _with(self, state: State, figures: Sequence[Any], piles: Sequence[Any]) -> State:
        changed: dict[str, Any] = {}
        for place, value in zip((*self._figures, *self._piles), (*figures, *piles), strict=True):
            if place.seat is not None:
                column = changed.get(place.name, getattr(state, place.name))
                value = (*column[: place.seat], value, *column[place.seat + 1 :])
            changed[place.name] = value
        return state._replace(**changed, answers=())

    def _looks_right(self, state: State) -> bool:
        try:
            reached = self._replay.run(state, state.answers, ignore)
        except Exception:
            return False  # The rules need not cope with values that they never give a figure.
        return bool(reached == state and self._look() == self._looks[len(state.answers)])

    def _following(self, state: State) -> dict[State, float]:
        """Weigh the answers that may look like the real one, at a state that has just been run."""
        place, asked = len(state.answers), self._replay.pending
        real, answer = self._asked[place], self._truth.answers[place]
        answers: Iterable[tuple[Any, float]] = [(answer, 1.0)]
        if isinstance(roll := asked.question, Roll) and self._is_hidden(real, roll.seat):
            answers = roll.dice.chances
        elif picks := _picks(real, answer):
            menus, places = asked.choices, list[Sequence[int]]()
            for (chooser, actions), (old, _, pick) in zip(menus, picks, strict=True):
                alike = [at for at, one in enumerate(actions) if one == old.actions[pick]]
                places.append(range(len(actions)) if self._is_hidden(real, chooser) else alike)
            each = 1 / prod(len(menu.actions) for menu in menus)
            made = islice(product(*places), _MOST_TRIES)
            answers = ((one if isinstance(answer, tuple) else one[0], each) for one in made)
        return {state._replace(answers=(*state.answers, one)): chance for one, chance in answers}


def _picks(asked: Asked, answer: Any) -> list[tuple[Choice, Sequence[Any], int]]:
    """List each choice in a question, with its options and the place of the one that is taken."""
    if isinstance(asked.question, Plans):
        return list(zip(asked.question.choices, asked.options, answer, strict=True))
    return [(asked.question, asked.options, answer)] if isinstance(asked.question, Choice) else []


def _rank(card: Any) -> tuple[Any, ...]:
    return (0, card) if isinstance(card, int) else (1, repr(card))
