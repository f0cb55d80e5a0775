"""An action's outcomes, as a preview in play and as the workbench's chart."""

from playwright.sync_api import expect

from browser.browsing import PHONE, action, assert_accessible, assert_fits, needs_touch


def test_resting_on_an_action_marks_what_it_would_do(yard):
    page = yard.host(yard.start(example="serket"))
    action(page, "battleaxe Gunner").hover()
    expect(page.locator("#piece-3 .foreseen")).to_have_text("−4.2 HP · falls 38%")
    expect(page.locator("#considering")).to_contain_text("Gunner: −4.2 HP, falls 38%")
    action(page, "battleaxe Halberd 1").hover()
    expect(page.locator(".foreseen")).to_have_text(["−3.7 HP"])


@needs_touch
def test_a_long_press_previews_an_action_that_one_tap_would_take(yard):
    table = yard.start(example="bravo", seats={"red": "host", "blue": "host"})
    page, before = yard.host(table, PHONE), yard.api.get(f"/api/tables/{table}").json()["moment"]
    button = action(page, "press 1")
    button.dispatch_event("pointerdown", {"pointerType": "touch"})
    expect(page.locator("#confirm")).to_contain_text("−1 Poise 50%")
    button.dispatch_event("click", {"detail": 1})
    assert yard.api.get(f"/api/tables/{table}").json()["moment"] == before
    page.locator("#confirm").tap()
    expect(page.locator("body")).not_to_have_attribute("data-moment", before)


def test_the_workbench_charts_an_action_after_a_script_on_a_phone(yard):
    page = yard.host_at("/workbench?example=serket&tool=outcomes", PHONE)
    form = page.get_by_role("form", name="Outcomes")
    expect(form.get_by_role("combobox")).to_have_value("Fighter: battleaxe Halberd 1")
    form.get_by_text("Later in the fight").click()
    form.get_by_role("textbox").fill("Fighter: battleaxe Halberd 1\nroll 1 1 1\nroll 1 1 1")
    form.get_by_role("textbox").blur()
    form.get_by_role("combobox").select_option("Black Mage: fireball Gunner")
    form.get_by_role("button", name="Chart the outcomes").click()
    expect(page.get_by_role("table", name="Gunner · HP · mean −4.24")).to_contain_text("38.0%")
    assert_fits(page)
    assert_accessible(page)
