"""Playing by a value network: `+lookahead`, `+search` and `master`."""

from dataclasses import replace

import numpy as np
import pytest
from leduc import LEDUC
from support import ROOT

import cardclash
from cardclash import CardclashError
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.spec import AgentSpec, built_in_agents
from cardclash.envs.podmobs.state import Phase
from cardclash.envs.registry import find_game, set_up
from cardclash.play.roster import Roster

TIDEPOOL = {"cards": ROOT / "examples" / "tidepool.csv"}


def in_battle(count=64, **options):
    batch = cardclash.make_batch("podmobs", count, seed=0, **options)
    heuristic = cardclash.load_agent("heuristic", batch.setup)
    batch.reset()
    for _ in range(25 * batch.setup.players):
        batch.step(heuristic.act(batch.view()))
    return batch


def pinned(name, setup):
    return str(AgentSpec(name).resolve(setup))


def looking(setup, worlds=1):
    return cardclash.load_agent(f"champion+lookahead@{worlds}", setup, seed=0)


@pytest.mark.slow
def test_a_rating_is_the_mean_value_of_the_outcomes_with_the_whole_move_played_out():
    batch = in_battle()
    views, agent = batch.view(), looking(batch.setup)
    rated = agent.rate(views)
    assert np.array_equal(np.isnan(rated), views.masks == 0)
    # Nothing hidden bears on an attack, and its target then chooses how to defend.
    names = batch.setup.action_names
    actions = np.array(
        [max(np.flatnonzero(mask), key=lambda a: "attack" in names[a]) for mask in views.masks]
    )
    attacks = np.array(["attack" in names[action] for action in actions])
    outcomes = batch.outcomes(actions)
    assert attacks.sum() > 10 and (outcomes.games.view().states["phase"] == Phase.DEFENDING).any()
    by_seat = np.stack([agent.value(outcomes.games.view(seat)) for seat in range(2)])
    values = by_seat[views.seats[outcomes.source], np.arange(len(outcomes.source))]
    means = np.bincount(outcomes.source, outcomes.chance * values)
    assert np.allclose(rated[np.arange(len(actions)), actions][attacks], means[attacks], atol=1e-5)


@pytest.mark.slow
def test_the_value_in_the_middle_of_one_s_own_move_is_that_of_the_best_way_to_end_it():
    batch = in_battle(256)
    views = batch.view()
    views = views.select(views.states["phase"] == Phase.CHOOSING_TARGET)
    best = np.nanmax(looking(batch.setup).rate(views), axis=1)
    assert len(views) > 5 and np.allclose(looking(batch.setup).value(views), best, atol=1e-5)


@pytest.mark.slow
def test_it_values_a_single_view_of_any_seat_and_a_finished_game_by_its_payoff():
    env, agent = cardclash.make("podmobs"), looking("podmobs")
    players = [cardclash.load_agent(name, "podmobs", seed=0) for name in ("heuristic", "random")]
    env.reset(seed=0)
    while not any(env.terminations.values()):
        last = [agent.value(env.view(name)) for name in env.possible_agents]
        env.step(players[env.view().seat].act(env.view()))
    assert 0.5 < last[0] < 1 and -1 < last[1] < -0.5
    assert [agent.value(env.view(name)) for name in env.possible_agents] == [1, -1]


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["champion+lookahead", "champion+search@16"])
def test_it_sees_only_its_view(spec):
    views = in_battle(16).view()
    elsewhere = views.sample_worlds(1, seed=1).view()
    one, other = (cardclash.load_agent(spec, "podmobs", seed=0).act(v) for v in (views, elsewhere))
    assert np.array_equal(one, other)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, TIDEPOOL, {"players": 3}, {"players": 4}], ids=str)
def test_lookahead_beats_the_heuristic_with_any_cards_and_players(options):
    agents = ["champion+lookahead@1", "heuristic"]
    pair = cardclash.evaluate("podmobs", agents, 96, **options).pairs[0]
    assert pair["ci95"][0] > 1 / options.get("players", 2)


def test_master_is_perfect_play_where_the_game_is_solved_and_search_elsewhere():
    assert pinned("master", set_up("combat")) == "optimal"
    assert pinned("master", set_up("dice_duel_tactical")) == "optimal"
    too_large = set_up("combat", hand_size=10)
    assert pinned("master", too_large) == f"{pinned('champion', too_large)}+search"
    assert pinned("master", set_up("podmobs", players=3)).startswith("champion-v2+search")


def test_a_master_may_have_a_network_of_its_own_which_is_not_listed(tmp_path):
    for name in ("champion", "guide"):
        (tmp_path / f"{name}.safetensors").touch()
    game = replace(
        set_up("podmobs").game, checkpoints=tmp_path, champion=None, master="guide+search"
    )
    assert pinned("master", set_up(game)) == "guide-v0+search"
    assert built_in_agents(game)[-2:] == ["champion", "master"]


def test_a_variant_with_other_checkpoints_searches_with_its_own_champion(tmp_path):
    (tmp_path / "champion.safetensors").touch()
    variant = replace(find_game("podmobs"), checkpoints=tmp_path)
    assert pinned("master", set_up(variant)).startswith("champion-v0+search")


@pytest.mark.slow
@pytest.mark.parametrize("game", cardclash.games())
def test_every_game_has_a_master(game):
    env, master = cardclash.make(game), cardclash.load_agent("master", game, seed=0)
    env.reset(seed=0)
    for _ in range(4):
        action = master.act(env.view())
        assert env.view().action_mask[action]
        env.step(action)


def test_a_game_without_networks_or_a_solver_has_no_master():
    with pytest.raises(CardclashError, match="unknown agent 'master'"):
        cardclash.load_agent("master", replace(find_game("warriors"), checkpoints=None))


def test_a_request_cannot_make_the_server_solve_a_game_for_master():
    roster = Roster()
    with pytest.raises(CardclashError, match="master plays only with the options"):
        roster.agent("master", roster.setup("combat", {"hand_size": 3}))
    assert roster.agent("master", roster.setup("podmobs", {"players": 3})).value_network


@pytest.mark.slow
def test_mistakes_are_named(tmp_path):
    with pytest.raises(CardclashError, match="master is no network"):
        cardclash.load_agent("master+search", "podmobs")
    with pytest.raises(CardclashError, match=r"'champion\+search'; choose from: random, search, a"):
        cardclash.load_agent("champion+search", LEDUC)
    with pytest.raises(CardclashError, match="lookahead's worlds"):
        cardclash.load_agent("champion+lookahead@0", "podmobs")
    with pytest.raises(CardclashError, match="number of players"):
        looking("podmobs").act(in_battle(2, players=3).view())
    whole = Checkpoint.read(ROOT / "checkpoints" / "podmobs" / "champion-v1.safetensors")
    del whole.value_network.tensors["trunk.0.weight"]
    whole.write(path := tmp_path / "damaged.safetensors")
    with pytest.raises(CardclashError, match="is damaged"):
        cardclash.load_agent(path, "podmobs")
