"""Following a page as a reader would: its files are written, and its commands and Python are run.

A command in a sentence is only parsed if it has a placeholder in capitals, or lacks its arguments.
"""

import io
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from manual import ROOT, Command, read
from systems.uvtt_files import TWO_ROOMS, uvtt

from tiltyard.cli import main
from tiltyard.web import server

GENERATOR = runpy.run_path(str(ROOT / "docs" / "generate.py"))
COMMANDS = GENERATOR["every_command"]()

NOT_RUN = {
    r"\bpip install|-m venv": "an install, which needs the network",
    r"^tiltyard publish": "it fetches libraries. tests/browser/test_published.py publishes",
    r"^tiltyard review .*(tiltyard1-|playtest)": "it needs a playtest, as in tests/publishing",
    r"^dask |--scheduler tcp://SCHEDULER": "it needs other machines",
    r"run\.py --tests|^\S*pytest": "it is this suite",
    r"\.ci/\w+|^\S*(mypy|ruff|lint-imports)": "CI runs it beside this suite",
    r"\bbenchmarks/\w+\.py": "a benchmark takes minutes, and a quiet machine",
    r"\bdocs/\w+\.py|released/make\.py": "it rewrites files of the repository",
    r"--max-states 3000000": "Pig to 100 takes a gigabyte, so a benchmark runs it",
}
"""The flags of these are still checked, against the command's parser or the script's source."""

SMALL_EFFORT = {
    "report": "--effort 0.01 --max-states 0 --jobs 1 --policy random",
    "fix": "--effort 0.01 --max-states 0 --jobs 1 --policy random --tries 2",
    "sweep": "--fights 2 --max-states 0 --jobs 1 --policy random",
    "tune": "--fights 2 --max-states 0 --jobs 1 --policy random",
    "compare": "--fights 2 --max-states 0 --jobs 1 --policy random",
    "odds": "--max-states 0 --policy random",
    "simulate": "--fights 2 --max-states 0 --jobs 1",
    "play": "--no-advice --max-states 0 --seed 1",
    "resume": "--no-advice",
    "journey start": "--no-advice --max-states 0 --seed 1",
    "journey generate": "--stretches 1 --set hit_boxes=1",
}
"""Added to the command as it is written."""


def follower(tmp_path, cache, monkeypatch):
    """Set up a reader's folder, whose `data` is the data folder, and give a function that follows.

    A server stops once it is ready, and an estimate at its fewest fights. A report's charts, which
    take 2 s to draw, are left blank.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TILTYARD_CACHE", str(cache))
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    monkeypatch.setattr("webbrowser.open", lambda link: None)
    listen = server.listen
    monkeypatch.setattr(server, "listen", lambda host, port: listen("127.0.0.1", 0))
    monkeypatch.setattr(server, "run", lambda app, listener: None)
    monkeypatch.setattr("tiltyard.analysis.odds.ESTIMATE_EFFORT", 0)
    for chart in ("bars", "columns", "curves"):
        monkeypatch.setattr(f"tiltyard.reports.charts.{chart}", lambda *_, **__: "")
    shutil.copytree(ROOT / "examples", "examples")
    Path("tower.dd2vtt").write_bytes(uvtt(**TWO_ROOMS))

    def follow(text, *, python=True):
        names = {}
        for step in read(text):
            if isinstance(step, Command):
                monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
                obey(step)
            elif step.file and (ROOT / step.file).is_file():
                assert step.text.partition("\n")[2] in (ROOT / step.file).read_text("utf-8")
            elif step.file:
                Path(step.file).parent.mkdir(parents=True, exist_ok=True)
                Path(step.file).write_text(step.text, "utf-8")
            elif step.language == "toml" and re.search(r"^system =", step.text, re.MULTILINE):
                Path("unnamed.toml").write_text(step.text, "utf-8")
                run(["check", "unnamed.toml"])
            elif step.language == "python" and python:
                if "pettingzoo" in step.text:
                    pytest.importorskip("pettingzoo")
                exec(step.text, names)

    return follow


def obey(command):
    program, *words = command.words
    line = " ".join(command.words)
    excused = any(re.search(pattern, line) for pattern in NOT_RUN)
    if program != "tiltyard":
        assert excused or (command.in_prose and not words), f"neither run nor in NOT_RUN: {line}"
        check_script(words)
        return
    name = next((one for one in (" ".join(words[:2]), *words[:1]) if one in COMMANDS), None)
    if name is None:
        run(
            ["--help" if word == "COMMAND" else word for word in words]
            + ["-h"] * ("journey" in words)
        )
        return
    arguments = words[len(name.split()) :]
    check_flags(name, arguments)
    is_a_pattern = not arguments or re.search(r"\b[A-Z]+\b", " ".join(arguments))
    if not (excused or (command.in_prose and is_a_pattern)):
        run([*words, *SMALL_EFFORT.get(name, "").split()])


def run(words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 0, f"tiltyard {' '.join(words)}"


def flags_of(command):
    return {"-h", "--help"}.union(*([*one.opts, *one.secondary_opts] for one in command.params))


def check_flags(name, arguments):
    given = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    assert given <= flags_of(COMMANDS[name]), f"tiltyard {name} has no such flag"


def check_script(words):
    if words and words[0].endswith(".py"):
        source = (ROOT / words[0]).read_text("utf-8")
        assert [w for w in words[1:] if w.startswith("--") and w not in source] == [], words[0]
