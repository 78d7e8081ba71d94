"""One's own cards and the choice at hand are in sight, and say what matters."""

import pytest
from browser import LAPTOP, PHONE, SMALL_PHONE
from playwright.sync_api import expect
from positions import OUT_OF_SIGHT, SHOW, choices_of_first_seat

import cardclash

SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *")]
  .filter((node) => node.checkVisibility())
  .filter((node) => [...node.childNodes].some((each) => each.nodeType === 3 && each.data.trim()))
  .map((node) => parseFloat(getComputedStyle(node).fontSize)))"""


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_nothing_needs_scrolling(visit, viewport):
    page = visit(viewport=viewport).page
    page.wait_for_selector(".tile")
    for game in cardclash.games():
        for table in choices_of_first_seat(game, seeds=1, most=22):
            page.evaluate(SHOW, table)
            assert page.evaluate(OUT_OF_SIGHT) == [], table["title"]


def test_on_a_phone_the_targets_of_three_opponents_are_in_sight(visit):
    page = visit(viewport=PHONE).page
    page.wait_for_selector(".tile")
    tables = choices_of_first_seat("podmobs", seeds=1, most=20, players=4)
    attacks = [
        (each, move) for each in tables for move in each["moves"] if move["verb"] == "Attack"
    ]
    for table, move in (attacks[0], attacks[-1]):
        page.evaluate(SHOW, table)
        page.click(f"[data-card={move['clicks'][0]}]")
        assert page.evaluate(OUT_OF_SIGHT) == []


def test_a_small_phone_needs_no_small_print_and_no_sideways_scrolling(visit):
    person = visit(viewport=SMALL_PHONE)
    page = person.page

    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= SMALL_PHONE["width"]
        assert page.evaluate(SMALLEST_TEXT) >= 11

    for game in cardclash.games():
        person.choose(game)
        check()
    for game in cardclash.games():
        options = {"players": 4, "most": 15} if game == "podmobs" else {"most": 5}
        for table in choices_of_first_seat(game, seeds=1, **options):
            page.evaluate(SHOW, table)
            check()


def test_a_folded_card_opens_with_a_tap(visit):
    page = visit(viewport=PHONE).page
    page.wait_for_selector(".tile")
    picking = next(each for each in choices_of_first_seat("podmobs") if "item" in each["prompt"])
    page.evaluate(SHOW, picking)
    page.locator("#felt > .side .unfold").last.click()
    expect(page.locator("#pile")).to_contain_text("Ability")


def test_on_a_phone_the_mob_that_was_hit_stays_in_view(visit):
    person = visit(viewport=SMALL_PHONE)
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#prompt:has-text('Attack with a mob')")
    page.select_option("#pace", "300")
    for _ in range(2):
        page.locator("#felt > .side button.card").first.click()
        target = page.locator(".opponents .target").first
        struck = target.get_attribute("data-card")
        person.click(target)
        person.await_turn()
        if "takes" in page.inner_text("#news"):
            break
    expect(page.locator("#news")).to_contain_text("takes")
    expect(page.locator(f"[data-card={struck}]")).to_be_in_viewport(ratio=0.9)
