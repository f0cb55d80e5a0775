"""Rulebooks, and the stylesheet that a system keeps for its board."""

from functools import cache
from typing import Any

from fastapi import Request, Response
from markupsafe import Markup
from pydantic import BaseModel

from tiltyard.engine.game import AnyGame
from tiltyard.files import fields, registry, toml_text
from tiltyard.files.rulebook import SIGNS, mark_up, rulebook_text
from tiltyard.files.text import read_text
from tiltyard.web.access import IsHost
from tiltyard.web.pages.home import installed_systems
from tiltyard.web.pages.rendering import page
from tiltyard.web.routing import Router, off_loop

router = Router()


def rulebook(system: type[AnyGame], in_play: BaseModel | None = None) -> dict[str, Any]:
    """Give the context of rules/book.html. `in_play` holds one fight's house rules."""
    return {
        "system": system,
        "text": _html(system),
        "signs": SIGNS,
        "house_rules": fields.house_rules(system.setup_model),
        "changed": fields.changed_rules(in_play) if in_play else {},
        "written": toml_text.value,
    }


@cache
def _html(system: type[AnyGame]) -> Markup:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    blocks = markdown.parse(rulebook_text(system))
    mark_up(blocks)
    for token in (token for block in blocks for token in block.children or ()):
        if token.type.startswith("span_"):
            token.attrs = {"class": token.tag} if token.nesting > 0 else {}
            token.tag = "span"
    return Markup(markdown.renderer.render(blocks, markdown.options, {}))


@router.get("/rules")
@router.get("/rules/{name}")
async def rules(request: Request, is_host: IsHost, name: str = "") -> Response:
    systems = await off_loop(installed_systems)
    name = registry.system_name(name or next(iter(systems)))
    book = rulebook(registry.system(name))
    return page(request, "rules.html", offers=systems, name=name, guest=not is_host, **book)


@router.get("/boards/{name}.css")
def stylesheet(name: str) -> Response:
    return Response(board_css(registry.system(name)), media_type="text/css")


def board_css(system: type[AnyGame]) -> str:
    return read_text(file) if (file := system.folder() / "board.css").exists() else ""
