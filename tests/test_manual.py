import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_python_page_runs(capsys):
    exec("\n".join(blocks(ROOT / "docs" / "python.md", "python")), {})
    assert "roll 6 5" in capsys.readouterr().out


def test_the_python_page_lists_the_whole_public_api():
    import tiltyard

    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in tiltyard.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


def test_the_readmes_commands_run(tmp_path):
    lines = blocks(ROOT / "README.md", "sh")[1].splitlines()
    for line in lines:
        command = [sys.executable, "-m", *shlex.split(line, comments=True)]
        done = subprocess.run(command, cwd=tmp_path, input=b"quit\n", capture_output=True)
        assert done.returncode == 0, (line, done.stderr)
    assert (tmp_path / "duel.html").stat().st_size > 10_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
