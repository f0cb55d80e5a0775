"""Install Tiltyard in a clean environment outside the checkout, and use it as a stranger would.

With no SOURCE it builds the sdist, builds the wheel from that, and checks what both hold.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from contextlib import chdir
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from run import PINS, python_in  # noqa: E402

HERE = Path(sys.executable)
PATIENCE_SECONDS = 300
SCRIPT = "roll 6 5 6\nWren: no-move\nWren: hold\nroll 5\n"
MEDIA = {".js": "javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# Imports are late, so a dependency that was never declared would show only when it was used.
FIND_UNDECLARED = """
import ast, importlib.util, pathlib, tiltyard
names = set()
for file in pathlib.Path(tiltyard.__file__).parent.rglob("*.py"):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module.partition(".")[0])
print(*(name for name in names if not importlib.util.find_spec(name)))
"""
OF_THE_EXTRAS = {"distributed", "gymnasium", "pandas", "pettingzoo"}
OF_PYODIDE = {"js", "pyodide"}


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"The install check failed: {fault}")


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, input="", capture_output=True, encoding="utf-8", errors="replace"
    )
    require(done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def build(folder: Path) -> Path:
    output_of(HERE, "-m", "build", "--outdir", folder, ROOT)
    [sdist], [wheel] = folder.glob("*.tar.gz"), folder.glob("*.whl")
    with tarfile.open(sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()}
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {f"src/{name}" for name in archive.namelist() if ".dist-info/" not in name}
    listing = output_of("git", "ls-files", "-z", "-co", "--exclude-standard", folder=ROOT)
    ours = {name for name in listing.split("\0") if (ROOT / name).is_file()}
    odd = in_sdist ^ (ours | {"PKG-INFO"})
    require(not odd, f"the sdist and the checkout differ in {sorted(odd)}")
    odd = in_wheel ^ {name for name in ours if name.startswith("src/")}
    require(not odd, f"the wheel and src differ in {sorted(odd)}")
    print(f"Built {wheel.name}: {len(in_wheel)} files, {wheel.stat().st_size:,} bytes.")
    return wheel


def install(interpreter: str, source: str, environment: Path, *, pinned: bool) -> None:
    python, pins = python_in(environment), PINS if pinned else ()
    output_of(interpreter, "-m", "venv", "--without-pip", environment)
    pip = (HERE, "-m", "pip", "--python", python)
    output_of(*pip, "install", "--no-compile", *pins, source, folder=ROOT)
    missing = set(output_of(python, "-c", FIND_UNDECLARED).split()) - OF_THE_EXTRAS - OF_PYODIDE
    require(not missing, f"{sorted(missing)} are imported, and are not dependencies")
    print(f"Installed on {output_of(python, '--version').strip()} ({sys.platform}).")


def play_a_fight(tiltyard: str) -> None:
    Path("fight.txt").write_text(SCRIPT, "utf-8")
    weak = ("lone-warden", "--set", "Warden.hit_boxes=1")
    end = json.loads(output_of(tiltyard, "play", *weak, "--script", "fight.txt", "--json"))
    require(end["over"] and end["winner"] == "harbingers", f"the fight ended as {end}")
    print("Played a fight.")


def print_a_deck(tiltyard: str) -> None:
    output_of(tiltyard, "print", "stunts", "-o", "deck.pdf")
    pages = len(re.findall(rb"/Type\s*/Page\b", Path("deck.pdf").read_bytes()))
    require(pages > 1, f"the deck has {pages} pages")
    print(f"Printed a deck of {pages} pages.")


class Visitor:
    """The host, at the link that the server prints."""

    def __init__(self, link: str) -> None:
        self._url, _, self._token = link.strip().partition("/enter#")
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(self, path: str, body: object = None) -> str:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, headers)
        with self._opener.open(request, timeout=PATIENCE_SECONDS) as reply:
            media = reply.headers["Content-Type"]
            require(MEDIA.get(Path(path).suffix, "") in media, f"{path} is served as {media}")
            return str(reply.read().decode())

    def call(self, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(f"/api{path}", body))


def visit_the_tables(host: Visitor) -> None:
    pages, systems = [host.fetch("/")], [one["name"] for one in host.call("/systems")]
    for system in systems:
        options = {"advice": False, "bots_paused": True}
        table = host.call("/tables", {"example": system, "options": options})["table"]
        pages.append(host.fetch(f"/t/{table}"))
        require('id="board"' in pages[-1], f"the table of {system} has no board")
    files = set(re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css|svg))"', "".join(pages)))
    # A system that uses the default board has an empty stylesheet of its own.
    boards = {file for file in files if file.startswith("/boards/")}
    require(files and all(map(host.fetch, files - boards)), "the pages have lost their files")
    require(any(map(host.fetch, boards)), "the boards have lost their styles")
    # Advice comes from a worker process, which has to find the installed package for itself.
    table = host.call("/tables", {"example": "lone-warden", "seed": 1})["table"]
    require(host.call(f"/tables/{table}/advice")["0"]["actions"], "the table gives no advice")
    print(f"Served {len(systems)} boards, {len(files)} static files, and advice.")


def serve_the_table(python: Path) -> None:
    command = [str(python), "-m", "tiltyard", "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            link = next((line for line in server.stdout or () if "/enter#" in line), "")
            require(link, "the server printed no link")
            visit_the_tables(Visitor(link))
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="a wheel, or a git+ URL")
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install on")
    parser.add_argument("--pinned", action="store_true", help="use the versions in constraints.txt")
    asked = parser.parse_args()
    interpreter = shutil.which(asked.python) or parser.error(f"there is no {asked.python}")
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        source = asked.source or build(folder / "dist")
        source = Path(source).resolve() if Path(source).is_file() else source
        install(interpreter, str(source), folder / "venv", pinned=asked.pinned)
        python = python_in(folder / "venv")
        os.environ.update(TILTYARD_DATA=str(folder / "data"), TILTYARD_CACHE=str(folder / "cache"))
        with chdir(folder):
            play_a_fight(str(python.with_stem("tiltyard")))
            print_a_deck(str(python.with_stem("tiltyard")))
            serve_the_table(python)


if __name__ == "__main__":
    main()
