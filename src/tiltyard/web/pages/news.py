"""The news and the log as the fight page writes them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from markupsafe import Markup, escape

from tiltyard.engine import markup
from tiltyard.engine.events import Line
from tiltyard.engine.game import AnyGame
from tiltyard.engine.view import View
from tiltyard.fight.news import PLAIN_KINDS, NewsLine, Rank, name_pattern, news_start, rank_news

_MOST_LINES = 80
"""Before this many recent lines, only the results that concern the viewer are sent."""


def news_pieces(game: AnyGame, view: View) -> list[str]:
    """Write the news with each line as a piece, so that a push carries only the new ones.

    fitting.js hides the lines of the lowest `data-rank` that there is no room for, and counts them.
    """
    start, title = news_start(game, view)
    lines = rank_news(game, view, start)
    recent = len(view.log) - _MOST_LINES
    sent = [one for one in lines if one.place >= recent or one.rank >= Rank.OWN_RESULT]
    sent = sent[-2 * _MOST_LINES :]
    pieces = [
        f'<div class="row spread" data-start="{start}" data-unsent="{len(lines) - len(sent)}" '
        f'data-essential="{int(Rank.REASON)}"><h2 id="news-title" class="eyebrow">{title}</h2>',
        '<button class="quiet" data-open="log"><span id="more" data-scripted>Whole log</span>'
        '</button></div><div id="news-lines">',
    ]
    for heading, its in groupby(sent, attrgetter("heading")):
        pieces.append(f'<div><b class="heading">{escape(heading)}</b>\n' if heading else "<div>")
        for _, turn in groupby(its, attrgetter("turn")):
            pieces += "<p>", *(_news_line(game, one) for one in turn), "</p>\n"
        pieces.append("</div>\n")
    return [*pieces, "" if sent else '<p class="hint">Nothing has happened yet.</p>', "</div>"]


def _news_line(game: AnyGame, one: NewsLine) -> str:
    return (
        f'<span id="news-{one.place}" class="{_css_class(one.line)}" data-rank="{int(one.rank)}" '
        f'data-fresh="{one.place}">{_with_names_coloured(game, one.line, one.own_names)} </span>'
    )


def log_html(game: AnyGame, lines: Sequence[Line], start: int) -> Markup:
    """Write lines for the whole log, whose ids differ from those of the page's recent ones."""
    return Markup("".join(log_items(game, lines, start, "whole")))


def log_items(game: AnyGame, lines: Sequence[Line], start: int, series: str = "line") -> list[str]:
    colours = [markup.side_class(game, side) for side in game.side_of]
    return [
        _log_line(f"{series}-{place}", line, "" if line.seat is None else colours[line.seat])
        for place, line in enumerate(lines, start)
    ]


@lru_cache(maxsize=16_384)
def _log_line(name: str, line: Line, colour: str) -> str:
    text, dice = _words_and_dice(line)
    return (
        f'<li id="{name}" class="{_css_class(line)} {colour}" data-said="{escape(line.text)}">'
        f"{escape(text)}{dice}</li>"
    )


def _css_class(line: Line) -> str:
    return line.kind if line.kind in PLAIN_KINDS else "event"


@lru_cache(maxsize=1024)
def _words_and_dice(line: Line) -> tuple[str, Markup]:
    """Split a line into its words and pictures of the faces with which it ends."""
    text = line.text.removesuffix(" ".join(map(str, line.faces)))
    return text, Markup("".join(markup.die(face, line.sides) for face in line.faces))


@lru_cache(maxsize=16_384)
def _with_names_coloured(game: AnyGame, line: Line, own: frozenset[int]) -> str:
    text, dice = _words_and_dice(line)
    parts = name_pattern(game.names).split(text)
    html = [
        _name(game, part, own) if at % 2 else escape(part) for at, part in enumerate(parts) if part
    ]
    return "".join([*html, dice])


@lru_cache(maxsize=1024)
def _name(game: AnyGame, name: str, own: frozenset[int]) -> str:
    seat = game.names.index(name)
    colour = markup.side_class(game, game.side_of[seat]) + " own" * (seat in own)
    return f'<b class="name {colour}">{escape(name)}</b>'
