"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ..agents.heuristics import find_heuristic
from ..agents.heuristics.play_out import play_out
from ..envs.engine.setup import Setup
from .collector import largest_stake
from .learner import Learner
from .masked import sample
from .opponents import Opponent, Sitting
from .rollouts import Rollouts
from .tensor_games import TensorGames

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: The share of random advice, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05


def imitation_optimizer(learner: Learner) -> torch.optim.Optimizer:
    """The warm start's own, so that PPO's begins without its momentum."""
    return torch.optim.Adam(learner.model.policy.parameters(), LEARNING_RATE, fused=True)


def imitate(
    learner: Learner,
    optimizer: torch.optim.Optimizer,
    setup: Setup,
    teacher: Opponent,
    begun: int,
    seed: int,
) -> Iterator[int]:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover.

    The critic learns alongside, or PPO's first updates would follow noise and undo the lesson.
    It carries on after `begun` decisions, and yields their count after each round.
    """
    # A round is one decision for each game, and the critic looks one decision ahead.
    settings = learner.settings.model_copy(update={"rollout": 1, "gae_lambda": 0.0})
    count, device = settings.num_envs, learner.model.device
    annotate = partial(_advice, teacher, settings.play_outs)
    rollouts = Rollouts(setup, settings, [teacher], seed, learner.gpu, annotate)
    rounds, batches = -(-settings.imitation_steps // count), -(-count // BATCH_SIZE)
    for done in range(begun // count, rounds):
        rollout = rollouts.collect(learner.actor(bool(rollouts.gpu)), {teacher: 1.0})
        returns = rollout.notes[:, 1] if settings.play_outs else rollout.returns
        lesson = rollout.observations, rollout.notes[:, 0].long(), rollout.masks, returns
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for first in range(batches):  # Every batch takes games of every card set.
            seen, advice, legal, targets = (each[first::batches].to(device) for each in lesson)
            values, log_chances, _ = learner.model.evaluate(seen, advice, legal)
            optimizer.zero_grad()
            torch.autograd.backward(((values - targets) ** 2 - log_chances).mean())
            optimizer.step()
        yield (done + 1) * count


def _advice(
    teacher: Opponent,
    play_outs: int,
    games: TensorGames,
    rows: Tensor,
    masks: Tensor,
    sitting: Sitting,
    generator: torch.Generator,
) -> Tensor:
    """By row: the teacher's move, and with `play_outs` the result of those."""
    noisy = torch.rand(len(rows), generator=generator, device=rows.device) < SMOOTHING
    anything = sample(torch.zeros_like(masks, dtype=torch.float32), masks, generator)[0]
    columns = [torch.where(noisy, anything, teacher.choose(games, rows, sitting, generator))]
    if play_outs:
        seed = int(torch.randint(2**62, (), generator=generator, device=rows.device))
        columns.append(_play_outs(games, rows, play_outs, np.random.default_rng(seed)))
    return torch.stack([column.float() for column in columns], dim=1)


def _play_outs(games: TensorGames, rows: Tensor, count: int, luck: np.random.Generator) -> Tensor:
    """How the movers fare if the heuristic finishes their games, over the largest stake.

    A game gives one result, however many positions it has. This gives each its own.
    """
    heuristic, copies = find_heuristic(games.setup.game), games.on_host().take(rows.cpu().numpy())
    assert heuristic
    payoffs = np.mean([play_out(heuristic, copies, luck) for _ in range(count)], axis=0)
    own = payoffs[copies.rows, copies.movers()] / largest_stake(games.setup)
    return torch.from_numpy(own).to(games.device)
