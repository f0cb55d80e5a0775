"""Timing a command as a whole process, with an empty cache."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

TILTYARD = (sys.executable, "-m", "tiltyard")


class Run(NamedTuple):
    seconds: float
    megabytes: float | None
    output: str

    @property
    def json(self):
        return json.loads(self.output)


@contextmanager
def scratch_folders():
    """Environment variables that give Tiltyard an empty cache and an empty store."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield {"TILTYARD_DATA": folder, "TILTYARD_CACHE": folder}


def run(*command, weigh=False, folders=None):
    """With `weigh`, memory is sampled too. That takes a little of a core, so it is optional.

    Without `folders`, the command has empty ones of its own.
    """
    with scratch_folders() as empty, ThreadPoolExecutor(1) as watcher:
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        began = time.perf_counter()
        with subprocess.Popen(
            command, env=os.environ | (folders or empty), encoding="utf-8", **pipes
        ) as child:
            peak = watcher.submit(_peak_megabytes, child) if weigh else None
            output, complaints = child.communicate()
        seconds = time.perf_counter() - began
        if child.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{complaints}")
        return Run(seconds, peak and peak.result(), output)


def median_run(*command, weigh=False):
    return sorted(run(*command, weigh=weigh) for _ in range(3))[1]


def _peak_megabytes(child):
    peak = 0
    while child.returncode is None:
        with suppress(psutil.Error):
            # On Windows a virtual environment's Python is only a launcher for the real one.
            parent = psutil.Process(child.pid)
            family = (parent, *parent.children(recursive=True))
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.02)
    return peak / 1e6
