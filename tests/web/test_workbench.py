import time
from pathlib import Path

import psutil
import pytest

import tiltyard
from tiltyard.analysis.balance.keys import keys_of
from tiltyard.files import registry

API = "/api/workbench"
DUEL = {"example": "bravo", "settings": {"Iris.fight_dice": 1, "Otto.fight_dice": 1}}
DICE = {"vary": {"Iris.fight_dice": "1..2"}}


def until(host, job, ready):
    for _ in range(1200):
        if ready(job := host.get(f"{API}/jobs/{job['id']}").json()):
            return job
        assert job["state"] in ("waiting", "running"), job
        time.sleep(0.1)
    pytest.fail(f"The job is stuck: {job}")


def finished(host, tool, **request):
    reply = host.post(f"{API}/{tool}", json=request)
    assert reply.status_code == 202, reply.text
    job = until(host, reply.json(), lambda job: job["state"] == "done")
    files = {name: host.get(f"{API}/jobs/{job['id']}/files/{name}") for name in job["files"]}
    return files, host.get(f"/workbench/jobs/{job['id']}").text


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """A job then starts one process, not one for each core."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.mark.parametrize("system", registry.system_names())
def test_the_keys_on_offer_can_be_set(system):
    encounter = tiltyard.load(system)
    keys = keys_of(encounter)
    assert {key.group for key in keys} > {"House rules"}
    for key in (key for key in keys[::3] if key.value is not None and not key.options):
        assert figures(encounter.changed({key.key: key.value})) == figures(encounter), key.key


def test_a_group_is_offered_as_one_with_its_count(host):
    written = {
        "system": "bleak",
        "combatants": [
            {"name": "Ash", "side": "harbingers"},
            {"name": "Hollow", "side": "foes", "count": 2},
        ],
    }
    saved = host.post("/api/encounters", json=written).json()["id"]
    keys = {k["key"]: k for k in host.post(f"{API}/outline", json={"saved": saved}).json()["keys"]}
    assert (keys["Hollow.count"]["value"], keys["Hollow.hit_boxes"]["least"]) == (2, 1)
    assert "brutal" in keys["Ash.loadout"]["options"]
    assert f'value="saved:{saved}"' in host.get("/workbench").text


def test_tune_gives_an_encounter_and_keeps_names_as_text(host):
    settings = {**DUEL["settings"], "Iris.side": "<b>red"}
    files, page = finished(host, "tune", **DUEL | {"settings": settings}, **DICE, win={"<b>red": 1})
    assert files["result.json"].json()["best"]["set"] == {"Iris.fight_dice": 2}
    assert tiltyard.Encounter.from_toml(files["tuned.toml"].text).game.sides[0] == "<b>red"
    assert "the “&lt;b&gt;red” side is Iris&#39;s fight dice at 2, which gives 87.0%" in page
    assert "<b>red" not in page


def test_compare_gives_what_the_python_api_does(host):
    after = {"rules.miss_costs": 0}
    files, page = finished(host, "compare", **DUEL, after=after, others=[DUEL])
    duel = tiltyard.load("bravo", DUEL["settings"])
    comparison = tiltyard.compare([duel, duel], after, jobs=1, resume=False)
    assert files["result.json"].json() == comparison.to_dict()
    assert comparison.sentences()["length"].partition(":")[2] in page


def test_a_report_is_served_as_a_page_that_can_load_nothing(host):
    files, page = finished(host, "report", **DUEL)
    assert files["report.html"].headers["content-security-policy"].startswith("default-src 'none'")
    assert "<svg" in files["report.html"].text
    assert page.count("Search for a fix") == len(files["result.json"].json()["findings"]) > 0


def test_jobs_run_one_at_a_time_at_low_priority_and_can_be_cancelled(host):
    endless = {**DUEL, **DICE, "max_states": 0, "fights": 100_000}
    before = set(psutil.Process().children())
    first, second = (host.post(f"{API}/sweep", json=endless).json() for _ in range(2))
    until(host, first, lambda job: job["stage"] == "Playing")
    new = set(psutil.Process().children()) - before
    (worker,) = (process for process in new if "jobs.processes" in " ".join(process.cmdline()))
    assert psutil.WINDOWS or worker.nice() >= 10
    assert [job["state"] for job in host.get(f"{API}/jobs").json()] == ["waiting", "running"]
    for job in (second, first):
        assert host.post(f"{API}/jobs/{job['id']}/cancellation").json()["state"] == "cancelled"
    assert not worker.is_running()
    assert host.get(f"{API}/jobs/{first['id']}/files/result.json").status_code == 404


@pytest.mark.parametrize(
    ("tool", "request_", "words"),
    [
        ("sweep", {**DUEL, "vary": {"Iris.dice": "1..2"}}, "fight_dice"),
        ("sweep", {**DUEL, "vary": {"Iris.fight_dice": "1..20000"}}, "20,000 cells"),
        ("sweep", DICE, "one of example, saved"),
        ("tune", {**DUEL, **DICE}, "no target"),
        ("compare", {**DUEL, "after": {"rules.miss_cost": 0}}, "Did you mean 'miss_costs'"),
        ("publish", {**DUEL, "journeys": ["../road.toml"]}, "no journey called"),
        ("report", {"toml": "system = "}, "not valid TOML"),
    ],
)
def test_a_mistake_starts_no_job(host, tool, request_, words):
    reply = host.post(f"{API}/{tool}", json=request_)
    assert (reply.status_code, words in reply.json()["error"]) == (400, True), reply.text
    assert host.get(f"{API}/jobs").json() == []


def test_it_is_the_hosts_alone(app, stranger):
    listed = app.openapi()["paths"].items()
    calls = [(verb, path) for path, verbs in listed if path.startswith(API) for verb in verbs]
    assert len(calls) == 14
    for verb, path in [*calls, ("get", "/workbench"), ("get", "/workbench/jobs/1")]:
        assert stranger.request(verb, path, json=DUEL).status_code == 403, path


def figures(encounter):
    """What the rules use, whether it is written or worked out."""
    game = encounter.game
    combatants = enumerate(encounter.to_dict()["combatants"])
    return game.setup.rules.model_dump(), [one | game.sheet(seat) for seat, one in combatants]


def test_a_loaded_variant_can_be_compared_but_never_a_file(host, forget_system_files):
    file = str(Path(__file__).parents[2] / "examples" / "bravo_feint.py")
    assert host.post(f"{API}/compare", json=DUEL | {"after_system": file}).status_code == 400
    tiltyard.load_system(file)
    assert list(host.post(f"{API}/outline", json=DUEL).json()["versions"]) == ["bravo_feint"]
    _, page = finished(host, "compare", **DUEL, after_system="bravo_feint")
    assert "“feint” is new" in page
