"""What the conformance suite leaves to be tested once: registries, processes, errors."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from support import run_python

import cardclash
from cardclash import CardclashError, IllegalActionError


def test_both_registries_know_every_game():
    assert len(cardclash.games()) == 8
    for game in cardclash.games():
        assert gymnasium.spec(f"cardclash/{game}-v0").kwargs == {"game": f"{game}-v0"}
    env = pettingzoo.make("aec", "cardclash/combat-v0", hand_size=3)
    for _ in range(2):
        env.reset(seed=0, options={"unknown": 1})
        assert env.view()["hand"].sum() == 3
    single = gymnasium.make("cardclash/combat-v0", opponent="heuristic")
    _, info = single.reset(seed=0)
    assert np.array_equal(single.action_masks(), info["action_mask"])
    vector = gymnasium.make_vec("cardclash/combat-v0", num_envs=5, opponent="random")
    assert vector.reset(seed=0)[0].shape == (5, single.observation_space.shape[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cardclash.make("combot"), "did you mean 'combat'"),
        (lambda: cardclash.make("combat", hand=5), "choose from: .*hand_size"),
        (lambda: cardclash.make("combat", hand_size=11), "from 1 to 10"),
        (lambda: cardclash.make("combat", render_mode="3d"), "ansi"),
        (lambda: cardclash.make_single("combat", seat=2), "player_1"),
        (lambda: cardclash.make_batch("combat", 0), "at least 1"),
        (lambda: cardclash.make_batch("combat", 10**12), r"need [\d,.]+ GiB"),
        (lambda: cardclash.make_batch("combat", 1, device="tpu"), "cpu, cuda"),
    ],
)
def test_bad_input_names_the_way_out(call, message):
    with pytest.raises(CardclashError, match=message):
        call()


def test_cuda_without_a_gpu_is_a_clear_error():
    program = (
        "import cardclash\n"
        "try: cardclash.make_batch('combat', 1, device='cuda')\n"
        "except cardclash.CardclashError as error: print(error)"
    )
    assert "needs an NVIDIA GPU" in run_python("-c", program, CUDA_VISIBLE_DEVICES="")


def test_an_illegal_action_can_raise_and_names_the_legal_ones():
    env = cardclash.make_single("combat", seat=0, on_illegal="raise")
    env.reset(seed=0)
    with pytest.raises(IllegalActionError, match=env.view().legal_actions[0]):
        env.step(env.action_names.index("take_hit"))


def test_the_learner_takes_both_seats_equally_often():
    seats = cardclash.make_vector("combat", 4000).reset(seed=0)[1]["seat"]
    assert 0.47 < seats.mean() < 0.53


def test_a_finished_game_stands_until_it_is_reset():
    batch = cardclash.make_batch("combat", 8, seed=0, auto_reset=False)
    turn = batch.reset()
    while not turn.terminated.all():
        turn = batch.step(batch.sample_actions())
    last = turn.observation.copy()
    turn = batch.step(np.zeros(8, int))
    assert np.array_equal(turn.observation, last) and not turn.rewards.any()
    assert batch.reset([2]).terminated.tolist() == [row != 2 for row in range(8)]


def test_threads_do_not_change_the_games(monkeypatch):
    def play(threads):
        monkeypatch.setenv("CARDCLASH_THREADS", threads)
        batch = cardclash.make_batch("combat", 40_000, seed=0)
        batch.reset()
        for _ in range(40):
            turn = batch.step(batch.sample_actions())
        return turn.observation

    assert np.array_equal(play("1"), play("3"))
