"""What the browser table asks of the server, and what the games' scenes say."""

import base64
import random
from collections import Counter

import pytest
from test_server import Seat, connect, deal

import cardclash
from cardclash.envs.engine.rendering import in_names
from cardclash.envs.podmobs.state import Phase, Pile
from cardclash.envs.registry import set_up
from cardclash.play import Replay
from cardclash.play.beats import beats_of
from cardclash.play.dealing import roll_for_seats
from cardclash.play.record import RecordedGame

SEATS = [f"player_{seat}" for seat in range(4)]


@pytest.fixture(scope="module")
def client():
    with connect() as client:
        yield client


def random_game(game, seed, **options):
    played, luck = RecordedGame(set_up(game, **options), seed), random.Random(seed)
    while not played.ending:
        yield played
        played.play(luck.choice(played.legal(played.mover)))
    yield played


@pytest.mark.parametrize("game", cardclash.games())
def test_beats_tell_the_whole_log_and_end_on_the_true_table(game):
    told = []
    for played in random_game(game, 5):
        beats = beats_of(played, 1, len(told))
        told += [in_names(line, SEATS) for beat in beats for line in beat.lines]
        if beats and played.actions and played.mover != 1:
            assert beats[-1].table == played.scene(1)
    assert told == played.log(1)


def test_podmobs_prompts_fit_the_moves_and_no_deck_lists_a_card_in_hand():
    seen = Counter()
    for played in (each for seed in range(3) for each in random_game("podmobs", seed)):
        if played.ending:
            continue
        state = played.setup.state_type(played.games.states[0])
        scene, other = played.scene(played.mover), 1 - played.mover
        kinds = {played.setup.action_names[move.action].split("_")[0] for move in scene.moves}
        if state.phase == Phase.ACTING:
            for kind in ("attack", "swap", "summon", "play"):
                assert (kind in scene.prompt.lower()) == (kind in kinds)
            seen["summon"] += kinds == {"summon"}
        if state.phase == Phase.DEFENDING:
            doubled, stopped = f"a 1 makes it {2 * state.damage} ", "a 6 makes it 0."
            assert doubled in scene.prompt or stopped in scene.prompt
            seen["defence"] += 1
        if state.rounds:
            slots = zip(state.support[other], state.pile[other], strict=True)
            held = [card for card, pile in slots if pile == Pile.HAND]
            names = {played.setup.options.card_set.support(card).name for card in held}
            assert not names & set(scene.sides[other].zones[-1].cards[0].lines)
    assert seen["summon"] and seen["defence"]


def test_combat_does_not_ask_for_an_attack_that_cannot_be_made():
    games = (each for seed in range(5) for each in random_game("combat", seed))
    scenes = [each.scene(each.mover) for each in games]
    passing = {each.prompt for each in scenes if [move.label for move in each.moves] == ["Pass"]}
    assert passing == {"You hold no attack, so you pass."}


def test_nothing_gains_no_mana_and_three_who_draw_are_listed():
    logs = [line for seed in range(4) for line in [*random_game("podmobs", seed)][-1].log(None)]
    assert any("mana stays at" in line for line in logs)
    assert not any("gains 0" in line or "heals 0" in line for line in logs)
    played = RecordedGame(set_up("podmobs", players=4), 0)
    played.give_up(0, "conceded", ends_game=True)
    assert played.standing.endswith("player_1, player_2 and player_3 draw.")


@pytest.mark.slow
def test_a_half_made_move_is_private_and_leaves_no_trace_once_taken_back(client):
    seats = deal(client, "podmobs", ["human"] * 2, seed=1, take_backs=True)
    while True:
        mover = seats[0].read()["to_move"]
        before = [seat.read() for seat in seats]
        abilities = {"play_0", "play_1", "play_2"} & set(before[mover]["legal_actions"])
        if abilities:
            break
        seats[mover].move()
    now = seats[mover].move(min(abilities))
    assert now["may_take_back"] and seats[1 - mover].read() == before[1 - mover]
    assert seats[mover].get("/hint").json()["action"].startswith("cast_with")
    back = seats[mover].post("/take_back", move_number=now["move_number"]).json()
    assert back == before[mover] | {"move_number": now["move_number"] + 1}
    for number in (now["move_number"], back["move_number"]):
        assert seats[mover].post("/take_back", move_number=number).status_code == 409
    now = seats[mover].move(min(abilities))
    while now["may_take_back"]:
        now = seats[mover].move()
    assert any(" casts it " in line for line in seats[1 - mover].read()["log"])
    seats[0].post("/concede")
    assert Replay.from_json(seats[0].get("/replay").json()).check()


def test_an_invitation_gives_one_token_and_its_sender_can_keep_none(client):
    request = {"game": "combat", "players": ["human"] * 2, "invited": [1]}
    opened = client.post("/api/games", json=request).json()
    assert opened["tokens"][1] is None and Seat(client, opened, 0).read()["awaited"] == [1]

    def join():
        body = {"invitation": opened["invitations"][1]}
        return client.post(f"/api/games/{opened['id']}/join", json=body)

    kept, guest = (Seat(client, opened | {"tokens": [join().json()["token"]]}, 0) for _ in "12")
    assert (guest.read()["seat"], guest.read()["awaited"]) == (1, [])
    assert kept.get().status_code == join().status_code == 403
    for invited in ([2], [-1], [1]):
        refused = request | {"players": ["human", "easy"], "invited": invited}
        assert client.post("/api/games", json=refused).status_code == 422


def test_the_roll_for_seats_is_fair_and_only_ties_roll_again(client):
    seatings = [roll_for_seats(3, seed) for seed in range(3000)]
    assert all(900 < count < 1100 for count in Counter(each[0][0] for each in seatings).values())
    for (_, first), (_, second), (_, third) in seatings:
        assert first > second > third
        assert len(first) == 1 or first[:-1] == second[: len(first) - 1]
    seed = next(seed for seed in range(9) if roll_for_seats(2, seed)[0][0] == 1)
    seat = deal(client, "podmobs", ["human", "easy"], seed=seed, roll_for_seats=True)[1]
    assert seat.read()["players"] == ["easy", "human"] and len(seat.read()["seat_rolls"]) == 2


def test_uploaded_files_are_read_and_the_disk_is_not(client, tmp_path):
    (tmp_path / "secret.csv").write_text("Mew, 5\n")
    team = base64.b64encode("Flabébé;7;fairy\nOnix;12\n".encode("cp1252")).decode()
    request = {"game": "dice_duel", "files": {"a.csv": team}, "players": ["human", "optimal"]}
    found = client.post("/api/setup", json=request | {"options": {"teams": ["a.csv"] * 2}}).json()
    assert "Windows-1252" in found["notes"][0] and found["unavailable"] == {}
    assert "Flabébé" in deal(client, "dice_duel", options=found["options"])[0].read()["log"][0]
    options = {"teams": ["a.csv", str(tmp_path / "secret.csv")]}
    refused = client.post("/api/setup", json=request | {"options": options})
    assert refused.status_code == 422 and "Mew" not in refused.text


def test_the_examples_of_the_api_page_are_accepted(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    opened = client.post("/api/games", json=schemas["NewGame"]["examples"][0]).json()
    move = {name: each["examples"][0] for name, each in schemas["Play"]["properties"].items()}
    assert Seat(client, opened, 0).post("/moves", **move).status_code == 200


@pytest.mark.parametrize(
    ("game", "options", "offered"),
    [("dice_duel", {"hp": 25}, True), ("combat", {"dodges": 4}, False)],
)
def test_a_house_rule_keeps_optimal_if_nothing_must_be_solved_first(client, game, options, offered):
    reply = client.post("/api/setup", json={"game": game, "options": options}).json()
    assert ("optimal" in reply["opponents"]) == offered
