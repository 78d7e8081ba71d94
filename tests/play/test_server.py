"""The HTTP API, in this process. `integrations/` has the browser, fuzzing and posted states."""

import json
import threading

import numpy as np
import pytest
from fastapi.testclient import TestClient

import cardclash
from cardclash.envs.registry import set_up
from cardclash.play import Replay
from cardclash.play.posted import posted_state
from cardclash.play.roster import Roster
from cardclash.play.web import Limits, create_app

EVERYTHING = {"table": True, "log_from": 0, "story_from": 0}


def connect(roster=None, **limits):
    return TestClient(create_app(roster, Limits(**limits), ["cards.test"]), "http://localhost")


@pytest.fixture(scope="module")
def client():
    with connect() as client:
        yield client


class Seat:
    def __init__(self, client, opened, number):
        self.client, self.path = client, f"/api/games/{opened['id']}"
        self.headers = {"authorization": f"Bearer {opened['tokens'][number]}"}

    def get(self, path="", **query):
        return self.client.get(self.path + path, headers=self.headers, params=query)

    def post(self, path, **body):
        query = {} if path in ("/rematch", "/presence") else EVERYTHING
        return self.client.post(self.path + path, headers=self.headers, json=body, params=query)

    def read(self):
        return self.get(**EVERYTHING).json()

    def move(self, action=None):
        now = self.read()
        action = action or now["legal_actions"][0]
        return self.post("/moves", action=action, move_number=now["move_number"]).json()


def deal(client, game="combat", players=("human", "random"), **more):
    response = client.post("/api/games", json={"game": game, "players": players, **more})
    assert response.status_code == 201, response.text
    return [Seat(client, response.json(), seat) for seat in range(len(players))]


@pytest.mark.parametrize("game", ["combat", "warriors", "dice_duel", "pokewar", "podmobs"])
@pytest.mark.slow
def test_a_whole_game_keeps_its_seed_secret_until_the_replay(client, game):
    seat, replies = deal(client, game, ["champion", "human"])[1], []
    assert seat.get("/replay").status_code == 409
    now = seat.read()
    while not now["ending"]:
        replies.append(json.dumps(now))
        assert not any(now["view"]["state"][name] for name in ("seed", "generator", "steps"))
        action = now["legal_actions"][-1]
        now = seat.post("/moves", action=action, move_number=now["move_number"]).json()
    replay = Replay.from_json(seat.get("/replay").json())
    assert replay.check() and replay.rewards == now["rewards"]
    assert not any(str(replay.seed) in reply for reply in replies)
    last = client.post(
        "/api/replay", json=replay.model_dump(), params={"step": len(replay.actions)}
    )
    assert last.json()["standing"] == now["standing"]


def test_warriors_hidden_choices_change_no_reply_even_by_their_number(client):
    """A Shape Shifter takes one move more to commit than another card."""
    seen, made = [], []
    for seed in range(50):
        silver, _ = deal(client, "warriors_tactical", ["human"] * 2, seed=seed)
        if "commit_0" in silver.read()["legal_actions"]:
            break
    for first in (0, -1):
        silver, bronze = deal(client, "warriors_tactical", ["human"] * 2, seed=seed)
        before = bronze.read()
        now = silver.move(silver.read()["legal_actions"][first])
        while now["legal_actions"]:
            assert bronze.read() == before
            now = silver.move(now["legal_actions"][-1])
        made.append(now["move_number"])
        seen.append(bronze.read())
    assert made[0] != made[1] and seen[0] == seen[1]


def test_a_paced_warriors_agent_makes_all_its_hidden_choices_in_one_advance(client):
    bronze = deal(client, "warriors_tactical", ["random", "human"], paced=True)[1]
    assert bronze.read()["agent_to_move"]
    assert bronze.post("/advance").json()["legal_actions"]


def test_a_repeated_stale_illegal_or_early_move_changes_nothing(client):
    first, second = deal(client, players=["human"] * 2, seed=0)
    action = first.read()["legal_actions"][0]
    before = first.move(action)
    for seat, body, status in [
        (first, {"action": action, "move_number": 0}, 409),
        (first, {"action": action, "move_number": 1}, 409),
        (second, {"action": second.read()["legal_actions"][0], "move_number": 5}, 409),
        (second, {"action": "pursue", "move_number": 0}, 422),
        (second, {"action": 10**30, "move_number": 0}, 422),
    ]:
        assert seat.post("/moves", **body).status_code == status
        assert first.read() == before


def test_a_seat_needs_its_own_token_and_agents_have_none(client):
    opened = client.post("/api/games", json={"game": "combat", "players": ["human", "easy"]}).json()
    assert len(opened["tokens"][0]) >= 32 and opened["tokens"][1] is None
    path = f"/api/games/{opened['id']}"
    assert client.get(path).status_code == 401
    assert client.get(path, headers=deal(client)[0].headers).status_code == 403
    assert client.get(path, headers={"authorization": "Bearer None"}).status_code == 403


def test_a_watcher_advances_and_cannot_move(client):
    watcher = deal(client, players=["easy", "random"])[0]
    assert watcher.post("/moves", action=0, move_number=0).status_code == 403
    assert watcher.post("/concede").status_code == 403
    assert any(watcher.post("/advance").json()["ending"] for _ in range(200))


def test_hints_are_the_agents_probabilities_and_conceding_ends_the_game(client):
    seat, env = deal(client, seed=3)[0], cardclash.make("combat")
    env.reset(seed=3)
    expected = cardclash.load_agent("champion", "combat").probabilities(env.view())
    assert list(seat.get("/hint", agent="champion").json()["probabilities"].values()) == list(
        expected[expected > 0]
    )
    ended = seat.post("/concede").json()
    assert (ended["ending"], ended["rewards"]) == ({"how": "conceded", "seat": 0}, [-1, 1])
    assert seat.post("/concede").status_code == seat.get("/hint").status_code == 409
    assert Replay.from_json(seat.get("/replay").json()).check() == 2


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "cards.test:80"}, 200),
        ({"host": "[::1]:8642", "origin": "http://[::1]:8642"}, 200),
        ({"host": "other.test"}, 403),
        ({"host": "localhost.other.test"}, 403),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin(client, headers, status):
    assert client.get("/api/catalogue", headers=headers).status_code == status


def test_requests_reach_no_file_and_no_agent_off_the_list(client, tmp_path):
    team = tmp_path / "team.txt"
    team.write_text("Pikachu, 25")
    assert set_up("dice_duel", teams=[str(team)] * 2).options.teams
    for change, cause in [
        ({"game": "dice_duel", "options": {"teams": [str(team)] * 2}}, "file cannot be named"),
        ({"game": "pokewar", "options": {"decks": f"{team},{team}"}}, "file cannot be named"),
        ({"game": "pokewar", "options": {"cards": str(team)}}, "file cannot be named"),
        ({"game": "podmobs", "options": {"cards": str(team)}}, "file cannot be named"),
        ({"players": ["human", f"{team}:play"]}, "unknown agent"),
        ({"players": ["human", "search@9999999"]}, "unknown agent"),
        ({"players": ["human", "optimal"], "options": {"hand_size": 4}}, "optimal plays only"),
        ({"players": ["human"]}, "2 seats"),
        ({"options": {"max_steps": 10**9}}, "limited to 10,000"),
    ]:
        body = {"game": "combat", "players": ["human", "random"]} | change
        response = client.post("/api/games", json=body)
        assert response.status_code == 422 and cause in response.json()["detail"], change


def test_the_size_of_a_request_is_limited():
    small = connect(request_bytes=200)
    for content in (b" " * 201, iter([b" " * 150] * 2)):
        assert small.post("/api/games", content=content).status_code == 413


def test_a_users_agent_is_offered_and_forfeits_when_it_fails():
    client = connect(Roster("combat", {"mine": lambda view: 1 / 0}, hand_size=3))
    listed = client.get("/api/catalogue").json()["games"][0]
    assert listed["preferred_agent"] == "mine" and listed["options"][1]["value"] == 3
    assert deal(client, players=["mine", "human"])[1].read()["ending"]["how"] == "forfeited"


@pytest.mark.parametrize("game", cardclash.games())
@pytest.mark.slow
def test_a_view_is_accepted_back(client, game):
    env, champion = cardclash.make(game), cardclash.load_agent("champion", game, seed=0)
    env.reset(seed=0)
    for _ in range(4):
        env.step(champion.act(env.view()))
    view = env.view()
    posted = json.loads(json.dumps(view.to_json()))
    answer = client.post("/api/move?agent=champion", json=posted).json()
    expected = champion.probabilities(view)[view.action_mask == 1]
    assert list(answer["probabilities"]) == view.legal_actions
    assert list(answer["probabilities"].values()) == pytest.approx(expected, abs=0.01)
    rebuilt = posted_state(env.setup, view.seat, posted["state"], []).view(env.setup)
    assert np.allclose(rebuilt.observation, view.observation, atol=1e-5)
    assert rebuilt.to_json()["state"] == posted["state"]


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"hands": []}, "did you mean 'hand'"),
        ({"hand": [1, 2]}, "state.hand takes 2 × 5 numbers"),
        ({"hits": [300, 0]}, "does not fit"),
        ({"player": 1}, "not to move"),
        ({"hand": [[2, 1, 1, 0, 1], [0] * 5], "phase": 9}, "cannot arise"),
        ({"hand": [[9, 9, 9, 9, 9], [0] * 5]}, "cannot arise"),
    ],
)
def test_an_impossible_state_is_named(state, cause):
    env = cardclash.make("combat")
    env.reset(seed=0)
    with pytest.raises(cardclash.CardclashError, match=cause):
        posted_state(env.setup, 0, env.view().to_json()["state"] | state, []).view(env.setup)


def test_the_pages_need_no_other_site(client):
    for path in ("/", "/docs"):
        page = client.get(path)
        assert page.status_code == 200 and "//" not in page.text.replace("// ", "")


def test_an_agent_that_hangs_forfeits_at_the_move_time():
    released = threading.Event()
    client = connect(Roster("combat", {"mine": lambda view: released.wait()}), move_time=0.05)
    assert deal(client, players=["mine", "human"])[1].read()["ending"]["how"] == "forfeited"
    assert "move time" in deal(client)[0].get("/hint", agent="mine").json()["detail"]
    released.set()


def test_a_versioned_opponent_can_be_seated_and_the_replay_names_it(client):
    seat = deal(client, players=["human", "champion-v0"])[0]
    assert seat.get("/hint", agent="easy-v0").status_code == 200
    seat.post("/concede")
    assert seat.get("/replay").json()["versions"] == [None, "champion-v0"]


def test_the_catalogue_gives_each_games_looks(client):
    games = {game["name"]: game for game in client.get("/api/catalogue").json()["games"]}
    assert (games["pokewar"]["title"], games["combat"]["emblem"]) == ("PokéWar", "sword")
    assert len({game["title"] for game in games.values()}) == len(games)
    assert games["combat"]["colour"] != games["podmobs"]["colour"]


def test_half_a_character_in_a_request_comes_back_as_sound_json(client):
    body = '{"game": "combat", "state": {"\\ud800": 1}}'
    reply = client.post("/api/move", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 422 and reply.json()["detail"]


def test_an_unknown_query_parameter_is_named(client):
    for refused in (deal(client)[0].get(tables=True), client.post("/api/move?agnet=easy", json={})):
        assert refused.status_code == 422 and "did you mean" in refused.json()["detail"]


def test_nothing_is_guessed_from_part_of_a_view(client):
    env = cardclash.make("combat")
    env.reset(seed=0)
    view = env.view().to_json()
    del view["state"]["leader"]
    assert "lacks leader" in client.post("/api/move", json=view).json()["detail"]
    del view["state"]
    assert "post a `position`" in client.post("/api/move", json=view).json()["detail"]
