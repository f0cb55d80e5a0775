"""Exact odds as a whole process, beside Storm, OpenSpiel and icepool on the same fights."""

import time

from figures import Figure, amount
from jobs import as_file, bleak, bravo, peer_run
from processes import TILTYARD, median_run

import tiltyard


def odds(encounter, *options):
    with as_file(encounter) as path:
        return median_run(*TILTYARD, "odds", path, "--json", *options, weigh=True)


def compared(timing, memory, ours, peer, theirs):
    if theirs is None:
        yield from (timing.beside(f"{peer}: not run"), memory)
        return
    yield timing.beside(f"{peer}: {amount(theirs.seconds, 's')}", theirs.seconds / ours.seconds)
    weight = amount(theirs.megabytes, "MB")
    yield memory.beside(f"{peer}: {weight}", theirs.megabytes / ours.megabytes)
    gap = abs(theirs.json["value"] - next(iter(ours.json["win"].values())))
    # Value iteration stops when its steps fall below 1e-9, about 1e-8 short of the truth.
    yield Figure(f"  the gap to {peer}'s value", f"{gap:.0e}", "≤ 1e-7", gap <= 1e-7)


def best_play_in_bleak(peers):
    ours = odds(bleak("brutal", foes=4, boxes=3))
    timing = Figure.at_most("Bleak, brutal against four Foes of 3", ours.seconds, 4, "s")
    memory = Figure.at_most("  peak memory", ours.megabytes, 200, "MB")
    return compared(timing, memory, ours, "Storm", peer_run(peers, "Storm", "storm_bleak.py", "4"))


def best_play_in_bravo(peers):
    ours, theirs = odds(bravo(5)), peer_run(peers, "OpenSpiel", "openspiel_bravo.py", "solve")
    timing = Figure.at_most("Bravo, 5 against 5, warmed up", ours.seconds, 2, "s")
    memory = Figure.of("  peak memory", ours.megabytes, "MB")
    return compared(timing, memory, ours, "OpenSpiel", theirs)


def a_style_in_bleak(peers):
    """So small a job is mostly start-up, on both sides."""
    fight = bleak("none", foes=3, boxes=2)
    ours = odds(fight, "--policy", "harbingers=hold-at-10")
    theirs = peer_run(peers, "icepool", "icepool_bleak.py", timer=median_run)
    timing = Figure.of("Bleak, hold-at-10 against three Foes of 2", ours.seconds, "s")
    memory = Figure.of("  peak memory", ours.megabytes, "MB")
    yield from compared(timing, memory, ours, "icepool", theirs)

    # Another fight pays for the imports. No solution or compiled scene outlives its call.
    tiltyard.odds(tiltyard.Encounter.from_dict(bleak("none", foes=1, boxes=1)))
    began = time.process_time()
    tiltyard.odds(tiltyard.Encounter.from_dict(fight), policies={"harbingers": "hold-at-10"})
    seconds = time.process_time() - began
    work = Figure.of("  CPU time without start-up", seconds, "s")
    if theirs:
        their_seconds = theirs.json["seconds"]
        work = work.beside(f"icepool: {amount(their_seconds, 's')}", their_seconds / seconds)
    yield work


def figures(peers):
    for job in (best_play_in_bleak, best_play_in_bravo, a_style_in_bleak):
        yield from job(peers)
