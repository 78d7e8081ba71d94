"""With three or more players, a seat that forfeits or concedes is out, and the others play on."""

import json
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient

import cardclash
from cardclash.arena.match import Block
from cardclash.envs.podmobs import PODMOBS
from cardclash.envs.protocol import as_agent
from cardclash.envs.registry import set_up
from cardclash.play import Match, Replay
from cardclash.play.web import create_app

#: The same compiled rules, but nothing can put a seat out.
WITHOUT_WITHDRAW = replace(PODMOBS, withdraw=None)


class FailsOnce:
    """Plays as the heuristic, but the copy in one seat crashes in its first move."""

    batched = True

    def __init__(self, seat):
        self.seat, self.heuristic = seat, cardclash.load_agent("heuristic", "podmobs", players=4)

    def act(self, view):
        return np.where(view.seat == self.seat, -1, self.heuristic.act(view))


def four(game, specs, seed):
    setup = set_up(game, players=4)
    agents = [spec and cardclash.load_agent(spec, setup) for spec in specs]
    return Match(setup, agents, list("ABCD"), seed)


@pytest.mark.slow
@pytest.mark.parametrize("game", [PODMOBS, WITHOUT_WITHDRAW], ids=["out", "stand_in"])
def test_podmobs_one_forfeit_hands_nobody_the_win(game):
    setup = set_up(game, players=4)
    random = cardclash.load_agent("random", setup)
    played = Block(setup, random, as_agent(FailsOnce(2)), 0, range(40), rotate=False).play()
    payoffs = played.payoffs[:, 0]
    assert played.forfeits == [0, 40]
    assert payoffs[:, 2] == pytest.approx(-1 / 3) and (payoffs[:, 0] > 0).mean() < 0.25
    assert played.lengths.min() > 100
    assert payoffs.sum(axis=1) == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_podmobs_a_stand_in_that_outlasts_everybody_does_not_win():
    match = four(WITHOUT_WITHDRAW, [None, "random", "random", None], seed=1)
    heuristic = cardclash.load_agent("heuristic", match.setup)
    match.give_up(0, "conceded")
    while not match.ending:  # Seat 0 plays well in place of its stand-in, and seat 3 passes.
        if match.mover in (0, 3):
            view = match.view(match.mover)
            passes = match.mover == 3 and "end_turn" in view.legal_actions
            match.play("end_turn" if passes else heuristic.act(view))
        else:
            match.let_agent_move()
    assert match.games.states["mobs"]["health"][0, 0].any()
    assert sorted(match.rewards) == pytest.approx([-1 / 3] * 3 + [1], abs=1e-5)
    assert match.rewards[0] < 0 and "player_0 wins" not in match.standing


@pytest.mark.slow
@pytest.mark.parametrize("moves", [0, 30, 45, 46, 47, 60, 61, 75])
def test_podmobs_goes_on_soundly_after_a_concession_and_so_does_its_replay(moves):
    match = four(PODMOBS, ["random"] * 4, seed=moves)
    for _ in range(moves):
        match.let_agent_move()
    match.give_up(1, "conceded")
    assert not match.ending and match.is_out(1) and match.rewards[1] < 0
    assert match.standing.startswith("player_1 has conceded.")
    for _ in range(80):
        match.let_agent_move()
        state = match.setup.state_type(match.games.states[0])
        assert not list(PODMOBS.audit(state, match.setup.table))
    assert match.scene(0).sides[1].out
    match.give_up(3, "forfeited")
    match.give_up(0, "conceded")
    assert match.ending.seat == 0 and match.rewards[2] == 1
    stored = json.loads(match.replay().to_text())
    assert stored["format_version"] == 2
    assert Replay.from_json(stored).check() == len(match.actions) + 2
    with pytest.raises(cardclash.CardclashError, match="damaged"):
        Replay.from_json(stored | {"departures": stored["departures"][::-1]}).check()


@pytest.mark.slow
def test_podmobs_a_stand_in_s_moves_are_no_player_s_mistakes():
    match = four(PODMOBS, ["random"] * 4, seed=0)
    match.give_up(0, "conceded")
    for _ in range(8):
        match.let_agent_move()
    for seat in (1, 2):
        match.give_up(seat, "conceded")
    seats = cardclash.review(json.loads(match.replay().to_text())).seats
    assert [seat["decisions"] for seat in seats] == [0, 2, 2, 2]


def test_podmobs_a_version_1_concession_still_ends_the_game_for_all():
    match = four(PODMOBS, ["random"] * 4, seed=0)
    match.let_agent_move()
    match.give_up(1, "conceded", ends_game=True)
    stored = json.loads(match.replay().to_text()) | {"format_version": 1}
    del stored["departures"]
    assert stored["rewards"] == pytest.approx([1 / 9, -1 / 3, 1 / 9, 1 / 9], abs=1e-5)
    assert Replay.from_json(stored).check() == 3


def test_podmobs_on_the_server_the_others_play_on():
    client = TestClient(create_app(), "http://localhost")
    asked = {"game": "podmobs", "players": ["human", "human", "random", "random"], "seed": 0}
    opened = client.post("/api/games", json=asked | {"options": {"players": 4}}).json()
    url = f"/api/games/{opened['id']}"
    first, second = ({"Authorization": f"Bearer {token}"} for token in opened["tokens"][:2])
    left = client.post(f"{url}/concede", headers=first).json()
    assert left["out"] and not left["ending"] and not left["legal_actions"]
    assert client.get(url, headers=second).json()["legal_actions"]
    assert client.post(f"{url}/concede", headers=first).status_code == 409
    assert client.post(f"{url}/concede", headers=second).json()["ending"]["how"] == "played_out"


@pytest.mark.parametrize("given", [{}, [], None, 3])
def test_only_a_replay_can_be_reviewed(given):
    with pytest.raises(cardclash.CardclashError, match="not a Cardclash replay"):
        cardclash.review(given)


def test_a_failed_service_stops_the_games_and_forfeits_none():
    asked = []

    def agent(view):
        asked.append(1)
        if len(asked) > 1500:
            raise cardclash.ServiceError("overloaded")
        return view.legal_actions[0]

    with pytest.raises(cardclash.ServiceError, match="overloaded") as stopped:
        cardclash.evaluate("combat", [agent, "random"], 10_000, exact=False)
    kept = stopped.value.partial_result
    assert kept.games_played and not any(each["forfeits"] for each in kept.agents)
