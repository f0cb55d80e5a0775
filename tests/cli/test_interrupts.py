"""Ctrl-C, sent as a terminal sends it: to a command and all of its workers at once."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

import tiltyard

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")

SLOW_WORKERS = """
import os, pathlib, select, sys, time
if "jobs.processes" in sys.orig_argv[-1]:
    select.select([0], [], [])  # Its parent writes to it once it has it in hand.
    pathlib.Path(__file__).with_name(f"starting-{os.getpid()}").touch()
    time.sleep(60)
"""


@pytest.fixture
def start(tmp_path):
    """Start a command whose workers never get as far as running any of Tiltyard."""
    (tmp_path / "sitecustomize.py").write_text(SLOW_WORKERS)
    started = []

    def start(*arguments):
        command = subprocess.Popen(
            [sys.executable, "-m", "tiltyard", *arguments],
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A test run in the background would hand on an ignored signal.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(command)
        return command

    yield start
    for command in started:
        with command, suppress(ProcessLookupError):
            os.killpg(command.pid, signal.SIGKILL)


def interrupted(command, folder, count):
    """What the command goes on to print. None of its workers may be left."""
    while len([*folder.glob("starting-*")]) < count:
        assert command.poll() is None, command.stdout.read()
        time.sleep(0.01)
    children = psutil.Process(command.pid).children()
    workers = [
        child for child in children if re.search("process-name|jobs.proc", str(child.cmdline()))
    ]
    os.killpg(command.pid, signal.SIGINT)
    printed, _ = command.communicate(timeout=50)
    assert workers
    assert not any(worker.is_running() for worker in workers)
    return printed


def test_a_command_stops_quietly_while_its_workers_start(start, tmp_path):
    command = start("sweep", "bravo", "--vary", "rules.miss_costs=0..3", "--jobs", "2")
    assert interrupted(command, tmp_path, 2) == "Stopped. The same command will go on from here.\n"
    assert command.returncode == 130


def test_the_server_stops_quietly_while_a_request_waits_for_a_worker_to_start(start, tmp_path):
    server = start("serve", "--port", "0", "--no-browser")
    printed = ""
    while "Ctrl-C" not in printed:
        assert server.poll() is None, printed
        printed += server.stdout.readline()
    site, token = re.search(r"(http://[^/]+)/\S*?([\w-]{20,})", printed).groups()
    headers = {"authorization": f"Bearer {token}"}
    odds, duel = f"{site}/api/systems/bravo/drafts/odds", tiltyard.load("bravo").as_written()
    with ThreadPoolExecutor() as thread:
        thread.submit(httpx.post, odds, json=duel, headers=headers, timeout=50)
        assert interrupted(server, tmp_path, 1) == ""
