"""Time and memory of a fight ten times as long, and of a battle ten times as large.

Each figure is a ratio of CPU times or of traced memory, for one unit of work. Per answer, a long
fight should cost what a short one does. A battle's state and page are ten times as large, so
an answer may cost ten times as much. Every target allows twice that, for a busy machine.
"""

import gc
import random
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from fastapi.testclient import TestClient
from figures import Figure, show

from tiltyard import Encounter, Fight, review, write_script
from tiltyard.fight.journal import Rolled
from tiltyard.table.store import Store
from tiltyard.table.table import Table, TableOptions
from tiltyard.web.app import create_app
from tiltyard.web.site import Site

SHORT_FIGHT, SMALL_BATTLE = 250, 10
REVIEWED, UPDATES, UNDOS = 12, 12, 20

STURDY = {
    "bleak": ("hit_boxes", 20),
    "bravo": ("fight_dice", 12),
    "serket": ("hp", 999),
    "total-effect": ("hp", 999),
    "kharon": ("hp", 999),
}


def battle(system, size):
    """Two equal sides. In Kharon they stand in two ranks, on a map that grows with them."""
    health, full = STURDY[system]
    data = {"system": system, "combatants": []}
    for seat in range(size):
        side, file = seat % 2, seat // 2
        fields = {
            "bleak": {"side": ("harbingers", "foes")[side]},
            "bravo": {"warmed_up": True},
            "serket": {"attacks": ["battleaxe", {"name": "bow", "range": "ranged"}]},
            "total-effect": {"place": 2 + side, "moves": ["Snap Shot"]},
            "kharon": {"at": f"{'bd'[side]}{file + 1}", "weapon": "longsword"},
        }.get(system, {})
        data["combatants"].append({"name": f"No {seat}", "side": "ab"[side], health: full} | fields)
    if system == "kharon":
        data["map"] = ".....\n" * max(size // 2, 5)
    return Encounter.from_dict(data)


def answer(fight, rng):
    """At random. The game master heals whoever is half dead, so that it never ends."""
    game, state = fight.encounter.game, fight.now.position.state
    health, full = STURDY[fight.encounter.system]
    if not fight.pending:
        return fight.roll()
    for seat, name in enumerate(game.names[:2]):
        if game.correctable(state, seat).get(health, full) < full // 2:
            return fight.correct(f"gm set {name}.{health} = {full}")
    seat, actions = fight.pending[0]
    return fight.act(seat, rng.choice(actions))


def played(encounter, answers):
    """So many answers, after the rolls that open it, and then any that complete a round's plans.

    Undoing a sealed plan costs far less than undoing a round, so all fights must end alike.
    """
    fight, rng = Fight(encounter, seed=1), random.Random(1)
    while not fight.pending:
        fight.roll()
    for _ in range(answers):
        answer(fight, rng)
    while fight.now.sealed:
        answer(fight, rng)
    return fight


def seconds(work, times=1):
    """The least of some runs. The collector is left out, as its pauses fall where they will."""
    runs = []
    gc.disable()
    for _ in range(times):
        began = time.process_time()
        work()
        runs.append(time.process_time() - began)
    gc.enable()
    return min(runs)


def play_and_save(store, fight):
    """Does again what was done in `fight`, as a terminal would."""
    options = TableOptions(advice=False, typed_dice=True)
    table = Table(Fight(fight.opening, fight.seed), options=options)
    for entry in fight.journal:
        table.fight.apply(entry)
        store.save(table)
        table.screen_view()


def undo_and_redo(store, table):
    fight = table.fight
    for _ in range(UNDOS):
        since = []
        for entry in reversed(fight.journal):
            since.insert(0, entry)
            if not isinstance(entry, Rolled):
                break
        fight.undo()
        store.save(table)
        for entry in since:
            fight.apply(entry)


def page_update(host, number):
    """From an answer's request to the HTML on a socket. The middle one of some."""
    table = host.post("/api/tables", json={"fight": number}).json()
    path = f"/api/tables/{table['table']}"

    def update():
        if roll := table["roll"]:
            route, body = "rolls", {"prompt": roll["id"], "faces": [2] * roll["count"]}
        else:
            prompt = table["prompts"][0]
            route = "answers"
            body = {"prompt": prompt["id"], "action": prompt["actions"][0]["action"]}
        table.update(host.post(f"{path}/{route}", json=body).raise_for_status().json())
        socket.receive_text()

    with host.websocket_connect(f"ws://127.0.0.1:8000{path}/socket?send=html") as socket:
        socket.receive_text()
        costs = sorted(seconds(update) for _ in range(UPDATES))
    return costs[UPDATES // 2]


def memory(store, number):
    tracemalloc.start()
    store.open(number)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def costs(store, host, encounter, answers):
    fight = played(encounter, answers)
    answers = len(fight.journal)
    found = {"play and save": seconds(partial(play_and_save, store, fight)) / answers}
    number = store.latest()
    found["resume"] = seconds(partial(store.open, number), 2) / answers
    found["memory"] = memory(store, number) / answers
    found["export"] = seconds(partial(write_script, fight), 15) / answers
    found["undo"] = seconds(partial(undo_and_redo, store, store.open(number)), 3)
    found["page update"] = page_update(host, number)
    return found


def review_cost(encounter, answers):
    return seconds(partial(review, played(encounter, answers), max_states=0)) / answers


def ratios(label, small, large, most):
    for work in small:
        yield Figure.at_most(f"{label}: {work}", large[work] / small[work], most, "×")


def figures(systems=STURDY):
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        app = create_app(Site(), Path(folder))
        token = {"Authorization": f"Bearer {store.host_token()}"}
        with TestClient(app, base_url="http://127.0.0.1:8000", headers=token) as host:
            measure = partial(costs, store, host)
            for system in systems:
                duel = battle(system, 2)
                measure(duel, 50), review_cost(duel, REVIEWED)  # Imports and caches.
                short, long = (
                    measure(duel, SHORT_FIGHT * times)
                    | {"review": review_cost(duel, REVIEWED * times)}
                    for times in (1, 10)
                )
                yield from ratios(f"{system}, 10 × as long", short, long, 2)
                small, large = (
                    measure(battle(system, SMALL_BATTLE * times), 120) for times in (1, 10)
                )
                yield from ratios(f"{system}, 10 × as large", small, large, 20)


if __name__ == "__main__":
    sys.exit(show(figures(sys.argv[1:] or STURDY)))
