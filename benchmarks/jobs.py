"""The fights that Tiltyard and its peers are given, and how a peer's model is run."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from processes import run

from tiltyard.files.toml_text import document

MODELS = Path(__file__).parent / "peers"
LIBRARIES = {"Storm": "stormpy", "OpenSpiel": "pyspiel", "icepool": "icepool", "Numba": "numba"}


def bleak(loadout, foes, boxes, **fields):
    harbinger = {"name": "Ash", "side": "harbingers", "loadout": loadout, **fields}
    pack = {"name": "Warden", "side": "foes", "hit_boxes": boxes, "count": foes}
    return {"system": "bleak", "combatants": [harbinger, pack]}


def bravo(dice):
    bravos = [
        {"name": side, "side": side, "fight_dice": dice, "warmed_up": True}
        for side in ("red", "blue")
    ]
    return {"system": "bravo", "combatants": bravos}


@contextmanager
def as_file(encounter):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "encounter.toml")
        path.write_text(document(encounter), encoding="utf-8")
        yield path


def has_peer(python, peer):
    """A peer may have no build for this platform."""
    look = f"from importlib.util import find_spec; print(bool(find_spec({LIBRARIES[peer]!r})))"
    return python is not None and run(python, "-c", look).output.strip() == "True"


def peer_run(python, peer, model, *arguments, timer=run):
    """None without the peer."""
    if not has_peer(python, peer):
        return None
    theirs = timer(python, MODELS / model, *arguments, weigh=True)
    # The answer is the last line: some peers chatter first.
    return theirs._replace(output=theirs.output.splitlines()[-1])
