"""Reads the manual's pages for what can be run, in the order in which a reader meets it."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_CODE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$|`([^`]+)`", re.MULTILINE | re.DOTALL)
_PROGRAM = re.compile(r"(tiltyard|python3?|pip|pytest|\.ci/run|\.venv/bin/\w+)( |$)")


class Command(NamedTuple):
    """A line of a `sh` block, or code in a sentence that begins with a program's name."""

    words: list[str]
    in_prose: bool


class Listing(NamedTuple):
    """Any other block. It is a file if its first line is `# NAME.EXT`, or its fence names one."""

    language: str
    file: str | None
    text: str


def read(text):
    for fence, body, span in _CODE.findall(text):
        language, _, file = fence.partition(" ")
        if _PROGRAM.match(span):
            yield Command(_words(span.replace("\\|", "|")), in_prose=True)
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                for part in line.split(" && "):
                    if words := _words(part):
                        yield Command(words, in_prose=False)
        elif body:
            named = re.match(r"# (\S+\.\w+)\n", body)
            yield Listing(language, file or (named and named[1]), body)


def flags(text):
    """Those that a sentence names without their command."""
    return {flag for *_, span in _CODE.findall(text) for flag in re.findall(r"^--[a-z-]+", span)}


def anchors(text):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def _words(line):
    words = shlex.split(line, comments=True)
    runs_tiltyard = words[1:2] == ["run.py"] and words[2:3] != ["--tests"]
    return ["tiltyard", *words[2:]] if runs_tiltyard else words
