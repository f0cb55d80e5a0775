"""Pig to 100, solved from a system file with an empty cache, against Neller and Presser's figure.

Run: python benchmarks/pig.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from figures import Figure, show

PIG = Path(__file__).parents[1] / "examples" / "pig.py"
PUBLISHED = 0.5306
# Each of the 505,000 positions is met on either player's turn, before a choice and before a roll.
OPTIONS = ["--set", "rules.goal=100", "--max-states", "3000000", "--json"]


def solve():
    """The odds, the seconds on the clock and of CPU, and the most memory seen in use."""
    command = [sys.executable, "-m", "tiltyard", "odds", "pig", "--system-file", PIG, *OPTIONS]
    with tempfile.TemporaryDirectory() as cache:
        began, cpu, peak = time.perf_counter(), 0.0, 0
        environment = {**os.environ, "TILTYARD_CACHE": cache}
        with psutil.Popen(command, stdout=subprocess.PIPE, env=environment) as run:
            while run.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak, cpu = max(peak, run.memory_info().rss), sum(run.cpu_times()[:2])
                time.sleep(0.02)
            return json.load(run.stdout), time.perf_counter() - began, cpu, peak


def figures():
    odds, seconds, cpu, peak = solve()
    chance = odds["win"]["first"]
    agrees = odds["method"] == "exact" and round(chance, 4) == PUBLISHED
    measured = f"{chance:.10f} ({odds['method']})"
    yield Figure("Pig to 100: the first player wins", measured, f"= {PUBLISHED}", agrees)
    yield Figure.at_most("Pig to 100: time", seconds, 45, "s")
    yield Figure("Pig to 100: CPU time", f"{cpu:.1f} s")
    yield Figure.at_most("Pig to 100: peak memory, sampled every 20 ms", peak / 1e9, 1.2, "GB")


if __name__ == "__main__":
    sys.exit(show(figures()))
