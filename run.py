"""Set up a private environment beside this file, then run Tiltyard or its tests.

python3 run.py play       any tiltyard command
python3 run.py --tests    the tests; further arguments go to pytest
"""

import contextlib
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(target: str) -> None:
    """Install `target` unless it is already installed from today's requirements."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(wanted + os.fsencode(ROOT) + target.encode()).hexdigest()
    receipt = ENVIRONMENT / f"installed-{digest[:16]}"
    if receipt.exists():
        return
    print("Installing Tiltyard into .venv; this happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    # Python compiles what it imports, which is a small part of what is installed.
    command = [*pip, "--no-compile", "--constraint", "constraints.txt", "--editable", target]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above.")
    receipt.touch()


def run(*arguments: str, folder: Path | None = None) -> int:
    with subprocess.Popen([str(PYTHON), "-m", *arguments], cwd=folder) as child:
        while True:
            # Ctrl-C reaches the child too, which decides what it means.
            with contextlib.suppress(KeyboardInterrupt):
                return child.wait()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--tests"]:
        install(".[dev]")
        return run("pytest", "--numprocesses=auto", *arguments[1:], folder=ROOT)
    install(".")
    return run("tiltyard", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python meets first)
        sys.exit("Tiltyard needs Python 3.11 or later.")
    sys.exit(main(sys.argv[1:]))
