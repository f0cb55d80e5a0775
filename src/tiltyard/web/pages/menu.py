"""A prompt's actions as the fight page lays them out."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from tiltyard.table.snapshot import ChoicePrompt, LegalAction
from tiltyard.web.pages import rendering

_MOST_UNGROUPED = 24
_SMALLEST_GROUP = 4
_MOST_SUGGESTED = 3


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


def menu_html(prompt: ChoicePrompt) -> Markup:
    return Markup(rendering.fragment("fight/menu.html", menu=_menu(prompt), action=_button_html))


def _menu(prompt: ChoicePrompt) -> Menu:
    plain = _unadvised(prompt.actions)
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


@lru_cache(maxsize=1024)
def _button_html(button: Button, key: int | None) -> Markup:
    return Markup(rendering.fragment("fight/action.html", button=button, key=key))


def _unadvised(actions: list[LegalAction]) -> Menu:
    spelled = [one.action.partition(" ") for one in actions]
    sizes = Counter([word for word, _, _ in spelled] if len(actions) > _MOST_UNGROUPED else [])
    buttons = []
    groups: dict[str, dict[str, list[str]]] = {}
    for one, (word, _, rest) in zip(actions, spelled, strict=True):
        if sizes[word] >= _SMALLEST_GROUP:
            groups.setdefault(word, {}).setdefault(one.description, []).append(rest)
        else:
            buttons.append(Button(one.action, one.description))
    endings = (htmlsafe_json_dumps(group, separators=(",", ":")) for group in groups.values())
    return Menu(tuple(buttons), tuple(zip(groups, endings, strict=True)), ())
