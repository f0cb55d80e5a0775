"""A published page, in another site's frame. Python starts slowly there, so tests are long."""

import asyncio
import gzip
import io
import json
import os
import re
import shutil
import zipfile
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

import tiltyard
from browser.browsing import (
    DUEL,
    PATIENCE_MS,
    PHONE,
    SHORT_DUEL,
    answer,
    assert_accessible,
    assert_fits,
    hurry_the_bots,
    play_out,
    press,
)
from browser.static_site import hosted, pyodide_from_npm
from tiltyard.cli import main
from tiltyard.files import toml_text
from tiltyard.jobs import Inline
from tiltyard.publishing.libraries import CDN
from tiltyard.table.store import Store
from tiltyard.web.app import create_app
from tiltyard.web.site import Site

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures" / "published" / "1"
ROAD = """system = "bleak"
title = "A short road"
party = [{ name = "Ash", side = "harbingers", loadout = "brutal", hit_boxes = 3 }]
stops = [
    { fight = "The gate", foes = [{ name = "Hound", side = "foes" }] },
    { fight = "The yard", foes = [{ name = "Hollow", side = "foes" }] },
]
"""
SKIRMISH = """system = "d20"
combatants = [
    { name = "Edda", side = "heroes", hp = 6 },
    { name = "Grub", side = "goblins", hp = 6 },
]
"""
# Chromium calls a page that was written over another complete before its scripts have run.
TRUE_READY_STATE = """{
  const close = document.close.bind(document);
  document.close = () => {
    Object.defineProperty(document, "readyState", { value: "interactive", configurable: true });
    addEventListener("load", () => delete document.readyState);
    close();
  };
}"""


@pytest.fixture
def runtime(request, tmp_path, monkeypatch, forget_system_files):
    """The runtime and the wheels are kept from run to run. The author works in `tmp_path`."""
    kept = request.config.cache.mkdir("published")
    monkeypatch.setenv("TILTYARD_CACHE", str(kept))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.chdir(tmp_path)
    found = pyodide_from_npm(kept)
    if found is None and os.environ.get("CI") == "true":
        pytest.fail("CI must test published pages, and there is no npm on PATH.")
    return found or pytest.skip("The tests of published pages need npm, to fetch Pyodide.")


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        said = capsys.readouterr()
        assert stop.value.code == 0, said.err
        return said.out

    return run


@contextmanager
def reader(browser, runtime=None):
    """A phone. The CDN is answered from `runtime`, and no other site is ever reached."""
    context, faults = browser.new_context(**PHONE, reduced_motion="reduce"), []
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(TRUE_READY_STATE)

    def elsewhere(route):
        if runtime and route.request.url.startswith(CDN):
            file = runtime / route.request.url.removeprefix(CDN)
            return route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})
        faults.append(route.request.url)
        return route.abort()

    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), elsewhere)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: said.type in ("error", "warning") and faults.append(said.text))
    try:
        yield page
    finally:
        context.close()
        assert [one for one in faults if "escape its sandboxing" not in one] == []


@contextmanager
def framed(page, address, sandbox):
    Path("blog").mkdir()
    Path("blog/index.html").write_text(
        '<!doctype html><meta name="viewport" content="width=device-width"><body style="margin:0">'
        f'<iframe src="{address}" sandbox="{sandbox}" style="width:100%;height:99vh;border:0">'
    )
    with hosted("blog") as blog:
        page.goto(blog)
        yield page.frames[1]


def home(frame):
    frame.get_by_role("link", name="Home").click()
    frame.wait_for_selector("#playtest")


def api(frame, path):
    return frame.evaluate(
        "async (path) => (await shell.linkOfThisPage().request("
        "`/api/tables/${document.getElementById('fight').dataset.table}/${path}`)).text()",
        path,
    )


def assert_advice_is_the_commands(frame, encounter, run):
    frame.wait_for_selector("#advice .badge")
    [(seat, advice)] = json.loads(api(frame, "advice")).items()
    prompt = frame.locator("#menu").get_attribute("data-prompt")
    asked = urlencode({"prompt": prompt, "action": advice["actions"][0]["action"]})
    assert json.loads(api(frame, f"preview?{asked}")).keys() == {"text", "marks"}
    Path("so-far.txt").write_text(api(frame, "script"), "utf-8")
    if advice["method"] == "exact":
        wanted = json.loads(run("odds", encounter, "--script", "so-far.txt", "--json"))["actions"]
    else:
        # This is what `play` shows. `odds` would also spend seconds on measuring its margin.
        fight = tiltyard.Fight(tiltyard.load(encounter))
        tiltyard.play_script(fight, api(frame, "script"))
        advisor = tiltyard.Advisor(fight.encounter)
        wanted = advisor.advise(fight.view([int(seat)]), int(seat)).to_dict()["actions"]
    scores = {one["action"]: one["score"] for one in advice["actions"]}
    assert scores == pytest.approx({one["action"]: one["score"] for one in wanted}, abs=1e-4)
    return advice["method"]


def keep_for(page, address, store):
    """Leave in a browser what an earlier visit to this page would have."""
    page.goto(address.rpartition("/")[0].rpartition("/")[0] + "/")
    page.evaluate(
        """([place, store]) => new Promise((done) => {
          const opening = indexedDB.open("tiltyard", 1);
          opening.onupgradeneeded = () => {
            const shelf = opening.result.createObjectStore("kept");
            shelf.put(Uint8Array.from(atob(store), (one) => one.charCodeAt()), [place, "fights"]);
            shelf.put(7, [place, "revision"]);
          };
          opening.onsuccess = () => done(opening.result.close());
        })""",
        ["/" + address.split("/", 3)[3], b64encode(store.read_bytes()).decode()],
    )


def test_a_reader_plays_every_system_and_a_journey_and_sends_a_fight_back(browser, runtime, run):
    files = {
        "duel.toml": SHORT_DUEL,
        "yard.toml": toml_text.document(DUEL),
        "skirmish.toml": SKIRMISH,
        "road.toml": ROAD,
    }
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    fights = ["lone-warden", "duel.toml", "high-stakes", "standoff", "yard.toml", "skirmish.toml"]
    d20 = ["--system-file", ROOT / "examples" / "d20.py"]
    run("publish", *fights, "road.toml", *d20, "--no-report", "-o", "host/games/ashes")

    with hosted("host") as host, reader(browser, runtime) as page:
        keep_for(page, address := f"{host}/games/ashes/", FIXTURES / "kept.sqlite3")
        with framed(page, address, "allow-scripts allow-same-origin") as frame:
            # What an earlier version kept goes on.
            frame.get_by_role("link", name="Resume The lone Warden").click()
            expect(frame.locator("#log")).to_contain_text("Round 1")
            assert api(frame, "script") == (FIXTURES / "kept.txt").read_text("utf-8")
            assert_advice_is_the_commands(frame, "lone-warden", run)

            answer(frame, lambda: frame.locator("#actions button").first.press("Enter"))
            so_far = api(frame, "script")
            page.reload()
            frame = page.frames[1]
            frame.wait_for_selector("[data-connected]")
            assert api(frame, "script") == so_far

            methods = []
            for encounter in fights:
                home(frame)
                frame.locator(f'.offers [href="#/start/{Path(encounter).stem}"]').click()
                hurry_the_bots(frame)
                if frame.wait_for_selector("[data-prompt], #ending").get_attribute("data-prompt"):
                    methods.append(assert_advice_is_the_commands(frame, encounter, run))
                play_out(frame, "hold", "strike", "light", "attack")
                expect(frame.locator("#question")).to_contain_text(
                    re.compile("Victory|draw|Nobody wins", re.I)
                )
            assert {*methods} == {"exact", "estimate"}

            press(frame, "Send")
            link = frame.get_by_label("As a link").input_value()
            assert link.startswith(f"{address}#tiltyard1-")
            review = json.loads(run("review", link, *d20, "--json"))
            frame.goto(link)
            expect(frame.locator("#review")).to_contain_text(review["summary"])

            home(frame)
            frame.get_by_role("link", name="Set out on A short road").click()
            chance = json.loads(run("journey", "odds", "road.toml", "--json"))
            expect(frame.locator("#odds b")).to_have_text(f"{chance['stretches'][0]['chance']:.1%}")
            while frame.wait_for_selector("#ahead, #arrival").get_attribute("id") == "ahead":
                press(frame, "Fight")
                if (
                    frame.wait_for_selector("#advice .badge, #ending").get_attribute("id")
                    != "ending"
                ):
                    expect(frame.locator("#advice")).to_contain_text("exact chance of reaching")
                play_out(frame, "hold")
                frame.get_by_role("link", name="Back to the road").click()


def test_it_plays_with_no_storage_no_forms_and_no_other_site(browser, runtime, run):
    Path("duel.toml").write_text(SHORT_DUEL, "utf-8")
    playtests = json.loads((FIXTURES / "playtests.json").read_bytes())
    run("publish", "duel.toml", "--runtime", runtime, "-o", "host/duel")

    with hosted("host") as host, reader(browser) as page:
        # Until its script arrives, this is all that there is.
        page.route("**/data/*", lambda route: route.fulfill(body=""))
        page.goto(f"{host}/duel/")
        for words in ("Wat", "The rules of Bravo Combat", "key-of-geo.blogspot.com"):
            expect(page.locator("main")).to_contain_text(words)
        expect(page.get_by_role("progressbar", name="Fetching the game")).to_be_in_viewport()
        assert_fits(page)
        assert_accessible(page)
        page.unroute("**/data/*")

        with framed(page, f"{host}/duel/#{playtests['duel']['text']}", "allow-scripts") as frame:
            expect(frame.locator("#review")).to_contain_text(playtests["duel"]["summary"])
            expect(frame.locator("#not-kept")).to_be_attached()
            refused = {
                playtests["duel"]["text"][:-20]: "damaged",
                playtests["road"]["text"]: "another",
            }
            for text, words in refused.items():
                home(frame)
                frame.get_by_label("Has somebody sent").fill(text)
                press(frame, "Review it")
                expect(frame.locator("h1 + p")).to_contain_text(words)

            frame.get_by_role("link", name="Report").click()
            expect(frame.frame_locator("iframe").locator("h1")).to_contain_text("red against blue")

            home(frame)
            frame.get_by_role("link", name="Hot-seat").click()
            press(frame, "Options")
            frame.get_by_label("Roll real dice").check()
            expect(frame.get_by_label("Roll real dice")).to_have_attribute("checked", "")
            press(frame, "Close")
            choosers = []
            while (
                frame.wait_for_selector("#menu, #rolling, #ending").get_attribute("id") != "ending"
            ):
                moment = frame.locator("body").get_attribute("data-moment")
                question = frame.locator("#question").inner_text()
                if dice := re.match(r"Roll (\d+)d", question):
                    frame.locator("#faces").fill(f"{6 if choosers[1:] else 1} " * int(dice[1]))
                    frame.locator("#faces").press("Enter")
                else:
                    choosers += {question} - {*choosers}
                    strike = frame.locator('#turn [data-action="strike"]')
                    (strike if strike.count() else frame.locator("#actions button").first).press(
                        "Enter"
                    )
                expect(frame.locator("body")).not_to_have_attribute("data-moment", moment)
            assert sorted(choosers) == ["Joan, your move", "Wat, your move"]

            # Nothing is kept, so the reader is given a first fight again. Its dice are random,
            # and it may be over before the reader has a move.
            expect(frame.locator("#question")).to_have_attribute("data-fight", "2")
            frame.evaluate("location.reload()")
            expect(frame.locator("#question")).to_have_attribute("data-fight", "1")


def everything_in(folder):
    """Read every file, with the large ones put together from their pieces and unpacked."""
    found = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}
    shell = next(text for text in found.values() if b"function startShell" in text)
    for name, pieces in json.loads(shell.rpartition(b"\nstartShell(")[2][:-3])["bundles"].items():
        packed = b"".join(b64decode(found.pop(piece).split(b'"')[1]) for piece, _ in pieces)
        found[name] = gzip.decompress(packed)
    return found


def test_the_folder_holds_only_what_was_named(runtime, run, tmp_path):
    (desk := tmp_path / "secret-desk").mkdir()
    shutil.copy(ROOT / "examples" / "pig.py", desk)
    (desk / "hog.py").write_text(
        "from pathlib import Path\nimport tiltyard\n\n"
        'class Hog(tiltyard.load_system(Path(__file__).with_name("pig.py"))):\n    title = "Hog"\n'
        '# See "plot.toml".\nif __name__ == "__main__":\n    tiltyard.load("plot.toml")\n'
    )
    (desk / "rulebook.md").write_text("Hogs roll on.")
    (desk / "plot.toml").write_text(f'title = "The unpublished twist"\n{SHORT_DUEL}')
    (desk / "duel.toml").write_text(f"# A private remark\n{SHORT_DUEL}")
    (saved := tmp_path / "data" / "encounters").mkdir(parents=True)
    shutil.copy(desk / "plot.toml", saved)
    run("odds", desk / "plot.toml")
    with Store() as store:
        token = store.host_token()

    hog = ["hog", "--system-file", desk / "hog.py"]
    said = run("publish", desk / "duel.toml", *hog, "--no-report", "-o", "site")
    assert "can read the source" in said
    assert re.findall(r"includes .*secret-desk.(.*)", said) == ["pig.py", "hog.py", "rulebook.md"]
    found = everything_in(tmp_path / "site")
    whole = b"".join(found.values())
    assert b"class Hog(" in whole
    private = [token, "unpublished twist", "A private remark", "SQLite format 3", "secret-desk"]
    private += [tmp_path.parent, ROOT, Path(json.__file__).parent, Path(pytest.__file__).parents[1]]
    private += ["The bell tower", "The ashen road"]
    forms = [(one, str(one).encode(code)) for one in private for code in ("utf-8", "utf-32-le")]
    assert [one for one, form in forms if form in whole] == []
    names = [name for name, _ in json.loads(found["code"].partition(b"\n")[0])]
    assert [name for name in names if name.endswith((".pyc", ".pickle", "direct_url.json"))] == []
    with zipfile.ZipFile("site.zip") as zipped:
        on_disk = {one.relative_to("site").as_posix() for one in Path("site").rglob("*.*")}
        assert {*zipped.namelist()} == on_disk


def test_the_workbench_gives_the_zip(runtime):
    app = create_app(Site(), executor=Inline())
    headers = {"Authorization": f"Bearer {app.state.tables.host_token}"}
    request = {"toml": SHORT_DUEL, "title": "At dawn", "reports": False}

    async def download():
        transport, address = httpx.ASGITransport(app), app.state.site.local_url
        async with httpx.AsyncClient(
            transport=transport, base_url=address, headers=headers
        ) as host:
            job = (await host.post("/api/workbench/publish", json=request)).json()["id"]
            assert "can read the source" in (await host.get(f"/workbench/jobs/{job}")).text
            return (await host.get(f"/api/workbench/jobs/{job}/files/game.zip")).content

    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        zipped = zipfile.ZipFile(io.BytesIO(thread.submit(asyncio.run, download()).result()))
    assert b"<h1>At dawn</h1>" in zipped.read("index.html")
