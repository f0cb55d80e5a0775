"""Boards for a browser. Import it late: it imports Jinja.

A board has no script of its own. It talks to the page through these attributes:

`data-action="A"`   Tapping this takes the action A.
`data-preview="A"`  Shown only while A is being considered. Put several actions on separate lines.
`data-fresh="N"`    Given the class `fresh`, to be animated, as line N of the log arrives.
`data-word="W"`     Tapping this adds W to an action that is being spelled out word by word.
`data-after="A B"`  Holds words, and shows once the spelling begins so. `*` stands for any word.
`data-also="W"`     With `data-after`: shows faintly after W too, so one tap does for two.
`data-opening="W"`  The word that is spelled to begin with.
`data-beside`       Moved to the `transform` of the word that was tapped last.
`data-picture="A"`  Copied onto A's button, in place of the words of its `aria-label`.
`data-plan="N"`     Tapping this brings up the menu of the viewer's seat N.
`data-pan`          An SVG that pans and zooms.
`data-first-view`   On something within it: a view box to bring into sight, whenever that changes.
`data-zoom="F"`     A button that zooms it by this factor; 0 shows it all.
`data-backdrop`     Straight after `<image`: given the address of the game's `backdrop`.

These are for the game master:

`data-host`            Shown to nobody else.
`data-seat="N"`        Tapping this opens the panel that corrects seat N, or orders its bot.
`data-correction="C"`  Tapping this makes the correction C, such as `shut door 2`.
`data-open="newcomer"` A button that opens the panel that adds a combatant.
`data-squares`         A group over a `Grid`, on which to tap a square. It holds a `rect` of the
                       grid's size, with a unit for each square.

An element that keeps its `id` keeps its place in the page, so CSS transitions move it.
`{{ seam }}` cuts a large board into pieces, of which a push carries only those that are new.
`draw_html` may give a list of such pieces in place of one text.
"""

from collections.abc import MutableMapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, Environment, FileSystemLoader, StrictUndefined, Template, Undefined
from markupsafe import Markup

from tiltyard.engine.board import COLOURS, colours_of
from tiltyard.engine.game import AnyGame
from tiltyard.engine.view import own_choice
from tiltyard.engine.wording import MOST_MARKS

__all__ = ["own_choice", "render"]

SEAM = Markup("<!---->")

_PIPS = {
    1: "M20 20h0",
    2: "M11 11h0M29 29h0",
    3: "M11 11h0M20 20h0M29 29h0",
    4: "M11 11h0M29 11h0M11 29h0M29 29h0",
    5: "M11 11h0M29 11h0M20 20h0M11 29h0M29 29h0",
    6: "M11 10h0M29 10h0M11 20h0M29 20h0M11 30h0M29 30h0",
}


def cut(html: str) -> list[str]:
    """Cut HTML into the pieces between its seams."""
    return str.split(html, SEAM)


class Templates(Environment):
    """Jinja as boards and pages use it: all that a template is given is escaped."""

    def __init__(self, loader: BaseLoader, undefined: type[Undefined] = Undefined) -> None:
        super().__init__(
            loader=loader,
            undefined=undefined,
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            cache_size=-1,
        )
        self.globals.update(die=die, tally=tally, gauge=gauge, side_class=side_class, seam=SEAM)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Every rendering copies these, which is slow for Jinja's own chain of mappings."""
        return {**self.globals, **(d or {})}


@lru_cache(maxsize=256)
def die(face: int, sides: int, chosen: bool = False) -> Markup:
    """Pips on a d6, and a numeral on any other."""
    shown = f'<text x="20" y="27">{face:d}</text>'
    if sides == 6:
        shown = f'<path d="{_PIPS[face]}"/>'
    kind, label = ("die chosen", f"{face:d}, chosen") if chosen else ("die", f"{face:d}")
    return Markup(
        f'<svg class="{kind}" viewBox="0 0 40 40" role="img" aria-label="{label}">{shown}</svg>'
    )


@lru_cache(maxsize=256)
def tally(left: int, whole: int, label: str) -> Markup:
    """A mark for each of `whole`, then the figures."""
    marks = "<i></i>" * left + '<i class="lost"></i>' * (whole - left)
    return Markup('<span class="tally">{}<span><b>{}</b>/{} {}</span></span>').format(
        Markup(marks if max(left, whole) <= MOST_MARKS else ""), left, whole, label
    )


@lru_cache(maxsize=1024)
def gauge(left: int, whole: int, label: str) -> Markup:
    return Markup(
        '<span class="gauge"><span>{}</span><span class="trough"><i style="width:{:.1%}"></i>'
        "</span><span><b>{}</b>/{}</span></span>"
    ).format(label, min(left / whole, 1) if whole else 0, left, whole)


def side_class(game: AnyGame, side: int) -> str:
    """The CSS class that sets `--side`."""
    return f"side-{COLOURS.index(colours_of(game.sides)[side])}"


def render(template: Path, game: AnyGame, **context: Any) -> str:
    """Fill a Jinja template, escaping all that it is given.

    It can also use `game`, `seam`, and the functions `die`, `tally`, `gauge` and `side_class`.
    """
    return _template_at(template).render(context, game=game)


@cache
def _template_at(path: Path) -> Template:
    return _environment(path.parent).get_template(path.name)


@cache
def _environment(folder: Path) -> Environment:
    return Templates(FileSystemLoader(folder), StrictUndefined)
