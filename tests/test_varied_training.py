"""Play-outs and varied cards, which train Podmobs."""

import numpy as np
import pytest
from high_card import HIGH_CARD

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.heuristics import find_heuristic
from cardclash.agents.heuristics.play_out import play_out
from cardclash.envs.engine.games import Games
from cardclash.envs.registry import set_up
from cardclash.training import varied
from cardclash.training.league import Mixture
from cardclash.training.settings import settings_for


def test_play_outs_are_the_heuristics_games_and_leave_the_originals_alone():
    setup = set_up("combat")
    games = Games(setup, 4000)
    games.start(games.rows, games.rows)
    before = games.states.copy()
    payoffs = play_out(find_heuristic(setup.game), games, np.random.default_rng(0))
    first_seat = cardclash.evaluate(setup, ["heuristic"] * 2, 8000, exact=False).seats[0]["score"]
    assert (payoffs[:, 0] > 0).mean() == pytest.approx(first_seat, abs=0.04)
    assert np.array_equal(games.states, before) and not payoffs.sum(axis=1).any()


def test_varied_podmobs_sets_are_replaced_and_their_games_cut_short(monkeypatch):
    monkeypatch.setattr(varied, "SET_LIFETIME", 4)
    setup, mixture = set_up("podmobs"), Mixture(8)
    mixture.offer([cardclash.load_agent("random", setup)], [1])
    settings = settings_for(setup.game, {"num_envs": 8, "varied_share": 0.5})
    env, sets, cut = varied.training_env(setup, settings, mixture, 0), set(), np.zeros(8)
    env.reset()
    assert (mixture.playing == 0).all()
    for _ in range(8):
        assert env.views()[0].setup is setup
        sets |= {view.setup.options.cards for view in env.views()[1:]}
        *_, infos = env.step(env.env_method("action_masks")[0].argmax(axis=1))
        cut += [info.get("TimeLimit.truncated", False) for info in infos]
    assert cut.tolist() == [0] * 4 + [2] * 4 and len(sets) == 5 and None not in sets


def test_a_podmobs_network_plays_any_table_and_shipped_ones_fit_theirs():
    for players in (2, 3, 4):
        result = cardclash.evaluate("podmobs", ["easy", "random"], 24, players=players)
        assert result.pairs[0]["score"] > 0.6
        path = cardclash.agents.loading.network_file("champion", set_up("podmobs", players=players))
        assert Checkpoint.read(path).options["players"] == players


def test_a_game_without_the_means_is_refused():
    for game, setting in ((set_up("combat").game, "varied_share"), (HIGH_CARD, "play_outs")):
        with pytest.raises(cardclash.CardclashError, match=f"{setting} must be 0"):
            settings_for(game, {setting: 1})
