"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from ..agents import Agent
from ..agents.network import NetworkAgent
from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.engine.actions import sample_legal
from .learner import Learner

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: The share of random advice, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05


def imitate(learner: Learner, env: SB3VecEnv, teacher: Agent, stopped: Callable[[], bool]) -> None:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover.

    The critic learns alongside, or PPO's first updates would follow noise and undo the lesson.
    """
    policy, rounds = learner.model.policy, -(-learner.settings.imitation_steps // env.num_envs)
    optimizer = torch.optim.Adam(policy.parameters(), LEARNING_RATE, fused=True)
    tensor = partial(torch.as_tensor, device=policy.device)
    generator = np.random.default_rng(0)
    env.reset()
    for done in range(rounds):
        if stopped():
            raise KeyboardInterrupt
        view = env.view()
        seen, legal = tensor(view.observations), tensor(view.masks.astype(np.bool_))
        noisy = generator.random(len(view)) < SMOOTHING
        advice = tensor(np.where(noisy, sample_legal(view.masks, generator), teacher.choose(view)))
        actions = NetworkAgent(learner.network(), seed=done).choose(view)
        following, rewards, ended, _ = env.step(actions)
        with torch.no_grad():
            later = policy.predict_values(tensor(following))[:, 0]
        returns = tensor(rewards) + learner.settings.gamma * later * tensor(~ended)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for start in range(0, len(seen), BATCH_SIZE):
            part = slice(start, start + BATCH_SIZE)
            values, log_chances, _ = policy.evaluate_actions(seen[part], advice[part], legal[part])
            optimizer.zero_grad()
            torch.autograd.backward(((values[:, 0] - returns[part]) ** 2 - log_chances).mean())
            optimizer.step()
