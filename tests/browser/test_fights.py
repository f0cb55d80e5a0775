"""Whole evenings at the table."""

import re

import pytest
from playwright.sync_api import expect

from browser.browsing import (
    DUEL,
    IN_FIREFOX,
    PHONE,
    action,
    answer,
    assert_accessible,
    assert_fits,
    kharon,
    needs_touch,
    play_out,
    point_at_arrow,
    word,
)

MARKUP = '<img src=x onerror="alert(1)">&amp;'
ONE_HIT_WINS = {"Iris.fight_dice": 1, "Otto.fight_dice": 1}
OPEN_SEATS = {"North": "host", "East": "open", "South": "open", "West": "open"}


def open_dialog(page, name):
    page.locator(f'.title-bar [data-open="{name}"]').click()
    return page.locator("dialog[open]")


@pytest.mark.parametrize(
    ("request_", "preferred", "drawn"),
    [
        ({"example": "bleak"}, ("double-down", "hold"), ".cloth .throw .die"),
        ({"example": "bravo"}, ("strike",), ".throw .die"),
        ({"example": "serket"}, ("quake",), ".die.chosen"),
        (
            {"example": "total-effect", "seats": {"Ranger": "host", "Brute": "aggressive"}},
            ("stay",),
            ".die.chosen",
        ),
        ({"encounter": DUEL, "seats": {"Ada": "host", "Bo": "aggressive"}}, ("light",), ".fallen"),
    ],
    ids=["bleak", "bravo", "serket", "total-effect", "kharon"],
)
def test_a_whole_fight(yard, request_, preferred, drawn):
    table = yard.start(**request_, options={"advice": False, "max_states": 2000})
    page = yard.host(table, color_scheme="dark")
    page.wait_for_selector("[data-prompt]")
    assert_accessible(page)
    play_out(page, *preferred)
    ended = yard.api.get(f"/api/tables/{table}").json()
    assert ended["over"]
    expect(page.locator("#question")).to_contain_text(ended["winner"] or "Nobody")
    expect(page.locator("#announcements")).to_contain_text(ended["log"][-1]["text"].rstrip("."))
    expect(page.locator(f"#board {drawn}").first).to_be_visible()


def test_from_the_home_page_to_a_fight_and_back(yard):
    page = yard.host()
    assert_accessible(page)
    card = page.get_by_role("form", name="Bravo Combat")
    card.get_by_label("Encounter").select_option("old-master")
    title = card.locator("option:checked").inner_text()
    card.get_by_role("button", name="Fight a bot").click()
    expect(page.locator("#advice")).to_contain_text("exact")
    address = page.url
    advice = yard.api.get(f"/api/tables/{address.rpartition('/')[2]}/advice").json()["0"]
    for one in advice["actions"]:
        expect(action(page, one["action"])).to_contain_text(f"{one['score']:.1%}")
    assert_accessible(page)

    rules = open_dialog(page, "rules")
    expect(rules).to_contain_text("key-of-geo.blogspot.com")
    expect(rules.locator("p .ruling").first).to_contain_text("Ruling")
    assert_accessible(page)

    page.goto(yard.server.url)
    expect(page.get_by_role("link", name=f"Resume {title}")).to_have_js_property("href", address)
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name=f"Delete {title}").click()
    expect(page.get_by_role("link", name=f"Resume {title}")).to_have_count(0)


def test_four_browsers_plan_in_secret(yard):
    encounter = kharon(
        ("North", "one", "d3", "south"),
        ("East", "one", "f4", "west"),
        ("South", "two", "d5", "north"),
        ("West", "two", "a1", "east"),
    )
    table = yard.start(encounter=encounter, seats=OPEN_SEATS)
    north, link = yard.host(table), f"{yard.server.url}/t/{table}"
    east = yard.guest(link, "Eve", "1")
    south = yard.guest(link, "Sam", "2")
    west = yard.guest(link, "Wes", "3")

    def seen_by_north_once_east_seals(plan):
        action(east, plan).click()
        expect(north.locator("#piece-1")).to_contain_text("ready")
        seen = north.locator("#fight").inner_html()
        east.reload()
        expect(east.locator(".sealed")).to_contain_text(plan)
        east.get_by_role("button", name="Withdraw").click()
        expect(north.locator("#piece-1")).to_contain_text("planning")
        return seen

    assert seen_by_north_once_east_seals("heavy") == seen_by_north_once_east_seals("wait")

    word(west, "b2").click()
    point_at_arrow(west, "south").click()
    for page, plan in ((north, "light"), (east, "wait"), (south, "heavy")):
        action(page, plan).click()
    for page in (north, east, south, west):
        expect(page.get_by_role("img", name="West at b2, facing south")).to_be_visible()
        expect(page.locator("#piece-2")).to_contain_text("heavy goes off this round")
        expect(page.locator("#threats rect").first).to_be_visible()

    for _ in range(6):
        snapshot = yard.api.get(f"/api/tables/{table}").json()
        waiting = [seat["seat"] for seat in snapshot["seats"] if seat["waiting"]]
        for page in ((north, east, south, west)[seat] for seat in waiting):
            expect(page.locator("#heading")).to_contain_text(f"Round {snapshot['rounds']}")
            if page is west and snapshot["rounds"] == 2:
                word(west, "c3").click()
                answer(west, point_at_arrow(west, "east").click)
            else:
                answer(page, action(page, "light").click)
    winner = yard.api.get(f"/api/tables/{table}").json()["winner"]
    for page in (north, east, south, west):
        expect(page.locator("#question")).to_contain_text(f"“{winner}”" if winner else "Nobody")


def test_a_guest_plays_through_a_reverse_proxy(yard, proxy):
    table = yard.start(
        example="bravo", settings=ONE_HIT_WINS, seats={"Iris": "open", "Otto": "aggressive"}
    )
    host = yard.host(table)
    seats = open_dialog(host, "seats")
    link = seats.get_by_role("textbox", name="The guests' link").input_value()
    assert link == f"{proxy.url}/t/{table}"
    expect(seats.get_by_role("img", name="guests")).not_to_have_js_property("naturalWidth", 0)
    guest = yard.guest(link, "Remote", "0")
    expect(seats.get_by_label("Who plays Iris").locator(":checked")).to_have_text("Remote")
    assert_accessible(host)
    expect(guest.locator('[data-open="tools"]')).to_have_count(0)
    play_out(guest, "strike")
    winner = yard.api.get(f"/api/tables/{table}").json()["winner"]
    for page in (host, guest):
        expect(page.locator("#question")).to_contain_text(f"Victory for the “{winner}” side")
    expect(guest.locator("#question .badge")).to_have_text(
        "you win" if winner == "red" else "you lose"
    )
    assert any("/socket" in request for request in proxy.requests)


@needs_touch
def test_a_phone_previews_before_it_acts(yard):
    table = yard.start(encounter=DUEL, seats={"Ada": "host", "Bo": "open"})
    page = yard.host(table, PHONE)
    assert_fits(page)
    action(page, "light").tap()
    expect(page.locator("#board .considered .lit")).to_be_visible()
    assert yard.api.get(f"/api/tables/{table}").json()["plans"] == []
    word(page, "b3").tap()
    point_at_arrow(page, "west").tap()
    page.get_by_role("button", name="Confirm move b3 west").tap()
    expect(page.locator(".sealed")).to_contain_text("move b3 west")
    assert_accessible(page)
    for example in ("bleak", "bravo", "serket", "total-effect"):
        page.goto(f"{yard.server.url}/t/{yard.start(example=example)}")
        assert_fits(page)
    for address in ("/", "/rules/kharon"):
        page.goto(yard.server.url + address)
        assert_fits(page)


def test_the_keyboard_alone_moves_a_token_and_zoom_outlasts_a_push(yard):
    page = yard.host(yard.start(encounter=DUEL, seats={"Ada": "host", "Bo": "open"}))
    whole = page.locator(".map").get_attribute("viewBox")
    page.get_by_role("button", name="Zoom in").press("Enter")
    page.keyboard.press(page.locator('[data-group="move"]').get_attribute("aria-keyshortcuts"))
    for key in ["ArrowUp"] * 2 + ["ArrowLeft"] * 4 + ["Enter", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".sealed")).to_contain_text(re.compile(r"move [ab][23] south"))
    expect(page.locator("#turn")).to_be_focused()
    assert page.locator(".map").get_attribute("viewBox") != whole


@pytest.mark.skipif(IN_FIREFOX, reason="Playwright cannot turn motion on for one page in Firefox.")
def test_a_round_is_animated_even_if_the_next_plan_is_sealed_at_once(yard):
    table = yard.start(encounter=DUEL, seats={"Ada": "host", "Bo": "open"})
    page = yard.host(table, reduced_motion="no-preference")
    action(yard.guest(page.url, "Bea", "1"), "wait").click()
    answer(page, action(page, "light").click)
    action(page, "wait").click()
    expect(page.locator("#piece-0")).to_contain_text("ready")
    expect(page.locator(".blows")).to_have_css("animation-name", "blow")


def test_real_dice_a_double_click_and_focus(yard):
    table = yard.start(example="lone-warden", options={"advice": False, "typed_dice": True})
    page = yard.host(table)
    faces = page.locator("[name=faces]")
    faces.fill("2 7")
    faces.press("Enter")
    expect(page.locator(".turn [role=alert]")).to_contain_text("has no 7")
    yard.expect_errors("400")
    faces.fill("2 1")
    faces.press("Enter")
    expect(page.locator(".cloth .throw .meter b").first).to_have_text("3")
    expect(faces).to_be_focused()
    expect(faces).to_have_value("")
    page.get_by_role("button", name="Roll for me").click()
    action(page, "no-move").wait_for()
    yard.api.patch(f"/api/tables/{table}/options", json={"typed_dice": False})
    action(page, "no-move").dblclick(delay=100)
    yard.expect_errors("409")
    answer(page, lambda: action(page, "hit").press("Enter"))
    expect(action(page, "hit")).to_be_focused()
    expect(page.locator("#log .choice")).to_have_text([re.compile("no-move"), re.compile("hit")])


def test_review_then_rematch(yard):
    table = yard.start(example="bravo", settings=ONE_HIT_WINS)
    page = yard.host(table)
    play_out(page, "strike")
    page.get_by_role("link", name="Review").click()
    review = yard.api.get(f"/api/tables/{table}/review").json()
    expect(page.locator(".review-summary")).to_contain_text(review["summary"])
    expect(page.locator("#steps button")).to_have_count(len(review["steps"]) + 1)
    page.wait_for_load_state()  # Its script comes later than its text.
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text(review["steps"][0]["what"])
    page.get_by_role("slider").press("End")
    expect(page.locator("#board")).to_contain_text("victorious")
    expect(page.locator("#board .piece.out")).to_have_count(1)
    assert_accessible(page)
    page.get_by_role("link", name="Back to the table").click()
    page.wait_for_selector("[data-connected]")
    first = page.locator("#question").get_attribute("data-fight")
    with page.expect_navigation():
        page.get_by_role("button", name="Rematch").click()
    expect(page.locator("#question")).not_to_have_attribute("data-fight", first)
    # A rematch has fresh dice, so the bot may move first and win at once.
    expect(page.locator("#question")).to_contain_text(re.compile("your move|Victory"))


def test_names_stay_text(yard):
    combatants = [{"name": MARKUP, "side": "<b>one"}, {"name": "Íñigo 龍", "side": "</ul>'two"}]
    frail = [{**one, "fight_dice": 1} for one in combatants]
    encounter = {"system": "bravo", "title": MARKUP, "combatants": frail}
    table = yard.start(encounter=encounter)
    yard.api.post(f"/api/tables/{table}/guests", json={"name": MARKUP})
    page = yard.host(table)
    for name in ("seats", "sheets", "tools"):
        expect(open_dialog(page, name)).to_contain_text(MARKUP)
        page.keyboard.press("Escape")
    play_out(page, "strike")
    for address in (page.url, f"{page.url}/review", yard.server.url):
        expect(page.locator("img[src=x]")).to_have_count(0)
        page.goto(address)
        expect(page.locator("main")).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
