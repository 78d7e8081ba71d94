"""`cardclash.Collector`, checked against the same games played one move at a time."""

import numpy as np
import pytest
import torch

import cardclash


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
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(cardclash.CardclashError, match="damaged"):
        cardclash.Rollout.load(path)


@pytest.mark.parametrize(
    ("policy", "more", "cause"),
    [
        (lambda seen, masks: seen, {}, "must have the shape"),
        (lambda seen, masks: masks * np.nan, {}, "not all finite"),
        (uniform, {"gae_lambda": 0.9}, "needs values"),
        (uniform, {"shape_rewards": lambda step: 0}, "one finite number for each"),
        (cardclash.TextAgent(str), {}, "agent that remembers"),
    ],
)
def test_a_wrong_policy_is_named(policy, more, cause):
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.Collector("combat", 4, **more).collect(policy, 8)
