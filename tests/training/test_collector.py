"""Rollouts by seat, checked against the same games played one move at a time."""

from collections import defaultdict, deque
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from leduc import LEDUC

import cardclash
from cardclash.envs.registry import set_up
from cardclash.training.rollout.buffer import columns_of


def policy(observations, masks):
    """Random moves, with a critic whose values differ from one position to the next."""
    return torch.zeros(masks.shape), observations.sum(dim=1).sin()


def collector(setup, games, opponent=None, **more):
    return cardclash.Collector(setup, games, opponent, seed=0, arrays="torch", **more)


def by_seat(*rollouts):
    """For each game's seed and each seat, its decisions in order."""
    found = defaultdict(lambda: defaultdict(deque))
    for rollout in rollouts:
        for decision in (rollout[row] for row in range(len(rollout))):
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
    games = collector(setup, 4)
    for seed, seats in by_seat(*(games.collect(policy, size) for _ in range(6))).items():
        if (payoffs := replayed(setup, seed, seats)) is not None:
            finished += 1
            for seat, made in seats.items():
                paid = [float(each.rewards) * setup.largest_stake for each in made]
                assert paid == pytest.approx([0] * (len(made) - 1) + [payoffs[seat]], abs=1e-5)
    assert finished >= 4


def test_advantages_follow_one_seat_s_decisions():
    gamma, gae_lambda, checked = 0.9, 0.7, 0
    games = collector(set_up("combat"), 8, gamma=gamma, gae_lambda=gae_lambda)
    for seats in by_seat(games.collect(policy, 600)).values():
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

    rollout = collector(set_up("combat", max_steps=2), 8).collect(constant, 64)
    assert (rollout.returns == 0.25).all() and not rollout.rewards.any()


class Spy(cardclash.Agent):
    """Plays its first legal move, and notes who moved in each game."""

    def __init__(self, movers):
        self.movers = movers

    def __deepcopy__(self, memo):
        return Spy(self.movers)

    def choose(self, views):
        for row in views.rows:
            self.movers[row].append(self)
        return views.masks.argmax(axis=1)

    def reset(self, which=None):
        for row in np.flatnonzero(which):
            self.movers[row].append(None)


def test_an_opponent_is_kept_for_a_whole_game_and_the_learner_has_one_seat():
    setup, movers = set_up("combat"), defaultdict(list)
    league = cardclash.League(
        setup, {"spy 0": Spy(movers)}, latest_share=0, baseline_share=0, rivals=1
    )
    games, rollouts = collector(setup, 8, league), []
    for turn in range(1, 13):
        league.pool = {f"spy {turn}": Spy(movers)}
        league.draw_rivals()
        rollouts.append(games.collect(policy, 12))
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
    collector(setup, 4, Historian()).collect(policy, 32)
    assert len(set(map(len, read))) > 3


def test_an_opponent_s_illegal_move_is_refused():
    with pytest.raises(cardclash.CardclashError, match="99"):
        collector("combat", 4, lambda view: 99).collect(policy, 8)


def uniform(observations, masks):
    return np.zeros(masks.shape)


def plain_returns(setup, rollout, gamma):
    """Play each game again, and discount each seat's payoff back through its decisions."""
    returns = np.full(len(rollout), np.nan)
    for game in np.unique(rollout.games):
        own = np.flatnonzero(rollout.games == game)
        made = {seat: own[rollout.seats[own] == seat] for seat in range(setup.players)}
        waiting, env = {seat: list(rows) for seat, rows in made.items()}, cardclash.make(setup)
        env.reset(seed=int(rollout.seeds[own[0]]))
        for name in env.agent_iter():
            seen, reward, *ended, _ = env.last()
            seat, legal = env.possible_agents.index(name), np.flatnonzero(seen["action_mask"])
            if any(ended):
                returns[made[seat]] = reward * gamma ** np.arange(len(made[seat]))[::-1]
                env.step(None)
            elif len(legal) == 1:
                env.step(legal[0])
            else:
                row, state = waiting[seat].pop(0), env.state().reshape(setup.players, -1)
                assert np.array_equal(rollout.states[row], np.roll(state, -seat, axis=0).ravel())
                env.step(int(rollout.actions[row]))
    return returns


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_returns_of_podmobs_equal_a_plain_calculation(players):
    collector = cardclash.Collector(
        "podmobs", 2, seed=0, gamma=0.99, full_state=True, players=players
    )
    rollout = collector.collect_games("heuristic", 3)
    assert set(rollout.games) == {0, 1, 2}
    assert rollout.returns == pytest.approx(plain_returns(collector.setup, rollout, 0.99), abs=1e-5)


def test_a_transition_leads_to_the_same_seats_next_decision():
    rollout = cardclash.Collector("combat", 8, seed=0).collect_games(uniform, 20)
    for game, seat in {*zip(rollout.games, rollout.seats, strict=True)}:
        own = rollout[(rollout.games == game) & (rollout.seats == seat)]
        assert np.array_equal(own.next_observations[:-1], own.observations[1:])
        assert np.array_equal(own.next_masks[:-1], own.masks[1:])
        assert own.terminated.tolist() == [False] * (len(own) - 1) + [True]
        assert not own.next_observations[-1].any() and (own.masks.sum(axis=1) > 1).all()


def test_without_a_critic_only_finished_games_have_returns():
    rollout = cardclash.Collector("combat", 16, seed=0).collect(uniform, 300)
    known = ~np.isnan(rollout.returns)
    assert 0 < known.sum() < 300 and known[rollout.terminated].all()
    assert set(rollout.returns[known]) == {-1, 1}
    cut = cardclash.Collector("combat", 16, seed=0, max_steps=4).collect(uniform, 50)
    assert cut.truncated.any() and not cut.terminated.any() and np.isnan(cut.returns).all()


def test_the_critic_sees_the_state_and_the_policy_does_not():
    collector = cardclash.Collector(
        "combat", 16, seed=0, gae_lambda=0, full_state=True, arrays="torch"
    )
    actor = torch.nn.Linear(collector.observation_size, collector.action_count)
    critic = torch.nn.Linear(collector.state_size, 1)
    rollout = collector.collect(lambda seen, masks: actor(seen), 100, critic)
    assert torch.allclose(rollout.values, critic(rollout.states)[:, 0], atol=1e-6)
    assert rollout.masks.gather(1, rollout.actions[:, None]).all()


def test_a_league_is_met_and_told():
    league = cardclash.League("combat", baseline_share=0.5)
    rollout = cardclash.Collector("combat", 64, league, seed=0).collect_games(uniform, 400)
    alone = [len(set(rollout.seats[rollout.games == game])) == 1 for game in range(400)]
    assert 0.4 < np.mean(alone) < 0.7 and league.standings()["heuristic"]["games"] > 50


def test_shaped_rewards_are_what_returns_add_up():
    def cost_of_a_move(step):
        assert step.before["hand"].shape == step.after["hand"].shape == (len(step.done), 5)
        return step.rewards - 0.01

    collector = cardclash.Collector("combat", 4, seed=0, shape_rewards=cost_of_a_move)
    rollout = collector.collect_games(uniform, 1)
    own = rollout[rollout.seats == 0]
    assert abs(own.returns[0] + 0.01 * len(own)) == pytest.approx(1, abs=1e-5)


def test_a_dataset_comes_back_whole(tmp_path):
    rollout = cardclash.Collector("combat", 4, seed=0, arrays="torch").collect_games("champion", 9)
    rollout.save(path := tmp_path / "new" / "games.npz")
    loaded = cardclash.Rollout.load(path)
    assert (loaded.game, loaded.options) == ("combat-v0", rollout.options)
    assert np.array_equal(loaded.log_chances, rollout.log_chances) and loaded.log_chances.min() < 0


def test_a_missing_or_damaged_dataset_is_one_line(tmp_path):
    rollout, path = cardclash.Collector("combat", 4, seed=0).collect(uniform, 9), tmp_path / "a.npz"
    for missing in (path, tmp_path):
        with pytest.raises(cardclash.CardclashError, match="cannot read"):
            cardclash.Rollout.load(missing)
    rollout.save(path)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole), size=100):
        for damaged in (whole[:place], whole[:place] + b"\xff" + whole[place + 1 :]):
            path.write_bytes(damaged)
            try:
                loaded = cardclash.Rollout.load(path)
            except cardclash.CardclashError as error:
                refused += "\n" not in str(error)
            else:
                assert all(
                    np.array_equal(getattr(loaded, name), each, equal_nan=True)
                    for name, each in columns_of(rollout).items()
                )
    assert refused > 150
    replace(rollout, rewards=rollout.rewards[:3]).save(path)
    with pytest.raises(cardclash.CardclashError, match="damaged"):
        cardclash.Rollout.load(path)
    with pytest.raises(cardclash.CardclashError, match="has no rewards"):
        replace(rollout, rewards=None).save(path)


@pytest.mark.parametrize(
    ("policy", "more", "cause"),
    [
        (lambda seen, masks: seen, {}, "must have the shape"),
        (lambda seen, masks: masks * np.nan, {}, "not all finite"),
        (uniform, {"gae_lambda": 0.9}, "needs values"),
        (lambda seen, masks: None, {}, "logits must have the shape .*, not be NoneType"),
        (lambda seen, masks: "attack", {}, "not be str"),
        (lambda seen, masks: {"logits": masks}, {}, "not be dict"),
        (lambda seen, masks: (masks, masks[:, 0], None), {}, "not be tuple"),
        (lambda seen, masks: masks.argmax(axis=1), {}, "must have the shape"),
        (lambda seen, masks: (masks, masks), {}, "values must have the shape"),
        (lambda seen, masks: (masks, masks[:, 0] * np.nan), {}, "values are not all finite"),
        (None, {}, "agent"),
        (uniform, {"critic": lambda seen: None}, "values must have the shape"),
        (uniform, {"critic": 3}, "critic must be a function"),
        (uniform, {"shape_rewards": 3}, "must be a function"),
        (uniform, {"shape_rewards": lambda step: 0}, "shape_rewards must have the shape"),
        (uniform, {"shape_rewards": lambda step: step.rewards * np.nan}, "one finite number"),
        (cardclash.TextAgent(str), {}, "agent that remembers"),
    ],
)
def test_a_wrong_policy_is_named(policy, more, cause):
    critic = more.pop("critic", None)
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.Collector("combat", 4, **more).collect(policy, 8, critic)
