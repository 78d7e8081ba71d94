"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from ..agents import Agent
from ..agents.network import NetworkAgent
from ..envs.adapters.sb3 import SB3VecEnv
from .lean import ILLEGAL_LOGIT
from .learner import Learner

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: Spread over the legal actions, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05


def imitate(learner: Learner, env: SB3VecEnv, teacher: Agent, stopped: Callable[[], bool]) -> None:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover.

    The critic learns alongside, or PPO's first updates would follow noise and undo the lesson.
    """
    policy, rounds = learner.model.policy, -(-learner.settings.imitation_steps // env.num_envs)
    optimizer = torch.optim.Adam(policy.parameters(), LEARNING_RATE, fused=True)
    tensor = partial(torch.as_tensor, device=policy.device)
    env.reset()
    for done in range(rounds):
        if stopped():
            raise KeyboardInterrupt
        view = env.view()
        seen, legal = tensor(view.observations), tensor(view.masks.astype(np.bool_))
        wanted = SMOOTHING * legal / legal.sum(dim=1, keepdim=True)
        wanted[torch.arange(len(seen)), tensor(teacher.choose(view))] += 1 - SMOOTHING
        actions = NetworkAgent(learner.network(), seed=done).choose(view)
        following, rewards, ended, _ = env.step(actions)
        with torch.no_grad():
            later = policy.predict_values(tensor(following))[:, 0]
        returns = tensor(rewards) + learner.settings.gamma * later * tensor(~ended)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for start in range(0, len(seen), BATCH_SIZE):
            part = slice(start, start + BATCH_SIZE)
            logits = policy.action_net(policy.mlp_extractor.forward_actor(seen[part]))
            log_chances = logits.masked_fill(~legal[part], ILLEGAL_LOGIT).log_softmax(dim=1)
            surprise = -(wanted[part] * log_chances).sum(dim=1)
            error = policy.predict_values(seen[part])[:, 0] - returns[part]
            optimizer.zero_grad()
            (surprise + error.square()).mean().backward()
            optimizer.step()
