"""No request, however malformed, gets a 500."""

import copy
import json
import os
import random
import time

import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error

import cardclash
from cardclash.envs.podmobs import shipped_cards
from cardclash.envs.registry import set_up
from cardclash.play import Match
from cardclash.play.roster import Roster
from cardclash.play.web import Limits, create_app

pytestmark = pytest.mark.xdist_group("requests")
APP = create_app()
SCHEMA = schemathesis.openapi.from_dict(APP.openapi())
ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    99,
    10**30,
    0.5,
    float("nan"),
    "",
    "x",
    "\ud800",
    "\0",
    [],
    [[]],
    {},
]


@pytest.fixture(scope="module")
def client():
    with TestClient(APP, "http://localhost") as client:
        yield client


@SCHEMA.parametrize()
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
def test_schemathesis(case, client):
    """Once as generated, and once more with a real game and its token."""
    reply = case.call_and_validate(
        app=APP, base_url="http://localhost", checks=[not_a_server_error]
    )
    assert "Host is not allowed" not in reply.text
    if "game_id" in case.path:
        opened = client.post(
            "/api/games", json={"game": "combat", "players": ["human", "easy"]}
        ).json()
        case.path_parameters = {"game_id": opened["id"]}
        headers = {"Authorization": f"Bearer {opened['tokens'][0]}"}
        case.call_and_validate(
            app=APP, base_url="http://localhost", headers=headers, checks=[not_a_server_error]
        )
        client.post(f"/api/games/{opened['id']}/concede", headers=headers)


def damaged(body, luck):
    """A copy with one value, at any depth, replaced."""
    place = body = copy.deepcopy(body)
    while True:
        key = luck.choice(list(place) if isinstance(place, dict) else range(len(place)))
        if not (isinstance(place[key], dict | list) and place[key]) or luck.random() < 0.15:
            place[key] = luck.choice(ODD)
            return body
        place = place[key]


def post(client, path, body):
    response = client.post(
        path, content=json.dumps(body), headers={"content-type": "application/json"}
    )
    assert response.status_code in (200, 201, 422), response.text
    return response


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("combat", {}),
        ("warriors_tactical", {}),
        ("dice_duel", {"teams": [["Pikachu, 25"], ["Onix, 9"]]}),
        ("pokewar", {"decks": "Zap!,Blackout"}),
        ("podmobs", {"cards": vars(shipped_cards()) | {"items": shipped_cards().items[:5]}}),
    ],
)
def test_nearly_right_bodies(client, game, options):
    """Schemathesis knows nothing of options, states and replays, so it never gets this deep."""
    setup, luck = set_up(game, **options), random.Random(0)
    match = Match(setup, [cardclash.load_agent("random", setup)] * 2, ["a", "b"], 0)
    for _ in range(20 if game == "podmobs" else 2):
        match.let_agent_move()
    view = match.view(match.mover).to_json()
    by_state = {name: view[name] for name in ("game", "options", "seat")}
    expected = setup.action_names[
        cardclash.load_agent("heuristic", setup).act(match.view(match.mover))
    ]
    assert post(client, "/api/move?agent=heuristic", view).json()["action"] == expected
    match.let_agents_move()
    replay = match.replay().model_dump(mode="json")
    for _ in range(60):
        new_game = {
            "game": game,
            "players": ["human"] * 2,
            "options": damaged(view["options"], luck),
        }
        post(client, "/api/games", new_game)
        post(client, "/api/replay", damaged(replay, luck))
        post(client, "/api/move?agent=champion", damaged(view, luck))
        post(
            client, "/api/move?agent=heuristic", by_state | {"state": damaged(view["state"], luck)}
        )


@pytest.mark.parametrize("game", cardclash.games())
def test_a_position_gets_a_move_in_words_and_a_damaged_one_no_500(client, game):
    env, luck = cardclash.make(game), random.Random(0)
    env.reset(seed=0)
    for _ in range(20 if game == "podmobs" else 2):
        env.step(luck.choice(env.view().legal_actions))
    position = env.view().position()
    answer = client.post("/api/move?agent=skill@60", json={"game": game, "position": position})
    found = answer.json()
    assert found["words"] == env.view().in_words().moves[found["action"]]
    assert 0 <= found["win_chance"] <= 1
    for name in position:
        for value in luck.sample(ODD, 6):
            body = json.dumps({"game": game, "position": position | {name: value}})
            headers = {"content-type": "application/json"}
            assert client.post("/api/move", content=body, headers=headers).status_code in (200, 422)


def test_an_agent_that_crashes_or_hangs_on_a_posted_state_harms_no_other_request():
    def touchy(view):
        if view["hits"][0] == 1:
            os._exit(1)
        time.sleep(60 * (view["hits"][0] == 2))
        return view.legal_actions[0]

    env = cardclash.make("combat")
    env.reset(seed=0)
    dealt = env.view().to_json()
    app = create_app(Roster("combat", {"touchy": touchy}), Limits(answer_seconds=3))
    with TestClient(app, "http://localhost") as client:
        for hits, status in ((1, 422), (2, 422), (0, 200)):
            state = dealt["state"] | {"rounds": 3, "hits": [hits, 0]}
            body = {"game": "combat", "seat": dealt["seat"], "state": state}
            assert post(client, "/api/move?agent=random", body).status_code == 200
            assert post(client, "/api/move?agent=touchy", body).status_code == status
