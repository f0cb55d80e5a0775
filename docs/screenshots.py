"""Takes the README's screenshots from a real server: `python docs/screenshots.py`.

It needs the `dev` extra, and `chromium` on PATH. Every picture is of a fight that was played.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

IMAGES = Path(__file__).with_name("images")
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
GUTTER = 24
OPENING_IN_THE_CRYPT = {
    "Wynn": "move c3 east",
    "Sefa": "move c5 east",
    "Husk 1": "move f3 west",
    "Husk 2": "move f5 west",
    "Hound": "wait",
    "Archer": "wait",
    "Pikeman": "heavy",
}

Table = dict[str, Any]


class Studio:
    def __init__(self, browser: Browser, host_link: str) -> None:
        self._browser = browser
        self._url, _, self._token = host_link.partition("/enter#")
        headers = {"Authorization": f"Bearer {self._token}"}
        self._api = httpx.Client(base_url=self._url, headers=headers, timeout=300, trust_env=False)

    def stage(self, example: str, ready: Callable[[Table], bool], **seats: str) -> str:
        """Play a fight until it is `ready` or over, and return its page's address."""
        request = {"example": example, "seed": 1, **({"seats": seats} if seats else {})}
        table = self._api.post("/api/tables", json=request).json()
        api = f"/api/tables/{table['table']}"
        while not (table := self._api.get(api).json())["over"]:
            if not table["prompts"]:
                time.sleep(0.1)
            elif ready(table):
                break
            else:
                prompt = table["prompts"][0]
                best = self._api.get(f"{api}/advice").json()[str(prompt["seat"])]["actions"][0]
                answer = {"prompt": prompt["id"], "action": best["action"]}
                self._api.post(f"{api}/answers", json=answer)
        return f"/t/{table['table']}"

    def order(self, example: str, plans: dict[str, str]) -> str:
        """Play one round of these plans, and return the page's address."""
        request = {"example": example, "options": {"bots_paused": True}}
        table = self._api.post("/api/tables", json=request).json()
        api = f"/api/tables/{table['table']}"
        for prompt in table["prompts"] + self._api.get(f"{api}/controls").json()["bot_prompts"]:
            answer = {
                "prompt": prompt["id"],
                "action": plans[table["seats"][prompt["seat"]]["name"]],
            }
            self._api.post(f"{api}/answers", json=answer).raise_for_status()
        self._api.patch(f"{api}/options", json={"bots_paused": False})
        return f"/t/{table['table']}"

    def visit(self, address: str, shows: str, device: Any = DESKTOP, theme: Any = "light") -> Page:
        page = self._browser.new_page(**device, color_scheme=theme, reduced_motion="reduce")
        page.set_default_timeout(300_000)
        page.goto(f"{self._url}/enter#{self._token}")
        page.wait_for_selector(".games")
        page.goto(self._url + address)
        page.wait_for_selector(shows)
        return page


@contextmanager
def server() -> Iterator[str]:
    """The host's link to a server that keeps its fights in a folder of its own."""
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "tiltyard", "serve", "--no-browser", "--port", "0"]
        environment = {**os.environ, "TILTYARD_DATA": data}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as run:
            assert run.stdout
            try:
                yield next(line for line in run.stdout if "#" in line).strip()
            finally:
                run.terminate()


def save(name: str, *pages: Page) -> None:
    """Several pages go side by side."""
    shots = [Image.open(io.BytesIO(page.screenshot())) for page in pages]
    width, height = shots[0].size
    sheet = Image.new("RGB", (len(shots) * (width + GUTTER) - GUTTER, height), "#8f7a55")
    for place, (shot, page) in enumerate(zip(shots, pages, strict=True)):
        sheet.paste(shot, (place * (width + GUTTER), 0))
        page.close()
    sheet.save(IMAGES / name, optimize=True)
    print(IMAGES / name)


def hit_or_hold(table: Table) -> bool:
    return table["rounds"] > 1 and table["prompts"][0]["actions"][0]["action"] == "hit"


def take_all(studio: Studio) -> None:
    advised = "#advice details"
    save("home.png", studio.visit("/", ".games"))
    save("bleak.png", studio.visit(studio.stage("bleak", hit_or_hold), advised))

    battle = studio.order("crypt-ambush", OPENING_IN_THE_CRYPT)
    page = studio.visit(battle, advised, theme="dark")
    page.locator('[data-action="light"]').hover()
    save("kharon.png", page)

    duel = studio.stage("bravo", lambda table: False, Iris="aggressive", Otto="cautious")
    page = studio.visit(f"{duel}/review", "#steps [aria-current]")
    with page.expect_response("**/review/*"):
        page.locator("#steps button").nth(8).click()
    page.wait_for_timeout(500)
    save("review.png", page)

    lines = studio.stage("serket", lambda table: len(table["log"]) > 2)
    row = studio.stage("total-effect", lambda table: table["rounds"] > 1)
    phones = [(lines, "light"), (battle, "dark"), (row, "light")]
    pages = [studio.visit(fight, advised, PHONE, theme) for fight, theme in phones]
    for page in pages:
        page.evaluate("document.querySelector('.billing .row').scrollIntoView()")
    save("phones.png", *pages)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with server() as host_link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        take_all(Studio(browser, host_link))


if __name__ == "__main__":
    main()
