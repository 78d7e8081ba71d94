"""Worlds, clones, outcomes and information states. The conformance suite covers every game."""

from dataclasses import replace

import high_card
import numpy as np
import pytest
from high_card import HIGH_CARD
from leduc import LEDUC

import cardclash
from cardclash import CardclashError, IllegalActionError
from cardclash.envs.contract import below, flip, rule
from cardclash.envs.engine.setup import Setup
from cardclash.testing import CHECKS, ConformanceError, Scenario, check_game

pytestmark = pytest.mark.xdist_group("leduc")


def started(game, count=4, steps=0, **options):
    batch = cardclash.make_batch(game, count, seed=0, **options)
    batch.reset()
    for _ in range(steps):
        batch.step(batch.sample_actions())
    return batch


@pytest.mark.slow
def test_leduc_passes_the_suite():
    check_game(LEDUC)


def test_worlds_agree_with_the_view_and_deal_the_rest_fairly():
    view = Scenario(LEDUC).play("raise").view()
    worlds = view.sample_worlds(5000, seed=0)
    assert (worlds.turn.observation == view.observation).all() and not worlds.auto_reset
    counts = np.bincount(worlds.records()["card"][:, 0], minlength=6)
    own = view.state.card[1]
    assert counts[own] == 0 and np.abs(np.delete(counts, own) - 1000).max() < 120
    assert np.array_equal(worlds.records(), view.sample_worlds(5000, seed=0).records())
    turn = worlds.step(np.full(5000, "fold"))
    assert turn.terminated.all() and (turn.rewards == [1, -1]).all()


def test_a_batched_view_gives_its_worlds_game_by_game():
    view = started("combat", steps=3).view()
    seen = view.sample_worlds(3, seed=1).turn.observation
    assert np.array_equal(seen, view.observation.repeat(3, axis=0))


def test_worlds_do_not_pay_a_finished_game_again():
    worlds = Scenario(LEDUC).play("raise", "fold").view(0).sample_worlds(2)
    assert worlds.turn.out.all() and not worlds.turn.rewards.any()
    assert not worlds.step([0, 0]).rewards.any()


def test_a_clone_has_the_same_future_and_a_life_of_its_own():
    batch = started("combat", steps=5)
    rows, before = [2, 2, 0], batch.records()
    twin = batch.clone(rows)
    played = []
    for _ in range(60):
        played.append(twin.step(twin.turn.action_mask.argmax(axis=1)).observation.copy())
    assert np.array_equal(batch.records(), before)
    for seen in played:
        turn = batch.step(batch.turn.action_mask.argmax(axis=1))
        assert np.array_equal(turn.observation[rows], seen)


def test_clone_takes_all_flags_repeats_or_nothing():
    batch = started("combat")
    seeds = batch.turn.seed
    for rows, expected in [
        (None, seeds),
        (seeds == seeds[1], seeds[[1]]),
        ([0, 0, 1, 1], seeds[[0, 0, 1, 1]]),
        ([], []),
    ]:
        assert np.array_equal(batch.clone(rows).turn.seed, expected)
    assert len(batch.clone([]).outcomes(np.zeros(0, int)).chance) == 0


@pytest.mark.parametrize("compiled", [True, False])
def test_the_public_card_is_listed_exactly(compiled):
    batch = started(LEDUC, 2, compiled=compiled)
    batch.step(["call", "raise"])
    found = batch.outcomes(["call", "fold"])
    assert found.source.tolist() == [0, 0, 0, 0, 1] and found.exact.all()
    assert found.chance.tolist() == [0.25] * 4 + [1]
    shown = found.games.records()["public_card"][:4]
    assert {*shown, *batch.records()["card"][0]} == set(range(6))
    assert found.games.turn.rewards.tolist() == [[0, 0]] * 4 + [[1, -1]]

    again = found.games.outcomes(["call"] * 5)
    assert again.games.turn.terminated.tolist() == [False] * 4 + [True]
    assert not again.games.turn.rewards.any()


@rule
def apply_dice_and_a_coin(state, table, action, log):
    """Two dice, and a coin only after a pair: 30 + 6 × 2 ways."""
    first, second = below(state, 6), below(state, 6)
    state.card[0] = first + second
    state.redrew = first == second and flip(state)


def test_equal_outcomes_merge_and_the_limit_counts_ways():
    batch = started(replace(HIGH_CARD, apply=apply_dice_and_a_coin), 1, compiled=False)
    found = batch.outcomes([0], limit=42)
    states = found.games.records()
    chances = dict(
        zip(zip(states["card"][:, 0], states["redrew"], strict=True), found.chance, strict=True)
    )
    assert found.exact[0] and len(chances) == len(found.chance) == 17
    assert chances[5, False] == pytest.approx(6 / 36)
    assert chances[4, False] == pytest.approx(4 / 36 + 1 / 72)
    assert not batch.outcomes([0], limit=41).exact[0]


def test_a_loop_that_draws_until_it_succeeds_is_sampled_without_bias():
    batch = started(HIGH_CARD, 1, compiled=False)
    found = batch.outcomes(["redraw"], samples=900)
    cards, other = found.games.records()["card"][:, 0], batch.records()["card"][0, 1]
    assert not found.exact[0] and sorted(cards) == sorted(set(range(1, 11)) - {other})
    assert np.abs(found.chance - 1 / 9).max() < 0.045


def test_outcomes_depend_on_their_seed_alone(monkeypatch):
    batch = started("combat", 3000, steps=4)
    actions = batch.sample_actions()

    def states(threads, seed):
        monkeypatch.setenv("CARDCLASH_THREADS", threads)
        return batch.outcomes(actions, samples=4, seed=seed).games.records().tobytes()

    assert states("1", 5) == states("3", 5) != states("3", 6)


def test_bad_input_is_refused():
    batch = started("combat")
    with pytest.raises(IllegalActionError, match="in game 0"):
        batch.outcomes(["take_hit"] * 4)
    for call, message in [
        (lambda: batch.outcomes(batch.sample_actions(), samples=0), "samples"),
        (lambda: batch.clone([4]), "indices below 4"),
        (lambda: batch.view().sample_worlds(0), "count"),
        (lambda: batch.view().sample_worlds(10**12), "GiB"),
        (lambda: cardclash.make_batch("combat", 1).clone(), "reset"),
    ]:
        with pytest.raises(CardclashError, match=message):
            call()


@rule
def apply_luck_from_the_seed(state, table, action, log):
    high_card.apply(state, table, 0, log)
    state.redrew = state.seed % 2 == 1


def test_the_suite_fails_on_luck_that_does_not_come_from_below():
    setup = Setup.of(replace(HIGH_CARD, apply=apply_luck_from_the_seed), compiled=False)
    with pytest.raises(ConformanceError, match="do not match real play"):
        CHECKS["outcomes"](setup)


def test_every_env_gives_the_same_full_state():
    env, batch = cardclash.make("combat"), started("combat", 2)
    env.reset(seed=int(batch.turn.seed[1]))
    expected = np.concatenate([env.observe(each)["observation"] for each in env.possible_agents])
    vector = cardclash.make_vector("combat", 2, seed=0, seat=0)
    sb3 = cardclash.make_sb3_vec("combat", 2, seed=0, seat=0)
    vector.reset()
    sb3.reset()
    for state in (env.state(), batch.state()[1], vector.state()[1], sb3.state()[1]):
        assert np.array_equal(state, expected)


def test_an_information_state_holds_what_the_seat_saw_and_did():
    env = cardclash.make(LEDUC)
    env.reset(seed=0)
    for action in ("raise", "call"):
        env.step(action)
    own, other = (env.narrate(seat)[0] for seat in range(2))
    lines = [line for line in env.information_state(0).splitlines() if "Your move" not in line]
    assert lines[:5] == ["You are player_0.", own, "> raise", "player_0 raises.", "player_1 calls."]
    assert other not in lines and other in env.information_state("player_1")
    env.reset(seed=1)
    assert "raise" not in env.information_state()


class Historian:
    needs_history = True
    sees_forced_moves = False

    def __init__(self):
        self.seen = []

    def __deepcopy__(self, memo):
        return self

    def act(self, view):
        self.seen.append((view.seat, view.information_state))
        return view.legal_actions[0]


def test_an_opponent_that_asks_gets_the_same_history_through_forced_moves():
    opponent, expected = Historian(), []
    single, env = cardclash.make_single("combat", opponent, seat=0), cardclash.make("combat")
    single.reset(seed=3)
    while not any(single.step(single.view().legal_actions[0])[2:4]):
        pass
    env.reset(seed=3)
    while not env.terminations["player_0"]:
        view = env.view(history=True)
        assert view.information_state == env.information_state()
        if view.seat == 1 and len(view.legal_actions) > 1:
            expected.append((1, view.information_state))
        env.step(view.legal_actions[0])
    assert len(expected) > 2 and set(expected) <= set(opponent.seen)
    with pytest.raises(CardclashError, match="needs_history"):
        _ = env.view().information_state


def test_a_tournament_shows_an_agent_only_its_own_history():
    agent = Historian()
    result = cardclash.evaluate(LEDUC, [agent, "random"], 20)
    assert not result.agents[0]["forfeits"] and {seat for seat, _ in agent.seen} == {0, 1}
    for seat, text in agent.seen:
        assert f"player_{seat} is dealt" in text and f"player_{1 - seat} is dealt" not in text


def test_chips_reach_the_learner():
    env = cardclash.make_single(LEDUC, lambda view: view.legal_actions[-1], seat=0)
    env.reset(seed=0)
    env.step("raise")
    assert env.step("fold")[1:3] == (-3, True)
    env.reset(seed=0)
    assert env.step("fold")[1] == -13  # Nothing is to be called, so this is illegal.


def test_a_chip_game_that_is_cut_short_pays_nothing():
    assert Scenario(LEDUC, max_steps=2).play("raise", "raise").rewards == [0, 0]


@pytest.mark.slow
def test_search_wins_chips():
    pair = cardclash.evaluate(LEDUC, ["search@100", "random"], 1000).pairs[0]
    assert pair["return_ci95"][0] > 0.3
