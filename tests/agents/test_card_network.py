"""The network that shares weights across cards."""

import shutil

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.networks import CardNetwork
from cardclash.envs.contract.wiring import BLANK
from cardclash.envs.podmobs.observation.features import MobColumn
from cardclash.envs.registry import set_up

SMALL = {"network": "cards", "hidden": [8], "card_width": 8, "num_envs": 32, "score_games": 2}
SMALL |= {"imitation_steps": 320, "play_outs": 0}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    cardclash.train("dice_duel", folder, 1, settings=SMALL)
    return folder


@pytest.mark.slow
def test_a_runs_checkpoint_and_zip_play_as_its_model_does(trained):
    game, policy = "dice_duel", MaskablePPO.load(trained / "model.zip").policy
    agents = [cardclash.load_agent(path, game) for path in (trained, trained / "model.zip")]
    batch = cardclash.make_batch(game, 8, seed=0)
    batch.reset()
    for _ in range(40):
        view = batch.view()
        theirs = policy.get_distribution(torch.tensor(view.observations), view.masks).distribution
        for agent in agents:
            assert np.allclose(agent.probabilities(view), theirs.probs.detach(), atol=1e-6)
        batch.step(batch.sample_actions())


@pytest.mark.slow
def test_a_dice_duel_network_resumes_inits_and_refuses_damage(trained, tmp_path):
    first = cardclash.train("dice_duel", shutil.copytree(trained, tmp_path / "a"), resume=True)
    assert (
        cardclash.train("dice_duel", tmp_path / "a", first.steps + 1, resume=True).steps
        > first.steps
    )
    copy = cardclash.train("dice_duel", tmp_path / "b", 1, init=tmp_path / "a", settings=SMALL)
    best, start = (
        Checkpoint.read(path).network.tensors
        for path in (tmp_path / "a" / "policy.safetensors", tmp_path / "b" / copy.pool[0].file)
    )
    assert all(np.array_equal(best[name], start[name]) for name in best)
    with pytest.raises(cardclash.CardclashError, match="damaged"):
        CardNetwork(best | {"context": best["context"] + 999}).validated(tmp_path)


def test_a_dice_duel_call_is_paired_with_every_opposing_pokemon():
    setup = set_up("dice_duel_tactical")
    where = setup.layout.positions()
    pairs = setup.game.wiring(where).pairs
    assert set(pairs[2, 4]) & set(where["damage"].ravel()) == set(where["damage"][:, 2, 4])
    assert set(pairs[2, 4]) & set(where["fresh"].ravel()) == set(where["fresh"][[0, 1], [2, 4]])
    assert (pairs[setup.action_ids["wait"]] == BLANK).all()


def test_pairs_are_refused_where_the_game_wires_none(tmp_path):
    with pytest.raises(cardclash.CardclashError, match="pair_width must be 0"):
        cardclash.train("warriors", tmp_path / "run", 1, settings={"pair_width": 8})
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_a_run_from_a_network_without_pairs_reads_none(tmp_path):
    small = {"num_envs": 32, "score_games": 2}
    run = cardclash.train("dice_duel_tactical", tmp_path, 1, init="champion-v0", settings=small)
    assert run.settings["pair_width"] == 0


def test_a_podmobs_attack_is_wired_to_its_attacker_and_target():
    setup = set_up("podmobs", players=3)
    where = setup.layout.positions()
    named = setup.game.wiring(where).named
    health = where["mobs"][..., MobColumn.HEALTH]
    attack = named[setup.action_ids["attack_side_2_mob_1_with_0"]]
    assert set(attack) & set(health.ravel()) == {health[0, 0], health[2, 1]}
    assert (named[setup.action_ids["attack_side_3_mob_1_with_0"]] == BLANK).all()
