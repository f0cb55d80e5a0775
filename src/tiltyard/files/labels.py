"""An encounter's keys and values, in the words that forms and reports use for them."""

from collections.abc import Mapping
from typing import Any

from tiltyard.engine.errors import capitalised, listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, group_name
from tiltyard.engine.wording import ABBREVIATIONS
from tiltyard.files import toml_text
from tiltyard.files.content import tidy_key
from tiltyard.files.settings import split_key

WITHIN = " › "


def label(key: str) -> str:
    """Turn a key such as `hp_per_vitality` into "HP per vitality"."""
    text = " ".join(word.upper() if word in ABBREVIATIONS else word for word in key.split("_"))
    return capitalised(text)


def field_in_words(game: AnyGame, field: str) -> str:
    """Give a field's label as it reads within a sentence."""
    text = game.form_hints.labels.get(field) or label(field)
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def key_in_words(game: AnyGame, key: str) -> str:
    """Put a key of `--set` in words, such as "Ash's hit boxes" or "Miss costs"."""
    owners = {fold(one): one for name in game.names for one in (group_name(name), name)}
    owner, steps = split_key(key, owners)
    path = WITHIN.join(field_in_words(game, step) for step in steps)
    if fold(owner) in owners:
        return f"{owners[fold(owner)]}'s {path}"
    return capitalised(path) if _is_rule(key) or not owner else key


def value_in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping) and "name" in value:
        return str(value["name"])
    return " ".join((value if isinstance(value, str) else toml_text.value(value)).split())


def settings_in_words(game: AnyGame, settings: Mapping[str, Any]) -> str:
    """Put settings in words, such as "Ash's hit boxes at 4 and “Summons” off"."""
    phrases = []
    for key, value in settings.items():
        name = key_in_words(game, key)
        link = " " if isinstance(value, bool) else " at " if type(value) in (int, float) else " as "
        phrases.append((f"“{name}”" if _is_rule(key) else name) + link + value_in_words(value))
    return listing(phrases, "and") if phrases else ""


def _is_rule(key: str) -> bool:
    return tidy_key(key.partition(".")[0]) == "rules"
