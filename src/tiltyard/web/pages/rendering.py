"""Turning templates into pages. Everything that a template is given is escaped."""

import time
from collections.abc import Hashable
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import PackageLoader
from markupsafe import Markup

from tiltyard.engine.errors import capitalised
from tiltyard.engine.markup import Templates
from tiltyard.engine.wording import counted, percent, score_figure, side_label, victory
from tiltyard.solver.costs import Pace
from tiltyard.table.view_cache import ViewCache
from tiltyard.web.pages.icons import icon


def score(figure: float, method: str, end: float | None = None) -> str:
    # In a book face, a tilde is easily taken for a minus sign.
    return score_figure(figure, method, end=end).replace("~", "≈")


def _ago(timestamp: float) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (number := int((time.time() - timestamp) / seconds)) > 0:
            return f"{counted(number, unit)} ago"
    return "just now"


templates = Templates(PackageLoader("tiltyard.web"))
templates.filters.update(percent=percent, score=score, counted=counted, ago=_ago)
templates.filters.update(side_label=side_label, victory=victory)
templates.filters["sentence"] = capitalised
templates.globals.update(icon=icon, usual_pace=Pace())
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def is_published() -> bool:
    """Say whether this is a published page's application, and not a server's."""
    return "edition" in templates.globals


def fragment(template: str, **context: Any) -> str:
    return templates.get_template(template).render(context)


def kept_fragment(cache: ViewCache, which: Hashable, template: str, **context: Any) -> Markup:
    """Fill a template with plain data, unless `which` use of it had the same data last time."""
    return cache.get((template, which), context, lambda: Markup(fragment(template, **context)))


def page(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    """Fill a template as a whole page. It also gets `path`, the page's own address."""
    context |= {"path": request.url.path, "edit_faults": getattr(request.state, "edit_faults", ())}
    return HTMLResponse(fragment(template, **context), status)
