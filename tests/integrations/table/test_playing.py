"""The page: whole games, and losing nothing."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import ROOT, run_python

import cardclash
from cardclash.play import Replay

#: Seeds. Most games of PokéWar take hundreds of moves.
SHORT_GAMES = {"pokewar": 7}


# The page knows no game, so neither a second browser nor a game's second id adds to it.
@pytest.mark.parametrize(
    ("game", "browser"),
    [
        *(
            (game, "chromium")
            for game in cardclash.games()
            if not game.endswith(("tactical", "open"))
        ),
        ("combat", "firefox"),
        ("warriors", "firefox"),
    ],
)
def test_a_whole_game_by_clicking(visit, browser, game):
    person = visit(browser)
    person.deal(game, "human", "champion", seed=SHORT_GAMES.get(game, 1))
    person.play()
    replay = Replay.from_json(json.loads(person.replay()))
    assert (replay.game, replay.ending.how) == (game, "played_out") and replay.check()
    verdict = {1: "You win!", 0: "A draw.", -1: "You lose."}[replay.rewards[0]]
    expect(person.page.locator("#prompt")).to_have_text(verdict)
    if game == "pokewar":
        options = [len(each.legal(0)) for each in replay.positions()]
        choices = sum(count > 1 for count in options)
        assert person.clicks == choices < options.count(1)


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
    expect(page.locator("#felt button:focus")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("#log p", has_text="commits")).to_have_count(3)
    before = page.inner_text("#log")
    page.reload()
    person.await_turn()
    assert page.inner_text("#log") == before


def test_concede_save_load_and_step(person, tmp_path):
    page = person.page
    person.deal("combat", hits_to_lose=5)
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
    seedless = json.loads(saving.value.path().read_text())
    del seedless["seed"]
    (tmp_path / "seedless.json").write_text(json.dumps(seedless))
    page.set_input_files("#replay-file", tmp_path / "seedless.json")
    expect(page.locator("#trouble p")).to_have_text(
        "This file is a damaged replay: its seed is missing."
    )
    expect(page.locator("#trouble")).to_be_in_viewport()
    assert "422" in person.errors.pop()


def test_a_double_click_is_one_move_and_a_lost_request_is_made_again(person):
    page = person.page
    person.deal("podmobs", "champion", "human")
    person.await_turn()
    person.double_click(page.locator("#felt button.card").first)
    expect(page.locator("#log p", has_text="Red drafts")).to_have_count(1)
    page.route("**/advance?*", lambda route: route.abort())
    person.move()
    expect(page.locator("#trouble")).to_be_visible()
    page.unroute_all()
    person.await_turn()
    expect(page.locator("#log p", has_text="Blue drafts")).to_have_count(3)
    person.errors[:] = [error for error in person.errors if "ERR_FAILED" not in error]


@pytest.mark.parametrize("request_", ["moves", "advance"])
def test_a_bad_gateway_is_told_in_plain_words_and_tried_again(person, request_):
    page = person.page
    person.deal("podmobs", "human", "easy")
    person.await_turn()
    failure = {"status": 502, "body": "<html>nginx</html>"}
    page.route(f"**/{request_}?*", lambda route: route.fulfill(**failure))
    page.locator("#felt button.card").first.click()
    expect(page.locator("#trouble p")).to_have_text("The server could not answer (error 502).")
    page.get_by_text("Try again").dispatch_event("click")
    page.unroute_all()
    expect(page.locator("#log p", has_text="drafts")).to_have_count(3)
    expect(page.locator("#trouble")).to_be_hidden()
    person.errors[:] = [error for error in person.errors if "502" not in error]


def test_a_double_click_on_a_button_is_one_move(person):
    page = person.page
    person.make_forced_moves()
    person.deal("warriors", seed=1)
    person.play_until("#buttons :text-is('Fight')")
    fought = page.locator("#log p", has_text="Silver is ready")
    before = fought.count()
    person.double_click(page.get_by_text("Fight", exact=True))
    expect(fought).to_have_count(before + 1)


def test_a_double_click_on_lucky_draw_does_not_end_the_turn(person):
    page = person.page
    person.deal("podmobs", "human", "heuristic", seed=1)
    person.play_until("#buttons :text('Lucky')")
    told = page.locator("#log p").count()
    # At its right end, which is where End turn slides once it stands alone.
    person.double_click(page.locator("#buttons button", has_text="Lucky"), across=0.95)
    person.await_turn()
    since = "\n".join(page.locator("#log p").all_inner_texts()[told:])
    assert "Blue" in since and "Red" not in since


def test_a_double_click_on_the_last_move_leaves_the_result_on_show(person):
    page = person.page
    person.make_forced_moves()
    person.deal("combat", "heuristic", "human", seed=1, hits_to_lose=1)
    person.play_until("#buttons :text-is('Take the hit')", person.give_way)
    game = page.url
    person.double_click(page.get_by_text("Take the hit", exact=True))
    expect(page.locator("#prompt")).to_have_text("You lose.")
    assert page.url == game


def test_a_game_has_an_address(person, address):
    page = person.page
    person.deal("dice_duel_tactical")
    older = page.url
    page.go_back()
    expect(page.locator("#lobby")).to_be_visible()
    person.deal("combat")
    person.play()
    newer = page.url
    page.get_by_text("Step through it").click()
    expect(page.locator("#prompt")).to_contain_text("Step 0 of")
    page.click("#leave-button")
    expect(page.locator("#open-games a")).to_contain_text(["Dice Duel"])
    page.locator("#finished-games a", has_text="Combat").click()
    person.await_turn()
    assert page.url == newer != older and json.loads(person.replay())["game"] == "combat"
    page.close()
    person.open(older)
    expect(person.page.locator("#title")).to_contain_text("Dice Duel")
    assert person.await_turn()


def test_the_review_leads_to_the_costliest_position(person):
    page = person.page
    person.deal("dice_duel_tactical", "random", "optimal", seed=3)
    person.await_turn()
    worst = cardclash.review(Replay.from_json(json.loads(person.replay()))).costliest()[0]
    page.get_by_text("Review", exact=True).click()
    page.locator("#review li button", has_text=worst["best_words"]).first.click()
    expect(page.locator("#prompt")).to_contain_text(f"Step {worst['number'] - 1} of")
    expect(page.locator("#review")).to_contain_text("These figures are exact")
    expect(page.locator("#review polyline")).to_have_count(2)


def test_following_the_marked_hint_leaves_the_review_nothing_to_blame(person):
    page = person.page
    person.deal("warriors_tactical", "human", "random", seed=1)
    page.click("#hint-button")
    for _ in range(4):
        person.await_turn()
        expect(page.locator("#advice")).to_contain_text("Chance of winning")
        person.click(page.locator("#felt button.card:has(.chance.better)"))
    person.concede()
    page.get_by_text("Review", exact=True).click()
    expect(page.locator("#review")).to_contain_text("No move lost anything")


def test_watching_agents(person):
    person.deal("dice_duel", "champion", "random")
    assert not person.await_turn()
    expect(person.page.locator("#prompt")).to_have_text(re.compile("(Blue|Red) wins"))


def test_the_api_page_works_offline_and_its_example_move_is_accepted(person, address):
    page = person.page
    page.goto(f"{address}/docs")

    def try_out(path, **parameters):
        route = page.locator(f".opblock-post:has([data-path='{path}'])")
        route.locator(".opblock-summary-control").click()
        route.get_by_text("Try it out").click()
        for name, value in parameters.items():
            route.get_by_placeholder(name).fill(value)
        with page.expect_response(lambda reply: reply.request.method == "POST") as sent:
            route.get_by_text("Execute").click()
        assert sent.value.ok, sent.value.text()
        return sent.value.json()

    opened = try_out("/api/games")
    page.locator(".auth-wrapper .authorize").click()
    page.locator(".modal-ux input").fill(opened["tokens"][0])
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    assert try_out("/api/games/{game_id}/moves", game_id=opened["id"])["move_number"] == 1


def test_the_http_client_example(address):
    out = run_python(ROOT / "examples" / "http_client.py", address)
    assert "wins" in out and "'power_blast':" in out
