"""The workbench, from an encounter to a result."""

from playwright.sync_api import expect

from browser.browsing import (
    PHONE,
    SHORT_DUEL,
    assert_accessible,
    assert_fits,
    downloaded,
    set_number,
)
from tiltyard.files.folders import data_folder

WHILE_IT_YIELDS_TO_OTHERS_MS = 180_000


def test_an_author_uploads_an_encounter_and_sweeps_it_on_a_phone(yard):
    page = yard.host(device=PHONE)
    page.get_by_role("link", name="Workbench").click()
    page.wait_for_url("**/workbench*")
    page.get_by_role("button", name="Sweep").click()
    form = page.get_by_role("form", name="Sweep")
    expect(form.get_by_label("From")).to_be_visible()
    file = {"name": "duel.toml", "mimeType": "text/plain", "buffer": SHORT_DUEL.encode()}
    page.get_by_label("Or upload a file").set_input_files(file)
    expect(form.get_by_label("What")).to_have_value("Wat.fight_dice")
    set_number(form.get_by_label("To", exact=True), "2")
    form.get_by_role("button", name="Vary something else").click()
    form.get_by_label("What").last.select_option("Joan.warmed_up")
    expect(form).to_contain_text("4 combinations")
    form.get_by_role("button", name="Run the sweep").click()

    chances = page.get_by_role("table", name="Chance that the “red” side wins")
    expect(chances).to_contain_text("87.0%", timeout=WHILE_IT_YIELDS_TO_OTHERS_MS)
    assert len(downloaded(page, "Spreadsheet (CSV)", "link").splitlines()) == 5
    assert_fits(page)
    assert_accessible(page)


WALL = """\
# One against one.
system = "bleak"
title = "The wall"
rules = { summons = false }
combatants = [
    { name = "Ash", side = "harbingers", loadout = "bulwark", hit_boxes = 1 },
    { name = "Hound", side = "foes" },
]
"""


def test_a_designer_passes_a_broken_encounter_finds_a_fix_and_saves_a_tuning(yard):
    folder = data_folder() / "encounters"
    folder.mkdir(parents=True)
    (folder / "a-broken.toml").write_text(WALL.replace('loadout = "bulwark"', 'items = ["gone"]'))
    (folder / "wall.toml").write_text(WALL)
    page = yard.host_at("/workbench?saved=a-broken")
    expect(page.locator("#trouble")).to_contain_text("'gone'")
    mend = page.get_by_role("link", name="Mend it in the builder")
    expect(mend).to_have_attribute("href", "/build/bleak?saved=a-broken")
    expect(page.locator("#encounter")).to_have_value("saved:wall")

    result, slow = page.locator("#result"), {"timeout": WHILE_IT_YIELDS_TO_OTHERS_MS}
    page.get_by_role("button", name="Write the report").click()
    expect(result).to_contain_text("cannot lose", **slow)
    page.get_by_role("button", name="Copy the verdict").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert len(page.evaluate("getSelection().toString()").strip().splitlines()) == 5
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the report").click()
    opened.value.get_by_role("button", name="Copy").first.click()
    expect(opened.value.get_by_role("button", name="Copied")).to_be_visible()
    opened.value.close()
    page.get_by_role("button", name="Search for a fix").first.click()
    expect(result).to_contain_text("“Block covers stumble” off", **slow)

    page.get_by_role("button", name="Tune").click()
    page.get_by_role("button", name="Find the nearest").click()
    expect(result.locator(".warning.answer")).to_contain_text("35 points too high", **slow)
    page.get_by_role("button", name="Save to my encounters").click()
    expect(page.locator("#encounter")).to_have_value("saved:the-wall-tuned")
    assert "# One against one." in (folder / "the-wall-tuned.toml").read_text()
    assert_accessible(page)
    yard.expect_errors("400")
