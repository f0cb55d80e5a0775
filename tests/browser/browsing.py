"""A real browser at a real server. Every page that a test opens must leave its console clean."""

import os
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 375, "height": 667}}
IN_FIREFOX = os.environ.get("TILTYARD_TEST_BROWSER") == "firefox"
PATIENCE_MS = 90_000
"""Bots think in a process of low priority, which a busy machine can keep waiting."""

_UNTIL_LOADED = """async () => {
  while (document.readyState !== "complete") await new Promise((done) => setTimeout(done, 10));
}"""
_FIREFOX_PREFS = {
    "ui.prefersReducedMotion": 1,
    # The rest only save work.
    "dom.ipc.processCount": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "layout.frame_rate": 20,
}
_DOWNLOADS = TemporaryDirectory()
_KEEP_KEY = "if (location.protocol === 'http:') localStorage.setItem('tiltyard-key', '%s')"
_HOLD_ODDS = """{
  const send = fetch;
  window.fetch = (to, ...rest) =>
    to.includes("/drafts/odds") ? new Promise(() => {}) : send(to, ...rest);
}"""

needs_touch = pytest.mark.skipif(IN_FIREFOX, reason="Playwright's tap does nothing in Firefox.")

expect.set_options(timeout=PATIENCE_MS)


def find_browser():
    # The shell is the same engine without the browser's own windows, which double the work.
    chromiums = ("chromium-headless-shell", "chromium", "chromium-browser")
    names = ("firefox-esr", "firefox") if IN_FIREFOX else chromiums
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None and os.environ.get("CI") == "true":
        pytest.fail(f"CI must run the browser tests, and there is no {names[1]} on PATH.")
    return found or pytest.skip(f"The browser tests need {names[1]} on PATH.")


@contextmanager
def launched():
    path = find_browser()
    with sync_playwright() as playwright:
        if IN_FIREFOX:
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=path,
                downloads_path=_DOWNLOADS.name,
                firefox_user_prefs=_FIREFOX_PREFS,
            )
        else:
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


class Yard:
    """The server, and the browsers that one test opens at it."""

    def __init__(self, browser, server):
        self.server, self.errors = server, []
        self._browser, self._contexts = browser, []
        headers = {"Authorization": f"Bearer {server.token}"}
        self.api = httpx.Client(base_url=server.url, headers=headers, timeout=90, trust_env=False)

    def start(self, **request):
        """A new table. Advice costs a solve, so it is off unless a test is about it."""
        request = {"seed": 1, "options": {"advice": False}, **request}
        reply = self.api.post("/api/tables", json=request)
        assert reply.is_success, reply.text
        return reply.json()["table"]

    def browser(self, device=DESKTOP, **options):
        options = {"reduced_motion": "reduce", **device, **options}
        if IN_FIREFOX:  # It cannot emulate these. Its preferences reduce the motion.
            options = {
                key: options[key] for key in options.keys() - {"is_mobile", "reduced_motion"}
            }
        context = self._browser.new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        self._contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        return page

    def host(self, table=None, device=DESKTOP, **options):
        page = self.browser(device, **options)
        query = f"?table={table}" if table else ""
        page.goto(f"{self.server.url}/enter{query}#{self.server.token}")
        page.wait_for_selector("[data-connected]" if table else ".games")
        page.wait_for_load_state()
        return page

    def host_at(self, address, device=DESKTOP, odds=False):
        """Opens a page with what the host's link would have given, and skips the home page.

        A draft's odds keep a worker busy for seconds, so they never come unless they are wanted.
        """
        page = self.browser(device)
        session = self.api.post("/api/session", json={"token": self.server.token})
        [(name, value)] = session.cookies.items()
        key = session.headers["Tiltyard-Key"]
        self.api.cookies.clear()
        page.context.add_cookies([{"name": name, "value": value, "url": self.server.url}])
        page.context.add_init_script(_KEEP_KEY % key)
        if not odds:
            page.context.add_init_script(_HOLD_ODDS)
        page.goto(str(httpx.URL(self.server.url + address).copy_add_param("host_key", key)))
        return page

    def guest(self, link, name, combatant, page=None):
        page = page or self.browser()
        page.goto(link)
        page.wait_for_selector("[data-connected]")
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Play as").select_option(combatant)
        with page.expect_navigation():
            page.get_by_role("button", name="Join").click()
        page.wait_for_selector("[data-connected]")
        return page

    @contextmanager
    def outage(self):
        """Kills the server, and starts it again even if the test fails, since others need it."""
        self.server.kill()
        try:
            yield
        finally:
            self.server.start()

    def expect_errors(self, *about):
        """Chromium reports every refused request, even those that a test makes on purpose."""
        self.errors[:] = [said for said in self.errors if not any(word in said for word in about)]

    def close(self):
        for context in self._contexts:
            context.close()
        for fight in self.api.get("/api/fights").json():
            if fight["table"]:
                self.api.delete(f"/api/tables/{fight['table']}")
        self.api.close()


def kharon(*fighters, rows=7):
    """Each fighter is a name, a side, a square and a facing. Two light blows fell any of them."""
    keys = ("name", "side", "at", "facing")
    cut = {"zones": ["front", "left", "right"], "reach": 2, "damage": 4, "sp": 4}
    sword = {"light_1h": cut, "heavy_1h": {**cut, "reach": 3, "advance": 1, "damage": 8, "ap": 2}}
    frail = {"weapon": sword, "vitality": 4, "resistance": 1}
    combatants = [{**dict(zip(keys, fighter, strict=True)), **frail} for fighter in fighters]
    return {"system": "kharon", "map": f"{'.' * rows}\n" * rows, "combatants": combatants}


DUEL = kharon(("Ada", "one", "c4", "east"), ("Bo", "two", "e4", "west"))
SHORT_DUEL = """system = "bravo"
combatants = [
    { name = "Wat", side = "red", fight_dice = 1 },
    { name = "Joan", side = "blue", fight_dice = 1 },
]
"""


def word(page, text):
    return page.locator(f'#board .open [data-word="{text}"]')


def point_at_arrow(page, facing):
    return word(page, facing).locator("path").last


def when_live(control):
    """A page shows before its scripts have run, and until then its buttons do nothing."""
    control.evaluate(_UNTIL_LOADED)
    return control


def press(page, name):
    when_live(page.get_by_role("button", name=name, exact=True)).click()


def set_number(field, value):
    field.clear()  # In Firefox, `fill` would add to the number that is there.
    field.fill(value)


def upload(page, selector, name, data):
    page.set_input_files(selector, {"name": name, "mimeType": "text/plain", "buffer": data})


def downloaded(page, name, role="button"):
    """Clicks a control, and returns the text of the file that it saves."""
    control = page.get_by_role(role, name=name, exact=True)
    if not IN_FIREFOX:
        with page.expect_download() as download:
            control.click()
        return download.value.path().read_text("utf-8")
    # Firefox does not tell Playwright of these downloads.
    control.click(no_wait_after=True)
    for _ in range(PATIENCE_MS // 100):
        page.wait_for_timeout(100)
        files = list(Path(_DOWNLOADS.name).iterdir())
        if len(files) == 1 and (text := files[0].read_text("utf-8")):
            files[0].unlink()
            return text
    pytest.fail("No file was saved.")


def action(page, text):
    return page.locator(f'#turn [data-action="{text}"]')


def answer(page, how):
    """Do `how` at the page's prompt, and wait for the prompt to go."""
    prompt = when_live(page.locator("[data-prompt]")).get_attribute("data-prompt")
    how()
    page.wait_for_selector(f'[data-prompt="{prompt}"]', state="detached")


def play_out(page, *preferred):
    """Click through a whole fight, taking the first action on offer that begins as preferred."""
    for _ in range(200):
        if page.wait_for_selector("[data-prompt], #ending").get_attribute("id") == "ending":
            return
        offered = page.locator("#actions button").evaluate_all(
            "all => all.map(b => b.dataset.action)"
        )
        wanted = (one for start in (*preferred, "") for one in offered if one.startswith(start))
        answer(page, partial(action(page, next(wanted)).press, "Enter"))
    pytest.fail("The fight did not end in 200 choices.")


def assert_accessible(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert {one["id"]: [node["html"] for node in one["nodes"][:3]] for one in serious} == {}


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def hurry_the_bots(frame):
    press(frame, "Options")
    set_number(pace := frame.get_by_label("Seconds before"), "0")
    pace.blur()
    expect(pace).to_have_attribute("value", "0.0")
    press(frame, "Close")
