import ast
import re
from pathlib import Path

import pytest

import tiltyard
from tiltyard import engine
from tiltyard.conformance.suite import examine

ROOT = Path(__file__).parents[1]
FILES = [ROOT / "examples" / "pig.py", ROOT / "examples" / "risk.py"]


@pytest.fixture(autouse=True)
def _loaded(forget_system_files):
    for file in FILES:
        tiltyard.load_system(file)


def test_pig_to_twenty():
    odds = tiltyard.odds(tiltyard.load("pig", {"rules.goal": 20}))
    assert odds.method == "exact"
    assert odds.win["first"] == pytest.approx(0.6155585498, abs=1e-10)


@pytest.mark.parametrize(("armies", "published"), [(5, 0.506), (10, 0.568)])
def test_risk_agrees_with_osborne(armies, published):
    odds = tiltyard.odds(tiltyard.load("risk", {"Red.armies": armies, "Blue.armies": armies}))
    assert (odds.method, round(odds.win["attacker"], 3)) == ("exact", published)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_example_is_short_public_and_sound(file):
    source = file.read_text("utf-8")
    assert len(source.splitlines()) < 80
    used = set(re.findall(r"\bengine\.(\w+)", source))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tiltyard."):
            assert node.module == "tiltyard.engine"
            used.update(alias.name for alias in node.names)
    assert used <= set(engine.__all__)
    assert all(verdict.passed for verdict in examine(tiltyard.load(file.stem)))


def test_the_tutorial_quotes_the_examples_truly():
    page = (ROOT / "docs" / "writing-a-system.md").read_text("utf-8")
    quotes = re.findall(r"```python\n# (examples/\w+\.py)\n(.*?)```", page, re.DOTALL)
    assert len(quotes) > 3
    for file, quote in quotes:
        assert quote in (ROOT / file).read_text("utf-8")
