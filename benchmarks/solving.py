"""The solver, the simulator and start-up, beside their peers. Exits with 1 if a target is missed.

Commands are timed as whole processes, with compiled bytecode and an empty cache. It needs a POSIX
system, for each process's peak memory and for a terminal to play in.
"""

import argparse
import compileall
import json
import os
import pty
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import tomli_w
from figures import Figure, show

import tiltyard

TILTYARD = (sys.executable, "-m", "tiltyard")
PEERS = Path(__file__).parent / "peers"
RANDOM = {"red": "random", "blue": "random"}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def bleak(loadout, foes, boxes):
    harbinger = {"name": "Ash", "side": "harbingers", "loadout": loadout}
    pack = {"name": "Warden", "side": "foes", "hit_boxes": boxes, "count": foes}
    return {"system": "bleak", "combatants": [harbinger, pack]}


def bravo(dice):
    bravos = [
        {"name": side, "side": side, "fight_dice": dice, "warmed_up": True} for side in RANDOM
    ]
    return {"system": "bravo", "combatants": bravos}


def scratch_environment(folder):
    return {**os.environ, "TILTYARD_DATA": folder, "TILTYARD_CACHE": folder}


def run(*command):
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.PIPE, env=scratch_environment(folder))
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit(f"{command} failed")
    return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def median_run(*command):
    return sorted(run(*command) for _ in range(3))[1]


def odds(encounter, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "encounter.toml")
        path.write_text(tomli_w.dumps(encounter), encoding="utf-8")
        return median_run(*TILTYARD, "odds", path, "--json", *options)


def against_peer(name, ours, peer_python, script, *arguments):
    if peer_python:
        theirs = run(peer_python, PEERS / script, *arguments)
        our_value = next(iter(json.loads(ours.output)["win"].values()))
        gap = abs(json.loads(theirs.output.splitlines()[-1])["value"] - our_value)
        ratio = theirs.seconds / ours.seconds
        text = f"{theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB: {ratio:.1f} times ours"
        yield Figure(f"  {name}", text)
        # Value iteration stops when its steps fall below 1e-9, about 1e-8 short of the truth.
        yield Figure("  the two values differ by", f"{gap:.0e}", "≤ 1e-7", gap <= 1e-7)


def solving(peer_python):
    ours = odds(bleak("brutal", foes=4, boxes=3))
    yield Figure.at_most("Bleak, brutal against four Foes of 3", ours.seconds, 4, "s")
    yield Figure.at_most("  peak memory", ours.megabytes, 200, "MB")
    yield from against_peer("Storm", ours, peer_python, "storm_bleak.py", "4")
    ours = odds(bravo(5))
    yield Figure.at_most("Bravo, 5 against 5, warmed up", ours.seconds, 2, "s")
    yield from against_peer("OpenSpiel", ours, peer_python, "openspiel_bravo.py", "solve")
    ours = odds(bleak("none", foes=3, boxes=2), "--policy", "harbingers=hold-at-10")
    yield Figure("Bleak, hold-at-10 against three Foes of 2", f"{ours.seconds:.2f} s")
    yield from against_peer("icepool", ours, peer_python, "icepool_bleak.py")


def simulating(peer_python):
    duel = tiltyard.Encounter.from_dict(bravo(3))

    def rate(fights, max_states):
        tiltyard.simulate(duel, 1, policies=RANDOM, jobs=1, max_states=max_states)
        began = time.process_time()
        tiltyard.simulate(duel, fights, policies=RANDOM, jobs=1, max_states=max_states)
        return fights / (time.process_time() - began)

    solved, played = rate(5_000_000, None), rate(5000, 0)
    yield Figure.at_least("Random Bravo fights, 3 against 3, one core", solved, 1e6, "a second")
    if peer_python:
        theirs = json.loads(run(peer_python, PEERS / "numba_bravo.py").output)["rate"]
        yield Figure("  Numba kernel", f"{theirs:,.0f} a second: {theirs / solved:.2f} of ours")
    yield Figure.at_least("The same through the rules", played, 1500, "a second")
    if peer_python:
        theirs = json.loads(run(peer_python, PEERS / "openspiel_bravo.py", "play").output)["rate"]
        yield Figure("  OpenSpiel", f"{theirs:,.0f} a second: {theirs / played:.2f} of ours")


def advising(peer_python):
    for data in (bleak("brutal", foes=4, boxes=3), bravo(5)):
        encounter = tiltyard.Encounter.from_dict(data)
        advisor, times = tiltyard.Advisor(encounter), []
        advisor.wait()
        for seed in range(50):
            fight = tiltyard.Fight(encounter, seed)
            while not fight.over:
                if not fight.pending:
                    fight.roll()
                    continue
                seat, began = fight.pending[0].seat, time.perf_counter()
                advice = advisor.advise(fight.view([seat]), seat)
                times.append(1000 * (time.perf_counter() - began))
                fight.act(seat, advice.actions[0].action)
        slow = statistics.quantiles(times, n=20)[-1]
        yield Figure.at_most(f"Advice in {encounter.system}, 95th percentile", slow, 5, "ms")


def seconds_until(words, *arguments):
    """How long a command takes to show some words in a terminal."""
    ours, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as folder:
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = {**scratch_environment(folder), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        began, shown = time.perf_counter(), b""
        with subprocess.Popen([*TILTYARD, *arguments], env=environment, **ends) as child:
            os.close(theirs)
            while words.encode() not in shown:
                shown += os.read(ours, 4096)
            seconds = time.perf_counter() - began
            child.kill()
    os.close(ours)
    return seconds


def starting(peer_python):
    yield Figure.at_most("tiltyard --help", median_run(*TILTYARD, "--help").seconds, 0.3, "s")
    for system in tiltyard.system_names():
        waits = [seconds_until(PROMPT, "play", system, "--seed", str(seed)) for seed in range(5)]
        yield Figure.at_most(f"First prompt of play {system}, slowest of 5", max(waits), 1, "s")


def giving_up(peer_python):
    for system, *settings in TOO_LARGE:
        options = [word for setting in settings for word in ("--set", setting)]
        wait = seconds_until("not solved exactly", "odds", system, *options)
        yield Figure.at_most(f"Saying that a {system} fight is too large", wait, 10, "s")


PROMPT = "›"
TOO_LARGE = [("serket",), ("lone-warden", "Warden.count=9", "Warden.hit_boxes=9")]
PARTS = {part.__name__: part for part in (solving, simulating, advising, starting, giving_up)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="one that has peers/requirements.txt")
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just this part")
    options = parser.parse_args()
    compileall.compile_dir(Path(tiltyard.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(scratch_environment(folder))
        parts = [PARTS[name] for name in options.only or PARTS]
        return show(figure for part in parts for figure in part(options.peers))


if __name__ == "__main__":
    sys.exit(main())
