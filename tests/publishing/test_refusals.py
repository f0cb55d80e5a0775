"""What would fail in a reader's browser is refused when publishing, and nothing is written."""

import json
import zipfile
from pathlib import Path

import pytest

from tiltyard import load_system
from tiltyard.cli import main
from tiltyard.publishing.libraries import RUNTIME_SIZES
from tiltyard.publishing.sources import Sources

PIG = (Path(__file__).parents[2] / "examples" / "pig.py").read_text("utf-8")


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys, forget_system_files):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")

    def refusal(*arguments):
        before = sorted(tmp_path.rglob("site*/**/*")), sorted(tmp_path.glob("site*"))
        with pytest.raises(SystemExit) as stop:
            main(["publish", *arguments, "-o", "site"])
        assert stop.value.code == 2
        assert (sorted(tmp_path.rglob("site*/**/*")), sorted(tmp_path.glob("site*"))) == before
        return capsys.readouterr().err

    return refusal


def test_nothing_of_the_authors_is_written_over(refusal):
    Path("site.zip").write_text("mine")
    assert "site.zip: exists, and Tiltyard did not write it" in refusal("bleak")
    Path("site").mkdir()
    Path("site/.notes").write_text("mine")
    assert "site: it is not empty" in refusal("bleak")


def test_something_must_be_named(refusal):
    assert "or give --all" in refusal()
    assert "Did you mean 'bleak'?" in refusal("blaek")
    assert "pig --system-file pig.py" in refusal("pig.py")


def test_a_runtime_must_be_whole_and_of_the_right_version(refusal):
    command = "bleak", "--runtime", "pyodide"
    assert "there is no such folder" in refusal(*command)
    (runtime := Path("pyodide")).mkdir()
    (runtime / "pyodide.mjs").touch()
    assert "it has no pyodide.asm.mjs" in refusal(*command)
    for name in RUNTIME_SIZES:
        (runtime / name).write_bytes(b"\0asm")
    assert "damaged" in refusal(*command)
    zipfile.ZipFile(runtime / "python_stdlib.zip", "w").close()
    about = {"abi_version": "2025_0", "python": "3.13.2"}
    (runtime / "pyodide-lock.json").write_text(json.dumps({"info": about}))
    assert "another Pyodide, of Python 3.13.2" in refusal(*command)


@pytest.mark.parametrize(
    ("first_lines", "words"),
    [
        ("import scipy.stats", "mine.py, line 1: it imports scipy.stats, which a published page"),
        ("def seldom():\n    import tkinter", "mine.py, line 2: it imports tkinter"),
        ("from tiltyard.reports import colours", "it imports tiltyard.reports"),
        ("__import__('psutil')", "mine.py, line 1: ModuleNotFoundError: it imports psutil"),
        ("open({notes!r}).close()", "notes.txt, a path on this computer"),
        ("import tiltyard; tiltyard.load_system({parent!r})", "with_name('pig.py')"),
    ],
)
def test_a_system_may_use_only_what_a_page_has(first_lines, words, refusal, tmp_path):
    (notes := tmp_path / "notes.txt").touch()
    (parent := tmp_path / "pig.py").write_text(PIG, "utf-8")
    first_lines = first_lines.format(notes=str(notes), parent=str(parent))
    Path("mine.py").write_text(f"{first_lines}\n{PIG}", "utf-8")
    assert words in refusal("mine", "--system-file", "mine.py")


def test_a_file_that_a_system_names_goes_with_it(tmp_path, forget_system_files):
    named = ["./hits.csv", "Zoë's table (1).csv"]
    for name in (*named, "diary.txt", ".secret.txt"):
        (tmp_path / name).touch()
    texts = [*named, ".secret.txt", str(tmp_path / "diary.txt"), "龍" * 99 + ".txt"]
    (file := tmp_path / "mine.py").write_text(f"{PIG}\nTEXTS = {texts!r}", "utf-8")
    load_system(file)
    assert {*Sources(["mine"]).files.values()} == {file, *(tmp_path / name for name in named)}
