"""Many busy tables on one server: how soon does an answer reach every seat, and in what memory?

It starts a server on loopback. docs/performance.md gives the method.
"""

import argparse
import asyncio
import gc
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice

import psutil
from figures import Figure, show
from websockets.asyncio.client import connect

try:
    from uvloop import run
except ImportError:
    from asyncio import run

TARGET_MS, TARGET_PERCENT, TARGET_MB = 100, 95, 500
WARM_UP_SECONDS = 5
PATIENCE_SECONDS = 10


def four(system, fields, **rest):
    combatants = [
        {"name": name, "side": side, **own}
        for name, side, own in zip(("Ann", "Bo", "Cy", "Di"), "aabb", fields, strict=True)
    ]
    return {"system": system, "combatants": combatants, **rest}


ENCOUNTERS = {
    "kharon": four(
        "kharon",
        [
            {"weapon": weapon, "at": square}
            for weapon, square in zip(
                ("longsword", "spear", "halberd", "sabre"), ("b2", "b4", "f2", "f4"), strict=True
            )
        ],
        map="cloister",
    ),
    "serket": four("serket", [{"class": name} for name in ("halberd", "gunner") * 2]),
}


class Caller:
    """One person's HTTP. It is this bare so that the clients leave the machine to the server."""

    def __init__(self, port, token, address):
        self.port, self._streams = port, None
        # As a reverse proxy would name its clients, so that each has their own rate limit.
        self.headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": address}

    async def call(self, method, path, body=None):
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self._streams
        content = b"" if body is None else json.dumps(body).encode()
        headers = self.headers | {
            "Host": f"127.0.0.1:{self.port}",
            "Content-Type": "application/json",
            "Content-Length": len(content),
            "Prefer": "return=minimal",  # As the page sends.
        }
        lines = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        writer.write("\r\n".join(lines).encode() + content)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if head.split()[1] == "204":
            return None
        reply = await reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        if head.split()[1] >= "300":
            raise RuntimeError(f"{method} {path}: {reply.decode()}")
        return json.loads(reply)


class Seat:
    def __init__(self, caller):
        self.caller, self.version, self.heard_at, self.characters = caller, 0, 0.0, 0
        self._news, self.turn = asyncio.Event(), ""

    def answer(self, rng):
        """Any action that the page offers."""
        page = json.loads(self.turn)["html"]["turn"][0]
        actions = re.findall(r'data-action="(.*?)"', page)
        for word, endings in re.findall(r"data-group=\"(\w+)\" data-endings='(.*?)'", page):
            actions += [f"{word} {end}" for ends in json.loads(endings).values() for end in ends]
        return {"prompt": re.search(r'data-prompt="(.*?)"', page)[1], "action": rng.choice(actions)}

    async def listen(self, path):
        address = f"ws://127.0.0.1:{self.caller.port}{path}/socket?send=html"
        async with connect(address, additional_headers=self.caller.headers, proxy=None) as socket:
            async for message in socket:
                self.characters += len(message)
                version = int(re.search(r'"version":(\d+)', message)[1])
                if '"turn":' in message:
                    self.turn = message
                if version > self.version:
                    self.version, self.heard_at = version, time.perf_counter()
                    self._news.set()

    async def hears(self, version):
        while self.version < version:
            self._news.clear()
            await self._news.wait()
        return self.heard_at


class Table:
    async def lay(self, number, port, token, options):
        self.rng, self.host = random.Random(number), Caller(port, token, "127.0.0.1")
        body = {
            "encounter": ENCOUNTERS[options.system],
            "seats": {"a": "open", "b": "open"},
            "options": {"advice": options.advice},
        }
        table = await self.host.call("POST", "/api/tables", body)
        self.path, self.seats = f"/api/tables/{table['table']}", []
        for seat in range(4):
            address = f"127.{1 + number // 256}.{number % 256}.{seat + 1}"
            guest = {"name": f"Guest {seat}", "seat": seat}
            joined = await Caller(port, "", address).call("POST", f"{self.path}/guests", guest)
            self.seats.append(Seat(Caller(port, joined["token"], address)))
            self.version = joined["table"]["version"]
        self.listeners = [asyncio.create_task(seat.listen(self.path)) for seat in self.seats]
        await self._reaches_all()
        for _ in range(0 if options.in_step else self.rng.randrange(len(self.seats))):
            await self._make(*self._next_call())
        return self

    async def play(self, start, seconds):
        """Each update's due time and delay."""
        self.advised = []
        updates, start = [], start + self.rng.random()
        for due in (start + second for second in range(seconds)):
            call = self._next_call()
            await asyncio.sleep(due - time.perf_counter())
            if self._chooser and due >= start + WARM_UP_SECONDS:
                self.advised.append("An action's figure" in self._chooser.turn)
            updates.append((due, await self._make(*call) - due))
            if time.perf_counter() > start + seconds + PATIENCE_SECONDS:
                break
        return updates

    async def _make(self, caller, path, body):
        await caller.call("POST", self.path + path, body)
        self.version += 1
        return await self._reaches_all()

    def _next_call(self):
        waiting = [seat for seat in self.seats if "data-prompt" in seat.turn]
        if not waiting:
            self._chooser = None
            return self.host, "/fights", {}
        seat = self.rng.choice(waiting)
        self._chooser = seat
        return seat.caller, "/answers", seat.answer(self.rng)

    async def _reaches_all(self):
        async with asyncio.timeout(60):
            return max([await seat.hears(self.version) for seat in self.seats])


def memory(server):
    total = server.memory_info().rss
    for child in server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total


async def watch_memory(server, sizes):
    while True:
        sizes.append(memory(server))
        await asyncio.sleep(1)


async def measure(server, port, token, options):
    sizes = []
    watcher = asyncio.create_task(watch_memory(server, sizes))
    tables = [await Table().lay(number, port, token, options) for number in range(options.tables)]
    start, cpu, seconds = time.perf_counter(), sum(server.cpu_times()[:2]), options.seconds
    played = await asyncio.gather(*(one.play(start, WARM_UP_SECONDS + seconds) for one in tables))
    cpu, count = sum(server.cpu_times()[:2]) - cpu, sum(map(len, played))
    watcher.cancel()
    delays = [1000 * delay for updates in played for _, delay in updates[WARM_UP_SECONDS:]]
    # An update that was never sent, because the server had fallen so far behind, is a late one.
    within = sum(delay <= TARGET_MS for delay in delays) / (len(tables) * seconds)
    cuts = statistics.quantiles(delays, n=100, method="inclusive") if delays[1:] else []
    cuts = [cuts[percent - 1] if cuts else math.inf for percent in (50, 95, 99)]
    html = sum(seat.characters for table in tables for seat in table.seats) / count / 4
    advised = [one for table in tables for one in table.advised]
    name = f"{len(tables)} tables of {options.system}{' in step' * options.in_step}"
    return [
        Figure.at_least(f"{name}: within {TARGET_MS} ms", 100 * within, TARGET_PERCENT, "%"),
        Figure("  median, 95th and 99th percentile", "{:.0f}, {:.0f}, {:.0f} ms".format(*cuts)),
        Figure.at_least(
            "  choices that had their advice", 100 * statistics.fmean(advised), 90, "%"
        ),
        Figure.of("  the server's CPU an update", 1000 * cpu / count, "ms"),
        Figure.of("  sent to each seat an update", html / 1000, "kB"),
        Figure.at_most("  memory, with the workers", max(sizes) / 1e6, TARGET_MB, "MB"),
    ]


def serve_and_measure(options):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = ["tiltyard", "serve", "--no-browser", "--port", "0", "--data", folder]
        environment = os.environ | {"TILTYARD_CACHE": folder}
        with subprocess.Popen(
            [sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True, env=environment
        ) as server:
            try:
                link = next(line for line in server.stdout if "#" in line)
                port, token = re.search(r":(\d+)/enter#(\S+)", link).groups()
                return run(measure(psutil.Process(server.pid), int(port), token, options))
            finally:
                server.terminate()


def figures(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--system", choices=ENCOUNTERS)
    parser.add_argument("--advice", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--in-step", action="store_true", help="have all tables end their rounds in the same second"
    )
    options = parser.parse_args(arguments)
    # A pause of the clients' own would be charged to the server.
    gc.disable()
    for system in [options.system] if options.system else ENCOUNTERS:
        options.system = system
        yield from serve_and_measure(options)


def all_figures():
    yield from figures()
    burst = figures(["--system=kharon", "--in-step", "--seconds=12"])
    yield from (figure._replace(target="", met=None) for figure in islice(burst, 2))


if __name__ == "__main__":
    sys.exit(show(figures(sys.argv[1:])))
