"""A published folder on a plain web host. The benchmark of published pages uses this too."""

import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory

from tiltyard.publishing.libraries import PYODIDE


def pyodide_from_npm(folder):
    """Give the runtime's folder, which is fetched into `folder` once, or None without npm."""
    runtime = folder / f"pyodide-{PYODIDE}"
    if not runtime.exists() and (npm := shutil.which("npm")):
        with TemporaryDirectory(dir=folder) as scratch:
            quietly = {"cwd": scratch, "check": True, "capture_output": True}
            subprocess.run([npm, "pack", "--silent", f"pyodide@{PYODIDE}"], **quietly)
            subprocess.run(["tar", "xzf", f"pyodide-{PYODIDE}.tgz"], **quietly)
            shutil.move(f"{scratch}/package", runtime)
    return runtime if runtime.exists() else None


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder, handler=Quiet):
    """Serve a folder on a port of its own, and give the address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
