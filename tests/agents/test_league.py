"""Leagues, lists and weights as opponents, and illegal moves that do not lose."""

import copy
import warnings
from collections import Counter

import numpy as np
import pytest

import cardclash


class Tagged:
    """Notes in which games it moves. It may remember, so each env plays a copy."""

    batched = True

    def __init__(self, tag, moves):
        self.tag, self.note = tag, moves.append

    def act(self, views):
        for row in views.rows:
            self.note((int(row), self.tag))
        return views.masks.argmax(axis=1)


def play(env, steps):
    """The rewards of the games that ended."""
    env.reset()
    ends = [env.step(env.action_masks().argmax(axis=1))[1:3] for _ in range(steps)]
    return np.concatenate([rewards[done] for rewards, done in ends])


def test_each_game_keeps_one_member_and_they_come_by_weight():
    moves, met = [], Counter()
    weights = {Tagged("a", moves): 3, Tagged("b", moves): 1, Tagged("never", moves): 0}
    env = cardclash.make_sb3_vec("combat", 400, weights, seed=0, seat=0)
    env.reset()
    going = np.ones(400, bool)
    while going.any():
        going &= ~env.step(env.action_masks().argmax(axis=1))[2]
        met.update(each for each in moves if going[each[0]])
        moves.clear()
    assert len(met) == len({row for row, _ in met})
    tags = Counter(tag for _, tag in met)
    assert tags.keys() == {"a", "b"} and 270 < tags["a"] < 330


def test_a_list_is_an_opponent_in_every_factory_and_an_agent_in_tournaments():
    cardclash.make_single("combat", ["random", "heuristic"]).reset(seed=0)
    cardclash.make_vector("podmobs", 4, ["random", "heuristic"], players=3).reset(seed=0)
    agents = {"mix": ["heuristic", "random"], "random": "random"}
    assert 0.51 < cardclash.evaluate("combat", agents, 4000, exact=False).pairs[0]["score"] < 0.58


@pytest.mark.parametrize("weights", [[], {"random": 0}, {"random": -1}, {"mine": "random"}])
def test_wrong_weights_are_refused(weights):
    with pytest.raises(cardclash.CardclashError, match="weight"):
        cardclash.make_single("combat", weights)


def test_a_league_hears_of_every_game_in_all_its_envs():
    league = cardclash.League("combat", seed=0)
    envs = [cardclash.make_sb3_vec("combat", 50, league, seed=seed) for seed in range(2)]
    league.add("champion", "mine")
    rewards = np.concatenate([play(env, 40) for env in (*envs, copy.deepcopy(envs[0]))])
    standings = league.standings()
    assert sum(each["games"] for each in standings.values()) == len(rewards)
    assert sum(each["wins"] for each in standings.values()) == (rewards > 0).sum()
    assert standings["mine"]["chance"] == pytest.approx(0.8) and "mine: 0." in str(league)


def test_a_snapshot_stays_as_it_was_added():
    moves = []
    league, learner = cardclash.League("combat", ["random"], baseline_share=0), Tagged("old", moves)
    league.add(learner)
    learner.tag = "new"
    play(cardclash.make_sb3_vec("combat", 8, league), 3)
    assert {tag for _, tag in moves} == {"old"}
    with pytest.raises(cardclash.CardclashError, match="already has"):
        league.add("easy", "random")


def test_the_league_prefers_snapshots_that_beat_the_learner():
    league, drawn = cardclash.League("combat", latest_share=0, rivals=1, seed=0), Counter()
    for name in "abc":
        league.add("random", name)
    for _ in range(100):
        league.records = {"a": [10, 100], "b": [70, 100], "c": [20, 100]}
        league.draw_rivals()
        drawn.update(
            name for name, chance in league.opponent_distribution().items() if chance > 0.5
        )
    assert 75 < drawn["b"] < 100


def test_a_league_for_another_game_is_refused():
    with pytest.raises(cardclash.CardclashError, match="cannot play warriors"):
        cardclash.make_single("warriors", cardclash.League("combat"))


def test_an_illegal_move_can_give_way_to_a_legal_one():
    def games(**how):
        env = cardclash.make_sb3_vec("combat", 64, seed=0, **how)
        env.reset()
        legal = env.action_masks()
        return legal, env.step(np.full(64, env.action_names.index("pursue")))

    legal, (seen, _, done, infos) = games(on_illegal="random")
    assert not legal[:, cardclash.make("combat").action_names.index("pursue")].any()
    assert done.mean() < 0.2 and all(info["illegal_action"] for info in infos)
    assert np.array_equal(seen, games(on_illegal="random")[1][0]) and games()[1][2].all()


@pytest.mark.parametrize(("on_illegal", "notes"), [("lose", 1), ("random", 0)])
def test_an_env_says_once_that_illegal_moves_lose_most_games(on_illegal, notes):
    env = cardclash.make_vector("combat", 64, seed=0, on_illegal=on_illegal)
    env.reset()
    env.action_space.seed(0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(60):
            env.step(env.action_space.sample())
    assert sum("lost to illegal moves" in str(each.message) for each in caught) == notes
