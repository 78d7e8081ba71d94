"""Several people at one game, and the advice that they get."""

import random
import socket

import pytest
from test_server import Seat, connect, deal

from cardclash.envs.registry import set_up
from cardclash.play.record import RecordedGame
from cardclash.play.web.addresses import is_private, shared_origin


@pytest.fixture(scope="module")
def client():
    with connect() as client:
        yield client


def again(seat, number):
    """The same person in the rematch."""
    rematch = seat.post("/rematch").json()
    tokens = [seat.headers["authorization"].split()[1]]
    return Seat(seat.client, {"id": rematch["id"], "tokens": tokens}, 0), rematch["seats"][number]


def test_a_podmobs_rematch_is_one_game_for_all_and_rolls_for_seats_again(client):
    seats, firsts = deal(client, "podmobs", ["human"] * 2, roll_for_seats=True), set()
    assert seats[0].post("/rematch").status_code == 409
    numbers = [0, 1]
    for _ in range(20):
        seats[0].post("/concede")
        host = again(seats[0], numbers[0])
        assert seats[1].read()["rematch"]["id"] in host[0].path
        seats, numbers = zip(host, again(seats[1], numbers[1]), strict=True)
        assert seats[0].path == seats[1].path
        assert tuple(seat.read()["seat"] for seat in seats) == numbers
        firsts.add(numbers[0])
    assert firsts == {0, 1}


@pytest.mark.parametrize(
    ("game", "name", "own"),
    [("dice_duel", "teams", ["Onix, 90"]), ("pokewar", "decks", {"Seel": 3})],
)
@pytest.mark.slow
def test_ones_own_cards_meet_newly_dealt_ones_in_each_rematch(client, game, name, own):
    checked = client.post("/api/setup", json={"game": game, "options": {name: [None, own]}}).json()
    assert checked["options"][name][0] is None
    seat, played = deal(client, game, options=checked["options"], seed=0)[0], []
    for _ in range(7):
        seat.post("/concede")
        played.append(seat.get("/replay").json()["options"][name])
        seat = again(seat, 0)[0]
    assert all(mine == checked["options"][name][1] for _, mine in played)
    assert len({str(dealt) for dealt, _ in played}) > 1


def test_who_has_left_or_conceded_is_told_to_all(client):
    seats = deal(client, "podmobs", ["human"] * 3, options={"players": 3})
    assert [seat.post("/presence").json()["away"] for seat in seats] == [[1, 2], [2], []]
    seats[1].post("/presence", present=False)
    assert seats[0].post("/presence").json()["away"] == [1]
    seats[2].post("/concede")
    assert all(seat.read()["gave_up"] == [{"how": "conceded", "seat": 2}] for seat in seats)


def test_a_forced_move_is_open_only_if_the_other_seat_can_tell():
    def forced(game):
        for seed in range(8):
            played, rng = RecordedGame(set_up(game), seed), random.Random(seed)
            while not played.ending:
                legal = played.legal(played.mover)
                assert played.is_openly_forced([]) == (len(legal) == 1)
                if len(legal) == 1:
                    yield (
                        played.setup.action_names[legal[0]],
                        played.is_openly_forced([1 - played.mover]),
                    )
                played.play(rng.choice(legal))

    assert ("pass", False) in set(forced("combat"))
    assert {is_open for _, is_open in forced("pokewar")} == {True}


@pytest.mark.parametrize("game", ["combat", "warriors_tactical", "dice_duel_tactical", "podmobs"])
@pytest.mark.slow
def test_following_a_hint_is_never_called_a_mistake(client, game):
    seat, hints = deal(client, game, seed=1, take_backs=True)[0], []
    while not (now := seat.get().json())["ending"] and (len(hints) < 20 or now["may_take_back"]):
        hints.append(seat.get("/hint").json())
        seat.post("/moves", action=hints[-1]["action"], move_number=now["move_number"])
    seat.post("/concede")
    review = client.post("/api/review", json=seat.get("/replay").json()).json()
    own = [move for move in review["moves"] if move["seat"] == 0 and "loss" in move]
    advised = [hint["ratings"] for hint in hints if len(hint["ratings"]) > 1]
    assert own and [move["loss"] for move in own] == [0] * len(advised)
    assert [move["rating"] for move in own] == pytest.approx([max(r.values()) for r in advised])
    assert review["costliest_by_seat"][0] == []
    for move in review["costliest_by_seat"][1]:
        assert move["best_rating"] - move["rating"] == pytest.approx(move["loss"])


def test_an_invitation_gets_a_name_that_others_can_use(client):
    assert shared_origin("127.0.0.1", 80, ["cards.test"]) is None
    assert shared_origin("0.0.0.0", 80, ["cards.test", "0.0.0.0"]) == "http://cards.test:80"
    assert shared_origin("192.0.2.1", 80, []) == "http://192.0.2.1:80"
    assert all(map(is_private, ["localhost", "0.0.0.0", "127.0.1.1", "::1", "::"]))
    served = connect()
    served.app.state.shared_origin = "http://cards.test:80"
    for host, told in [("localhost", "http://cards.test:80"), ("192.0.2.1", None)]:
        assert served.get("/api/catalogue", headers={"host": host}).json()["shared_origin"] == told
    assert served.get("/", headers={"host": socket.gethostname()}).status_code == 200


@pytest.mark.slow
def test_only_opponents_that_fit_the_options_are_offered(client):
    def offered(game, **options):
        return client.post("/api/setup", json={"game": game, "options": options}).json()[
            "opponents"
        ]

    assert "optimal" in offered("combat") and "optimal" not in offered("combat", hand_size=4)
    for name in offered("podmobs", players=3):
        player = name.replace("skill", "skill@40")
        deal(client, "podmobs", ["human", player, player], options={"players": 3}, paced=True)


def test_a_guest_who_comes_after_the_rematch_has_a_seat_in_it(client):
    request = {"game": "combat", "players": ["human"] * 2, "invited": [1]}
    opened = client.post("/api/games", json=request).json()
    host = Seat(client, opened, 0)
    host.post("/concede")
    rematch = host.post("/rematch").json()
    invitation = {"invitation": opened["invitations"][1]}
    token = client.post(f"/api/games/{opened['id']}/join", json=invitation).json()["token"]
    assert Seat(client, rematch | {"tokens": [token]}, 0).read()["awaited"] == []
