"""The page shows what happens."""

import re

from browser import MARKUP, SEAT_LIKE
from playwright.sync_api import expect
from positions import SHOW, as_sent

from cardclash import load_agent
from cardclash.envs.registry import set_up
from cardclash.play import Match

FAST = 300


def test_a_bout_is_played_out_on_two_cards_and_leaves_its_cause(visit):
    person = visit(pace=FAST)
    page = person.page
    person.deal("pokewar_tactical", "human", "champion", seed=3)
    for selector in (".centre [data-card^=fighter] .name", "#bar.playing #news > :last-child"):
        person.watch(selector)
    person.play(1)
    assert any(len(names) == 2 for names in person.seen(".centre [data-card^=fighter] .name"))
    assert len({line for (line,) in person.seen("#bar.playing #news > :last-child")}) >= 4
    expect(page.locator("#news")).to_contain_text(re.compile("(Winner|Loser) pile"))
    fallen = page.locator(".centre .dim .tag").first
    expect(fallen).to_have_text(re.compile("Fell to|Weak to|Resisted by"))
    expect(page.locator(".centre")).to_contain_text("/30 bouts without a loss")
    page.locator(".opponents .peek").first.click()
    expect(page.locator("#pile")).to_contain_text("The whole list")


def test_damage_and_dice_stay_on_screen_with_hints_on_and_the_fallen_stay_too(visit):
    person = visit(pace=FAST)
    page = person.page
    person.deal("dice_duel_tactical", "human", "champion", seed=5)  # A short first duel.
    page.click("#hint-button")
    for selector in (".change", ".hurt", ".rolling"):
        person.watch(selector)
    person.play_until(".zone:has-text('Last duel')")
    assert all(len(person.seen(each)) > 5 for each in (".change", ".hurt", ".rolling"))
    last = page.locator(".zone", has_text="Last duel")
    assert sorted(last.locator(".tag").all_inner_texts()) == ["Knocked out", "Won"]


def test_the_last_battle_keeps_its_working_and_its_winner_beside_the_shapes(person):
    page = person.page
    person.deal("warriors", "human", "champion", seed=1)
    person.play_until(".centre:has(.won):has([data-card^=shape])")
    for working in page.locator(".working").all_inner_texts():
        terms, total = working.replace(" (spell)", "").replace("×", "*").split(" = ")
        assert eval(terms) == int(total)
    expect(page.locator(".working")).to_have_count(2)


def test_an_opponents_deck_does_not_promise_cards_that_may_be_in_their_hand(person):
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#title:has-text('round 1')")
    deck = page.locator(".opponents .zone", has_text="Deck")
    expect(deck).not_to_contain_text("Cards to draw")
    deck.locator(".peek").click()
    expect(page.locator("#pile h2")).to_have_text(["In the deck or the hand"])


def test_those_who_are_out_are_marked(person):
    setup, specs = set_up("podmobs", players=3), ["heuristic", "random", "random"]
    match = Match(setup, [load_agent(spec, setup, 1) for spec in specs], specs, seed=1)
    match.let_agents_move()
    person.page.wait_for_selector(".tile")
    person.page.evaluate(SHOW, as_sent(match.scene(0)))
    expect(person.page.locator(".side.out", has_text="Out")).to_have_count(2)


def test_names_stay_text_and_stay_names(person):
    page = person.page
    person.deal("podmobs", "human", "human")
    for name, side in ((MARKUP, "Blue"), (SEAT_LIKE, "Red")):
        page.locator("#felt button.card", has_text=name).click()
        expect(page.locator("#log")).to_contain_text(f"{side} drafts {name}.")
    assert page.locator("img[src=x]").count() == 0
