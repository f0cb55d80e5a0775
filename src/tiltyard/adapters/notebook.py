"""Fights, encounters and odds as Jupyter shows them. The boards are the browser's own."""

import re
from base64 import b64encode
from html import escape
from importlib.resources import files
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tiltyard.analysis.outcomes import Outcomes
from tiltyard.engine.markup import Templates
from tiltyard.engine.wording import counted, margin_text, percent, score_figure
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.files.text import read_text
from tiltyard.solver.results import Odds

_LINES_OF_LOG = 8
_MOST_ACTIONS = 12
_FRAME = (
    '<iframe title="{title}" style="width:100%;max-width:56rem;height:32rem;border:0" '
    "onload=\"this.style.height=this.contentDocument.body.offsetHeight+'px'\" "
    'srcdoc="{page}"></iframe>'
)

_templates = Templates(FileSystemLoader(Path(__file__).parent), StrictUndefined)
_templates.filters.update(percent=percent, score=score_figure, counted=counted, margin=margin_text)


def to_html(subject: object) -> str:
    """Draw a fight as a spectator sees it, an encounter as it begins, odds, or outcomes."""
    if isinstance(subject, Outcomes):
        from tiltyard.web.pages.outcomes import outcomes_html

        title = Markup("<p><b>{}: {}</b></p>").format(subject.chooser, subject.action)
        return str(title + outcomes_html(subject))
    if isinstance(subject, Odds):
        return _templates.get_template("odds.html").render(odds=subject, most=_MOST_ACTIONS)
    if isinstance(subject, Encounter):
        return _framed(Fight(subject, seed=0), with_log=False)
    if isinstance(subject, Fight):
        return _framed(subject, with_log=True)
    raise TypeError(f"a {type(subject).__name__} has no picture")


def _framed(fight: Fight, *, with_log: bool) -> str:
    """Draw the board in a frame, so that its styles and the notebook's leave each other alone."""
    from tiltyard.web.pages.boards import board

    game, view, static = fight.encounter.game, fight.view(), files("tiltyard.web") / "static"
    styles = [(static / name).read_text("utf-8") for name in ("tiltyard.css", "board.css")]
    if (own := game.folder() / "board.css").exists():
        styles.append(read_text(own))
    picture = game.backdrop()
    # What the board adds to an address falls harmlessly after the "#".
    backdrop = f"data:image/webp;base64,{b64encode(picture).decode()}#" if picture else ""
    page = _templates.get_template("fight.html").render(
        styles=Markup(_without_window_heights("\n".join(styles))),
        title=fight.encounter.title,
        game=game,
        board=board(game, view, backdrop),
        log=view.log[-_LINES_OF_LOG:] if with_log else (),
        awaited=fight.awaited() if with_log and not fight.over else "",
    )
    return _FRAME.format(title=escape(fight.encounter.title), page=escape(page))


def _without_window_heights(styles: str) -> str:
    """Turn `vh` lengths into pixels, since the frame takes its height from the board."""
    return re.sub(r"([\d.]+)[dsl]?vh\b", lambda length: f"{7.5 * float(length[1]):g}px", styles)
