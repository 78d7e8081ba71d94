"""Clicks and keys make the moves that were meant, and no others."""

import pytest
from browser import PROGRAMS, served
from playwright.sync_api import expect

SLOW = 1800
#: On the page's own clock, so that a busy machine cannot stretch the gaps.
KEEP_CLICKING = """async ([x, y]) => {
  for (const clientX of [x, x + 20, x - 20, x + 20]) {
    const click = new MouseEvent("click", { bubbles: true, detail: 1, clientX, clientY: y });
    document.elementFromPoint(clientX, y).dispatchEvent(click);
    await new Promise((wake) => setTimeout(wake, 400));
  }
}"""
THREE_CLICKS = """
from dataclasses import replace
from cardclash.envs.combat import COMBAT
from cardclash.envs.contract.scene import Face, Zone

def scene(state, options, sight):
    plain = COMBAT.scene(state, options, sight)
    ways = [Face(f"way-{each}", f"Way {each}") for each in "ab"]
    ends = [Face(f"end-{each}", f"End {each}") for each in range(9)]
    moves = [
        replace(move, clicks=["way-a", "way-b", f"end-{move.action}"]) for move in plain.moves
    ]
    return replace(plain, centre=[Zone("Ways", ways), Zone("Ends", ends)], moves=moves)

LONG = replace(COMBAT, name="long", scene=scene, stage=None)
"""


@pytest.mark.parametrize("browser", PROGRAMS)
def test_the_space_bar_skips_and_never_chooses(visit, browser):
    person = visit(browser, pace=SLOW)
    page = person.page
    person.deal("podmobs", "random", "human")
    page.keyboard.press("Space")
    person.await_turn()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#felt button:focus")).to_have_count(1)
    for _ in range(3):
        page.keyboard.press("Space")
    page.wait_for_timeout(400)
    expect(page.locator("#log p", has_text="Red drafts")).to_have_count(0)


def test_clicks_that_skip_do_not_land_on_the_card_that_comes(visit):
    person = visit(pace=SLOW)
    page = person.page
    person.deal("podmobs", "random", "human")
    person.count_moves()
    box = page.locator(".centre .card").nth(4).bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.evaluate(KEEP_CLICKING, spot)
    assert person.await_turn() and person.moves_sent == []
    expect(page.locator(".settling")).to_have_count(0)
    page.mouse.click(*spot)
    expect(page.locator("#log p", has_text="Red drafts")).to_have_count(1)


def test_a_click_while_watching_skips_one_move(visit):
    person = visit(pace=SLOW)
    page = person.page
    person.deal("podmobs", "random", "random")
    page.click("#felt", position={"x": 3, "y": 3})
    page.wait_for_selector("#log p")
    page.wait_for_timeout(1000)
    assert page.locator("#log p").count() <= 3


def test_nothing_in_the_open_rules_reaches_the_game(person):
    page = person.page
    person.deal("warriors_tactical", seed=1)
    person.play(1)
    before = page.inner_text("#log")
    page.click("#rules-button")
    page.click("#rules-title")
    page.evaluate("document.activeElement.blur()")
    for key in ("h", "ArrowRight"):
        page.keyboard.press(key)
    for _ in range(3):  # It is held, and repeats.
        page.keyboard.down("Escape")
    page.wait_for_timeout(400)
    assert not page.locator("#rules").is_visible() and page.inner_text("#log") == before
    assert page.get_attribute("#hint-button", "aria-pressed") == "false"


def test_a_move_of_three_clicks_by_mouse_and_by_keys(visit, tmp_path):
    (tmp_path / "long.py").write_text(THREE_CLICKS)
    with served(tmp_path / "long.py") as address:
        person = visit(at=address)
        page = person.page
        person.deal("long", "human", "random", seed=2)
        person.await_turn()
        person.count_moves()
        for name in ("Way a", "Way b"):
            page.locator("#felt button", has_text=name).click()
        page.keyboard.press("Escape")
        expect(page.locator(".target:focus")).to_have_text("Way b")
        page.keyboard.press("Enter")
        for _ in range(3):
            page.keyboard.press("ArrowRight")
            expect(page.locator(".target:focus")).to_contain_text("End")
        assert person.moves_sent == []
        page.keyboard.press("Enter")
        expect(page.locator("#log .news").first).to_contain_text("Blue")
        person.page.close()
