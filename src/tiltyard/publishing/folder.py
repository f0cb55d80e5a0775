"""Writing the folder and its zip.

Whatever a page loads is a stylesheet, a picture or a classic script, since only those reach a
sandboxed frame from a host that sends no special headers. So large files go in as scripts too:
gzipped, in base 64, and cut into pieces that `static/published/shell.js` puts together.
Pyodide's WebAssembly also goes in whole, for the browsers that can fetch it.
"""

import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tiltyard.engine.errors import InputError
from tiltyard.files.disk import cause_of, write_file
from tiltyard.files.encounter import Encounter
from tiltyard.files.text import PACKAGE
from tiltyard.jobs import Progress
from tiltyard.publishing import libraries, playtest, preparing
from tiltyard.publishing.edition import Edition, Subject
from tiltyard.publishing.sources import Sources, package_files

Files = dict[str, bytes]

_LEFT_OUT = {"adapters", "cli", "conformance", "reports", "editors", "workbench", "static"}
"""Folders of Tiltyard's that no page imports."""
_STATIC = PACKAGE / "web" / "static"
_IS_A_MODULE = re.compile("^(im|ex)port ", re.MULTILINE)
_PIECE = 750_000
_WASM = "pyodide.asm.wasm"
_ZIP_SIGNATURE = b"Published with Tiltyard"


class Published(NamedTuple):
    files: Files
    readable: list[Path]
    """The author's own files, which any reader can now read."""

    def zipped(self) -> bytes:
        with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
            archive.comment = _ZIP_SIGNATURE
            for name, data in self.files.items():
                (entry := zipfile.ZipInfo(name)).external_attr = 0o644 << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 1)
        return whole.getvalue()


def publish(
    subjects: Sequence[Subject],
    *,
    title: str | None = None,
    runtime: Path | None = None,
    reports: bool = True,
    progress: Progress = lambda stage, done, total: None,
) -> Published:
    """Make a page's files. Whatever can be refused is refused before the long work begins."""
    own_runtime = libraries.runtime_files(runtime) if runtime else {}
    edition = Edition.of(subjects, title)
    sources = Sources(edition.systems)
    edition.has_reports, edition.system_files = reports, sources.to_run
    ours = _tiltyard(sources) | {"edition.json": edition.model_dump_json().encode()}
    imported = [module for _, module, _ in sources.imports()]
    # An author's other files may be in any encoding, which Beautiful Soup works out.
    imported += ["bs4" for name in sources.files if not name.endswith(".py")]
    theirs = libraries.pure_libraries(imported)
    available = libraries.importable([*ours, *theirs])
    available |= {".".join(name.removesuffix(".py").split("/")[:2]) for name in ours}
    sources.check_imports(available)
    progress("Trying the page out", 0, 0)
    files = _rehearsed(ours | sources.contents(), sources, available | sources.packages)
    ours |= {name: files.pop(name) for name in list(files) if name.startswith("tiltyard/")}
    progress("Fetching the libraries", 0, 0)
    code = ours | sources.contents() | theirs | libraries.compiled_libraries()
    bundles = {name: _bundle(files, data) for name, data in own_runtime.items()}
    bundles["code"] = _bundle(files, _archive(code))

    steps, reported = list(preparing.steps(edition)), list(edition.encounters if reports else ())
    total = len(steps) + len(reported)
    for done, (words, work) in enumerate(steps):
        progress(words, done, total)
        for (section, key), arrays in work().items():
            np.savez(entry := io.BytesIO(), allow_pickle=False, **arrays)
            bundles[f"{section}/{key}.npz"] = _bundle(files, entry.getvalue())
    for done, name in enumerate(reported, len(steps)):
        files[f"reports/{name}.html"] = _report(edition.encounter(name), progress, done, total)
    wasm_address = libraries.CDN + _WASM
    if own_runtime:
        wasm_address = _add(files, own_runtime[_WASM], ".wasm")
    files |= _static_files(files["index.html"], bundles, wasm_address, edition)
    playtest.remember(edition)
    return Published(files, list(dict.fromkeys(sources.files.values())))


def zip_beside(folder: Path) -> Path:
    whole = Path(os.path.abspath(folder)) if folder.name in ("", "..") else folder  # noqa: PTH100
    return whole.parent / f"{whole.name}.zip"


def check_destination(folder: Path) -> None:
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: it is a file. Name a new or empty folder.")
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: it is not empty. Name a new or empty folder.")
        if (zipped := zip_beside(folder)).exists() and not _is_ours(zipped):
            raise InputError(
                f"{zipped}: exists, and Tiltyard did not write it. Choose another name."
            )
        nearest = next(one for one in folder.absolute().parents if one.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({cause_of(error)}).") from None


def write_folder(published: Published, folder: Path) -> None:
    """Write the folder and its zip, or else leave nothing behind."""
    check_destination(folder)
    existed = folder.exists()
    try:
        _write_all(published.files, folder)
        write_file(zip_beside(folder), published.zipped(), replace=True)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(exist_ok=True)
        if isinstance(error, OSError):
            raise InputError(f"{folder}: cannot be written ({cause_of(error)}).") from None
        raise


def _is_ours(zipped: Path) -> bool:
    return zipped.is_file() and zipped.read_bytes().endswith(_ZIP_SIGNATURE)


def _write_all(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _tiltyard(sources: Sources) -> Files:
    """Read Tiltyard's code. Its metadata is written afresh, as the installed one may hold paths."""
    names = {file.relative_to(PACKAGE.parent): file for file in package_files(PACKAGE)}
    files = {
        n.as_posix(): f.read_bytes() for n, f in names.items() if _LEFT_OUT.isdisjoint(n.parts)
    }
    systems = "".join(f"{name} = {value}\n" for name, value in sources.entry_points.items())
    about = f"Metadata-Version: 2.1\nName: tiltyard\nVersion: {version('tiltyard')}\n"
    info = f"tiltyard-{version('tiltyard')}.dist-info"
    files[f"{info}/METADATA"] = about.encode()
    files[f"{info}/entry_points.txt"] = f"[tiltyard.systems]\n{systems}".encode()
    return files


def _rehearsed(code: Files, sources: Sources, available: set[str]) -> Files:
    """Run the page's own code in another process, which draws the files that need no runtime."""
    with tempfile.TemporaryDirectory() as scratch:
        stage, drawn = Path(scratch).resolve() / "code", Path(scratch).resolve() / "drawn"
        _write_all(code, stage)
        path = os.pathsep.join(filter(None, [str(stage), os.environ.get("PYTHONPATH")]))
        folders = dict.fromkeys(("TILTYARD_DATA", "TILTYARD_CACHE"), str(stage / "empty"))
        done = subprocess.run(
            [
                sys.executable,
                "-B",
                "-X",
                "utf8",
                "-m",
                "tiltyard.web.published.rehearsal",
                str(drawn),
            ],
            input=" ".join(available),
            cwd=stage,
            env=os.environ | folders | {"PYTHONPATH": path},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode:
            fault = done.stderr.strip()
            for name, file in sources.files.items():
                fault = fault.replace(str(stage / name), str(file))
            fault = fault.replace(f"{stage}{os.sep}", "")
            raise InputError(f"this would fail in a reader's browser: {fault}")
        found = filter(Path.is_file, sorted(drawn.rglob("*")))
        return {file.relative_to(drawn).as_posix(): file.read_bytes() for file in found}


def _report(encounter: Encounter, progress: Progress, done: int, total: int) -> bytes:
    from tiltyard.reports.report import report

    def tell(share: float, doing: str) -> None:
        progress(f"Reporting on {encounter.title} ({share:.0%})", done, total)

    return report(encounter, progress=tell).html.encode()


def _archive(files: Files) -> bytes:
    """Join files, after a line of JSON that gives each one's name and length."""
    names = sorted(files)
    index = json.dumps([[name, len(files[name])] for name in names]).encode()
    return b"".join([index, b"\n", *map(files.__getitem__, names)])


def _bundle(files: Files, data: bytes) -> list[tuple[str, int]]:
    """Add a large file's pieces to `files`, and give their names and sizes."""
    packed, pieces = gzip.compress(data, 6, mtime=0), []
    for start in range(0, len(packed), _PIECE):
        piece = packed[start : start + _PIECE]
        script = b'document.currentScript.piece = "%s";\n' % b64encode(piece)
        pieces.append((_add(files, script, ".js"), len(piece)))
    return pieces


def _add(files: Files, data: bytes, suffix: str) -> str:
    """Add a file under a name that changes with its contents, so that no cache holds it stale."""
    files[name := f"data/{sha256(data).hexdigest()[:16]}{suffix}"] = data
    return name


def _static_files(
    first_page: bytes, bundles: Mapping[str, object], wasm_address: str, edition: Edition
) -> Files:
    found = {file.relative_to(_STATIC): file for file in package_files(_STATIC)}
    texts = {
        n.as_posix(): f.read_text("utf-8")
        for n, f in found.items()
        if _LEFT_OUT.isdisjoint(n.parts)
    }
    shell, worker = (
        "\n".join(texts[f"published/{name}.js"] for name in ("messages", *own))
        for own in (("loading", "shell"), ("keeping", "worker"))
    )
    texts["request.js"] = texts.pop("published/request.js")
    contents = {
        "bundles": bundles,
        "cdn": None if "pyodide.mjs" in bundles else libraries.CDN,
        "wasmAddress": wasm_address,
        "runtime": libraries.RUNTIME_SIZES,
        "modules": {name: text for name, text in texts.items() if _IS_A_MODULE.search(text)},
        "worker": worker,
        "sitecustomize": (PACKAGE / "web" / "published" / "sitecustomize.py").read_text("utf-8"),
        "hasOneGame": len(edition.encounters) + len(edition.journeys) == 1,
    }
    files = {
        f"static/{n}": t.encode() for n, t in texts.items() if n == "theme.js" or n[-3:] != ".js"
    }
    name = _add(files, f"{shell}\nstartShell({json.dumps(contents)});\n".encode(), ".js")
    start = b'<meta charset="utf-8">'
    page = first_page.replace(
        start, start + b'\n  <script defer src="%s"></script>' % name.encode(), 1
    )
    return files | {"index.html": page}
