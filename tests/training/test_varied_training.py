"""Play-outs and varied cards, which train Podmobs."""

import numpy as np
import pytest
import torch
from high_card import HIGH_CARD
from support import ROOT

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.heuristics.agent import find_heuristic, play_out
from cardclash.agents.spec import AgentSpec
from cardclash.envs.engine.games import Games
from cardclash.envs.registry import set_up
from cardclash.training.rollout import parallel
from cardclash.training.rollout.opponents import Opponents
from cardclash.training.settings import settings_for

pytestmark = pytest.mark.slow


def test_play_outs_are_the_heuristics_games_and_leave_the_originals_alone():
    setup = set_up("combat")
    games = Games(setup, 4000)
    games.start(games.rows, games.rows)
    before = games.states.copy()
    payoffs = play_out(find_heuristic(setup.game), games, np.random.default_rng(0))
    first_seat = cardclash.evaluate(setup, ["heuristic"] * 2, 8000, exact=False).seats[0]["score"]
    assert (payoffs[:, 0] > 0).mean() == pytest.approx(first_seat, abs=0.04)
    assert np.array_equal(games.states, before) and not payoffs.sum(axis=1).any()


def test_a_share_of_the_podmobs_games_have_generated_cards():
    setup = set_up("podmobs", cards=ROOT / "examples" / "tidepool.csv", ap_per_turn=2)
    settings = settings_for(
        setup.game, {"lookahead": 0, "num_envs": 8, "rollout": 2, "varied_share": 0.75}
    )
    games = parallel.ParallelCollector(setup, settings, Opponents(None, setup, 8, 0), 0)
    rollout = games.collect(lambda seen, masks: (torch.zeros(masks.shape), torch.zeros(len(seen))))
    asked_for, generated = (each.group.games.on_host() for each in games.collectors)
    assert len(rollout) == 16 and asked_for.setup is setup and len(asked_for.rows) == 2
    assert len(set(generated.states["drawn"]["seed"])) == 6
    assert generated.setup.options.ap_per_turn == 2


def test_a_podmobs_network_plays_any_table_and_shipped_ones_fit_theirs():
    for players in (2, 3, 4):
        result = cardclash.evaluate("podmobs", ["easy", "random"], 24, players=players)
        assert result.pairs[0]["score"] > 0.6
        path = AgentSpec("champion").weights(set_up("podmobs", players=players))
        assert Checkpoint.read(path).options["players"] == players


def test_a_game_without_the_means_is_refused():
    for game, setting in ((set_up("combat").game, "varied_share"), (HIGH_CARD, "play_outs")):
        with pytest.raises(cardclash.CardclashError, match=f"{setting} must be 0"):
            settings_for(game, {setting: 1})
