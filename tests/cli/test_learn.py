from pathlib import Path

import numpy as np
import pytest

from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.network import Network
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import load


def test_it_writes_a_network_that_has_learned_from_a_folder_and_an_example(run):
    Path("fights").mkdir()
    Path("fights/one.toml").write_text(load("bravo").to_toml(), encoding="utf-8")
    assert run("learn", "fights", "bravo", "--lessons", "2", "-o", "bot.npz").status == 0
    with np.load("bot.npz") as arrays:
        network = Network.from_arrays(arrays)
    fight = Fight(load("bravo"))
    game, position = fight.encounter.game, fight.now.position
    assert Bot(game, network).value(position, 0) != Bot(game, None).value(position, 0)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["bravo", "serket", "-o", "bot.npz"], "serket: its system or its figures"),
        (["empty", "-o", "bot.npz"], "empty: the folder has no .toml file"),
        (["bravo", "-o", "bot.txt"], "must end in .npz"),
        (["bravo", "-o", "taken.npz"], "exists already"),
    ],
)
def test_it_refuses_bad_input_before_it_begins(run, words, complaint):
    Path("empty").mkdir()
    Path("taken.npz").touch()
    result = run("learn", *words)
    assert result.status == 2
    assert complaint in result.err
    assert not Path("bot.npz").exists()
