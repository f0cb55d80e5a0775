from pathlib import Path

QUICK = ("report", "duel.toml", "--effort", 0.01, "--set", "Íñigo.fight_dice=1")


def test_it_writes_the_page_and_prints_the_findings(run):
    result = run(*QUICK, "--jobs", 1, "-o", "duel.html")
    assert "“decline” is never best" in result.out
    page = Path("duel.html").read_text("utf-8")
    assert all(
        text in page for text in ("Íñigo", "龍", "A [bold]test[/bold]", "unofficial", "Crib")
    )


def test_the_number_of_jobs_changes_nothing(run):
    sampled = (*QUICK, "--max-states", 0, "--policy", "aggressive", "--json")
    alone, page = run(*sampled, "--jobs", 1).json, Path("report.html").read_bytes()
    assert run(*sampled, "--jobs", 2).json == alone
    assert Path("report.html").read_bytes() == page
    assert alone["odds"]["policies"] == {"red": "aggressive", "blue": "aggressive"}
    assert all({"kind", "text"} <= finding.keys() for finding in alone["findings"])


def test_it_replaces_no_other_file_and_leaves_none_behind(run):
    before = Path("gate.toml").read_text()
    for options in (("-o", "gate.toml"), ("-o", "nowhere/page.html"), ("--policy", "fats")):
        result = run(*QUICK, *options)
        assert (result.status, result.out) == (2, "")
        assert options[1] in result.err.replace("\\", "/")
    assert Path("gate.toml").read_text() == before
    assert not list(Path().glob("*.html"))
