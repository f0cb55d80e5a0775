"""The editors."""

import re
import tomllib

from files.spreadsheets import xlsx
from playwright.sync_api import expect

from browser.browsing import PHONE, assert_accessible, assert_fits, downloaded, press


def square(page, name):
    """The middle of a square of the map, in the window."""
    page.locator("#board").scroll_into_view_if_needed()
    box = page.locator(".field-of-play").bounding_box()
    side = box["width"] / int(page.get_by_label("Width", exact=True).input_value())
    column, row = ord(name[0]) - ord("a"), int(name[1:]) - 1
    return box["x"] + (column + 0.5) * side, box["y"] + (row + 0.5) * side


def drag(page, start, end):
    page.mouse.move(*square(page, start))
    page.mouse.down()
    page.mouse.move(*square(page, end))
    page.mouse.up()


def test_an_encounter_is_mended_balanced_saved_and_played(yard):
    page = yard.host_at("/build/bleak", odds=True)
    hero = page.locator(".fighter").first
    boxes = hero.get_by_label("Hit boxes", exact=True)
    hero.get_by_label("Name").fill("<i>龍</i>")
    boxes.fill("lots")
    expect(boxes).to_have_accessible_description(re.compile("must be a whole number"))
    page.reload()
    expect(boxes).to_have_value("lots")

    chance = page.locator(".chances b").first
    boxes.fill("1")
    hero.get_by_label("Loadout").select_option("Bulwark")
    expect(chance).to_have_text("100%")
    expect(page.locator(".prospect")).to_have_text("A win, and <i>龍</i> never falls.")
    page.get_by_text("Your table’s pace").click()
    for step in ("roll", "decision"):
        page.get_by_label(f"A {step} (seconds)").fill("0")
        page.keyboard.press("Tab")
    expect(page.locator("#odds")).to_contain_text("About 0 minutes at the table")
    assert_accessible(page)
    expect(page.locator("#warnings")).to_contain_text("Stumble on purpose")
    hero.get_by_label("Loadout").select_option("Swift")
    expect(chance).to_have_text(re.compile(r"^\d\d\.\d%"))
    expect(page.locator("#method")).to_have_text("Exact")

    press(page, "Save")
    expect(page.locator("#news")).to_contain_text("Saved")
    page.goto(f"{yard.server.url}/build")
    page.locator("#upload").set_input_files({"name": "my.toml", "mimeType": "", "buffer": b"["})
    expect(page.locator("#news")).to_contain_text("my.toml: is not valid TOML")
    yard.expect_errors("400")
    page.locator("[data-play]").click()
    page.wait_for_selector("[data-connected]")
    assert page.get_by_text("<i>龍</i>").count() > 0


def test_a_weapon_is_forged_and_a_map_is_painted_by_mouse_and_keyboard(yard):
    page = yard.host_at("/content/kharon/weapons")
    page.wait_for_selector(".zone")
    press(page, "New")
    page.get_by_label("Name").fill("Flail of dusk")
    press(page, "Add Weapon art")
    expect(page.locator(".zone .lit")).to_have_count(3)
    page.get_by_label("Rear").check()
    expect(page.locator(".zone .lit")).to_have_count(6)
    press(page, "Save")
    expect(page.locator("#news")).to_contain_text("Saved")
    assert_accessible(page)

    page.goto(f"{yard.server.url}/build/kharon")
    page.locator(".fighter > summary").first.click()
    page.get_by_label("Weapon", exact=True).first.select_option("Flail of dusk")
    drag(page, "b4", "b2")
    page.locator("#board").press("Space")
    press(page, "Wall")
    drag(page, "d1", "d3")
    press(page, "Obstacle")
    for key in ("ArrowDown", "ArrowDown", "Space", "Shift+ArrowLeft"):
        page.locator("#board").press(key)
    written = tomllib.loads(downloaded(page, "TOML"))
    assert written["map"].split()[:5] == [*["...#..."] * 3, ".......", "..oo..."]
    maren = written["combatants"][0]
    assert (maren["at"], maren["facing"]) == ("b2", "south")
    assert maren["weapon"]["art"]["zones"] == ["front", "rear"]
    assert_accessible(page)


def test_a_guest_on_a_phone_keeps_a_character_and_brings_it(yard):
    table = yard.start(example="kharon", seats={"Oswin": "open"})
    guest = yard.guest(f"{yard.server.url}/t/{table}", "Ann", "1")
    guest.set_viewport_size(PHONE["viewport"])
    guest.goto(f"{yard.server.url}/characters?table={table}")
    guest.get_by_label("Name", exact=True).fill("Brand")
    guest.get_by_label("Keep to a budget of").check()
    guest.get_by_label("Vitality", exact=True).fill("32")
    expect(guest.locator(".foremost dd").first).to_have_text("48")
    press(guest, "Bring to the table")
    expect(guest.locator("#approval .notice")).to_contain_text("2 over the budget")
    guest.get_by_label("Vitality", exact=True).fill("30")
    press(guest, "Bring to the table")
    expect(guest.locator("#approval summary")).to_contain_text("Ann brings Brand (120 points)")
    guest.reload()
    expect(guest.locator("#documents")).to_have_text("Brand")
    assert_fits(guest)
    assert_accessible(guest)

    host = yard.host_at(f"/characters?table={table}")
    host.on("dialog", lambda dialog: dialog.accept())
    press(host, "Begin a new fight with them")
    host.wait_for_selector("[data-connected]")
    seat = yard.api.get(f"/api/tables/{table}").json()["seats"][1]
    assert (seat["name"], seat["status"]["hp"], seat["person"]) == ("Brand", 45, 1)


def test_a_sheet_of_a_workbook_joins_an_encounter(yard):
    page = yard.host_at("/build/kharon")
    rows = ["Name", "Side", "Monster", "Count", "HP"], ["Húsk", "dead", "Husk", 2, "9"]
    book = {"name": "foes.xlsx", "mimeType": "application/zip"}
    with page.expect_file_chooser() as chooser:
        press(page, "Add from a spreadsheet")
    chooser.value.set_files({**book, "buffer": xlsx(["name"], ["Rat"], Tower=rows)})
    page.select_option("#roster-sheet", "Tower")
    expect(page.locator("#roster-rows")).to_contain_text("Húsk")
    press(page, "Add 1 row")
    expect(page.locator("#roster-news")).to_contain_text("Took 1 row from foes.xlsx")
    expect(page.locator(".fighter summary b").last).to_have_text("Húsk 2")
    husks = tomllib.loads(downloaded(page, "TOML"))["combatants"][2:]
    assert [one["hp"] for one in husks] == [9, 9]
    assert len({one["at"] for one in husks}) == 2
