"""Checks that every adapter plays the same game, keeps it, and passes its library's own tests."""

import copy
import hashlib
import io
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from ..envs.contract import seat_name
from ..envs.engine.seeds import spread_seeds
from ..envs.engine.setup import Setup
from ..envs.errors import IllegalActionError
from ..factories import make, make_batch, make_sb3_vec, make_single, make_vector
from .support import play_out, require, same, scripted

SEEDS = [int(seed) for seed in spread_seeds(0, 4)]


def _reference(setup: Setup, seed: int) -> tuple[list[Any], dict[str, float]]:
    env = make(setup)
    env.reset(seed=seed)
    return play_out(env)


def check_uncompiled(setup: Setup) -> None:
    """Plain Python plays the same game as compiled code, with the same events and views."""
    envs = [make(each) for each in (setup, Setup(setup.game, setup.options, compiled=False))]
    for env in envs:
        env.reset(seed=SEEDS[0])
    require(play_out(envs[0], 600) == play_out(envs[1], 600), "uncompiled, the game differs")
    require(envs[0].narrate("all") == envs[1].narrate("all"), "uncompiled, the events differ")


def check_batch(setup: Setup) -> None:
    """A batch plays the games that its seeds name."""
    batch = make_batch(setup, len(SEEDS), seed=0, auto_reset=False)
    turn = batch.reset()
    seeds, totals = turn.seed.tolist(), np.zeros_like(turn.rewards)
    decisions: list[list[Any]] = [[] for _ in seeds]
    while not turn.out.all():
        views, actions = batch.view(), np.zeros(len(seeds), np.int64)
        for row in np.flatnonzero(turn.action_mask.any(axis=1)).tolist():
            view = views.single(row)
            actions[row] = scripted(view)
            seen = turn.observation[row].tobytes()
            decisions[row].append((turn.player[row], seen, view.legal_actions, actions[row]))
        turn = batch.step(actions)
        totals += turn.rewards
    for row, seed in enumerate(seeds):
        expected, rewards = _reference(setup, seed)
        require(decisions[row] == expected, "the batch plays another game than the AEC env")
        require(same(totals[row], list(rewards.values())), "the batch pays other rewards")


def check_single_agent(setup: Setup) -> None:
    """The learner sees its own free choices and gets its own reward, whoever moves last."""
    for seed in SEEDS:
        decisions, rewards = _reference(setup, seed)
        for seat in range(setup.players):
            own = [each for each in decisions if each[0] == seat]
            if not own:
                continue
            env = make_single(setup, opponent=scripted, seat=seat)
            observation, _ = env.reset(seed=seed)
            reward, over = 0.0, False
            for _, seen, _, action in own[:1] + [each for each in own[1:] if len(each[2]) > 1]:
                require(not over and not reward, "the single-agent env ends early")
                require(observation.tobytes() == seen, "the single-agent env shows another game")
                observation, reward, terminated, truncated, _ = env.step(action)
                over = terminated or truncated
            require(over and reward == rewards[seat_name(seat)], "the learner's result is wrong")


def _first_legal(masks: Any) -> Any:
    return np.asarray(masks).argmax(axis=-1)


def _short_and_long(setup: Setup) -> list[Setup]:
    """With the second, restarts follow truncations too."""
    return [setup, setup.with_options(max_steps=max(len(_reference(setup, 0)[0]) // 2, 16))]


def check_gymnasium_vector(setup: Setup) -> None:
    """The vector env steps and restarts exactly like `SyncVectorEnv`."""
    modes = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)
    for variant, mode in zip(_short_and_long(setup), modes, strict=True):
        ours = make_vector(variant, 2, scripted, autoreset_mode=mode)
        theirs = SyncVectorEnv([partial(make_single, variant, scripted)] * 2, autoreset_mode=mode)
        mine: Any = ours.reset(seed=SEEDS[:2])
        other: Any = theirs.reset(seed=list(SEEDS[:2]))
        for _ in range(150):
            require(all(map(same, mine[:-1], other[:-1])), f"it differs from SyncVectorEnv: {mode}")
            require(same(mine[-1]["action_mask"], other[-1]["action_mask"]), "the masks differ")
            finals = (info.get("final_obs", []) for info in (mine[-1], other[-1]))
            require(all(same(*pair) for pair in zip(*finals, strict=True)), "final_obs differs")
            actions = _first_legal(ours.action_masks())
            mine, other = ours.step(actions), theirs.step(actions)


def check_sb3_vector(setup: Setup) -> None:
    """The VecEnv steps and restarts exactly like `DummyVecEnv`."""
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    for variant in _short_and_long(setup):
        ours = make_sb3_vec(variant, 2, scripted, seed=0)
        theirs = DummyVecEnv([partial(make_single, variant, scripted)] * 2)
        theirs._seeds = list(SEEDS[:2])
        require(same(ours.reset(), theirs.reset()), "it starts unlike DummyVecEnv")
        for _ in range(150):
            masks = get_action_masks(ours)
            require(same(masks, get_action_masks(theirs)), "its masks differ from DummyVecEnv's")
            mine, other = ours.step(_first_legal(masks)), theirs.step(_first_legal(masks))
            require(all(map(same, mine[:3], other[:3])), "it steps unlike DummyVecEnv")
            for key in ("terminal_observation", "TimeLimit.truncated", "seat"):
                pairs = zip(mine[3], other[3], strict=True)
                require(all(same(a.get(key), b.get(key)) for a, b in pairs), f"{key} differs")


def check_copies(setup: Setup) -> None:
    """`deepcopy` and `pickle` keep a game in progress, and the copy is independent."""
    clones: list[Any] = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
    for clone in clones:
        env = make(setup)
        env.reset(seed=SEEDS[0])
        play_out(env, 3)
        twin = clone(env)
        require(play_out(twin) == play_out(env), "a copied AEC env plays another game")
        require(twin.narrate("all") == env.narrate("all"), "a copied AEC env loses its events")

        vector, batch = make_vector(setup, 3), make_batch(setup, 3, seed=0)
        vector.reset(seed=0)
        batch.reset()
        _play_on(vector, batch)
        twins = clone(vector), clone(batch)
        require(same(_play_on(*twins), _play_on(vector, batch)), "a copy plays another game")


def _play_on(vector: Any, batch: Any) -> Any:
    for _ in range(5):
        observations = vector.step(_first_legal(vector.action_masks()))[0]
        turn = batch.step(_first_legal(batch.turn.action_mask))
    return np.concatenate([observations, turn.observation])


def check_returned_arrays(setup: Setup) -> None:
    """Nothing that was returned changes later, and writing to it does not reach the game."""
    env, single, vector = make(setup), make_single(setup), make_vector(setup, 2)
    env.reset(seed=SEEDS[0])
    returned = [*env.last()[0].values(), env.view().observation, env.view().states]
    for observation, info in (single.reset(seed=0), vector.reset(seed=0)):
        returned += [observation, info["action_mask"]]
    snapshots = copy.deepcopy(returned)
    for array in [*env.last()[0].values(), env.view().states, env.view().masks]:
        array.view(np.uint8)[:] = 0
    require(play_out(env) == _reference(setup, SEEDS[0]), "a returned array reaches the game")
    single.step(_first_legal(single.action_masks()))
    vector.step(_first_legal(vector.action_masks()))
    require(all(map(same, returned, snapshots)), "a returned array changed later")

    spoiled, untouched = (make_batch(setup, 8, seed=0) for _ in range(2))
    turns = spoiled.reset(), untouched.reset()
    for filling in [1, 0] * 100:
        for array in vars(turns[0]).values():
            array[:] = filling
        turns = spoiled.step(spoiled.sample_actions()), untouched.step(untouched.sample_actions())
        fields = zip(*(vars(turn).values() for turn in turns), strict=True)
        require(all(same(*pair) for pair in fields), "a batch's array reaches its games")


def check_illegal_actions(setup: Setup) -> None:
    """An illegal action raises and changes nothing, or loses a single-agent game."""
    env, batch = make(setup), make_batch(setup, 2, seed=0)
    env.reset(seed=SEEDS[0])
    beyond = len(setup.action_names)
    legal = _first_legal(batch.reset().action_mask)[0]
    before = batch.view().states
    masked = np.flatnonzero(env.view().action_mask == 0)[:1].tolist()
    attempts: list[Any] = [partial(env.step, action) for action in (*masked, beyond, -1, None)]
    for attempt in (*attempts, partial(batch.step, [legal, beyond])):
        try:
            attempt()
        except IllegalActionError:
            continue
        require(False, "an illegal action is accepted")
    require(play_out(env) == _reference(setup, SEEDS[0]), "an illegal action changed the game")
    require(same(before, batch.view().states), "an illegal action changed the batch")
    single = make_single(setup)
    single.reset(seed=0)
    _, reward, terminated, _, info = single.step(beyond)
    require(terminated and reward < 0 and info["illegal_action"], "an illegal action must lose")


def _digest(setup: Setup) -> str:
    single = make_single(setup)
    single.reset(seed=1)
    played = (_reference(setup, SEEDS[0]), single.action_masks().tolist())
    return hashlib.sha256(repr(played).encode()).hexdigest()


def check_other_process(setup: Setup) -> None:
    """A seed gives the same game, options and masks in a fresh process."""
    # Not multiprocessing, which would run an author's unguarded script a second time.
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer)())"
    child = subprocess.run(
        [sys.executable, "-c", program],
        input=cloudpickle.dumps(partial(_digest, setup)),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "random"},
        capture_output=True,
        check=False,
    )
    require(not child.returncode, f"it fails in another process: {child.stderr.decode()[-500:]}")
    agrees = _digest(setup) in child.stdout.decode()
    require(agrees, "the same seed gives another game in another process")


@contextmanager
def _quietly() -> Iterator[None]:
    """They print renders, and warn about matters of taste such as observations that are dicts."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield


def check_pettingzoo(setup: Setup) -> None:
    """PettingZoo's api, seed and render tests."""
    with _quietly():
        from pettingzoo.test import api_test, render_test, seed_test

        api_test(make(setup), num_cycles=1000)
        seed_test(partial(make, setup))
        render_test(partial(make, setup))


def check_gymnasium(setup: Setup) -> None:
    """Gymnasium's `check_env`."""
    with _quietly():
        check_env(make_single(setup, render_mode="ansi"))


def check_sb3(setup: Setup) -> None:
    """Stable-Baselines3's `check_env`."""
    from stable_baselines3.common.env_checker import check_env as check_sb3_env

    with _quietly():
        check_sb3_env(make_single(setup))
