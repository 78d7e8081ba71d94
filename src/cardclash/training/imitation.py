"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Callable

import numpy as np
import torch

from ..agents import Agent
from ..envs.adapters.sb3 import SB3VecEnv
from .learner import Learner

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: Spread over the legal actions, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05


def imitate(learner: Learner, env: SB3VecEnv, teacher: Agent, stopped: Callable[[], bool]) -> None:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover."""
    policy, rounds = learner.model.policy, -(-learner.settings.imitation_steps // env.num_envs)
    optimizer = torch.optim.Adam(policy.parameters(), LEARNING_RATE, fused=True)
    env.reset()
    for done in range(rounds):
        if stopped():
            raise KeyboardInterrupt
        view = env.view()
        seen, masks, advice = (
            torch.as_tensor(array, device=policy.device)
            for array in (view.observations, view.masks.astype(np.bool_), teacher.choose(view))
        )
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        actions = []
        for part in torch.split(torch.arange(len(seen)), BATCH_SIZE):
            logits = policy.action_net(policy.mlp_extractor.forward_actor(seen[part]))
            legal = masks[part]
            log_chances = logits.masked_fill(~legal, -1e9).log_softmax(dim=1)
            target = SMOOTHING * legal / legal.sum(dim=1, keepdim=True)
            target[torch.arange(len(part)), advice[part]] += 1 - SMOOTHING
            optimizer.zero_grad()
            (-(target * log_chances).sum(dim=1).mean()).backward()
            optimizer.step()
            actions.append(torch.multinomial(log_chances.detach().exp(), 1))
        env.step(torch.cat(actions).cpu().numpy())
