"""What the conformance suite leaves to be tested once: registries, processes, errors."""

from dataclasses import replace

import gymnasium
import high_card
import numpy as np
import pettingzoo
import pytest
from high_card import HIGH_CARD
from support import run_python

import cardclash
from cardclash import CardclashError, IllegalActionError
from cardclash.envs.contract import rule


def test_both_registries_know_every_game():
    assert len(cardclash.games()) == 9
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


@pytest.mark.slow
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


@rule
def apply_or_raise(state, table, action, log):
    if state.seed == 77:
        raise ZeroDivisionError
    high_card.apply(state, table, action, log)


@pytest.mark.slow
@pytest.mark.parametrize("row", [0, 4095])
def test_an_error_in_any_threads_rule_reaches_the_caller(monkeypatch, row):
    monkeypatch.setenv("CARDCLASH_THREADS", "3")
    batch = cardclash.make_batch(replace(HIGH_CARD, apply=apply_or_raise), 4096, seed=0)
    batch.reset()
    for _ in range(20):
        batch.reset([row], seed=[77])
        with pytest.raises(ZeroDivisionError):
            batch.step(batch.sample_actions())
        batch.reset()
        assert batch.step(batch.sample_actions()).player.all()


def batch_after_reset(count, which):
    batch = cardclash.make_batch("combat", count, seed=0)
    before = batch.reset().seed.copy()
    return np.flatnonzero(batch.reset(which).seed != before).tolist()


@pytest.mark.parametrize(
    ("count", "which", "restarted"),
    [
        (4, np.array([False, False, True, True]), [2, 3]),
        (4, [0, 1], [0, 1]),
        (4, np.array([3, 2], np.uint8), [2, 3]),
        (4, [0, 1, 2, 3], [0, 1, 2, 3]),
        (2, np.flatnonzero([True, True]), [0, 1]),
        (1, [0], [0]),
        (4, [], []),
    ],
)
def test_flags_and_indices_choose_games(count, which, restarted):
    assert batch_after_reset(count, which) == restarted


@pytest.mark.parametrize(
    "which",
    [np.uint8([0, 0, 1, 1]), np.int64([0, 0, 1, 1]), [0, 0, 0, 0], np.int8([0, 1]), [1, 1]],
)
def test_numbers_that_could_be_flags_are_refused(which):
    vector = cardclash.make_vector("combat", len(which))
    vector.reset()
    with pytest.raises(CardclashError, match=r"astype\(bool\)"):
        batch_after_reset(len(which), which)
    with pytest.raises(CardclashError, match=r"reset_mask .*astype\(bool\)"):
        vector.reset(options={"reset_mask": which})


def test_reshaping_a_returned_array_leaves_the_batch_alone():
    batch = cardclash.make_batch("combat", 4, seed=0)
    turn = batch.reset()
    turn.observation.shape, turn.action_mask.flags.writeable = (-1,), False
    turn.player.dtype = np.int8
    turn = batch.step(batch.sample_actions())
    assert turn.observation.ndim == 2 and turn.player.shape == (4,)


def test_a_spoiled_mask_lets_no_illegal_move_through():
    batch = cardclash.make_batch("combat", 4, seed=0)
    batch.reset().action_mask[:] = 1
    with pytest.raises(IllegalActionError):
        batch.step(["take_hit"] * 4)


@pytest.mark.parametrize(
    ("make", "methods"),
    [
        (lambda: cardclash.make("combat"), "last agent_iter view state information_state narrate"),
        (lambda: cardclash.make_single("combat"), "view state action_masks render"),
        (lambda: cardclash.make_vector("combat", 2), "view state action_masks render"),
        (lambda: cardclash.make_sb3_vec("combat", 2), "view state action_masks render"),
        (lambda: cardclash.make_batch("combat", 2), "view state sample_actions clone records"),
    ],
)
def test_nothing_is_shown_before_reset(make, methods):
    for method in methods.split():
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            getattr(make(), method)()


def test_text_is_not_taken_for_true():
    with pytest.raises(CardclashError, match="compiled must be True or False"):
        cardclash.make("combat", compiled="no")
    with pytest.raises(CardclashError, match="auto_reset must be True or False"):
        cardclash.make_batch("combat", 1, auto_reset="no")


@pytest.mark.parametrize("spec", ["heuristic", "champion", "champion+search", "optimal"])
def test_an_agent_refuses_another_games_view_and_an_observation(spec):
    agent = cardclash.load_agent(spec, "combat", hand_size=2)
    env = cardclash.make(HIGH_CARD, compiled=False)
    env.reset(seed=0)
    for ask in (agent.act, agent.probabilities):
        with pytest.raises(CardclashError, match="loaded for combat, so it cannot play high_card"):
            ask(env.view())
        with pytest.raises(CardclashError, match=r"pass env\.view\(\)"):
            ask(env.last()[0])
    with pytest.raises(CardclashError, match="cannot play high_card"):
        cardclash.make_single(HIGH_CARD, agent)


def test_events_are_equal_by_value():
    envs = [cardclash.make("combat") for _ in range(3)]
    for env, seed in zip(envs, (0, 0, 1), strict=True):
        env.reset(seed=seed)
    first, same, other = (env.events("all") for env in envs)
    assert first == same != other and len({*first, *same}) == len(first)


def assert_same_info(ours, theirs):
    for name, value in theirs.items():
        if isinstance(value, dict):
            assert ours[name].keys() == value.keys()
            assert_same_info(ours[name], value)
        elif name != "final_obs" and f"_{name}" in theirs:
            assert np.array_equal(ours[name][theirs[f"_{name}"]], value[theirs[f"_{name}"]]), name


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_keeps_sync_vector_envs_conventions(mode):
    shared = {"opponent": "heuristic", "max_episode_steps": 6, "render_mode": "ansi_list"}
    ours = gymnasium.make_vec("cardclash/combat-v0", 3, autoreset_mode=mode, **shared)
    theirs = gymnasium.make_vec(
        "cardclash/combat-v0", 3, "sync", {"autoreset_mode": mode}, **shared
    )
    mask, truncations = np.array([True, False, True]), 0
    resets = [{"seed": [1, 2, 3]}, {"seed": [None, 5, None]}, {"seed": [7, 8, None], "mask": mask}]
    for how in resets:
        mine, other = (
            env.reset(seed=how["seed"], options={"reset_mask": mask} if "mask" in how else None)
            for env in (ours, theirs)
        )
        for step in range(20):
            assert all(map(np.array_equal, mine[:-1], other[:-1]))
            assert_same_info(mine[-1], other[-1])
            masks = ours.call("action_masks")
            assert np.array_equal(masks, theirs.call("action_masks"))
            actions = np.argmin(masks, axis=1) if step == 9 else np.argmax(masks, axis=1)
            mine, other = ours.step(actions), theirs.step(actions)
            truncations += mine[3].sum()
        assert list(map(len, ours.render())) == list(map(len, theirs.render()))
    assert truncations and ours.get_attr("action_space") == theirs.get_attr("action_space")


def test_one_number_seeds_a_vector_env_or_a_part_of_it():
    seeded, later = (
        cardclash.make_vector("combat", 4, seed=3, seat=0),
        cardclash.make_vector("combat", 4, seat=0),
    )
    expected, before = seeded.reset()[0], later.reset()[0]
    mask = np.array([False, True, True, False])
    after = later.reset(seed=3, options={"reset_mask": mask})[0]
    assert np.array_equal(after, np.where(mask[:, None], expected, before))


VECTOR_ENVS = {
    "sb3": lambda: cardclash.make_sb3_vec("combat", 2, seed=0),
    "native": lambda: gymnasium.make_vec("cardclash/combat-v0", 2),
    "sync": lambda: gymnasium.make_vec("cardclash/combat-v0", 2, "sync"),
}


@pytest.mark.parametrize("kind", VECTOR_ENVS)
def test_set_attr_replaces_the_opponent_and_refuses_the_other_settings(kind):
    def spy(view):
        asked.append(view)
        return view.legal_actions[0]

    env, asked = VECTOR_ENVS[kind](), []
    env.reset()
    env.set_attr("opponent", "heuristic")
    assert list(env.get_attr("opponent")) == ["heuristic"] * 2
    env.set_attr("opponent", spy)
    for _ in range(10):
        env.step(np.argmax((getattr(env, "call", None) or env.env_method)("action_masks"), axis=1))
    assert asked
    refused = {"seat": 1, "on_illegal": "raise", "render_mode": "ansi", "opponent": "nobody"}
    for name, value in refused.items():
        with pytest.raises(CardclashError, match=f"not {name}|unknown agent"):
            env.set_attr(name, value)
    with pytest.raises(CardclashError, match="not hand_size"):
        (env.envs[0].unwrapped if kind == "sync" else env).hand_size = 3


def test_the_registries_own_arguments_work():
    single = gymnasium.make(
        "cardclash/combat-v0", render_mode="rgb_array_list", max_episode_steps=1
    )
    _, info = single.reset(seed=0)
    assert single.step(info["action_mask"].argmax())[3]
    assert [frame.ndim for frame in single.render()] == [3, 3]
    env = pettingzoo.make("aec", "cardclash/combat-v0", max_cycles=2)
    env.reset(seed=0)
    for moves_left in (3, 2, 1, 0):
        env.step(env.view().legal_actions[0])
        assert all(env.truncations.values()) == (not moves_left)
