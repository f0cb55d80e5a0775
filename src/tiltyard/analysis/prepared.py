"""Solutions and networks that were worked out when a page was published.

Such a page has no SciPy to solve with and no time to learn, so it does without whatever did not
come with it. An entry is named after a fight as a fresh party begins it, and serves a worn one too.
"""

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from tiltyard.engine.game import AnyGame
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import Policy
from tiltyard.solver.series import Series

if TYPE_CHECKING:
    from tiltyard.bots.learning.network import Network
    from tiltyard.files.cache import CacheSection
    from tiltyard.solver.secret_solution import SecretSolution
    from tiltyard.solver.solution import Solution

UNPREPARED = "no solution for it came with this page"

read: "Callable[[CacheSection, str], Mapping[str, Any] | None] | None" = None
"""Only a published page sets this, to the function that reads its cache."""


def key_of(game: AnyGame, kind: str = "") -> str:
    """The code is no part of it, since a page holds only one version of that."""
    ignored = {"title", "spent"}
    if isinstance(game, Series):
        ignored, kind = {*ignored, "source"}, kind + game.place
    text = game.setup.model_dump_json(exclude=ignored) + kind
    return blake2b(text.encode(), digest_size=16).hexdigest()


def solution(
    game: AnyGame, policies: Sequence[Policy], kind: str = ""
) -> "Solution | SecretSolution":
    """Read the solution of best play, or one of another `kind`, or raise `UnsolvableError`."""
    from tiltyard.analysis.cache import StoredSolution
    from tiltyard.solver.scenes import SceneLibrary
    from tiltyard.solver.secret_solution import SecretSolution
    from tiltyard.solver.sequence_form import TreePlay
    from tiltyard.solver.solution import Solution, refuse_policies

    assert read
    refuse_policies(game, policies)
    arrays, budget = read("solutions", key_of(game, kind)) or {}, SolverBudget(None)
    budget.lift()
    # With secrets, a solution holds only for the very opening that it was solved from.
    if "opening" in arrays and str(arrays["opening"]) == repr(game.setup.spent):
        return SecretSolution(game, policies, budget, TreePlay.from_arrays(arrays))
    # The later fights of a journey's stretch are found within the solution of all of it.
    if skipped := int(arrays.get("skipped", 0)):
        arrays = read("solutions", str(arrays["within"])) or {}
    if "digests" not in arrays:
        raise UnsolvableError(UNPREPARED)
    stored, scenes = StoredSolution(game, arrays, skipped), SceneLibrary(game, policies, budget)
    return Solution(game, policies, stored.find_node, stored.tables, scenes)


def network(game: AnyGame) -> "Network | None":
    from tiltyard.bots.learning.network import Network

    assert read
    return Network.from_arrays(read("networks", key_of(game)) or {})
