"""A prompt's actions as the fight page lays them out."""

from collections import Counter
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from tiltyard.table.snapshot import ChoicePrompt
from tiltyard.web.pages import rendering

_MOST_UNGROUPED = 24
_SMALLEST_GROUP = 4
_MOST_SUGGESTED = 3
_MOST_KEPT = 1024
_ACTION, _WORDS = attrgetter("action"), attrgetter("description")


class Button(NamedTuple):
    action: str
    description: str
    score: float | None = None
    figure: str = ""
    best: bool = False


class Menu(NamedTuple):
    buttons: tuple[Button, ...]
    groups: tuple[tuple[str, Markup], ...]
    """For a word that begins many actions: how those with each description go on, as JSON."""
    suggested: tuple[Button, ...]
    """The best of the actions that are in groups."""


def menu(prompt: ChoicePrompt) -> Menu:
    plain = _unadvised(tuple(map(_ACTION, prompt.actions)), tuple(map(_WORDS, prompt.actions)))
    if prompt.advice is None:
        return plain
    advised, method = prompt.advice.actions, prompt.advice.method
    descriptions = {one.action: one.description for one in prompt.actions}
    scores = {one.action: one.score for one in advised}

    def button(action: str) -> Button:
        score = scores.get(action)
        if score is None:
            return Button(action, descriptions[action])
        figure = rendering.score(score, method)
        return Button(action, descriptions[action], score, figure, action == advised[0].action)

    loose = [one.action for one in plain.buttons]
    grouped = descriptions.keys() - loose
    suggested = [one.action for one in advised[:_MOST_SUGGESTED] if one.action in grouped]
    return Menu(tuple(map(button, loose)), plain.groups, tuple(map(button, suggested)))


# These are kept, since a menu stays the same each time that another seat seals its plan.


@lru_cache(_MOST_KEPT)
def menu_html(menu: Menu) -> Markup:
    return Markup(rendering.fragment("fight/menu.html", menu=menu, action=_button_html))


@lru_cache(_MOST_KEPT)
def _button_html(button: Button, key: int | None) -> Markup:
    return Markup(rendering.fragment("fight/action.html", button=button, key=key))


@lru_cache(_MOST_KEPT)
def _unadvised(actions: tuple[str, ...], descriptions: tuple[str, ...]) -> Menu:
    spelled = [action.partition(" ") for action in actions]
    sizes = Counter([word for word, _, _ in spelled] if len(actions) > _MOST_UNGROUPED else [])
    buttons = []
    groups: dict[str, dict[str, list[str]]] = {}
    for action, description, (word, _, rest) in zip(actions, descriptions, spelled, strict=True):
        if sizes[word] >= _SMALLEST_GROUP:
            groups.setdefault(word, {}).setdefault(description, []).append(rest)
        else:
            buttons.append(Button(action, description))
    endings = (htmlsafe_json_dumps(group, separators=(",", ":")) for group in groups.values())
    return Menu(tuple(buttons), tuple(zip(groups, endings, strict=True)), ())
