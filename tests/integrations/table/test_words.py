"""The page says what can be done, and what was done, in words that fit."""

import re

from playwright.sync_api import expect


def test_podmobs_says_what_can_be_done_and_lets_a_card_be_taken_back(person):
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1, rolls=True)
    expect(page.locator("#seat-rolls")).to_contain_text("Blue rolled highest, and is Player One")
    person.play_until("#prompt:has-text('swap a mob out')")
    page.locator("#felt > .side button.card").first.click()
    assert set(page.locator(".friendly .verb").all_inner_texts()) == {"Swap in"}
    assert set(page.locator(".target:not(.friendly) .verb").all_inner_texts()) == {"Attack"}
    page.keyboard.press("Escape")
    person.play_until("#felt button.card:has-text('Ability')")
    before = page.inner_text("#log"), page.inner_text("#felt")
    page.locator("#felt button.card", has_text="Ability").first.click()
    expect(page.locator("#prompt")).to_contain_text("Who casts")
    page.keyboard.press("Escape")
    expect(page.locator("#prompt")).not_to_contain_text("Who casts")
    assert (page.inner_text("#log"), page.inner_text("#felt")) == before


def test_an_empty_field_asks_only_for_a_summon(person):
    page = person.page
    person.make_forced_moves()
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#title:has-text('round 1')")
    empty_field = "#felt > .side .zone:has(h3:text-is('Field')):not(:has(.name))"
    person.play_until(empty_field, person.give_way)
    expect(page.locator("#prompt")).to_have_text("Your field is empty, so summon a reserve.")


def test_the_defence_roll_states_its_stakes(person):
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#buttons :text('Roll')", person.give_way)
    expect(person.page.locator("#prompt")).to_contain_text(re.compile(r"a \d makes it \d+"))


def test_combat_does_not_ask_for_an_attack_that_cannot_be_made(person):
    page = person.page
    person.make_forced_moves()
    person.deal("combat", "human", "champion", seed=1, hits_to_lose=5)
    person.play_until("#room:has(#buttons :text-is('Pass')):not(:has(#felt button.card))")
    expect(page.locator("#prompt")).to_have_text("You hold no attack, so you pass.")


def test_podmobs_shows_the_match_up_and_why_a_card_cannot_be_played(person):
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#prompt:has-text('Attack with a mob')")
    page.locator("#felt > .side button.card").first.click()
    match_up = re.compile(r"(Advantage|Disadvantage|Even): \d+(–\d+)? damage, \d in 6 hit")
    expect(page.locator(".opponents .target .remark")).to_have_text([match_up] * 3)
    page.keyboard.press("Escape")
    person.play_until("#felt > .side .card:has(.why:has-text('No caster with')):has(.corner)")


def test_a_call_shows_its_match_up(person):
    person.deal("dice_duel_tactical", "random", "human", seed=3)
    person.play_until("#prompt:has-text('Answer with')")
    card = person.page.locator("#felt button.card").first
    expect(card).to_contain_text(re.compile(r"deals \d.*takes \d.*(Advantage|Disadvantage|Even)"))


def test_all_of_the_opponents_turn_stays_in_the_news_until_ones_own_move(person):
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#buttons :text-is('End turn')")
    person.give_way()
    person.await_turn()
    news = page.locator("#news > span")
    before = news.all_inner_texts()
    assert len(before) > 2 and "Blue ends" in before[0]
    person.give_way()
    person.await_turn()
    assert news.all_inner_texts()[: len(before)] != before
