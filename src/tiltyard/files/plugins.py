"""Other people's systems: running a designer's file, and saying where their code went wrong."""

import inspect
import linecache
import re
import sys
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path
from traceback import TracebackException
from types import ModuleType
from typing import NamedTuple

from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.field_types import models_in
from tiltyard.engine.game import AnyGame, Game
from tiltyard.engine.setup import Setup
from tiltyard.files.dependencies import dependencies_digest, watch_for_data
from tiltyard.rules import Rules, SceneRules
from tiltyard.rules.actions import marked
from tiltyard.rules.bytecode import slips_in
from tiltyard.rules.flow import Flow
from tiltyard.rules.mistakes import explained


class SystemFile(NamedTuple):
    """A file as it was when it was loaded. An edit counts only once it is loaded in its turn."""

    path: Path
    code: bytes
    version: str = ""
    """It tells the file from a system of the same name, beside which it is to be run."""

    @property
    def name(self) -> str:
        return self.path.stem + self.version

    def run(self) -> type[AnyGame]:
        """Run the file, and return the one system that it defines."""
        # Pickle finds a state's class through this name, so it is the same in every process.
        module = ModuleType("tiltyard_system_" + re.sub(r"\W", "_", self.name))
        module.__file__ = file = str(self.path)
        earlier = sys.modules.get(module.__name__), linecache.cache.get(file)
        sys.modules[module.__name__] = module
        try:
            self._execute(module)
            return checked_system(self._only_game(module), file)
        except InputError:
            # The version before a faulty edit may still be in use.
            if earlier[0] and earlier[1]:
                sys.modules[module.__name__], linecache.cache[file] = earlier[0], earlier[1]
            raise

    def _execute(self, module: ModuleType) -> None:
        file = str(self.path)
        watch_for_data()
        try:
            program = compile(self.code, file, "exec")
            # The compiler reads a function's text here, since the file may be edited meanwhile.
            vars(module)["__source__"] = text = decode_source(self.code)
            linecache.cache[file] = len(self.code), None, text.splitlines(keepends=True), file
            exec(program, vars(module))
        except (Exception, SystemExit) as error:
            raise error_in(self.path, error) from error
        vars(module)["__dependencies__"] = dependencies_digest(module)

    def _only_game(self, module: ModuleType) -> type[AnyGame]:
        classes = [one for one in vars(module).values() if isinstance(one, type)]
        own = {
            one for one in classes if issubclass(one, Game) and one.__module__ == module.__name__
        }
        games = own - {base for game in own for base in game.__mro__[1:]}
        games = {one for one in games if not issubclass(one, SceneRules)}
        if not games:
            raise InputError(
                f"{self.path}: it has no subclass of tiltyard.rules.Rules or tiltyard.engine.Game. "
                "'tiltyard new-system NAME' writes a file to start from."
            )
        if len(games) > 1:
            names = listing(sorted(game.__name__ for game in games), "and")
            raise InputError(f"{self.path}: {names} are each a system. A file holds only one.")
        return games.pop()


def checked_system(game: object, source: str) -> type[AnyGame]:
    """Return the class if it has all that a system must, and otherwise say what it lacks."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise InputError(f"{source}: it is not a subclass of Game.")
    if inspect.isabstract(game):
        problem = f"has no {listing(sorted(game.__abstractmethods__))} method"
    elif not inspect.signature(game).parameters:
        problem = "needs def __init__(self, setup), which begins with super().__init__(setup)"
    elif not isinstance(getattr(game, "title", None), str):
        problem = 'needs a line such as title = "My game"'
    elif not (isinstance(game.setup_model, type) and issubclass(game.setup_model, Setup)):
        problem = "needs a subclass of Setup as its setup_model"
    elif texts := [
        key for key in ("summary", "credit", "example") if not isinstance(getattr(game, key), str)
    ]:
        problem = f"needs text in quotes as its {texts[0]}"
    else:
        _refuse_slips(game)
        return game
    raise InputError(f"{source}: {game.__name__} {problem}.")


def _refuse_slips(game: type[AnyGame]) -> None:
    if not game.__module__.startswith("tiltyard."):
        rules = ["start", "prompt", "step"]
        if issubclass(game, Rules):
            rules += ["__init__", *vars(Flow), *marked(game, "action"), *marked(game, "style")]
        kinds = list(models_in(game.setup_model.model_fields["combatants"].annotation))
        for slip in slips_in(game, rules, kinds):
            raise InputError(_at(*slip))


def _at(file: str, line: int, cause: str) -> str:
    text = linecache.getline(file, line).strip()
    return f"{file}, line {line}: {cause}" + (f"\n    {text}" if text else "")


def error_in(source: Path, error: BaseException) -> InputError:
    """Reword a crash in a system's file or folder, with its line if that can be found."""
    described = str(error) if isinstance(error, InputError) else describe_error(error)
    return InputError(locate_error(error, [source]) or f"{source}: {described}")


def locate_error(error: BaseException, places: Iterable[Path]) -> str | None:
    """Describe an error with the last line in these files or folders that it passed, if any."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        shown = f"\n    {error.text.strip()}" if error.text else ""
        return f"{error.filename}, line {error.lineno}: syntax error: {error.msg}.{shown}"
    roots = list(places)
    for file, line in reversed(lines_passed(error)):
        if any(Path(file).is_relative_to(root) for root in roots):
            return _at(file, line, describe_error(error))
    return None


def lines_passed(error: BaseException) -> list[tuple[str, int]]:
    """List the files and lines in the tracebacks of an error and its causes, the deepest last.

    Pickling drops a traceback, so a worker process stores this list as `lines_in_worker`.
    """
    lines = list(getattr(error, "lines_in_worker", ()))
    link: TracebackException | None = TracebackException.from_exception(error)
    while link:
        lines[:0] = [(frame.filename, frame.lineno or 0) for frame in link.stack]
        link = link.__cause__ or link.__context__
    return lines


def describe_error(error: BaseException) -> str:
    words = str(error).strip().partition("\n")[0]
    sentence = f"{type(error).__name__}: {words}" if words else type(error).__name__
    sentence = explained(error, lines_passed(error)) or sentence
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
