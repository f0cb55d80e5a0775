"""Pyodide runs this first, so that what it compiles can be kept for the reader's next visit.

Its own library is in a zip, from which Python would compile each module twice, and keep nothing.
"""

import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from zipimport import zipimporter

_LIBRARY = next(entry for entry in sys.path if entry.endswith(".zip"))


class _ZippedSource(SourceFileLoader):
    archive = zipimporter(_LIBRARY)

    def get_data(self, path: str) -> bytes:
        return self.archive.get_data(path) if path.startswith(_LIBRARY) else super().get_data(path)

    def path_stats(self, path: str) -> dict[str, int | None]:
        return {"mtime": 0, "size": None}  # What was kept goes when the runtime changes.


class _LibraryFinder:
    names = frozenset(_ZippedSource.archive._get_files())  # type: ignore[attr-defined]

    def find_spec(self, module: str, *_: object) -> ModuleSpec | None:
        stem = module.replace(".", "/")
        for name in self.names & {f"{stem}/__init__.py", f"{stem}.py"}:
            spec = ModuleSpec(
                module, _ZippedSource(module, path := f"{_LIBRARY}/{name}"), origin=path
            )
            spec.has_location = True
            if name.endswith("/__init__.py"):
                spec.submodule_search_locations = [f"{_LIBRARY}/{stem}"]
            return spec
        return None


def compile_ahead(code: str) -> None:
    """Compile the modules that the rehearsal listed in the folder `code`, and run none of them."""
    # This file does without pathlib, which would be compiled before its code could be kept.
    with open(f"{code}/tiltyard/web/published/modules.txt", encoding="utf-8") as listed:  # noqa: PTH123
        for module in listed.read().split():
            folder = "/".join([code, *module.split(".")[:-1]])
            spec = _LibraryFinder().find_spec(module) or PathFinder.find_spec(module, [folder])
            if spec and isinstance(spec.loader, SourceFileLoader):
                spec.loader.get_code(module)


# After the finders of built-in and frozen modules, and before that of the path.
sys.meta_path.insert(-1, _LibraryFinder())
sys.dont_write_bytecode = False
gc.set_threshold(100_000)  # Starting makes many objects, and hardly any garbage.
