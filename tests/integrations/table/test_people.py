"""Games between people."""

import json
import time

from playwright.sync_api import expect

import cardclash
from cardclash.play import Replay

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


def test_two_browsers_play_by_invitation_and_get_none_of_each_others_cards(visit):
    host, guest = people = visit("chromium"), visit("firefox")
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
        if states[0] == "yours" and host.page.locator("#title:has-text('round 4')").count():
            host.concede()
            host.page.wait_for_selector("#bar.over")
        elif "yours" in states:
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
    third = visit(at=link)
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


def test_a_forced_move_that_would_tell_of_a_hand_is_made_behind_the_curtain(person):
    page, seed = person.page, next(seeds_with_no_attack())
    person.count_moves()
    person.deal("combat", "human", "human", seed=seed)
    expect(page.locator("#curtain h2")).to_have_text("Pass the screen to Blue")
    page.keyboard.press("r")
    expect(page.locator("#rules")).to_contain_text("Power Blast")
    page.keyboard.press("Escape")
    page.click("#curtain button")
    expect(page.locator("#bar.yours #prompt")).to_have_text("You hold no attack, so you pass.")
    page.wait_for_timeout(500)
    assert person.moves_sent == []


def seeds_with_no_attack():
    env = cardclash.make("combat")
    for seed in range(999):
        env.reset(seed=seed)
        if env.view().legal_actions == ["pass"]:
            yield seed


def invite(visit, game, *others, **options):
    host = visit()
    host.deal(game, "human", "guest", *others, **options)
    guest = visit(at=host.page.input_value(".invitation input"))
    guest.page.wait_for_selector("#felt > *")
    return host, guest


def test_a_guest_leaves_returns_reviews_their_own_moves_and_comes_to_the_rematch(visit):
    host, guest = invite(visit, "dice_duel_tactical", seed=3)
    guest.page.click("#leave-button")
    expect(host.page.locator("#presence")).to_have_text("Red has left the table.")
    guest.page.click("#open-games a")
    expect(host.page.locator("#presence")).to_have_text("Red is back.")
    for person in (host, guest):
        person.await_turn()
        person.click(person.page.locator("#felt button.card").last)
    host.concede()
    expect(guest.page.locator("#prompt")).to_contain_text("Blue has conceded")
    review = cardclash.review(Replay.from_json(json.loads(guest.replay())))
    worst = review.costliest(seat=1)[0]

    guest.page.get_by_text("Review", exact=True).click()
    expect(guest.page.locator("#review [aria-pressed=true]")).to_have_text("Red")
    for kind, words, rating in (
        ("made", "words", "rating"),
        ("better", "best_words", "best_rating"),
    ):
        marked = guest.page.locator(f"#felt .card.{kind}")
        expect(marked).to_contain_text(worst[words].removeprefix("Call "))
        expect(marked.locator(".chance")).to_contain_text(f"{worst[rating]:.0%}")
    guest.page.locator("#review .tabs button", has_text="Blue").click()
    expect(guest.page.locator("#review li")).to_have_count(len(review.costliest(seat=0)))

    host.page.get_by_text("Play again").click()
    guest.page.get_by_text("Go to the rematch").click()
    for person in (host, guest):
        expect(person.page.locator("#title")).to_have_text("Dice Duel, duel 1")
        expect(person.page.locator("#bar")).not_to_have_class("over")
    assert guest.page.url == f"{host.page.url}/1"


def test_a_rematch_takes_a_waiting_guest_along(visit):
    host, guest = invite(visit, "combat")
    host.concede()
    guest.page.wait_for_selector("#bar.over")
    finished = guest.page.url
    host.page.get_by_text("Play again").click()
    expect(guest.page).not_to_have_url(finished)
    expect(guest.page.locator("#bar")).not_to_have_class("over")


def test_with_three_the_one_who_plays_on_is_told_who_conceded(visit):
    host, guest = invite(visit, "podmobs", "random", seats=3)
    host.await_turn()
    guest.concede()
    expect(host.page.locator("#notices")).to_have_text("Red has conceded.")
    expect(guest.page.locator("#prompt")).to_contain_text("You are out")
    assert host.await_turn()
    host.page.route("**/moves?*", lambda route: route.fulfill(status=422, json={"detail": "no"}))
    host.move()
    assert host.await_turn() and "422" in host.errors.pop()


def test_a_seats_link_opens_it_elsewhere_and_the_first_tab_catches_up(visit):
    first = visit()
    first.deal("podmobs", "human", "random")
    first.await_turn()
    first.page.click("#link-button")
    link = first.page.input_value("#link input")
    first.page.keyboard.press("Escape")
    second = visit(at=link)
    second.play(1)
    assert link.rpartition("/")[2] not in second.page.url
    expect(first.page.locator("#log p", has_text="Blue drafts")).to_have_count(1)


def test_an_invitation_has_the_name_by_which_others_reach_the_table(person):
    def shared(route):
        route.fulfill(json=route.fetch().json() | {"shared_origin": "http://cards.test:8642"})

    person.page.route("**/api/catalogue?*", shared)
    person.page.reload()
    person.deal("combat", "human", "guest")
    assert person.page.input_value(".invitation input").startswith("http://cards.test:8642/#join/")


def test_a_curtain_follows_a_move_that_was_made_on_another_device(visit):
    person = visit()
    page = person.page
    person.deal("pokewar_tactical", "human", "human", seed=1)
    page.click("#curtain button")
    person.await_turn()
    page.click("#link-button")
    other = visit(at=page.input_value("#link input"))
    page.reload()
    expect(page.locator("#curtain h2")).to_have_text("Pass the screen to Blue")
    other.await_turn()
    other.move()
    expect(page.locator("#curtain h2")).to_have_text("Pass the screen to Red")
