"""The files of designers' systems that go into a page, and the check on what they import."""

import ast
import inspect
import os
import re
from collections.abc import Collection, Iterable, Iterator
from importlib.metadata import entry_points
from pathlib import Path

from tiltyard.bots.learning.shipped import SHIPPED
from tiltyard.engine.errors import InputError
from tiltyard.engine.game import Game
from tiltyard.files import registry
from tiltyard.files.fingerprint import outermost
from tiltyard.files.text import PACKAGE, read_bytes, read_text
from tiltyard.publishing.libraries import is_available, unavailable

_BESIDE_A_FILE = ("rulebook.md", "board.css", SHIPPED)
_IN_A_PACKAGE = (".py", ".css", ".html", ".js", ".svg")
_FILE_NAME = re.compile(r"(\./)?\w[^:\\\n]{0,100}\.\w{1,8}")


class Sources:
    """Everything that some systems are made of, beyond Tiltyard's own code."""

    def __init__(self, systems: Iterable[str]) -> None:
        self.files: dict[str, Path] = {}
        """By their place in the page, which tells nothing of where they were."""
        self.code: dict[Path, bytes] = {}
        """Designers' files as they were loaded, and so as they were solved."""
        self.to_run: list[tuple[str, str]] = []
        self.packages: set[str] = set()
        self.entry_points: dict[str, str] = {}
        for number, name in enumerate(systems):
            self._add_files(name, f"systems/{number}")
            self._add_packages(name)

    def contents(self) -> dict[str, bytes]:
        return {name: self.code.get(file) or read_bytes(file) for name, file in self.files.items()}

    def check_imports(self, available: Collection[str]) -> None:
        """Refuse a system that imports anything else, even in a method that is seldom called."""
        for file, module, line in self.imports():
            if not is_available(module, {*available, *self.packages}):
                raise InputError(f"{file}, line {line}: {unavailable(module)}")

    def imports(self) -> Iterator[tuple[Path, str, int]]:
        for name, code in self.contents().items():
            for module, line in _imports(ast.parse(code)) if name.endswith(".py") else ():
                yield self.files[name], module, line

    def _add_files(self, name: str, place: str) -> None:
        if not (behind := registry.files_behind(registry.system(name))[::-1]):
            return
        paths = [Path(os.path.abspath(file.path)) for file in behind]  # noqa: PTH100
        self.code |= {path: file.code for path, file in zip(paths, behind, strict=True)}
        beside = [path.with_name(one) for path in paths for one in _BESIDE_A_FILE]
        root = Path(os.path.commonpath([path.parent for path in paths]))
        for file in _with_those_named([*paths, *filter(Path.is_file, beside)]):
            self.files[f"{place}/{file.relative_to(root).as_posix()}"] = file
        self.to_run += [(place, path.relative_to(root).as_posix()) for path in paths]

    def _add_packages(self, name: str) -> None:
        system = registry.system(name)
        from_files = {file.path for file in registry.files_behind(system)}
        modules = {Path(inspect.getfile(one)) for one in system.__mro__ if issubclass(one, Game)}
        for home in {outermost(module) for module in modules - from_files} - {PACKAGE}:
            self.packages.add(home.stem)
            beside = filter(Path.is_file, map(home.with_name, _BESIDE_A_FILE))
            for file in _with_those_named(
                package_files(home) if home.is_dir() else [home, *beside]
            ):
                self.files[file.relative_to(home.parent).as_posix()] = file
        for entry in entry_points(group="tiltyard.systems"):
            if entry.module.partition(".")[0] in {PACKAGE.name, *self.packages}:
                self.entry_points[entry.name] = entry.value


def package_files(package: Path) -> list[Path]:
    """List a package's code, pages and content, and none of its examples or journeys."""
    return [
        file
        for file in sorted(package.rglob("*"))
        if file.suffix in _IN_A_PACKAGE
        or file.name in _BESIDE_A_FILE
        or (file.suffix, file.parent.name) == (".toml", "content")
    ]


def _with_those_named(files: list[Path]) -> list[Path]:
    """Add the files beside these that they name in quotes, such as a board's template."""
    for file in files:  # The list grows as it is read.
        for named in (file.parent / name for name in _names_in(file) if ".." not in name):
            # A long sentence would make `Path.is_file` raise.
            if os.path.isfile(named) and named not in files:  # noqa: PTH113
                files.append(named)
    return files


def _names_in(file: Path) -> list[str]:
    if file.suffix == ".html":
        return list(filter(_FILE_NAME.fullmatch, re.split("[\"']", read_text(file))))
    parts = _parts_that_run(ast.parse(read_bytes(file))) if file.suffix == ".py" else ()
    texts = (str(one.value) for one in parts if isinstance(one, ast.Constant))
    return list(filter(_FILE_NAME.fullmatch, texts))


def _imports(tree: ast.AST) -> Iterator[tuple[str, int]]:
    for node in _parts_that_run(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node.lineno


def _parts_that_run(node: ast.AST) -> Iterator[ast.AST]:
    """Walk some code, but for what a page never runs or can do without."""
    yield node
    skipped: list[ast.stmt] = []
    if isinstance(node, ast.If) and re.search("TYPE_CHECKING|__main__", ast.unparse(node.test)):
        skipped = node.body
    elif isinstance(node, ast.Try):
        caught = " ".join(ast.unparse(one.type) for one in node.handlers if one.type)
        skipped = node.body if re.search("ImportError|ModuleNotFoundError", caught) else []
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _parts_that_run(child)
