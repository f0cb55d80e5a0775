"""A published page in Chromium: what it fetches, and how long a reader waits."""

import gzip
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from figures import Figure
from playwright.sync_api import sync_playwright
from processes import TILTYARD

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser.browsing import PHONE, hurry_the_bots
from browser.static_site import Quiet, hosted, pyodide_from_npm

STARTS, CLICKS, PLANS = 3, 60, 25
CHOICE, ODDS = "[data-connected] [data-prompt]", "#advice .badge"
WATCH_THE_START = f"""
  window.seen = [];
  const watch = new MutationObserver(() => {{
    while (document.querySelector({["#loading", CHOICE, ODDS]}[seen.length])) {{
      if (seen.push(performance.now() / 1000) === 3) return watch.disconnect();
    }}
  }});
  watch.observe(document, {{ subtree: true, childList: true, attributes: true }});
"""
# The clock is the page's own. It stops at the frame that first shows the next question.
TIMED_CLICK = """async () => {
  const asked = () => document.querySelector("[data-prompt], #ending");
  const frame = () => new Promise(requestAnimationFrame);
  while (!document.querySelector("[data-connected]")) await frame();
  const before = asked().dataset.prompt;
  const buttons = document.querySelectorAll("#suggested button, #actions button");
  const began = performance.now();
  ([...buttons].find((one) => /hold|light/.test(one.dataset.action)) ?? buttons[0]).click();
  while (!asked() || asked().dataset.prompt === before) {
    if (performance.now() - began > 60_000) throw new Error("The click was never answered.");
    await frame();
  }
  return performance.now() - began;
}"""


@contextmanager
def opened(playwright, profile, address):
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with playwright.chromium.launch_persistent_context(
        profile, executable_path=path, args=["--disable-gpu"], reduced_motion="reduce", **PHONE
    ) as browser:
        browser.set_default_timeout(120_000)
        browser.add_init_script(WATCH_THE_START)
        (page := browser.new_page()).goto(address, wait_until="commit")
        yield page


def start(playwright, profile, address):
    with opened(playwright, profile, address) as page:
        page.wait_for_function("seen.length === 3", polling=500)
        page.wait_for_timeout(3000)  # Compiled code is kept once the page is at rest.
        return page.evaluate("seen")


def clicks(page, count, after):
    times = []
    while len(times) < count:
        if page.wait_for_selector(f"{after}, #ending").get_attribute("id") == "ending":
            page.get_by_role("button", name="Rematch").press("Enter")
            page.wait_for_selector("#ending", state="detached")
        else:
            times.append(page.evaluate(TIMED_CLICK))
    return times


def figures():
    fetched = set()

    class Counting(Quiet):
        def send_head(self):
            fetched.add(Path(self.translate_path(self.path)))
            return super().send_head()

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        if (runtime := pyodide_from_npm(folder)) is None:
            yield Figure("A published page: it needs npm", "skipped")
            return
        for name in ("two-at-the-gate", "ashen-duel"):
            command = ["publish", name, "--runtime", runtime, "--no-report", "-o", folder / name]
            subprocess.run([*TILTYARD, *command], check=True, stdout=subprocess.DEVNULL)
        with hosted(folder, Counting) as host:
            bleak, profiles = (
                f"{host}/two-at-the-gate/index.html",
                [folder / str(n) for n in range(STARTS)],
            )
            runs = [[start(playwright, one, bleak) for _ in range(2)] for one in profiles]
            size = sum(len(gzip.compress(one.read_bytes(), 6)) for one in fetched if one.is_file())
            yield Figure.at_most(
                "To fetch for one Bleak encounter, compressed", size / 1e6, 15, "MB"
            )
            for kind, target, waits in zip(
                ("cold", "warm"), (6, 3), zip(*runs, strict=True), strict=True
            ):
                screen, choice, odds = map(statistics.median, zip(*waits, strict=True))
                yield Figure.at_most(f"The first choice, after a {kind} start", choice, target, "s")
                yield Figure.of("  the first screen", screen, "s")
                yield Figure.of("  the odds beside it", odds, "s")
            with opened(playwright, profiles[0], bleak) as page:
                times = clicks(page, CLICKS, ODDS)
            yield Figure.at_most(
                "A click is answered, 95th percentile",
                statistics.quantiles(times, n=20)[-1],
                150,
                "ms",
            )
            yield Figure.of("  median", statistics.median(times), "ms")
            with opened(playwright, folder / "kharon", f"{host}/ashen-duel/index.html") as page:
                page.wait_for_selector(ODDS)
                # A round in which the reader has no choice is otherwise held, for them to watch.
                hurry_the_bots(page)
                times = clicks(page, PLANS, CHOICE)
            yield Figure.at_most(
                f"A Kharon bot's plan, slowest of {PLANS}", max(times) / 1000, 1, "s"
            )
            yield Figure.of("  median", statistics.median(times) / 1000, "s")
