"""Games outlast the server. `integrations/table/` kills real ones."""

import random
import sqlite3
import stat
import time
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from test_server import Seat, deal

import cardclash
from cardclash.play import Replay
from cardclash.play.roster import Roster
from cardclash.play.web import Limits, create_app

DAY = 24 * 3600


@pytest.fixture
def store(tmp_path):
    return tmp_path / "new" / "games.sqlite"


@pytest.fixture
def start(store):
    def start(roster=None, **limits):
        return TestClient(create_app(roster, Limits(**limits), store=store), "http://localhost")

    return start


def moved(seat, client):
    """The same seat at another server."""
    other = Seat(client, {"id": "", "tokens": [""]}, 0)
    other.path, other.headers = seat.path, seat.headers
    return other


def sql(store, statement, *values):
    with closing(sqlite3.connect(store)) as db, db:
        return db.execute(statement, values).fetchall()


@pytest.mark.slow
def test_podmobs_is_the_same_at_two_servers_after_every_kind_of_change(start):
    first, second, rng = start(), start(), random.Random(0)
    request = {"options": {"players": 3}, "take_backs": True, "roll_for_seats": True, "seed": 1}
    seats, seen = deal(first, "podmobs", ["human"] * 3, **request), set()
    for step in range(60):
        seat = moved(seats[seats[0].get().json()["to_move"]], rng.choice([first, second]))
        before = seat.get().json()
        cards = [each for each in before["legal_actions"] if each.startswith("play_")]
        if step == 55:
            after = seat.post("/concede").json()
        elif before["may_take_back"] and (not seen or rng.random() < 0.3):
            after = seat.post("/take_back", move_number=before["move_number"]).json()
            seen.add("taken back")
        else:
            after = seat.move(rng.choice(cards or before["legal_actions"]))
        assert moved(seat, first).read() == moved(seat, second).read() == after
    assert seen and after["gave_up"] and not after["ending"]


def test_of_two_moves_at_once_one_is_refused_and_the_answered_one_stands(start):
    def opponent(view):
        if not answered:  # The other server is quicker.
            answered.append(None)
            answered.append(moved(seat, second).move(legal[-1]))
        return view.legal_actions[0]

    answered, roster = [], Roster("combat", {"mine": lambda view: opponent(view)})
    first, second = start(roster), start(Roster("combat", {"mine": "random"}))
    seat = deal(first, players=["human", "mine"], seed=2)[0]
    legal = seat.read()["legal_actions"]
    assert legal[0] != legal[-1]
    assert seat.post("/moves", action=legal[0], move_number=0).status_code == 409
    assert seat.read() == answered[1]


def test_only_hashes_are_stored_and_an_invitation_outlasts_the_server(start, store):
    request = {"game": "combat", "players": ["human"] * 2, "invited": [1]}
    first = start()
    opened = first.post("/api/games", json=request).json()
    invitation = {"invitation": opened["invitations"][1]}
    token = start().post(f"/api/games/{opened['id']}/join", json=invitation).json()["token"]
    assert Seat(first, opened | {"tokens": [token]}, 0).read()["seat"] == 1
    stored = b"".join(path.read_bytes() for path in store.parent.iterdir())
    assert opened["id"].encode() in stored
    assert not any(
        each.encode() in stored for each in (token, opened["tokens"][0], *invitation.values())
    )
    assert {stat.S_IMODE(path.stat().st_mode) for path in store.parent.iterdir()} == {0o600}


def test_a_game_leaves_memory_but_not_the_store(start):
    client = start(open_games=1)
    first = deal(client)[0]
    before = first.move()
    deal(client)
    assert first.read() == before


def test_a_game_goes_after_thirty_idle_days_and_looking_at_it_counts(start, store):
    client = start()
    idle, looked_at = deal(client, options={"hand_size": 3})[0], deal(client)[0]
    sql(store, "UPDATE games SET used = ?", time.time() - 29 * DAY)
    assert looked_at.get().status_code == 200
    sql(store, "UPDATE games SET used = used - ?", 2 * DAY)
    assert (idle.get().status_code, looked_at.get().status_code) == (404, 200)
    deal(client)
    assert sql(store, "SELECT (SELECT count(*) FROM games), count(*) FROM setups") == [(2, 1)]


def test_a_full_store_takes_no_new_game_and_plays_on(start):
    seat = moved(deal(start())[0], full := start(store_bytes=1))
    assert (
        full.post("/api/games", json={"game": "combat", "players": ["human"] * 2}).status_code
        == 429
    )
    assert seat.move()["move_number"] == 1


def test_a_move_that_does_not_fit_on_the_disk_is_refused_and_undone(start):
    client = start()
    seat, db = deal(client)[0], client.app.state.service.lobby._store._db
    before = seat.read()
    db.execute("CREATE TABLE ballast (filling)")
    fill = "INSERT INTO ballast VALUES (zeroblob(99999))"
    db.execute(f"CREATE TRIGGER grow AFTER UPDATE ON games BEGIN {fill}; END")
    db.execute("PRAGMA max_page_count = 1")
    refused = seat.post("/moves", action=before["legal_actions"][0], move_number=0)
    assert refused.status_code == 503 and "disk is full" in refused.json()["detail"]
    assert seat.read() == before
    db.execute("PRAGMA max_page_count = 1000")
    assert seat.move()["move_number"] == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("name,level\n" * 99), "is no store of games"),
        (lambda path: path.write_bytes(path.read_bytes()[:150]), "is damaged"),
        (lambda path: sql(path, "PRAGMA application_id = 1"), "is no store of games"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "format version 2"),
    ],
)
def test_a_file_that_is_no_sound_store_is_named_and_left_alone(start, store, spoil, cause):
    kept, copy = start(), store.with_name("copy")
    sql(store, "VACUUM INTO ?", str(copy))
    spoil(copy)
    before = copy.read_bytes()
    with pytest.raises(cardclash.CardclashError, match=f"copy .*{cause}"):
        create_app(store=copy)
    assert copy.read_bytes() == before and deal(kept)


@pytest.mark.parametrize("record", ["'{'", "json_set(record, '$.actions', json('[99]'))"])
def test_a_damaged_game_spoils_no_other(start, store, record):
    client = start()
    spoilt, sound = deal(client)[0], deal(client)[0]
    sql(store, f"UPDATE games SET record = {record} WHERE rowid = 1")
    assert spoilt.get().status_code == 503 and "damaged" in spoilt.get().json()["detail"]
    assert sound.get().status_code == 200


def test_a_game_waits_for_its_agent_and_a_finished_one_needs_none(start):
    roster = Roster("combat", {"mine": "random"}, hand_size=3)
    client, plain = start(roster), start()
    open_one, finished = (deal(client, players=["human", "mine"])[0] for _ in "12")
    ended = finished.post("/concede").json()
    assert "is kept" in moved(open_one, plain).get().json()["detail"]
    assert moved(open_one, start(roster)).move()["move_number"] == 1
    assert moved(finished, plain).read() == ended
    replay = Replay.from_json(moved(finished, plain).get("/replay").json())
    assert (replay.players, replay.options["hand_size"]) == (["human", "mine"], 3)
