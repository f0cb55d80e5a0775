"""A prompt's actions as the fight page lays them out."""

from collections import Counter
from typing import NamedTuple

from tiltyard.table.snapshot import ChoicePrompt
from tiltyard.web.pages import rendering

_MOST_UNGROUPED = 24
_SMALLEST_GROUP = 4
_MOST_SUGGESTED = 3


class Button(NamedTuple):
    action: str
    description: str
    score: float | None
    figure: str
    best: bool


class Menu(NamedTuple):
    buttons: list[Button]
    groups: dict[str, dict[str, list[str]]]
    """For a word that begins many actions: how those with each description go on."""
    suggested: list[Button]
    """The best of the actions that are in groups."""


def menu(prompt: ChoicePrompt) -> Menu:
    descriptions = {one.action: one.description for one in prompt.actions}
    advised = prompt.advice.actions if prompt.advice else ()
    scores = {one.action: one.score for one in advised}

    def button(action: str) -> Button:
        score = scores.get(action)
        if score is None or prompt.advice is None:
            return Button(action, descriptions[action], None, "", False)
        figure = rendering.score(score, prompt.advice.method)
        return Button(action, descriptions[action], score, figure, action == advised[0].action)

    groups = _groups(descriptions)
    grouped = {action for action in descriptions if action.partition(" ")[0] in groups}
    return Menu(
        [button(action) for action in descriptions if action not in grouped],
        groups,
        [button(one.action) for one in advised[:_MOST_SUGGESTED] if one.action in grouped],
    )


def _groups(descriptions: dict[str, str]) -> dict[str, dict[str, list[str]]]:
    groups: dict[str, dict[str, list[str]]] = {}
    if len(descriptions) > _MOST_UNGROUPED:
        sizes = Counter(action.partition(" ")[0] for action in descriptions)
        for action, description in descriptions.items():
            word, _, rest = action.partition(" ")
            if sizes[word] >= _SMALLEST_GROUP:
                groups.setdefault(word, {}).setdefault(description, []).append(rest)
    return groups
