"""Solutions in the disk cache."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from tiltyard.engine.game import AnyGame
from tiltyard.files.cache import read, trim, write
from tiltyard.solver.graph import Graph
from tiltyard.solver.index import Index, text_digests
from tiltyard.solver.values import SolutionTables


class StoredSolution:
    def __init__(self, game: AnyGame, arrays: Mapping[str, Any], skipped: int = 0) -> None:
        self.tables = SolutionTables(*(arrays[field] for field in SolutionTables._fields))
        self.cost: list[float] = arrays["cost"].tolist()
        """The steps and the states that solving it took."""
        self.was_compiled = bool(arrays["by_rows"])
        self.find_node = Index(game, arrays["digests"], self.was_compiled, skipped)


def read_solution(key: str, game: AnyGame) -> StoredSolution | None:
    # Damage to an archive's directory can hide one of its arrays.
    with suppress(KeyError):
        return StoredSolution(game, read("solutions", key) or {})
    return None


def write_solution(key: str, graph: Graph, tables: SolutionTables, cost: Sequence[float]) -> None:
    """Keep a solution, unless one of its states could not be found again."""
    nodes, digests = range(len(graph.pattern_of)), graph.row_digests
    by_rows = digests is not None
    if digests is None:
        digests = text_digests(map(graph.state_of, nodes))
    if len(digests) == len(nodes):
        write("solutions", key, digests=digests, by_rows=by_rows, cost=cost, **tables._asdict())
        trim("solutions")
