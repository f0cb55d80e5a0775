"""Everybody at a journey's table follows it, and sees its story."""

from playwright.sync_api import expect
from web.parties import Player, ok
from web.test_journey_tables import write_road
from web.test_journeys import correct

from browser.browsing import PHONE, assert_accessible, assert_fits, press, set_number


def test_a_guest_follows_from_the_road_the_table_and_a_review(yard):
    def go_on():
        return ok(yard.api.post(f"/api/journeys/{journey}/fights", json={"friends": True}))["table"]

    def win():
        return ok(master.post("/corrections", text="gm remove Foe"))["fight"]

    write_road()
    journey = ok(yard.api.post("/api/journeys", json={"name": "way"}))["id"]
    master = Player(yard.api, go_on())
    ok(master.call("PATCH", "/options", advice=False, max_states=0))
    guest = yard.guest(f"{yard.server.url}/t/{master.table}", "Jo", "Bo (“harbingers” side)")
    guest.set_viewport_size(PHONE["viewport"])

    guest.get_by_role("link", name="Road").click()
    expect(guest.locator("#ahead")).to_have_text("Gate")
    win()
    expect(guest.locator(".tale")).to_have_text("Victory: Gate.")
    go_on()
    expect(guest.locator("#fight h1")).to_have_text("Yard")

    win()
    go_on()
    expect(guest.locator("#story")).to_contain_text("Cold water.")
    expect(guest.locator("#story")).to_contain_text("Ash gains amber-tear")
    expect(guest.locator("#story")).to_be_in_viewport(ratio=1)
    assert_accessible(guest)
    guest.get_by_role("button", name="To the fight").click()
    guest.reload()
    guest.wait_for_selector("[data-connected]")
    expect(guest.locator("#story")).to_be_hidden()

    guest.get_by_role("link", name="Road").click()
    guest.get_by_role("link", name="Look back at Gate").click()
    expect(guest.get_by_role("link", name="Back to the road")).to_be_visible()
    ok(master.post("/fights"))
    guest.locator("#moved-on").get_by_role("link").click()
    guest.wait_for_selector("[data-connected]")

    last = win()
    expect(guest.locator("#arrived")).to_contain_text("The journey is over")
    assert yard.api.delete(f"/api/fights/{last}").is_success
    expect(guest.locator("#arrival")).to_have_text("Journey's end")
    assert_fits(guest)


def test_a_generated_journey_is_listed_at_once_with_its_difficulty(yard):
    page = yard.host_at("/journeys")
    page.get_by_label("Difficulty").select_option("gentle")
    set_number(page.get_by_label("Stretches"), "1")
    expect(page.get_by_label("Seed")).to_have_value("")
    page.get_by_label("Seed").fill("2")
    page.get_by_role("button", name="Make it").click()
    expect(page.locator("#cards article", has_text="to be gentle")).to_contain_text("yours")


def test_a_journey_is_written_and_played_in_the_browser(yard):
    page = yard.host_at("/journeys/edit/bleak")
    page.wait_for_selector("#preview article")
    page.click("#new")
    page.fill("#f-name", "The <b>short</b> way")
    page.fill("#f-about", "Two\nlines")
    page.click("#add-find")
    page.get_by_label("Add to or remove from the gains").select_option("items")
    expect(page.locator("#faults")).to_contain_text("no fight follows this find")
    page.click("#add-fight")
    page.click("#set-out")

    expect(page.locator("h1")).to_have_text("The <b>short</b> way")
    expect(page.locator(".news")).to_contain_text("Two lines")
    assert_accessible(page)
    press(page, "Fight")
    page.wait_for_selector("[data-connected]")
    table = page.url.rpartition("/")[2]
    assert yard.api.get(f"/api/tables/{table}").json()["options"]["pace"] > 0
    for seat in yard.api.get(f"/api/tables/{table}").json()["seats"][1:]:
        correct(yard.api, table, f"gm remove {seat['name']}")
    page.get_by_role("link", name="Back to the road").click()
    expect(page.locator(".news")).to_contain_text("gains amber-tear")
    expect(page.locator("[aria-current=step]")).to_contain_text("Another fight")
