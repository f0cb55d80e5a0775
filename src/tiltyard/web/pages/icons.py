"""The small pictures on buttons and links."""

from functools import cache

from markupsafe import Markup

_PATHS = {
    "flame": "M12 2c1 4 6 6 6 12a6 6 0 0 1-12 0c0-2 1-4 2-5 0 2 1 3 2 3 0-4 0-7 2-10z",
    "book": "M12 6c-2-2-6-2-9-2v14c3 0 7 0 9 2 2-2 6-2 9-2V4c-3 0-7 0-9 2zv14",
    "people": (
        "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7zM2 20c0-4 3-6 7-6s7 2 7 6M16 4c3 1 3"
        " 6 0 7M19 14c2 1 3 3 3 6"
    ),
    "crown": "M4 19h16M4 16L3 6l5 4 4-6 4 6 5-4-1 10z",
    "undo": "M8 4L3 9l5 5M3 9h11a6 6 0 0 1 0 12h-4",
    "close": "M5 5l14 14M19 5L5 19",
    "die": (
        "M6 3h12a3 3 0 0 1 3 3v12a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3zM8 "
        "8h.2M12 12h.2M16 16h.2M16 8h.2M8 16h.2"
    ),
    "swords": (
        "M3 3l4 1 12 12M3 3l1 4 12 12M14 21l7-7M18 18l3 3M21 3l-4 1-4 4M21 3l-1 4-4 4M3"
        " 14l7 7M6 18l-3 3M5 16l3-3M8 19l3-3"
    ),
    "graph": "M3 3v18h18M6 15l4-5 4 3 6-7",
    "download": "M12 3v12M7 11l5 5 5-5M4 20h16",
    "bin": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "plus": "M12 5v14M5 12h14",
    "left": "M15 5l-7 7 7 7",
    "right": "M9 5l7 7-7 7",
}


@cache
def icon(name: str) -> Markup:
    drawn = '<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>'
    return Markup(drawn).format(_PATHS[name])
