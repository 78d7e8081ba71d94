"""`best_response`, and `--exploit`."""

import json

import numpy as np
import pytest
from leduc import LEDUC
from search_checks import assert_search_ignores_secrets
from support import run_command

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.search.response import ResponseAgent
from cardclash.envs.registry import set_up
from cardclash.training import response

pytestmark = pytest.mark.slow
SMALL = {"num_envs": 256, "batch_size": 512, "score_games": 20}


def test_exploit_finds_most_of_the_exact_exploitability_and_no_more(tmp_path):
    words = ["combat", "random", "--exploit", "--exploit-steps=40000", "--option=hand_size=2"]
    settings = ("num_envs=256", "batch_size=512", "hidden=32", "games=20000", "simulations=0")
    words += [f"--exploit-set={each}" for each in settings]
    files = ["--json", tmp_path / "a", "--exploit-out", tmp_path / "run"]
    code, out, errors = run_command("evaluate", *words, "--games=20", *files)
    assert code == 0 and "lower bound" in out, errors
    target = json.loads((tmp_path / "a").read_text())["agents"][0]
    low, high = target["exploitability_lower_bound"]["ci95"]
    assert 0.7 * target["exploitability"] < low <= target["exploitability"]
    assert low < target["exploitability_lower_bound"]["return"] < high
    assert cardclash.load_agent(tmp_path / "run", "combat", hand_size=2).greedy


def test_it_starts_from_the_targets_weights_and_carries_on_only_against_that_target(tmp_path):
    asked = {"settings": SMALL, "games": 20}
    cardclash.best_response("combat", "medium", tmp_path, 2048, **asked)
    first = Checkpoint.read(tmp_path / "pool" / f"{0:012d}.safetensors").network
    target = cardclash.load_agent("medium", "combat").network
    assert np.array_equal(first.layers[0][0], target.layers[0][0])
    with pytest.raises(cardclash.CardclashError, match="no response to easy"):
        cardclash.best_response("combat", "easy", tmp_path, 4096, **asked)
    run = cardclash.best_response("combat", "medium", tmp_path, 4096, **asked).run
    assert [save.steps for save in run.pool] == [0, 2048, 4096]


def test_a_response_that_loses_gives_way_to_the_targets_own_copy(tmp_path):
    solution = cardclash.solve(LEDUC)
    found = cardclash.best_response(LEDUC, solution, tmp_path, 256, settings=SMALL, games=4000)
    assert (found.mean_return, found.ci95[0], found.agent) == (0, 0, solution)
    assert found.run.imitated_steps


def test_by_default_it_does_not_train_as_long_as_a_champion():
    assert response._usual_settings(set_up("combat"), {}, None)["steps"] == 3_000_000
    assert response._usual_settings(set_up("warriors"), {}, None)["steps"] == 2_000_000


class RaisesWithKings(cardclash.Agent):
    def choose(self, views):
        return np.where(views["card"][:, 4:].any(axis=1) & (views.masks[:, 2] != 0), 2, 1)


def test_its_search_reads_the_targets_moves_but_never_its_cards(tmp_path, monkeypatch):
    monkeypatch.setattr(response, "BELIEF_SHARE", 8)
    asked = {"settings": SMALL, "games": 8, "simulations": 24}
    found = cardclash.best_response(LEDUC, RaisesWithKings, tmp_path, 2048, **asked)
    agent = cardclash.load_agent(tmp_path, LEDUC, seed=0)
    assert isinstance(agent, ResponseAgent) and agent.simulations == found.simulations == 24
    assert cardclash.load_agent(f"{tmp_path}+search@9", LEDUC).simulations == 9
    assert_search_ignores_secrets(set_up(LEDUC), str(tmp_path))

    def imagined_kings(opening):
        env = cardclash.make(LEDUC)
        env.reset(seed=0)
        env.step(opening)
        worlds = agent._imagine(env.view().select(slice(None)), np.zeros(500, np.int64))
        return (worlds["card"][:, 0] >= 4).mean()

    assert imagined_kings("call") < 0.1 < 0.7 < imagined_kings("raise")

    (tmp_path / "response.json").write_text('{"format_version": 2}')
    with pytest.raises(cardclash.CardclashError, match="upgrade Cardclash"):
        cardclash.load_agent(tmp_path, LEDUC)


@pytest.mark.parametrize(
    "wrong", [{"games": 0}, {"simulations": "many"}, {"rate": 1}, {"out": "."}]
)
def test_what_is_wrong_is_refused_before_the_tournament(wrong):
    with pytest.raises(cardclash.CardclashError):
        cardclash.evaluate("combat", ["easy", "random"], 10**9, exploit=wrong)
