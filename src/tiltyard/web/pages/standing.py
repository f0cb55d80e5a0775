"""How a viewer stands: their figures, their commitments, and what threatens them."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from markupsafe import Markup

from tiltyard.bots.worlds import unknown_figures
from tiltyard.engine.board import UNKNOWN, in_words
from tiltyard.engine.game import AnyGame, Gauge
from tiltyard.engine.markup import side_class
from tiltyard.engine.names import fold
from tiltyard.engine.view import View
from tiltyard.table.player_view import PlayerView, standing_seats
from tiltyard.web.pages.rendering import fragment, kept_fragment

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
    game, view, asked = player.game, player.view, player.asked
    commitments, figures = _commitments(player), _shown_figures(player)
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
        return OwnCombatant(
            seat, game.names[seat], words, figures[seat], commitment, seat in plannable
        )

    party = list(map(own, seats))
    foremost = [*asked, *(seat for seat in seats if seat in commitments), *seats][:1]
    return kept_fragment(
        player.cache,
        player.person,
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


def _shown_figures(player: PlayerView) -> dict[int, list[ShownFigure]]:
    kept, person, then = player.cache.get, player.person, player.sight_before
    latest = partial(kept, ("figures", person))

    def earlier() -> _Figures:
        # As a rule they are still the latest that the viewer was shown.
        return latest(then, lambda: _known_figures(*player.before())) if then else {}

    was = kept(("earlier figures", person), then, earlier)
    now = latest(player.sight, lambda: _known_figures(player.game, player.view))
    return {seat: _compared(figures, was.get(seat, {})) for seat, figures in now.items()}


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
