"""Finds what a user wants printed, writes it as JSON, and has the Typst templates typeset that."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from math import floor
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

import typst

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.grids import crib_grid
from tiltyard.analysis.study.measures import StudyTable
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.game import AnyGame, Emblem
from tiltyard.engine.names import match
from tiltyard.engine.printables import Cribs, Deck, Printable, Printout, Sign, Tokens
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter
from tiltyard.reports.colours import SIDES, side_colours
from tiltyard.reports.house_rules import house_rules

Inches = tuple[float, float]
"""A width and a height."""

SIGNATURE = b"Printed by Tiltyard"
"""Every PDF that the templates make holds this."""
PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11)}
_CLEAR_EDGE = 0.35
"""A page of cards has this margin, in inches, for the printer's grip and the cut marks."""
_TINCTURES = {
    "gules": "#a3261f",
    "azure": "#1f4f8f",
    "vert": "#27623a",
    "or": "#7d5504",
    "purpure": "#69378a",
    "teal": "#0f5f66",
}
_PLAIN_ARMS = Emblem("gules", "")
_MAIN = Path(__file__).with_name("main.typ")


class PrintJob(NamedTuple):
    system: type[AnyGame]
    printout: Printout
    encounter: Encounter | None


def printables(on_fault: Callable[[str], None]) -> Iterator[tuple[str, Printable]]:
    """Yield every printable with its system's name, passing over systems that fail to load."""
    for name in registry.system_names():
        try:
            yield from ((name, one) for one in registry.system(name).printables())
        except InputError as error:
            on_fault(str(error))


def print_job(what: str, encounter: Encounter | None, on_fault: Callable[[str], None]) -> PrintJob:
    every = list(printables(on_fault))
    name = match(what, [printable.name for _, printable in every], "printable called")
    fitting = {system: printable for system, printable in every if printable.name == name}
    if encounter:
        game = encounter.game
        if encounter.system not in fitting:
            raise InputError(f"{name} needs an encounter of {listing(fitting)}, not {game.title}.")
        return PrintJob(type(game), fitting[encounter.system].of_game(game), encounter)
    (system, printable), *others = fitting.items()
    if others or not printable.of_system:
        example = next(iter(registry.examples(system)), "FILE.toml")
        raise InputError(
            f"{name} needs an encounter of {listing(fitting)}, "
            f"as in 'tiltyard print {name} {example}'."
        )
    return PrintJob(registry.system(system), printable.of_system(), None)


def document(job: PrintJob, paper: Inches, max_states: int | None) -> dict[str, Any]:
    """Write a job as the JSON that the templates read. Nothing in it is ever markup."""
    system, printout, encounter = job
    emblem = system.emblem or _PLAIN_ARMS
    data: dict[str, Any] = _as_json(printout, job, max_states)
    if isinstance(printout, Deck):
        paper, data["across"], data["down"] = _fullest(paper, printout.size)
    if isinstance(printout, Tokens):
        data["sides"] = encounter.game.sides if encounter else ()
        data["tinctures"] = [*side_colours(encounter.game).values()] if encounter else SIDES
    return data | {
        "paper": paper,
        "system": system.title,
        "credit": system.attribution(),
        "encounter": encounter.title if encounter else "",
        "house_rules": ", ".join(house_rules(encounter.game)) if encounter else "",
        "accent": _TINCTURES[emblem.tincture],
        "arms": _arms(emblem),
    }


def _as_json(value: Any, job: PrintJob, max_states: int | None) -> Any:
    """Turn named tuples into tables with their `type`, and mappings into pairs of strings."""
    if isinstance(value, Cribs):
        assert job.encounter, "only an encounter has cribs"
        return _filled_cribs(value, job.encounter.game, max_states)
    if hasattr(value, "_asdict"):
        fields = {key: _as_json(item, job, max_states) for key, item in value._asdict().items()}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, Mapping):
        return [(key, str(item)) for key, item in value.items()]
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_as_json(item, job, max_states) for item in value]
    return value


def _fullest(paper: Inches, card: Inches) -> tuple[Inches, int, int]:
    """Turn the paper to hold the most cards. Return it with their columns and rows."""
    ways = []
    for way in (paper, (paper[1], paper[0])):
        across, down = (floor((way[axis] - 2 * _CLEAR_EDGE) / card[axis]) for axis in (0, 1))
        ways.append((way, across, down))
    way, across, down = max(ways, key=lambda way: way[1] * way[2])
    if not across * down:
        raise InputError(f"a card of {card[0]:g} by {card[1]:g} inches does not fit the paper.")
    return way, across, down


def _arms(emblem: Emblem) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 74">'
        f'<path fill="{_TINCTURES[emblem.tincture]}" '
        'd="M2 2h60v34c0 18-14 30-30 36C16 66 2 54 2 36z"/>'
        '<path fill="none" stroke="#e6be66" stroke-width="1.5" '
        'd="M6.5 6.5h51V36c0 15-11 25-25.5 31C17.5 61 6.5 51 6.5 36z"/>'
        '<path fill="#fff" fill-rule="evenodd" transform="translate(12 13)" '
        f"d={quoteattr(emblem.charge)}/></svg>"
    )


def _filled_cribs(block: Cribs, game: AnyGame, max_states: int | None) -> dict[str, Any]:
    """Fill in the cribs as the report does, group them by title, and say if they are exact."""
    found = answer(Query.opening(game, None, max_states))
    if isinstance(found, Unsolved):
        solution, method = None, f"Estimate, from the self-taught bot. {found.explanation}"
    else:
        solution, method = found, "Exact: this is best play, from the solved fight."
    grids = [crib_grid(game, crib, solution) for crib in block.cribs]
    groups = [
        {"title": title, "about": about, "tables": [_crib_table(grid, block) for grid in members]}
        for (title, about), members in groupby(grids, lambda grid: (grid.title, grid.about))
    ]
    return {"type": "Cribs", "groups": groups, "method": method}


def _crib_table(grid: StudyTable, block: Cribs) -> dict[str, Any]:
    cells = [
        [cell and block.signs.get(str(cell), Sign(str(cell)))._asdict() for cell in row]
        for row in grid.cells
    ]
    labels = {"axes": grid.axes, "rows": grid.rows, "columns": grid.columns}
    return {"caption": grid.caption, **labels, "cells": cells}


def typeset(document: Mapping[str, Any], warn: Callable[[str], None]) -> bytes:
    """Make the PDF. Typst's own fonts give one result everywhere, so they are tried first."""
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
