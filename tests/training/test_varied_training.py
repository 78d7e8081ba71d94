"""Play-outs, varied cards and house rules, and the start from a champion, which train Podmobs."""

import warnings

import numpy as np
import pytest
import torch
from high_card import HIGH_CARD
from support import ROOT

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.heuristics.agent import find_heuristic, play_out
from cardclash.agents.network import read_networks
from cardclash.agents.spec import AgentSpec
from cardclash.envs.engine.games import Games
from cardclash.envs.podmobs import PODMOBS_OPEN
from cardclash.envs.registry import set_up
from cardclash.training.rollout import parallel
from cardclash.training.rollout.opponents import Opponents
from cardclash.training.rollout.variety import with_house_rules
from cardclash.training.run.request import OwnCode, Request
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


def test_a_share_of_the_games_have_house_rules_that_change_but_for_those_that_were_set(monkeypatch):
    monkeypatch.setattr(parallel, "RULES_LAST", 4)
    setup = set_up("podmobs_open", mana_per_turn=2)
    small = {"lookahead": 0, "num_envs": 8, "rollout": 2, "varied_share": 0.75}
    settings = settings_for(setup.game, small | {"house_rules_share": 0.25})
    games, met = parallel.ParallelCollector(setup, settings, Opponents(None, setup, 8, 0), 0), []
    for _ in range(6):
        assert len(games.collect(lambda seen, masks: (masks * 0.0, seen[:, 0]))) == 16
        usual, generated, ruled = (each.setup.options for each in games.collectors)
        met.append(ruled)
    assert [len(each.group.learner_seats) for each in games.collectors] == [2, 4, 2]
    assert usual == setup.options and generated.card_seeds == ruled.card_seeds
    assert met[::2] == met[1::2] and len({generated, *met}) == 4
    assert {(each.mana_per_turn, each.players) for each in met} == {(2, 2)}


@pytest.mark.parametrize("game", ["combat", "warriors", "dice_duel", "pokewar"])
def test_random_house_rules_keep_the_observation_and_the_actions(game):
    setup, rng = set_up(game), np.random.default_rng(0)
    drawn = [with_house_rules(setup, rng) for _ in range(8)]
    assert len({str(each.options_json) for each in drawn}) > 2
    assert {(each.layout.size, each.action_names) for each in drawn} == {
        (setup.layout.size, setup.action_names)
    }


def test_the_open_recipe_widens_the_first_champion_and_keeps_what_it_does(tmp_path):
    tiny = {"num_envs": 8, "rollout": 2, "score_games": 2}
    run = cardclash.train("podmobs_open", tmp_path, 16, settings=tiny)
    start = Checkpoint.read(tmp_path / run.pool[0].file)
    setup = set_up("podmobs_open")
    policy, values = read_networks(AgentSpec("champion-v1").weights(setup), setup)
    assert list(run.best.scores) == ["heuristic", "champion-v1"] and not run.opponents
    assert run.init["spec"] == "champion-v1" and start.network.hidden > policy.hidden
    assert start.value_network.settings["value_width"] > values.settings["value_width"]
    batch = cardclash.make_batch("podmobs_open", 16, seed=0)
    batch.reset()
    for _ in range(40):
        seen = batch.step(batch.sample_actions()).observation
    assert np.allclose(start.network(seen), policy(seen), atol=1e-2)
    assert np.allclose(start.value_network.values(seen), values.values(seen), atol=1e-4)
    assert cardclash.train("podmobs_open", tmp_path, 32, resume=True).steps == 32
    with warnings.catch_warnings(action="error"):
        cardclash.load_agent(tmp_path, "podmobs_open", ap_per_turn=2, cards="carnival")
    with pytest.warns(match="players=2"):
        cardclash.load_agent(tmp_path, "podmobs_open", players=3)


def test_the_open_champion_trains_on_in_plain_podmobs_and_keeps_what_it_does(tmp_path):
    tiny = {"num_envs": 8, "rollout": 2, "score_games": 2}
    run = cardclash.train("podmobs", tmp_path, 16, init="champion-v2", settings=tiny)
    chances = []
    for game, agent in (("podmobs", tmp_path / run.pool[0].file), ("podmobs_open", "champion-v2")):
        batch = cardclash.make_batch(game, 16, seed=0)
        batch.reset()
        for _ in range(40):
            batch.step(batch.view().masks.argmax(axis=1))
        chances.append(cardclash.load_agent(agent, game).probabilities(batch.view()))
    assert np.allclose(*chances, atol=1e-3)


def test_a_run_can_do_without_its_recipes_start(tmp_path):
    def planned(start=None, **settings):
        return Request(PODMOBS_OPEN, tmp_path, False, 0, (), start, settings, {}, OwnCode()).plan()[
            1
        ]

    assert planned("easy").settings["init"] == planned(init="easy").init["spec"] == "easy"
    assert planned(init="").init is planned(imitation_steps=100).init is None
    with pytest.warns(match="starts from nothing"):
        assert planned(hidden=[16]).init is None
    with pytest.raises(cardclash.CardclashError, match="fixes the network's shape"):
        planned("champion-v1", hidden=[16, 16])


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


def test_a_run_against_a_master_whose_network_has_gone_goes_on_against_todays(tmp_path):
    def planned():
        return Request(PODMOBS_OPEN, tmp_path, True, 0, ["master"], None, {}, {}, OwnCode()).plan()

    run = planned()[1]
    today, run.shipped["master"] = run.shipped["master"], "guide-v1+search@192"
    run.write(tmp_path)
    with pytest.warns(match="guide-v1 is no longer shipped"):
        assert planned()[1].shipped["master"] == today


def test_a_run_pins_its_baselines_and_stores_no_code(tmp_path):
    def planned(baselines):
        asked = {"baselines": baselines}
        return Request(
            set_up("combat").game, tmp_path, False, 0, [], None, asked, {}, OwnCode()
        ).plan()

    _, run, baselines = planned("champion, random")
    assert list(baselines) == ["champion", "random"] and run.shipped["champion"] == "champion-v1"
    with pytest.raises(cardclash.CardclashError, match="is code"):
        planned(["mine.py:agent"])
