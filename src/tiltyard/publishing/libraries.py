"""Other people's code that a page needs: Pyodide, and the libraries that run on it.

Pure Python is copied from this installation, so a page has the very versions that solved its
fights. The two compiled libraries come as wheels for Pyodide, which pip fetches once.
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator
from importlib.metadata import Distribution, distribution, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tiltyard.engine.errors import InputError, listing
from tiltyard.files.folders import cache_folder
from tiltyard.files.text import PACKAGE, read_bytes

PYODIDE = "314.0.8"
CDN = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"
RUNTIME_SIZES = {
    "pyodide.mjs": 17_758,
    "pyodide.asm.mjs": 1_250_259,
    "pyodide.asm.wasm": 9_597_892,
    "python_stdlib.zip": 2_545_550,
    "pyodide-lock.json": 119_077,
}
"""The runtime's files, with their sizes for the progress bar."""

_PYTHON, _ABI = "3.14", "2026_0"
_NUMPY = "2.6.0"
_ALWAYS = (
    "fastapi",
    "icepool",
    "jinja2",
    "markdown-it-py",
    "platformdirs",
    "threadpoolctl",
    "tomlkit",
)
_IF_IMPORTED = {"bs4": "beautifulsoup4", "rich": "rich"}
_COMPILED = ("numpy", "pydantic-core")
_NEVER_USED = re.compile(
    r"/tests/|^numpy/(f2py|testing|_pyinstaller|distutils|random/_examples|_core/include)/"
    r"|^pydantic/v1/|_tests\.cpython|\.(pyi|pyc|pxd|pyx|a|c|h|ini|pc|md)$|/py\.typed$"
    r"|\.dist-info/(RECORD|INSTALLER|REQUESTED|direct_url\.json|uv_.*|sboms/.*)$"
)
_NOT_IN_PYODIDE = """
    aifc asynchat asyncore audioop cgi cgitb chunk crypt curses dbm distutils ensurepip grp idlelib
    imghdr imp lib2to3 mailcap msilib msvcrt multiprocessing nis nntplib nt ossaudiodev pipes pwd
    readline resource smtpd sndhdr spwd sunau syslog telnetlib tkinter turtle turtledemo uu venv
    winreg winsound xdrlib
"""


def pure_libraries(imported: Iterable[str]) -> dict[str, bytes]:
    """Read the libraries that every page needs, and those that its systems have `imported`."""
    tops = {module.partition(".")[0] for module in imported}
    return {
        name: file.read_binary()
        for found in _with_requirements(
            [*_ALWAYS, *(_IF_IMPORTED[top] for top in tops & {*_IF_IMPORTED})]
        )
        for file in found.files or ()
        # MarkupSafe's compiled part is only there for speed, and a command's script lies outside.
        if not _NEVER_USED.search(name := file.as_posix())
        and file.suffix not in (".so", ".pyd")
        and ".." not in file.parts
    }


def importable(files: Iterable[str]) -> set[str]:
    """Name the modules that a page with these files can import."""
    tops = {re.split(r"[/.]", name)[0] for name in files}
    compiled = {name.replace("-", "_") for name in _COMPILED}
    return {*tops, *compiled, *sys.stdlib_module_names} - {*_NOT_IN_PYODIDE.split()}


def is_available(module: str, available: Collection[str]) -> bool:
    """Tiltyard's packages count one by one, since a page has only some of them."""
    top, *inner = module.split(".")
    return ".".join([top, *inner[: top == PACKAGE.name]]) in available


def unavailable(module: str) -> str:
    return (
        f"it imports {module}, which a published page does not have. A system can use Tiltyard's "
        "rules, most of Python's own library, NumPy, Pydantic, icepool and Rich."
    )


def compiled_libraries() -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, wanted in zip(_COMPILED, (_NUMPY, version("pydantic-core")), strict=True):
        with zipfile.ZipFile(_wheel(name, wanted)) as wheel:
            files |= {
                one: wheel.read(one) for one in wheel.namelist() if not _NEVER_USED.search(one)
            }
    return {name: data for name, data in files.items() if not name.endswith("/")}


def runtime_files(folder: Path) -> dict[str, bytes]:
    """Read a copy of Pyodide, as its npm package or its release's archive unpacks."""
    help_ = f"Give the folder of Pyodide {PYODIDE}, or leave --runtime out to use its public CDN."
    if not folder.is_dir():
        raise InputError(f"--runtime {folder}: there is no such folder. {help_}")
    if missing := [name for name in RUNTIME_SIZES if not (folder / name).is_file()]:
        raise InputError(f"--runtime {folder}: it has no {listing(missing)}. {help_}")
    files = {name: read_bytes(folder / name, 100_000_000) for name in RUNTIME_SIZES}
    try:
        about = json.loads(files["pyodide-lock.json"])["info"]
        abi, python = about["abi_version"], about["python"]
        is_whole = zipfile.is_zipfile(folder / "python_stdlib.zip")
    except (ValueError, LookupError, TypeError):
        is_whole = False
    if not (is_whole and files["pyodide.asm.wasm"].startswith(b"\0asm")):
        raise InputError(f"--runtime {folder}: its files are damaged. {help_}")
    if abi != _ABI:
        raise InputError(f"--runtime {folder}: it is another Pyodide, of Python {python}. {help_}")
    return files


def _with_requirements(names: list[str]) -> Iterator[Distribution]:
    platform = {"sys_platform": "emscripten", "python_version": _PYTHON, "extra": ""}
    for name in names:  # The list grows as it is read.
        yield (found := distribution(name))
        for needed in map(Requirement, found.requires or ()):
            is_new = canonicalize_name(needed.name) not in (*names, *_COMPILED)
            if is_new and (not needed.marker or needed.marker.evaluate(platform)):
                names.append(canonicalize_name(needed.name))


def _wheel(name: str, wanted: str) -> Path:
    kept = cache_folder() / "wheels" / f"{name}-{wanted}-{_ABI}.zip"
    if zipfile.is_zipfile(kept):
        return kept
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        command = [sys.executable, "-m", "pip", "download", f"{name}=={wanted}", "--dest", folder]
        command += ["--no-deps", "--only-binary=:all:", "--python-version", _PYTHON]
        command += ["--platform", f"pyemscripten_{_ABI}_wasm32", "--disable-pip-version-check"]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            said = done.stderr.strip().rpartition("\n")[2]
            raise InputError(
                f"pip could not fetch {name} {wanted} for browsers, which is needed the first time "
                f"that you publish. Check the connection, or upgrade {name}. It said: {said}"
            )
        return next(Path(folder).iterdir()).replace(kept)
