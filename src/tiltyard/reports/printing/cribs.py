"""Filling in a printed crib, as the report fills in its own."""

from itertools import groupby
from typing import Any

from tiltyard.analysis.exact.limits import Allowance, UnsolvableError
from tiltyard.analysis.exact.solve import solve
from tiltyard.analysis.policies import BEST
from tiltyard.analysis.study.grids import crib_grid
from tiltyard.analysis.study.measures import Grid
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import begin
from tiltyard.engine.printables import Cribs, Sign


def filled(block: Cribs, game: AnyGame, max_states: int | None) -> dict[str, Any]:
    """The tables in groups of one title, and a sentence on how far to trust them."""
    try:
        policies = [BEST] * len(game.sides)
        solution = solve(game, policies, [begin(game, ignore)], Allowance(max_states))
        method = "Exact: this is best play, from the solved fight."
    except UnsolvableError as error:
        solution, method = None, f"Estimate, from a short search. {error.explanation}"
    grids = [crib_grid(game, crib, solution) for crib in block.cribs]
    groups = [
        {"title": title, "about": about, "tables": [_table(grid, block) for grid in members]}
        for (title, about), members in groupby(grids, lambda grid: (grid.title, grid.about))
    ]
    return {"type": "Cribs", "groups": groups, "method": method}


def _table(grid: Grid, block: Cribs) -> dict[str, Any]:
    cells = [
        [cell and block.signs.get(str(cell), Sign(str(cell)))._asdict() for cell in row]
        for row in grid.cells
    ]
    labels = {"axes": grid.axes, "rows": grid.rows, "columns": grid.columns}
    return {"caption": grid.caption, **labels, "cells": cells}
