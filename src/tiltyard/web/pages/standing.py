"""How a viewer stands: their figures, their commitments, and what threatens them."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from markupsafe import Markup

from tiltyard.engine.board import UNKNOWN, in_words
from tiltyard.engine.game import AnyGame, Gauge
from tiltyard.engine.markup import side_class
from tiltyard.engine.names import fold
from tiltyard.engine.view import View
from tiltyard.fight.worlds import unknown_figures
from tiltyard.table.player_view import PlayerView, standing_seats
from tiltyard.web.pages.rendering import fragment

_MOST_IN_FULL = 2
"""With more combatants than this, only the one being played shows all its figures."""

_Figures = dict[int, dict[str, Any]]
"""By seat and label."""


class ShownFigure(NamedTuple):
    label: str
    words: str
    whole: int | None
    share: float | None
    """Of the whole."""
    change: int
    """How much it has changed since the viewer's last choice."""
    is_badge: bool


class OwnCombatant(NamedTuple):
    """One whom the viewer plays."""

    seat: int
    name: str
    classes: str
    figures: list[ShownFigure]
    commitment: str | None
    """None once it has fallen."""
    plannable: bool


def standing_html(player: PlayerView) -> str:
    """Draw it afresh only if the figures differ, since most turns leave a viewer's as they were."""
    view, figures, commitments = player.view, _figures(player), _commitments(player)
    # With one combatant there is no saying which is being played.
    asked = player.asked if len(view.seats) > 1 else []
    sealed, over = view.seats & player.public.sealed, player.public.over
    inputs = player.game, figures, commitments, asked, [*view.plans], sealed, over
    draw = partial(_drawn, player, *figures, commitments)
    return player.cache.get(("standing", player.person), inputs, draw)


def _drawn(player: PlayerView, now: _Figures, was: _Figures, commitments: dict[int, str]) -> str:
    game, view, asked = player.game, player.view, player.asked
    seats = sorted(view.seats)
    friends = {game.side_of[seat] for seat in seats}
    threats: dict[str, list[int]] = {}
    for seat, commitment in () if player.public.over else commitments.items():
        if commitment and game.side_of[seat] not in friends:
            threats.setdefault(commitment, []).append(seat)
    plannable = {*asked, *view.plans} if len(asked) + len(view.plans) > 1 else ()

    def own(seat: int) -> OwnCombatant:
        commitment = commitments.get(seat)
        progress = "sealed-plan" if seat in player.public.sealed else commitment and "committed"
        classes = side_class(game, game.side_of[seat]), "out" * (commitment is None), progress
        words = " ".join(filter(None, classes))
        figures = _compared(now[seat], was.get(seat, {}))
        return OwnCombatant(seat, game.names[seat], words, figures, commitment, seat in plannable)

    party = list(map(own, seats))
    foremost = [*asked, *(seat for seat in seats if seat in commitments), *seats][:1]
    return fragment(
        "fight/standing.html",
        game=game,
        table=player.public.id,
        over=player.public.over,
        party=party,
        in_full=[one for one in party if len(party) <= _MOST_IN_FULL or one.seat in foremost],
        foremost=foremost,
        threats=threats,
        written=_figure_html,
    )


@lru_cache(maxsize=4096)
def _figure_html(figure: ShownFigure, brief: bool = False) -> Markup:
    return Markup(fragment("fight/figure.html", figure=figure, brief=brief))


def _commitments(player: PlayerView) -> dict[int, str]:
    """Say what each combatant who is still standing is bound to do."""
    game, view = player.game, player.view

    def described() -> dict[int, str]:
        standing = sorted(standing_seats(game, view.state))
        return {seat: game.describe_commitment(view, seat) for seat in standing}

    return player.cache.get(("commitments", player.person), player.sight, described)


def _figures(player: PlayerView) -> tuple[_Figures, _Figures]:
    """Give the viewer's figures as they are, and as they were at their last choice."""
    kept, person, then = player.cache.get, player.person, player.sight_before
    latest = partial(kept, ("figures", person))

    def earlier() -> _Figures:
        # As a rule they are still the latest that the viewer was shown.
        return latest(then, lambda: _known_figures(*player.before())) if then else {}

    was = kept(("earlier figures", person), then, earlier)
    return latest(player.sight, lambda: _known_figures(player.game, player.view)), was


def _known_figures(game: AnyGame, view: View) -> _Figures:
    unknown = {(seat, fold(label)) for seat, label in unknown_figures(game, view)}
    return {
        seat: {
            label: UNKNOWN if (seat, fold(label)) in unknown else figure
            for label, figure in game.key_figures(view, seat).items()
        }
        for seat in view.seats
    }


def _compared(now: dict[str, Any], was: dict[str, Any]) -> list[ShownFigure]:
    figures = []
    for key, figure in now.items():
        (value, whole), (old, _) = _value_and_whole(figure), _value_and_whole(was.get(key))
        if value is not None and value is not False:
            change = value - old if type(value) is type(old) is int else 0
            label, share = key.replace("_", " "), min(value / whole, 1) if whole else None
            figures.append(ShownFigure(label, in_words(value), whole, share, change, value is True))
    return figures


def _value_and_whole(figure: Any) -> tuple[Any, int | None]:
    return figure if isinstance(figure, Gauge) else (figure, None)


def own_state(player: PlayerView) -> str:
    """Say why a viewer has nothing to choose, unless it is just somebody else's turn."""
    view, commitments = player.view, _commitments(player)
    own = [commitments[seat] for seat in view.seats if seat in commitments]
    if view.seats and not own:
        return "You have fallen"
    if view.plans:
        return "Your plan is sealed" if len(view.plans) == 1 else "Your plans are sealed"
    return "You are committed" if own and all(own) else ""
