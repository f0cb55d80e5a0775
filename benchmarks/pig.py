"""Pig to 100, solved from a system file, against Neller and Presser's figure."""

from pathlib import Path

from figures import Figure
from processes import TILTYARD, run

PIG = Path(__file__).parents[1] / "examples" / "pig.py"
PUBLISHED = 0.5306
# Each of the 505,000 positions is met on either player's turn, before a choice and before a roll.
OPTIONS = ["--set", "rules.goal=100", "--max-states", "3000000", "--json"]


def figures():
    solve = run(*TILTYARD, "odds", "pig", "--system-file", PIG, *OPTIONS, weigh=True)
    chance, method = solve.json["win"]["first"], solve.json["method"]
    agrees = method == "exact" and round(chance, 4) == PUBLISHED
    yield Figure.at_most("Pig to 100", solve.seconds, 45, "s")
    yield Figure.at_most("  peak memory", solve.megabytes / 1000, 1.2, "GB")
    yield Figure("  the first player wins", f"{chance:.7f} ({method})", f"= {PUBLISHED}", agrees)
