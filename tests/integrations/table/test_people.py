"""The lobby, and games between people."""

import json
import time

import pytest
from browser import PROGRAMS, served
from playwright.sync_api import expect

from cardclash.envs.pokewar.files.catalog import theme_decks
from cardclash.play import Replay

pytestmark = pytest.mark.xdist_group("showing")
RECORD_REPLIES = """if (location.host) {
  const plain = window.fetch;
  window.replies = [];
  window.fetch = async (path, request) => {
    const response = await plain(path, request);
    // The others come before the deal, and have the whole card set.
    if (path.startsWith("api/games")) window.replies.push(await response.clone().text());
    return response;
  };
}"""


@pytest.mark.parametrize("browser", PROGRAMS)
def test_two_browsers_play_by_invitation_and_get_none_of_each_others_cards(visit, browser):
    host, guest = people = visit(browser), visit(browser)
    for person in people:
        person.context.add_init_script(RECORD_REPLIES)
    host.page.reload()
    host.deal("podmobs", "human", "guest", seed=4)
    link = host.page.input_value(".invitation input")
    guest.open(link)
    expect(host.page.locator(".invitation")).to_have_count(0)
    deadline = time.monotonic() + 300
    while (states := [each.page.get_attribute("#bar", "class") for each in people]) != ["over"] * 2:
        assert time.monotonic() < deadline, states
        if "yours" in states:
            people[states.index("yours")].move()
        else:
            host.page.wait_for_timeout(50)
    replies = [person.page.evaluate("window.replies") for person in people]
    *_, game = Replay.from_json(json.loads(host.replay())).positions()
    log = game.log(None)
    for seat, received in enumerate(replies):
        other = f"player_{1 - seat}"
        dealt = [line[len(other) + 10 : -1] for line in log if line.startswith(f"{other} is dealt")]
        assert len(dealt) == 3 and any(dealt[0] in reply for reply in replies[1 - seat])
        for card in dealt:
            # The first reply that names it must be the one that tells of its being played.
            first = next((reply for reply in received if card in reply), None)
            assert first is None or f'{1 - seat}," plays {card}' in first
        assert not any('"seed"' in reply for reply in received)
    third = visit(browser, link)
    expect(third.page.locator("#trouble")).to_contain_text("used already")
    third.errors.clear()


def test_at_one_screen_a_curtain_hides_each_hand(person):
    page = person.page
    person.deal("pokewar_tactical", "human", "human", seed=1)
    for side in ("Blue", "Red"):
        expect(page.locator("#curtain h2")).to_have_text(f"Pass the screen to {side}")
        assert page.locator("#felt .card, #log p").count() == 0
        page.click("#curtain button")
        person.await_turn()
        expect(page.locator("#felt > .side")).to_have_attribute("data-side", side)
        assert page.locator(".opponents .card:not(.pile) .name").count() == 0
        assert page.locator("#log p", has_text=f"{side} draws").count() == 3
        assert page.locator("#log p", has_text="draws").count() == 3
        person.move()


def make_the_first_move_at_one_screen(person):
    person.deal("pokewar_tactical", "human", "human", seed=1)
    person.page.click("#curtain button")
    person.await_turn()
    person.move()


def test_keys_that_skip_ahead_do_not_lift_the_curtain(visit):
    person = visit(pace=900)
    page = person.page
    make_the_first_move_at_one_screen(person)
    for key in ("Space", "Enter") * 3:
        page.keyboard.press(key)
        time.sleep(0.3)
    expect(page.locator("#curtain h2")).to_have_text("Pass the screen to Red")


def test_the_first_secret_of_an_open_draft_is_dealt_behind_the_curtain(visit):
    person = visit(pace=300)
    person.deal("podmobs", "human", "human", seed=3)
    person.watch("#log p")
    for _ in range(10):
        person.await_turn()
        person.move()
    expect(person.page.locator("#curtain")).to_be_visible()
    assert not any("is dealt" in line for lines in person.seen("#log p") for line in lines)


def test_the_screen_is_not_passed_on_while_somebody_concedes(visit):
    person = visit(pace=1800)
    page = person.page
    person.deal("dice_duel_tactical", "human", "human")
    person.await_turn()
    person.move()
    page.click("#concede-button")
    time.sleep(2.5)
    page.click("#concede [value=yes]")
    expect(page.locator("#prompt")).to_contain_text("Blue has conceded")


def test_the_screen_is_not_passed_on_while_a_pile_is_being_read(visit):
    person = visit(pace=1800)
    page = person.page
    make_the_first_move_at_one_screen(person)
    page.locator("#felt > .side .peek").first.click()
    time.sleep(2.5)
    assert page.locator("#pile").is_visible() and not page.locator("#curtain").count()
    page.keyboard.press("Escape")
    expect(page.locator("#curtain h2")).to_have_text("Pass the screen to Red")


def test_people_at_one_screen_need_no_curtain_without_secrets(person):
    person.deal("dice_duel", "human", "human")
    person.play()
    expect(person.page.locator("#prompt")).to_contain_text("wins")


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
    person.choose("combat", "human", "optimal", hand_size=3)
    expect(opponent).to_have_value("optimal")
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
