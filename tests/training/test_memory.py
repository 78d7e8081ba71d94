"""Policies with a history and a state, in collectors, leagues and tournaments."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from support import ROOT

import cardclash
from cardclash import CardclashError
from cardclash.agents.user_code import import_object
from cardclash.envs.registry import set_up
from cardclash.play.advice import advice
from cardclash.play.match import Match

KUHN = import_object(f"{ROOT / 'examples' / 'kuhn.py'}:KUHN")


class Counting:
    """Its state is how often it has chosen, and the length of its history when it last did."""

    needs_events = 64
    initial_state = np.array([0.0, -1.0])

    def __call__(self, observations, masks, history, history_length, state):
        # A state that outlived its game, or came from another seat, would be ahead of the history.
        assert (state[:, 1] < history_length + (history_length == 64)).all()
        after = np.column_stack([state[:, 0] + 1, history_length])
        return np.zeros(masks.shape), state[:, 0], after


@pytest.mark.parametrize(("game", "options"), [("combat", {}), ("combat", {"max_steps": 9})])
def test_each_seat_of_each_game_has_its_own_state_across_rollouts(game, options):
    collector, counts = cardclash.Collector(game, 8, seed=0, history=64, **options), {}
    for _ in range(6):
        rollout = collector.collect(Counting(), 100)
        for game_and_seat, state, length in zip(
            zip(rollout.games, rollout.seats, strict=True),
            rollout.policy_states.tolist(),
            rollout.history_length,
            strict=True,
        ):
            assert state == counts.get(game_and_seat, [0, -1])
            counts[game_and_seat] = [state[0] + 1, length]
    assert len(counts) > 40 and max(count for count, _ in counts.values()) > 2


@pytest.mark.parametrize("arrays", ["numpy", "torch"])
def test_sequences_hold_every_decision_once_and_in_order(arrays):
    def policy(*seen, **memory):
        return Counting()(*seen, **{name: np.asarray(each) for name, each in memory.items()})

    policy.initial_state, policy.needs_events = Counting.initial_state, 64
    collector = cardclash.Collector("combat", 8, seed=0, history=64, arrays=arrays)
    collector.collect(policy, 30)
    rollout = collector.collect(policy, 300)
    sequences = rollout.sequences(4)
    steps, valid = sequences.steps, np.asarray(sequences.valid)
    assert type(sequences.valid) is type(rollout.masks) and steps.history.shape[1:] == (4, 64, 6)
    counted = np.asarray(sequences.first_states)[:, :1] + np.arange(4)
    assert np.array_equal(np.asarray(steps.values)[valid], counted[valid])
    assert (steps.games == steps.games[:, :1]).all() and (steps.seats == steps.seats[:, :1]).all()
    assert steps.masks.any(2).all() and 0 < valid.mean() < 1 and counted[:, 0].max() > 0

    def named(each):
        return sorted(
            zip(*(a.tolist() for a in (each.games, each.seats, each.values)), strict=True)
        )

    assert named(sequences.decisions()) == named(rollout)
    assert len(sequences[:3].at(1)) == 3 and len(rollout[:0].sequences(4)) == 0


def test_a_dataset_keeps_them(tmp_path):
    collector = cardclash.Collector("combat", 4, seed=0, history=64)
    for policy in (Counting(), "heuristic"):
        (rollout := collector.collect_games(policy, 3)).save(tmp_path / "games.npz")
        read = cardclash.Rollout.load(tmp_path / "games.npz")
        assert read.history.any()
        for name in ("history", "history_length", "policy_states"):
            np.testing.assert_equal(getattr(read, name), getattr(rollout, name))


def test_such_a_policy_plays_tournaments_and_leagues_in_batches():
    sizes = []

    class Watched(Counting):
        def __call__(self, observations, masks, **memory):
            sizes.append((len(masks), memory["state"][:, 0].max()))
            assert masks.sum(axis=1).min() > 1
            return super().__call__(observations, masks, **memory)

    result = cardclash.evaluate("combat", [Watched(), Watched()], 64, exact=False)
    assert [each["forfeits"] for each in result.agents] == [0, 0]
    league = cardclash.League("combat", seed=0, baseline_share=0)
    collector = cardclash.Collector("combat", 32, league, 0, history=64)
    env = cardclash.make_vector("combat", 32, league, 0, history=64)
    league.add(Watched())

    def play_env():
        env.reset()
        for _ in range(40):
            env.step(env.action_masks().argmax(axis=1))

    for play in (lambda: None, play_env, lambda: collector.collect("random", 2000)):
        play()
        assert (np.max(sizes, axis=0) > 4).all()
        sizes.clear()


def test_its_exploitability_is_exact():
    """It bets with a King, which only its history tells it, and its second move is a fold."""

    def by_history(observations, masks, history, history_length, state):
        bets = (history[:, 0, 2] == 3) & (state[:, 0] == 0)
        return np.column_stack([~bets, bets]) * 9.0, state + 1

    by_history.needs_events, by_history.initial_state = 8, np.zeros(1)

    def by_view(observations, masks):
        bets = (observations[:, 2] == 1) & ~((observations[:, 4] == 1) & (observations[:, 5] == 1))
        return np.column_stack([~bets, bets]) * 9.0

    found = [
        cardclash.exploitability(KUHN, each)
        for each in (by_history, cardclash.from_policy(by_view))
    ]
    assert found[0] == pytest.approx(found[1]) and found[0] > 0.1


def test_mistakes_are_named():
    def policy(observations, masks, state):
        return answer(masks, state)

    policy.initial_state = np.zeros(2)
    for answer, message in [  # noqa: B007 - `policy` reads it.
        (lambda masks, state: masks * 1.0, "must return"),
        (lambda masks, state: (masks * 1.0, state[:, :1]), "state must have the shape"),
        (lambda masks, state: (masks * np.nan, state), "not (all )?finite"),
    ]:
        with pytest.raises(CardclashError, match=message):
            cardclash.Collector("combat", 4, seed=0).collect(policy, 5)
        env = cardclash.make("combat")
        env.reset(seed=2)
        with pytest.raises(CardclashError, match=message):
            cardclash.load_agent(policy, "combat").act(env.view())
    collector = cardclash.Collector("combat", 4, seed=0)
    with pytest.raises(CardclashError, match="with history=64"):
        collector.collect(Counting(), 5)
    collector.collect("random", 5)
    with pytest.raises(CardclashError, match="make a new collector"):
        collector.collect(policy, 5)


def test_a_model_of_stable_baselines_learns_on_a_history_and_plays_with_it():
    env = cardclash.make_sb3_vec("combat", 4, seed=0, history=40)
    model = MaskablePPO("MultiInputPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(64)
    result = cardclash.evaluate("combat", [model, "random"], 8, exact=False)
    assert (
        result.agents[0]["forfeits"] == 0
        and cardclash.load_agent(model, "combat").needs_events == 40
    )


class Alternating:
    """It leans to its first legal move, and then to its last, by turns."""

    initial_state = np.zeros(1)

    def __call__(self, observations, masks, state):
        return np.arange(masks.shape[1]) * (state % 2 - 0.5), state + 1


def test_collectors_that_share_a_league_share_no_states():
    league = cardclash.League("combat", seed=0, latest_share=0, baseline_share=0)
    league.add(Counting())
    collector = cardclash.Collector("combat", 16, league, 0, history=64)
    for _ in range(3):  # The policy's own assertion finds a state from another game.
        assert len(collector.collect("random", 40)) == 40
        collector.collect_games("random", 16)


def test_an_agent_with_a_state_can_be_a_collectors_policy():
    agent = cardclash.from_policy(Counting(), greedy=True)
    rollout = cardclash.Collector("combat", 4, seed=0, history=64, arrays="torch").collect(
        agent, 50
    )
    assert rollout.policy_states[:, 0].max() > 1 and not rollout.log_chances.any()


def test_hints_and_a_restored_game_have_the_state_of_the_seat():
    setup, agent = set_up("combat", hits_to_lose=9), cardclash.from_policy(Alternating())
    match, turns = Match(setup, [agent, agent], ["a", "b"], 2), 0
    for _ in range(14):
        seat = match.mover
        view = match.view(seat)
        expected = match.players[seat].agent.probabilities(view)
        restored = Match(setup, [agent, agent], ["a", "b"], 2)
        restored.resume(match.actions, [])
        np.testing.assert_allclose(restored.players[seat].agent.probabilities(view), expected)
        advised = advice(agent, view, past=match.past(seat))[1]
        np.testing.assert_allclose(list(advised.values()), expected[view.action_mask != 0])
        turns += not np.allclose(agent.probabilities(view), expected)
        assert advice(cardclash.from_policy(Counting()), view, past=match.past(seat))
        match.let_agent_move()
    assert turns


def test_a_module_plays_in_eval_mode_and_learns_on():
    class Normalised(torch.nn.BatchNorm1d):
        def forward(self, observations, masks):
            return super().forward(masks.float())

    module = Normalised(len(set_up("combat").action_names))
    result = cardclash.evaluate("combat", [cardclash.from_policy(module), "random"], 4, exact=False)
    assert result.agents[0]["forfeits"] == 0 and module.training
