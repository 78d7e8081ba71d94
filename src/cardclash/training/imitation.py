"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.heuristics import find_heuristic
from ..agents.heuristics.play_out import play_out
from ..agents.network import NetworkAgent
from ..envs.engine.actions import sample_legal
from .learner import Learner
from .varied import TrainingEnv

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: The share of random advice, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05


def imitation_optimizer(learner: Learner) -> torch.optim.Optimizer:
    """The warm start's own, so that PPO's begins without its momentum."""
    return torch.optim.Adam(learner.model.policy.parameters(), LEARNING_RATE, fused=True)


def imitate(
    learner: Learner, optimizer: torch.optim.Optimizer, env: TrainingEnv, teacher: Agent, begun: int
) -> Iterator[int]:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover.

    The critic learns alongside, or PPO's first updates would follow noise and undo the lesson.
    It carries on after `begun` decisions, and yields their count after each step of the games.
    """
    policy, settings = learner.model.policy, learner.settings
    rounds = -(-settings.imitation_steps // env.num_envs)
    tensor = partial(torch.as_tensor, device=policy.device)
    generator = np.random.default_rng(begun)
    env.reset()
    for done in range(begun // env.num_envs, rounds):
        views, pupil = env.views(), NetworkAgent(learner.network(), seed=done)
        masks = np.vstack([view.masks for view in views])
        seen, legal = tensor(np.vstack([view.observations for view in views])), tensor(masks != 0)
        noisy = generator.random(len(masks)) < SMOOTHING
        taught = np.hstack([teacher.choose(view) for view in views])
        advice = tensor(np.where(noisy, sample_legal(masks, generator), taught))
        if settings.play_outs:
            returns = tensor(_play_outs(env, settings.play_outs, generator))
        following, rewards, ended, _ = env.step(np.hstack([pupil.choose(view) for view in views]))
        if not settings.play_outs:
            with torch.no_grad():
                later = policy.predict_values(tensor(following))[:, 0]
            returns = tensor(rewards) + settings.gamma * later * tensor(~ended)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for start in range(0, len(seen), BATCH_SIZE):
            part = slice(start, start + BATCH_SIZE)
            if settings.play_outs:  # Each batch then mixes the card sets.
                part = slice(start // BATCH_SIZE, None, -(-len(seen) // BATCH_SIZE))
            values, log_chances, _ = policy.evaluate_actions(seen[part], advice[part], legal[part])
            losses = (values[:, 0] - returns[part]) ** 2 - log_chances
            optimizer.zero_grad()
            torch.autograd.backward(losses.mean())
            optimizer.step()
        yield (done + 1) * env.num_envs


def _play_outs(env: TrainingEnv, count: int, generator: np.random.Generator) -> NDArray[Any]:
    """How the learner fares if the heuristic finishes its games.

    A game gives one result, however many positions it has. This gives each its own.
    """
    heuristic, parts = find_heuristic(env.setup.game), []
    assert heuristic
    for games in env.positions():
        payoffs = np.mean([play_out(heuristic, games, generator) for _ in range(count)], axis=0)
        parts.append(payoffs[games.rows, games.player])
    return np.concatenate(parts)
