"""The page, in Chromium."""

import json
import re
from dataclasses import asdict

import pytest
from browser import PHONE, Person, chromium, served
from playwright.sync_api import expect
from support import ROOT, run_python

from cardclash.envs.podmobs import shipped_cards
from cardclash.play import Replay

pytestmark = pytest.mark.xdist_group("table")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    cards, path = asdict(shipped_cards()), tmp_path_factory.mktemp("cards") / "cards.json"
    cards["mobs"][0]["name"] = MARKUP
    path.write_text(json.dumps(cards))
    with served("podmobs", f"--option=cards={path}") as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def person(browser, address):
    person = Person(browser, address)
    yield person
    person.page.close()
    assert person.errors == []


@pytest.mark.parametrize("game", ["combat", "warriors", "dice_duel", "pokewar_tactical", "podmobs"])
def test_a_whole_game_by_clicking(person, game):
    person.deal(game, "human", "champion")
    person.play()
    with person.page.expect_download() as saving:
        person.page.get_by_text("Save replay").click()
    replay = Replay.read(saving.value.path())
    assert (replay.game, replay.ending.how) == (game, "played_out") and replay.check()
    verdict = {1: "You win!", 0: "A draw.", -1: "You lose."}[replay.rewards[0]]
    expect(person.page.locator("#prompt")).to_have_text(verdict)


def test_names_stay_text_and_a_phone_never_scrolls_sideways(person):
    page = person.page
    page.set_viewport_size(PHONE)
    person.deal("podmobs", "human", seats=4)
    page.locator("#felt button", has_text=MARKUP).click()
    expect(page.locator("#log")).to_contain_text(f"Blue drafts {MARKUP}.")
    for _ in range(14):
        person.play(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("img[src=x]").count() == 0


def test_by_keyboard_with_a_hint_the_rules_and_a_reload(person):
    page = person.page
    person.deal("warriors_tactical")
    person.await_turn()
    page.locator("#pace").blur()
    page.keyboard.press("h")
    expect(page.locator("#advice")).to_contain_text("%")
    page.keyboard.press("r")
    expect(page.locator("#rules")).to_contain_text("seven battles")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    for line in range(1, 5):
        expect(page.locator("#felt button:focus")).to_have_count(1)
        page.keyboard.press("Enter")
        expect(page.locator("#log p", has_text="commits")).to_have_count(line)
    before = page.inner_text("#log")
    page.reload()
    person.await_turn()
    assert page.inner_text("#log") == before


def test_concede_save_load_and_step(person, tmp_path):
    page = person.page
    person.deal("combat")
    person.play(2)
    page.click("#concede-button")
    page.click("#concede [value=yes]")
    with page.expect_download() as saving:
        page.get_by_text("Save replay").click()
    page.click("#leave-button")
    page.set_input_files("#replay-file", saving.value.path())
    expect(page.locator("#prompt")).to_contain_text("Step 0 of")
    expect(page.locator("#log")).to_contain_text("Red is dealt")
    page.click("#forward-button")
    expect(page.locator("#prompt")).to_contain_text("Step 1 of")
    page.reload()
    expect(page.locator("#prompt")).to_contain_text("Step 1 of")
    page.click("#run-button")
    expect(page.locator("#prompt")).to_contain_text("Blue has conceded")
    page.click("#leave-button")
    (tmp_path / "cut.json").write_text(saving.value.path().read_text()[:50])
    page.set_input_files("#replay-file", tmp_path / "cut.json")
    expect(page.locator("#trouble")).to_contain_text("cut.json is damaged")


def test_a_double_click_is_one_move_and_a_lost_request_is_made_again(person):
    page = person.page
    person.deal("podmobs", "champion", "human")
    person.await_turn()
    page.locator("#felt button").first.dblclick(delay=150)
    expect(page.locator("#log p", has_text="Red drafts")).to_have_count(1)
    page.route("**/advance?*", lambda route: route.abort(), times=1)
    person.move()
    expect(page.locator("#trouble")).to_be_visible()
    person.await_turn()
    expect(page.locator("#log p", has_text="Blue drafts")).to_have_count(3)
    assert "ERR_FAILED" in person.errors.pop()


def test_watching_agents(person):
    person.deal("dice_duel", "champion", "random")
    assert not person.await_turn()
    expect(person.page.locator("#prompt")).to_have_text(re.compile("(Blue|Red) wins"))


def test_the_api_page_works_offline(person, address):
    person.page.goto(f"{address}/docs")
    expect(person.page.get_by_text("/api/games/{game_id}/moves")).to_be_visible()


def test_the_http_client_example(address):
    out = run_python(ROOT / "examples" / "http_client.py", address)
    assert "wins" in out and "'power_blast':" in out
