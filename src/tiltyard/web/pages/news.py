"""The news and the log as the fight page writes them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from markupsafe import Markup, escape

from tiltyard.engine import markup
from tiltyard.engine.events import Line
from tiltyard.engine.game import AnyGame
from tiltyard.engine.view import View
from tiltyard.fight.news import PLAIN_KINDS, NewsLine, Rank, name_pattern, news_start, rank_news
from tiltyard.web.pages.rendering import fragment

_MOST_LINES = 80
"""Before this many recent lines, only the results that concern the viewer are sent."""


def news_html(game: AnyGame, view: View) -> str:
    start, title = news_start(game, view)
    lines = rank_news(game, view, start)
    recent = len(view.log) - _MOST_LINES
    sent = [one for one in lines if one.place >= recent or one.rank >= Rank.OWN_RESULT]

    rounds = [
        (heading, [_turn_html(game, turn) for _, turn in groupby(its, attrgetter("turn"))])
        for heading, its in groupby(sent[-2 * _MOST_LINES :], attrgetter("heading"))
    ]
    return fragment(
        "fight/news.html",
        title=title,
        start=start,
        unsent=len(lines) - min(len(sent), 2 * _MOST_LINES),
        rounds=rounds,
        essential=Rank.REASON,
    )


def _turn_html(game: AnyGame, lines: Iterable[NewsLine]) -> Markup:
    spans = [
        f'{markup.SEAM!s}<span id="news-{one.place}" class="{_css_class(one.line)}" '
        f'data-rank="{int(one.rank)}" data-fresh="{one.place}">'
        f"{_with_names_coloured(game, one.line, one.own_names)} </span>"
        for one in lines
    ]
    return Markup("".join(spans))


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
