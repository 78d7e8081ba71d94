"""The trainer's experience by seat, checked against the same games played one move at a time."""

from collections import defaultdict, deque
from itertools import pairwise

import numpy as np
import pytest
import torch
from leduc import LEDUC

import cardclash
from cardclash.envs.engine.games import Games
from cardclash.envs.registry import set_up
from cardclash.training.rollout.collector import Collector, Experience
from cardclash.training.rollout.opponents import as_opponent
from cardclash.training.rollout.rollouts import Rollouts
from cardclash.training.rollout.tensor_games import HostGames
from cardclash.training.settings import Settings

SELF_PLAY = {None: 1.0}


def policy(observations, masks):
    """Random moves, with a critic whose values differ from one position to the next."""
    return torch.zeros(masks.shape), observations.sum(dim=1).sin()


def collector(setup, games, size, **more):
    return Collector(HostGames(Games(setup, games)), size, 0, **more)


def by_seat(*rollouts):
    """For each game's seed and each seat, its decisions in order."""
    found = defaultdict(lambda: defaultdict(deque))
    for rollout in rollouts:
        for decision in map(Experience._make, zip(*rollout, strict=True)):
            found[int(decision.seeds)][int(decision.seats)].append(decision)
    return found


def replayed(setup, seed, decisions):
    """Each seat's payoff, or None if the decisions stop before the game does."""
    env, payoffs = cardclash.make(setup), np.zeros(setup.players)
    waiting = {seat: deque(made) for seat, made in decisions.items()}
    env.reset(seed=seed)
    for name in env.agent_iter():
        seen, reward, *ended, _ = env.last()
        seat, legal = env.possible_agents.index(name), np.flatnonzero(seen["action_mask"])
        payoffs[seat] += reward
        if any(ended) or len(legal) == 1:
            env.step(None if any(ended) else legal[0])
        elif not waiting.get(seat):
            return None
        else:
            decision = waiting[seat].popleft()
            assert np.array_equal(decision.observations, seen["observation"])
            assert np.array_equal(decision.masks, seen["action_mask"])
            env.step(int(decision.actions))
    assert not any(waiting.values())
    return payoffs


@pytest.mark.parametrize(
    ("game", "options", "size"),
    [("combat", {}, 50), (LEDUC, {}, 20), ("podmobs", {"players": 3}, 400)],
    ids=["combat", "leduc", "podmobs"],
)
def test_every_free_choice_of_every_seat_comes_once_and_the_last_is_paid(game, options, size):
    setup, finished = set_up(game, **options), 0
    games = collector(setup, 4, size)
    for seed, seats in by_seat(*(games.collect(policy, SELF_PLAY) for _ in range(6))).items():
        if (payoffs := replayed(setup, seed, seats)) is not None:
            finished += 1
            for seat, made in seats.items():
                paid = [float(each.rewards) * setup.largest_stake for each in made]
                assert paid == pytest.approx([0] * (len(made) - 1) + [payoffs[seat]], abs=1e-5)
    assert finished >= 4


def test_advantages_follow_one_seat_s_decisions():
    gamma, gae_lambda, checked = 0.9, 0.7, 0
    games = collector(set_up("combat"), 8, 600, gamma=gamma, gae_lambda=gae_lambda)
    for seats in by_seat(games.collect(policy, SELF_PLAY)).values():
        for made in (made for made in seats.values() if made[-1].rewards):
            later_value = advantage = 0.0
            for each in reversed(made):
                error = each.rewards + gamma * later_value - each.values
                advantage, later_value = error + gamma * gae_lambda * advantage, each.values
                assert float(each.advantages) == pytest.approx(float(advantage), abs=1e-5)
                assert each.returns == each.values + each.advantages
                checked += 1
    assert checked > 400


def test_a_game_that_is_cut_short_is_worth_what_the_critic_says():
    def constant(observations, masks):
        return torch.zeros(masks.shape), torch.full(masks.shape[:1], 0.25)

    rollout = collector(set_up("combat", max_steps=2), 8, 64).collect(constant, SELF_PLAY)
    assert (rollout.returns == 0.25).all() and not rollout.rewards.any()


class Spy(cardclash.Agent):
    """Plays its first legal move, and notes who moved in each game."""

    def __init__(self, movers):
        self.movers = movers

    def choose(self, views):
        for row in views.rows:
            self.movers[row].append(self)
        return views.masks.argmax(axis=1)

    def reset(self, which=None):
        for row in np.flatnonzero(which):
            self.movers[row].append(None)


def test_an_opponent_is_kept_for_a_whole_game_and_the_learner_has_one_seat():
    setup, movers = set_up("combat"), defaultdict(list)
    games, rollouts = collector(setup, 8, 12), []
    for turn in range(12):
        opponent = as_opponent(f"spy {turn}", Spy(movers), 2, 8, 0)
        rollouts.append(games.collect(policy, {opponent: 1.0}))
    for moves in movers.values():
        assert all(a is b or None in (a, b) for a, b in pairwise(moves))
    assert len({agent for moves in movers.values() for agent in moves}) > 4
    seats = [tuple(each) for each in by_seat(*rollouts).values()]
    assert set(seats) == {(0,), (1,)}


def test_an_opponent_that_needs_the_history_gets_it():
    class Historian(cardclash.Agent):
        needs_history = True

        def choose(self, views):
            read.extend(views.information_state)
            return views.masks.argmax(axis=1)

    setup, read = set_up("combat"), []
    opponent = as_opponent("historian", Historian(), 2, 4, 0)
    Rollouts(setup, Settings(num_envs=4), [opponent], 0).collect(policy, {opponent: 1.0})
    assert len(set(map(len, read))) > 3


def test_an_opponent_s_illegal_move_is_refused():
    setup = set_up("combat")
    cheat = as_opponent("cheat", cardclash.load_agent(lambda view: 99, setup), 2, 4, 0)
    with pytest.raises(cardclash.CardclashError, match="99"):
        collector(setup, 4, 8).collect(policy, {cheat: 1.0})
