"""Typesetting."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import typst

_MAIN = Path(__file__).with_name("main.typ")


def typeset(document: Mapping[str, Any], warn: Callable[[str], None]) -> bytes:
    """Typst's own fonts give one result everywhere, so the system's are only a second resort."""
    inputs = {"document": json.dumps(document)}
    for own_fonts_only in (True, False):
        try:
            # Plain PDF would draw a box for a missing character in silence. PDF/A refuses to.
            return typst.compile(
                _MAIN, sys_inputs=inputs, ignore_system_fonts=own_fonts_only, pdf_standards="a-2b"
            )
        except typst.TypstError as error:
            refusal = error
    pdf = typst.compile(_MAIN, sys_inputs=inputs)
    warn(f"some characters print as boxes. Install a font that has them ({refusal.message}).")
    return pdf
