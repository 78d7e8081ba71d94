"""Training with a value network."""

import numpy as np
import pytest
import torch
from leduc import LEDUC
from support import assert_mean

import cardclash
from cardclash import CardclashError
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.networks import value_wiring
from cardclash.agents.networks.torch_form import ValueModule
from cardclash.envs.engine.actions import sample_legal
from cardclash.envs.engine.games import Games
from cardclash.envs.registry import set_up
from cardclash.training.rollout.advantages import USUAL_GAIN, LookaheadAdvantages
from cardclash.training.run.folder import Run
from cardclash.training.settings import Settings

pytestmark = pytest.mark.slow

SMALL = {"num_envs": 64, "rollout": 4, "batch_size": 128, "score_games": 2, "hidden": [16]}
SMALL |= {"lookahead": 4, "value_hidden": [16], "value_share": 0.5}


def opinionated(setup, seed=0, spread=0.3):
    """A value network that is wrong, and differs widely from one position to the next."""
    torch.manual_seed(seed)
    module = ValueModule(value_wiring(setup), setup.layout.size, [16], 32)
    torch.nn.init.normal_(module.value.weight, std=spread)
    return module


def uniform(observations, masks):
    return torch.zeros(masks.shape), torch.zeros(len(masks))


def watched(setup, games, rollout, spread=0.3):
    settings = Settings(lookahead=3, value_lambda=1, gae_lambda=1, random_moves=0)
    collector = cardclash.Collector(setup, games, seed=0, arrays="torch")
    collector.lookahead = LookaheadAdvantages(setup, settings, games, seed=0)
    collector.lookahead.use(opinionated(setup, spread=spread).to_numpy())
    return collector.collect(uniform, games * rollout), *collector.lookahead.positions


def last_saved(folder):
    return Checkpoint.read(folder / Run.read(folder).pool[-1].file)


def same(one, other):
    return all(
        np.allclose(each, other.tensors[name], atol=0, rtol=1e-6)
        for name, each in one.tensors.items()
    )


@pytest.mark.parametrize(("game", "options"), [("combat", {}), ("podmobs", {"players": 3})])
def test_the_inference_values_as_the_torch_form_does_and_converts_back(game, options):
    setup = set_up(game, **options)
    module, other = opinionated(setup), opinionated(setup, seed=1)
    seen = np.random.default_rng(0).random((20, setup.layout.size), np.float32)
    wanted = module(torch.tensor(seen)).detach().numpy()
    assert np.allclose(module.to_numpy().values(seen), wanted, atol=1e-4)
    other.adopt(module.to_numpy())
    assert np.allclose(other(torch.tensor(seen)).detach(), wanted, atol=1e-4)


def test_a_wrong_value_network_still_gets_targets_that_are_right_on_average():
    games = 6000
    targets = watched(set_up(LEDUC), games, rollout=16)[2]
    # Each game's first position comes first, from both seats. Uniform play loses the opener 5/64.
    by_seat = targets[: 2 * games].reshape(games, 2)
    assert_mean(by_seat[:, 0], -5 / 64)
    assert_mean(by_seat[:, 1], 5 / 64)


def test_where_the_value_network_sees_no_difference_the_advantages_come_from_the_results():
    games, setup = 6000, set_up(LEDUC)
    rollout = watched(setup, games, rollout=16, spread=0)[0]
    found = rollout.advantages[:games].mean(dim=1).numpy() * USUAL_GAIN * setup.largest_stake

    played, rng = Games(setup, 40_000), np.random.default_rng(0)
    played.start(rows := played.rows, rng.integers(2**62, size=len(rows)))
    openings = played.observe(rows, played.player)[0]
    while len(rows):
        actions = sample_legal(played.observe(rows, played.player[rows])[1], rng)
        played.advance(rows, actions)
        rows = rows[played.states["status"][rows] == 0]
    played.settle(played.rows)
    means = []
    for opening in np.unique(openings, axis=0):
        paid = played.rewards[(openings == opening).all(axis=1), 0]
        alike = (rollout.observations[:games].numpy() == opening).all(axis=1)
        assert_mean(found[alike], paid.mean(), paid.std() / len(paid) ** 0.5)
        means.append(paid.mean())
    assert max(means) - min(means) > 1


def test_it_learns_only_from_positions_between_moves_and_from_every_seat():
    setup = set_up("podmobs", players=3)
    rollout, seen, targets = watched(setup, 8, rollout=60)
    where = setup.layout.positions()
    assert rollout.observations[:, where["phase"][4:]].any()
    assert not seen[:, where["phase"][4:]].any()
    assert seen[:, where["to_move"].item()].mean() == pytest.approx(1 / 3, 0.1)
    assert np.isfinite(targets).all()


def test_decided_games_give_way_to_new_ones_and_take_nothing_from_their_values():
    setup, count = set_up("podmobs"), 16
    module = opinionated(setup, spread=0)
    torch.nn.init.constant_(module.value.bias, 4)

    def played(decided_lead):
        settings = Settings(lookahead=2, decided_lead=decided_lead)
        collector = cardclash.Collector(setup, count, seed=0, arrays="torch")
        collector.lookahead = LookaheadAdvantages(setup, settings, count, seed=0)
        collector.lookahead.use(module.to_numpy())
        return collector.collect(uniform, count * 30), collector.lookahead.positions[1]

    (kept, _), (given_up, targets) = played(0.99), played(0.9)
    assert kept.games.max() == count - 1 and not kept.truncated.any()
    assert given_up.games.max() > 2 * count and given_up.truncated.any()
    assert np.allclose(targets, np.tanh(2), atol=1e-5)


def test_a_position_that_was_given_up_is_not_judged_by_the_next_game():
    setup, count = set_up(LEDUC), 64
    settings = Settings(lookahead=2, decided_lead=0, value_lambda=1)
    collector = cardclash.Collector(setup, count, seed=0, arrays="torch")
    collector.lookahead = lookahead = LookaheadAdvantages(setup, settings, count, seed=0)
    lookahead.use(network := opinionated(setup).to_numpy())
    given_up, choose = [], lookahead.given_up

    def noting(learning):
        rows, values = choose(learning)
        given_up.extend(values.ravel())
        return rows, values

    lookahead.given_up = noting
    collector.collect(uniform, count * 8)
    seen, targets = lookahead.positions
    unchanged = targets == network.payoffs(seen, *setup.payoff_range)
    assert len(given_up) > 20 and unchanged.sum() >= len(given_up) - 2 * count * 0.2
    assert not unchanged.all()


def test_it_learns_to_play_and_to_look_ahead(tmp_path):
    settings = SMALL | {"num_envs": 256, "batch_size": 256, "hidden": [32], "value_hidden": [32]}
    cardclash.train(LEDUC, tmp_path, 50_000, opponents=["random"], settings=settings)
    for agent in (str(tmp_path), f"{tmp_path}+lookahead", f"{tmp_path}+search@16"):
        assert cardclash.evaluate(LEDUC, [agent, "random"], 400).pairs[0]["mean_return"] > 1


def test_a_resumed_run_carries_its_value_network_on(tmp_path):
    cardclash.train(LEDUC, tmp_path, 512, settings=SMALL)
    before = last_saved(tmp_path).value_network
    cardclash.train(LEDUC, tmp_path, 768, resume=True, settings={"value_learning_rate": 0})
    assert same(last_saved(tmp_path).value_network, before)
    cardclash.train(LEDUC, tmp_path, 1024, resume=True, settings={"value_learning_rate": 0.01})
    assert not same(last_saved(tmp_path).value_network, before)
    for change in ({"lookahead": 0}, {"value_hidden": [8]}):
        with pytest.raises(CardclashError, match="cannot change on --resume"):
            cardclash.train(LEDUC, tmp_path, 2048, resume=True, settings=change)


def test_an_extended_run_stays_with_ppo(tmp_path):
    cardclash.train(LEDUC, tmp_path, 512, settings=SMALL)
    run = cardclash.train(LEDUC, tmp_path, 2048, resume=True)
    assert Settings(**run.settings).value_steps == 256


def test_a_run_says_that_it_drops_a_value_network(tmp_path):
    cardclash.train(LEDUC, tmp_path / "with", 256, settings=SMALL)
    plain = SMALL | {"lookahead": 0}
    with pytest.warns(match="drops the value network"):
        cardclash.train(LEDUC, tmp_path / "without", 256, init=tmp_path / "with", settings=plain)


def test_a_value_network_that_is_fitted_after_ppo_goes_on_from_that_of_init(tmp_path):
    cardclash.train(LEDUC, start := tmp_path / "start", 256, settings=SMALL)
    settings = SMALL | {"lookahead": 0, "value_after": 1, "value_learning_rate": 0}
    cardclash.train(LEDUC, tmp_path / "next", 256, init=start, settings=settings)
    before, after = (
        Checkpoint.read(each / "policy.safetensors") for each in (start, tmp_path / "next")
    )
    assert same(before.value_network, after.value_network)


def test_a_value_network_can_be_fitted_to_a_policy_that_stays_as_it_is(tmp_path):
    cardclash.train(LEDUC, tmp_path / "plain", 256, settings=SMALL | {"lookahead": 0})
    with pytest.raises(CardclashError, match="has no value network"):
        cardclash.load_agent(f"{tmp_path / 'plain'}+lookahead", LEDUC)
    settings = SMALL | {"value_share": 1, "save_every": 256}
    run = cardclash.train(
        LEDUC, tmp_path / "fitted", 768, init=tmp_path / "plain", settings=settings
    )
    fitted = Checkpoint.read(tmp_path / "fitted" / "policy.safetensors")
    assert same(fitted.network, last_saved(tmp_path / "plain").network)
    assert run.best_steps == 768

    settings = SMALL | {"value_learning_rate": 0}
    del settings["value_share"]
    cardclash.train(LEDUC, tmp_path / "next", 256, init=tmp_path / "fitted", settings=settings)
    started = last_saved(tmp_path / "next")
    assert same(started.value_network, fitted.value_network)
    assert not same(started.network, fitted.network)


def test_a_solver_teaches_the_worth_of_every_move(tmp_path):
    settings = {"teacher": "optimal", "imitation_steps": 30_000, "num_envs": 256, "rollout": 1}
    cardclash.train("dice_duel", tmp_path, 1, settings=settings | {"score_games": 2})
    taught = tmp_path / Run.read(tmp_path).pool[0].file
    assert cardclash.evaluate("dice_duel", [taught, "optimal"], 2000).pairs[0]["score"] > 0.44
