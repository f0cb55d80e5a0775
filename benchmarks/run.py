"""Run the benchmarks, and print each figure beside its target and its peer's. Exits 1 on a miss."""

import argparse
import compileall
import os
import re
import subprocess
import sys
import sysconfig
import traceback
import venv
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name

from figures import Figure, rows, show
from processes import scratch_folders

import tiltyard

PEERS = Path(__file__).parent / "peers"
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"

BESIDE_PEERS = {
    "solving": "solving:figures",
    "simulating": "simulating:figures",
    "accuracy": "accuracy:figures",
}
BESIDE_RELEASE = {
    "compiled": "compiled:figures",
    "pig": "pig:figures",
    "rival": "kharon_duels:against_release",
}
PARTS = {
    **BESIDE_PEERS,
    **BESIDE_RELEASE,
    "starting": "waits:starting",
    "advice": "waits:advising",
    "estimates": "waits:estimating",
    "reports": "reports:times",
    "fixes": "reports:fixes",
    "intervals": "reports:coverage",
    "sweeps": "sweeps:figures",
    "rounds": "kharon_rounds:figures",
    "strength": "kharon_duels:strength",
    "liveliness": "kharon_duels:liveliness",
    "crowd": "kharon_duels:crowd",
    "kharon-odds": "kharon_duels:estimate",
    "kharon-balance": "kharon_balance:figures",
    "truth": "truth:figures",
    "margins": "truth:made_to_estimate",
    "tables": "tables:all_figures",
    "published": "published:figures",
    "growth": "growth:figures",
}
TWO_AT_A_TIME = (
    "kharon-balance",
    "rival",
    "liveliness",
    "strength",
    "margins",
    "accuracy",
    "intervals",
)
"""The longest first. Each keeps to one core, and none of its figures goes by the clock."""
SUMMARISED = ("growth",)
"""These parts have too many figures to read, so the page gives a count and any misses."""


def make_peers():
    """An interpreter of their own, as the peers are large and Tiltyard needs none of them."""
    home = PEERS / ".venv"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    print(f"Installing the peers in {home}", file=sys.stderr)
    if not python.exists():
        venv.create(home, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "-r", PEERS / "requirements.txt"]
    if subprocess.run(install, stdout=sys.stderr).returncode:
        sys.exit("The peers could not be installed. Give --peers PYTHON, or --no-peers.")
    return python


def measure(part, rivals):
    """`rivals` has, for some parts, the interpreter that they are measured beside."""
    arguments = [rivals[part]] if part in rivals else []
    figures = []
    with scratch_folders() as folders:
        os.environ.update(folders)
        try:
            figures += resolve_name(PARTS[part])(*arguments)
        except Exception:
            figures.append(failure(part))
    return figures


def failure(part):
    traceback.print_exc()
    return Figure(f"The benchmark '{part}'", "failed", "runs", met=False)


def measure_apart(part, rivals):
    """In a new process, so that no part inherits another's caches or garbage."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        try:
            return process.submit(measure, part, rivals).result()
        except BrokenExecutor:
            return [failure(part)]


def measure_all(parts, rivals, write):
    alone = [[part] for part in parts if part not in TWO_AT_A_TIME]
    together = [part for part in TWO_AT_A_TIME if part in parts]
    for group in (*alone, together):
        with ThreadPoolExecutor(2) as lanes:
            found = lanes.map(partial(measure_apart, rivals=rivals), group)
            for part, figures in zip(group, found, strict=True):
                if write:
                    write_down(part, figures)
                yield from figures


def table(figures):
    return [re.sub(r"( |---)\1+", r"\1", row) for row in rows(figures)]


def summary(part, figures):
    targets = [one for one in figures if one.met is not None]
    missed = [one for one in targets if not one.met]
    line = (
        f"{len(targets) - len(missed)} of {len(targets)} targets are met. "
        f"`.venv/bin/python benchmarks/run.py {part}` lists every figure."
    )
    return [line, "", *table(missed)] if missed else [line]


def write_down(part, figures):
    opening, closing = f"<!-- figures {part} -->", "<!-- /figures -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(opening)
    lines = summary(part, figures) if part in SUMMARISED else table(figures)
    after = rest.partition(closing)[2]
    text = "\n".join([before + opening, "", *lines, "", closing + after])
    PAGE.write_text(text, encoding="utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--peers", metavar="PYTHON", help="one that has peers/requirements.txt")
    peers.add_argument("--no-peers", action="store_true", help="measure Tiltyard alone")
    parser.add_argument("--release", metavar="PYTHON", help="one that has the last release")
    parser.add_argument("--write", action="store_true", help=f"put the figures into {PAGE.name}")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part called {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    if not (options.peers or options.no_peers or BESIDE_PEERS.keys().isdisjoint(parts)):
        options.peers = make_peers()
    sys.stdout.reconfigure(encoding="utf-8")
    # The set-up compiles nothing, and the environment may forbid a command to keep its bytecode.
    for folder in (Path(tiltyard.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    rivals = dict.fromkeys(BESIDE_PEERS, options.peers)
    rivals |= dict.fromkeys(BESIDE_RELEASE, options.release)
    return show(measure_all(parts, rivals, options.write))


if __name__ == "__main__":
    sys.exit(main())
