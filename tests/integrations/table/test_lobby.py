"""Choosing a game, its players and its cards."""

import json
import re

import pytest
from browser import served
from playwright.sync_api import expect

from cardclash.envs.pokewar.files.catalog import theme_decks


def test_the_rules_can_be_read_first_and_follow_the_options(person):
    page = person.page
    person.choose("combat", hits_to_lose=1)
    page.click("#read-button")
    expect(page.locator("#rules")).to_contain_text("The first to take a hit loses")
    assert "three hits" not in page.inner_text("#rules")
    page.keyboard.press("Escape")
    person.deal("podmobs", one_attack_per_mob="true")
    page.click("#rules-button")
    expect(page.locator("#rules")).to_contain_text("may attack only once a turn")


def test_the_lobby_begins_gently_and_never_changes_a_choice(person):
    page = person.page
    person.choose("combat")
    opponent = page.locator("#seats select").nth(1)
    expect(opponent).to_have_value("skill")
    expect(page.locator(".dial output")).to_have_text("40")
    assert opponent.locator("option").all_inner_texts()[-2:] == ["master", "optimal"]
    opponent.select_option("optimal")
    person.choose("combat", hand_size=3)
    expect(opponent).to_have_value("optimal")
    expect(page.locator("#seats select").first.locator("option[value=optimal]")).to_have_count(0)
    expect(page.locator("#remarks")).to_contain_text("Choose another player than optimal")
    page.click("#start-button")
    expect(page.locator("#trouble")).to_contain_text("Choose another player than optimal")


def test_a_deck_file_and_a_theme_deck_go_along_to_the_other_tile(person, tmp_path):
    page, theme = person.page, theme_decks()[1].name
    (tmp_path / "Mine.txt").write_text("4 Abra\n2 Kadabra\n1 Potion\n", encoding="utf-16")
    (tmp_path / "typo.txt").write_text("4 Abra\n2 Kadabrx\n")
    person.choose("pokewar")
    page.locator("#files input").first.set_input_files(tmp_path / "typo.txt")
    expect(page.locator("#remarks")).to_contain_text("typo.txt, line 2")
    page.locator("#files input").first.set_input_files(tmp_path / "Mine.txt")
    page.locator("#files select").nth(1).select_option(theme)
    expect(page.locator("#remarks")).to_contain_text("skipped Trainers")
    person.deal("pokewar_tactical")
    expect(page.locator("#log")).to_contain_text(f"Blue plays with Mine.Red plays with {theme}")
    assert "422" in person.errors.pop()


def test_decks_given_to_the_server_reach_the_tactical_tile(visit, tmp_path):
    (tmp_path / "Given.txt").write_text("6 Abra\n")
    with served("pokewar", f"--option=decks={tmp_path / 'Given.txt'},Brushfire") as address:
        person = visit(at=address)
        person.deal("pokewar_tactical")
        expect(person.page.locator("#log")).to_contain_text("Blue plays with Given.")


def paste(page, place, text):
    page.get_by_text("Paste…").nth(place).click()
    page.fill("#paste-text", text)
    page.get_by_text("Use it").click()


def test_a_pasted_team_is_remembered_and_meets_a_newly_dealt_one_each_time(person):
    page, teams = person.page, []
    person.choose("dice_duel")
    paste(page, 0, "Flabébé, 70, fairy\nOnix, 12\n")
    expect(page.locator("#files select").first).to_have_value("What you pasted")
    page.reload()
    page.click("#start-button")
    for _ in range(2):
        page.wait_for_selector("#bar.yours")
        person.concede()
        teams.append(json.loads(person.replay())["options"]["teams"])
        page.get_by_text("Play again").click()
    assert [each["name"] for each in teams[0][0]] == ["Flabébé", "Onix"]
    assert teams[0][0] == teams[1][0] and teams[0][1] != teams[1][1]


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        ("dice_duel_tactical", "Onix, 12", "5 Pokémon"),
        ("dice_duel", "Lucario, 12", "Lucario"),
        ("pokewar", "4 Lucario", "Lucario"),
        ("pokewar", "4 Pikachu SVI 63", "Pikachu"),
        ("podmobs", "kind,name\nmob,Solo", "Pasted"),
    ],
)
def test_errors_name_no_flag(person, game, text, cause):
    person.choose(game)
    paste(person.page, 0, text)
    objection = person.page.locator("#remarks .objection")
    expect(objection).to_contain_text(cause)
    assert not re.search(r"--\w|\w=|`|\boptions? \w+s\b", objection.inner_text())
    person.errors[:] = [error for error in person.errors if "422" not in error]


def test_house_rules_reach_the_table_and_can_be_put_back(person):
    page = person.page
    person.choose("combat")
    page.get_by_text("More house rules").click()
    for name, value in (("strikes", "0"), ("power_blasts", "0"), ("max_rounds", "2")):
        page.fill(f"input[name={name}]", value)
    expect(page.locator("#remarks")).to_contain_text("nobody can be hit")
    page.get_by_text("Back to the usual rules").click()
    expect(page.locator("input[name=strikes]")).to_have_value("10")
    page.fill("input[name=max_rounds]", "4")
    page.click("#start-button")
    expect(page.locator("h1")).to_contain_text("round 1 of 4")
    person.errors = [error for error in person.errors if "422" not in error]  # The refused deck.


def test_arrow_keys_move_within_the_lobbys_choices(person):
    page = person.page
    person.choose("combat")
    page.focus("input[value=combat]")
    page.keyboard.press("ArrowRight")
    expect(page.locator("input[value=warriors]")).to_be_checked()
    page.locator("#seats select").nth(1).focus()
    for name in ("random", "easy"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("#seats select:focus")).to_have_value(name)
