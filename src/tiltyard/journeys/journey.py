"""A journey: a party's run of fights, finds and rests, and what it carries from one to the next."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tiltyard.engine.game import AnyGame
from tiltyard.engine.setup import Spent
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter

Wear = tuple[Spent, ...]


class Stop(BaseModel, defer_build=True):
    model_config = ConfigDict(frozen=True)

    kind: Literal["fight", "find", "rest"]
    title: str
    about: str = ""
    detail: str = ""
    """Who is fought, or what is gained."""
    effect: str = ""
    """What a find does."""
    encounter: dict[str, Any] | None = None
    """A fight's encounter, for a fresh party with its finds so far, and content written out."""

    @cached_property
    def fresh(self) -> Encounter:
        assert self.encounter is not None
        return Encounter.from_dict(self.encounter, self.title)

    def entered_with(self, wear: Wear) -> Encounter:
        game = self.fresh.game
        return Encounter(type(game)(game.setup.model_copy(update={"spent": wear})))


class Journey(BaseModel, defer_build=True):
    """A checked journey, which needs no file or named content. The party has the first seats."""

    model_config = ConfigDict(frozen=True)

    system: str
    title: str
    about: str = ""
    party: tuple[str, ...]
    revive: dict[str, int] = {}
    """The figures with which the fallen rise after a victory. Without any they wait for a rest."""
    stops: tuple[Stop, ...]

    @property
    def game_class(self) -> type[AnyGame]:
        return registry.system(self.system)

    def fights(self, start: int = 0) -> list[int]:
        """The places of the fights, from this stop on."""
        return [at for at in range(start, len(self.stops)) if self.stops[at].kind == "fight"]

    def stretch(self, start: int) -> list[int]:
        """The places of the fights from this stop to the next rest."""
        rest = self.rest_after(start)
        return [at for at in self.fights(start) if rest is None or at < rest]

    def stretches(self) -> list[int]:
        """The first fight of each stretch."""
        return [at for at in self.fights() if at == self.fights(self.checkpoint(at))[0]]

    def rest_after(self, start: int) -> int | None:
        rests = (at for at in range(start, len(self.stops)) if self.stops[at].kind == "rest")
        return next(rests, None)

    def ahead(self, start: int) -> "Journey":
        """The part of the journey from this stop to the next rest."""
        rest = self.rest_after(start)
        stops = self.stops[start : None if rest is None else rest + 1]
        return self.model_copy(update={"stops": stops})

    def checkpoint(self, at: int) -> int:
        """Where a defeat sends the party: the last rest, or else the first stop."""
        return max((before for before in range(at) if self.stops[before].kind == "rest"), default=0)

    def goal(self, start: int) -> str:
        rest = self.rest_after(start)
        return "the journey's end" if rest is None else self.stops[rest].title

    def wear_after(self, game: AnyGame, state: Hashable, following: AnyGame) -> Wear:
        """What a party that has won in `state` takes into the following fight."""
        seats = range(len(self.party))
        ends = [(game.status(state, seat), game.is_out(state, seat)) for seat in seats]
        return self.wear_from(game, ends, following)

    def wear_from(
        self, game: AnyGame, ends: Sequence[tuple[Mapping[str, int], bool]], following: AnyGame
    ) -> Wear:
        """The same, given each member's last figures and whether they are out."""
        wear = []
        for seat, (name, (left, is_out)) in enumerate(zip(self.party, ends, strict=True)):
            ahead, whole = following.stocks(seat), game.stocks(seat)
            if is_out:
                # A find that raises a figure must not raise the dead.
                left = {
                    **left,
                    **{one: max(left[one], n) for one, n in self.revive.items() if one in left},
                }
                whole = {one: whole[one] if left[one] else ahead.get(one, 0) for one in whole}
            for figure in (one for one in ahead if one in whole):
                # Whoever has some left keeps at least 1, even if the next fight gives them less.
                most = ahead[figure] - 1 if left[figure] > 0 else whole[figure]
                if (lost := min(whole[figure] - left[figure], most)) > 0:
                    wear.append(Spent(name=name, figure=figure, amount=lost))
        return tuple(wear)

    def warnings(self) -> list[str]:
        games = (self.stops[at].fresh.game for at in self.fights())
        return list(dict.fromkeys(warning for game in games for warning in game.warnings()))
