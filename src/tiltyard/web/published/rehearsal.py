"""Run as a program while publishing, in a folder that holds only what a page will have.

It plays each fight for a while, so that a system which needs anything else is refused now. Then it
writes the files that a browser loads by itself, such as the first page, to the folder it is given.
What will shorten the page's start goes there too, under `tiltyard`, to be added to its code.
Its standard input names the modules that a page can import.
"""

import asyncio
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

# A page imports this first.
from tiltyard.web.published import lean_fastapi

# isort: split
from tiltyard.engine.errors import InputError
from tiltyard.files import registry
from tiltyard.jobs import Inline
from tiltyard.publishing.edition import open_edition, random_play
from tiltyard.publishing.libraries import is_available, unavailable
from tiltyard.web.pages.boards import board, published_backdrop
from tiltyard.web.pages.rendering import templates
from tiltyard.web.pages.rules import board_css
from tiltyard.web.published.app import create_app
from tiltyard.web.published.calling import request


def main() -> None:
    _keep_to_the_page(sys.stdin.read().split())
    edition = open_edition(Path.cwd())
    app, files = create_app(edition, Inline()), {}
    for name in edition.systems:
        files[f"boards/{name}.css"] = board_css(registry.system(name)).encode()
    _prepare_the_start(Path(sys.argv[1], "tiltyard", "web", "published"))
    for encounter in edition.every_encounter():
        with registry.reporting_crashes(encounter.system):
            for fight in random_play(encounter):
                board(encounter.game, fight.view())
        if picture := encounter.game.backdrop():
            files[published_backdrop(encounter.game)] = picture
    first = asyncio.run(request(app, "GET", "/?loading=true"))
    assert first.status == 200, first.body
    for name, data in (files | {"index.html": first.body.encode()}).items():
        (file := Path(sys.argv[1], name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def _prepare_the_start(folder: Path) -> None:
    """Turn the templates into Python, and list the modules that were imported after FastAPI.

    A first visit waits for all of those to be compiled, so this file must not import NumPy.
    """
    # A module moves to the end of `sys.modules` once its own imports are done.
    modules = list(sys.modules)
    later = modules[modules.index(lean_fastapi.__name__) :]
    templates.compile_templates(folder / "templates", zip=None, ignore_errors=False)
    (folder / "modules.txt").write_text("\n".join(later), "utf-8")


def _keep_to_the_page(available: Collection[str]) -> None:
    """Refuse a system the modules and the files of this machine that a page will not have."""
    ours = [Path(one).resolve() for one in sys.path] + [Path(sys.argv[1]).parent]

    class Unavailable:
        @staticmethod
        def find_spec(module: str, *_: object) -> None:
            if not (is_available(module, available) or module.startswith("_sysconfigdata")):
                raise ModuleNotFoundError(unavailable(module), name=module)

    def refuse_other_files(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            file = Path(os.fsdecode(arguments[0])).resolve()
            if file.suffix != ".pyc" and not any(map(file.is_relative_to, ours)):
                raise InputError(
                    f"it reads {file}, a path on this computer. Keep the file beside the system's "
                    f"own, and write Path(__file__).with_name({file.name!r})."
                )

    sys.meta_path.insert(0, Unavailable)
    sys.addaudithook(refuse_other_files)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
