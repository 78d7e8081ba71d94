"""Threaded batches beside torch, here and in SB3's workers. A script, since spawning reruns it."""

import numpy as np
import torch
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import cardclash


def env_after_a_threaded_batch():
    batch = cardclash.make_batch("combat", 10_000, seed=0)
    batch.reset()
    batch.step(batch.sample_actions())
    return cardclash.make_single("combat", hand_size=4)


def play(env):
    env.seed(0)
    seen = [env.reset()]
    for _ in range(30):
        observations, _, _, infos = env.step(get_action_masks(env).argmax(axis=1))
        assert not any(info.get("illegal_action") for info in infos)
        seen.append(observations)
    env.close()
    return seen


if __name__ == "__main__":
    torch.ones(512, 512) @ torch.ones(512, 512)
    expected = play(DummyVecEnv([env_after_a_threaded_batch]))
    for method in ("fork", "spawn"):
        assert np.array_equal(play(SubprocVecEnv([env_after_a_threaded_batch], method)), expected)
    print("same")
