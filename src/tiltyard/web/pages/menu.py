"""A prompt's actions as the fight page lays them out."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from tiltyard.solver.results import MIX_ADVICE, in_the_mix
from tiltyard.table.snapshot import SeatAdvice
from tiltyard.table.view_cache import ViewCache
from tiltyard.web.pages import rendering

_MOST_UNGROUPED = 24
_SMALLEST_GROUP = 4
_MOST_SUGGESTED = 3
_ANY = " *"

_Group = dict[str, list[str]]
"""For a word that begins many actions: how those with each description go on."""


class ActionButton(NamedTuple):
    action: str
    description: str
    score: float | None = None
    figure: str = ""
    best: bool = False
    legal: bool = True
    how_often: str = ""


def menu_html(
    descriptions: Mapping[str, str],
    advice: SeatAdvice | None = None,
    places: Sequence[str] = (),
    cache: ViewCache | None = None,
    seat: int = 0,
) -> Markup:
    """Draw a menu. `places` are actions that come first and never move, as in `FormHints.menu`."""
    advised = advice.actions if advice else ()
    scores, mix = {one.action: one.score for one in advised}, in_the_mix(advised)

    def button(action: str, key: int | None = None) -> Markup:
        drawn = ActionButton(action, descriptions.get(action, ""), legal=action in descriptions)
        if advice and (score := scores.get(action)) is not None:
            figure, best = rendering.score(score, advice.method), action == advised[0].action
            drawn = drawn._replace(score=score, figure=figure, best=best)
        if action in mix:
            drawn = drawn._replace(best=True, how_often=mix[action])
        return _button_html(drawn, key)

    # Advice leaves the groups as they are.
    loose, groups = (cache or ViewCache()).get(
        ("groups", seat), (descriptions, places), lambda: _grouped(descriptions, places)
    )
    best = (one.action for one in advised[: max(_MOST_SUGGESTED, len(mix))])
    menu = {
        "groups": groups,
        "mixing": MIX_ADVICE if mix else "",
        "buttons": [button(action, key) for key, action in enumerate(loose, len(groups) + 1)],
        "suggested": [button(one) for one in best if one in descriptions and one not in loose],
    }
    return Markup(rendering.fragment("fight/menu.html", **menu))


def _grouped(
    descriptions: Mapping[str, str], places: Sequence[str]
) -> tuple[Collection[str], dict[str, str]]:
    """Give the actions that get a button each, and the others as JSON by their first word."""
    many = descriptions if len(descriptions) > _MOST_UNGROUPED else ()
    sizes = Counter([action.partition(" ")[0] for action in many])
    loose = dict.fromkeys(one for one in places if not one.endswith(_ANY))
    groups: dict[str, _Group] = {one.removesuffix(_ANY): {} for one in places if one.endswith(_ANY)}
    for action, description in descriptions.items():
        word, _, rest = action.partition(" ")
        if word in groups or sizes[word] >= _SMALLEST_GROUP:
            groups.setdefault(word, {}).setdefault(description, []).append(rest)
        else:
            loose[action] = None
    return loose, {
        word: htmlsafe_json_dumps(group, separators=(",", ":")) if group else ""
        for word, group in groups.items()
    }


@lru_cache(maxsize=1024)
def _button_html(button: ActionButton, key: int | None) -> Markup:
    return Markup(rendering.fragment("fight/action.html", button=button, key=key))
