"""A warm start: the policy learns to predict a teacher's moves before PPO takes over."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..agents.heuristics import find_heuristic
from ..agents.heuristics.play_out import play_out
from ..agents.solvers import find_solver
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from .learner import Learner
from .masked import ILLEGAL_LOGIT, cross_entropy, rate, sample
from .rollout.collector import Annotate
from .rollout.opponents import Opponent, Sitting
from .rollout.rollouts import Rollouts
from .rollout.tensor_games import TensorGames

LEARNING_RATE = 3e-3
BATCH_SIZE = 512
#: The share of random advice, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05
#: A solver's advice makes a move e times less likely for each loss of this much chance of winning.
REGRET_TEMPERATURE, RANKING_SHARE = 0.03, 0.75

#: From the logits, the masks and the advice to a loss for each decision.
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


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

    A solver that knows what every move is worth teaches that, which says far more than one move.
    The critic learns alongside, or PPO's first updates would follow noise and undo the lesson.
    It carries on after `begun` decisions, and yields their count after each round.
    """
    # A round is one decision for each game, and the critic looks one decision ahead.
    settings = learner.settings.model_copy(update={"rollout": 1, "gae_lambda": 0.0, "lookahead": 0})
    count, device = settings.num_envs, learner.model.device
    solver = find_solver(setup) if settings.teacher == "optimal" else None
    exact = solver.action_values if solver else None
    advise = partial(_regrets, exact) if exact else partial(_moves, teacher)
    annotate = partial(_notes, advise, settings.play_outs)
    rollouts = Rollouts(setup, settings, [teacher], seed, learner.gpu, annotate)
    rounds, batches = -(-settings.imitation_steps // count), -(-count // BATCH_SIZE)
    for done in range(begun // count, rounds):
        rollout = rollouts.collect(learner.actor(bool(rollouts.gpu)), {teacher: 1.0})
        returns = rollout.notes[:, 0] if settings.play_outs else rollout.returns
        lesson = rollout.observations, rollout.notes[:, 1:], rollout.masks, returns
        loss = partial(_regret_loss, done=done / rounds) if exact else _surprise
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for first in range(batches):  # Every batch takes games of every card set.
            batch = [each[first::batches].to(device) for each in lesson]
            (losses,) = learner.model.in_shards(partial(_losses, learner, loss), batch)
            optimizer.zero_grad()
            torch.autograd.backward(losses.mean())
            optimizer.step()
        yield (done + 1) * count


def _losses(learner: Learner, loss: Loss, *batch: Tensor) -> tuple[Tensor]:
    seen, advice, legal, returns = batch
    logits, values = learner.model.assess(seen, legal)
    return (loss(logits, legal, advice) + (values - returns) ** 2,)


def _surprise(logits: Tensor, legal: Tensor, moves: Tensor) -> Tensor:
    return -rate(logits, legal, moves[:, 0].long())[0]


def _regret_loss(logits: Tensor, legal: Tensor, regrets: Tensor, done: float) -> Tensor:
    """At first it learns to rank all the moves, and in the end to lose as little as it can."""
    regrets = regrets / REGRET_TEMPERATURE
    if done < RANKING_SHARE:
        wanted = torch.where(legal, -regrets, -torch.inf).softmax(dim=1)
        return cross_entropy(logits, legal, wanted)
    return (torch.where(legal, logits, ILLEGAL_LOGIT).softmax(dim=1) * regrets).sum(dim=1)


def _notes(
    advise: Annotate,
    play_outs: int,
    games: TensorGames,
    rows: Tensor,
    masks: Tensor,
    sitting: Sitting,
    generator: torch.Generator,
) -> Tensor:
    """By row: the result of the play-outs if there are any, and then the advice."""
    advice = advise(games, rows, masks, sitting, generator).float()
    results = advice.new_zeros(len(rows))
    if play_outs:
        seed = int(torch.randint(2**62, (), generator=generator, device=rows.device))
        results = _play_outs(games, rows, play_outs, np.random.default_rng(seed)).float()
    return torch.column_stack([results, advice])


def _moves(
    teacher: Opponent,
    games: TensorGames,
    rows: Tensor,
    masks: Tensor,
    sitting: Sitting,
    generator: torch.Generator,
) -> Tensor:
    noisy = torch.rand(len(rows), generator=generator, device=rows.device) < SMOOTHING
    anything = sample(torch.zeros_like(masks, dtype=torch.float32), masks, generator)[0]
    return torch.where(noisy, anything, teacher.choose(games, rows, sitting, generator))


def _regrets(
    action_values: Callable[[View], Any], games: TensorGames, rows: Tensor, *_: Any
) -> Tensor:
    """By row and action: how much of the chance of winning it gives up."""
    host, asked = games.on_host(), rows.cpu().numpy()
    chances = action_values(View.of(host, asked))
    regrets = np.nan_to_num(np.nanmax(chances, axis=1, keepdims=True) - chances)
    return torch.from_numpy(regrets).to(games.device)


def _play_outs(games: TensorGames, rows: Tensor, count: int, luck: np.random.Generator) -> Tensor:
    """How the movers fare if the heuristic finishes their games, over the largest stake.

    A game gives one result, however many positions it has. This gives each its own.
    """
    heuristic, copies = find_heuristic(games.setup.game), games.on_host().take(rows.cpu().numpy())
    assert heuristic
    payoffs = np.mean([play_out(heuristic, copies, luck) for _ in range(count)], axis=0)
    own = payoffs[copies.rows, copies.movers()] / games.setup.largest_stake
    return torch.from_numpy(own).to(games.device)
