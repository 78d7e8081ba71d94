"""The learning that is not PPO's: a warm start, distillation, and the value network.

Each is a loss for the one gradient loop, `fit`. `Trainer.train` puts them in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..agents import Agent
from ..agents.heuristics.agent import find_heuristic, play_out
from ..agents.mix import Mix
from ..agents.solvers import find_solver
from ..envs.engine.view import View
from .learner import Learner
from .masked import cross_entropy, log_chances_and_entropy, log_softmax, sample
from .rollout.advantages import TEMPERATURE, USUAL_GAIN
from .rollout.buffer import Rollout
from .rollout.opponents import GameGroup, Opponents
from .rollout.parallel import ParallelCollector

BATCH_SIZE, LEARNING_RATE = 512, 3e-3
#: The last learning rates, as shares of the first.
FINAL_DISTILLATION_RATE, FINAL_VALUE_RATE = 0.05, 0.01
#: The share of random advice, so that PPO still tries the moves that the teacher never makes.
SMOOTHING = 0.05
#: A solver's advice makes a move e times less likely for each loss of this much chance of winning.
REGRET_TEMPERATURE, RANKING_SHARE = 0.03, 0.75


def fit(
    optimizer: torch.optim.Optimizer,
    learning_rate: float,
    losses_of: Callable[..., Tensor],
    minibatches: Iterable[Sequence[Tensor]],
) -> None:
    """A gradient step for each minibatch, on the mean of the losses of its rows."""
    group = optimizer.param_groups[0]
    group["lr"], device = learning_rate, group["params"][0].device
    for columns in minibatches:
        losses = losses_of(*(column.to(device) for column in columns))
        optimizer.zero_grad()
        torch.autograd.backward(losses.mean())
        optimizer.step()


def _dealt(columns: Sequence[Tensor], hands: Iterable[Tensor]) -> Iterator[list[Tensor]]:
    """A minibatch for each of these lists of rows."""
    return ([each.index_select(0, rows.to(each.device)) for each in columns] for rows in hands)


def _joined(*parts: Sequence[Tensor]) -> list[Tensor]:
    return [torch.cat(column) for column in zip(*parts, strict=True)]


def _shuffled(count: int, minibatches: int, rng: np.random.Generator) -> Sequence[Tensor]:
    return torch.from_numpy(rng.permutation(count)).tensor_split(minibatches)


def _with_critic(
    learner: Learner, policy_loss: Callable[..., Tensor], scale: float = 1
) -> Callable[..., Tensor]:
    """The critic learns alongside, or PPO's first updates would follow noise and undo the rest."""

    def of_shard(seen: Tensor, legal: Tensor, targets: Tensor, returns: Tensor) -> tuple[Tensor]:
        logits, values = learner.model.assess(seen, legal)
        return (scale * (policy_loss(logits, legal, targets) + (values - returns) ** 2),)

    return lambda *minibatch: learner.model.in_shards(of_shard, minibatch)[0]


def imitate(learner: Learner, agent: Agent, begun: int, seed: int) -> Iterator[int]:
    """The learner plays and the teacher only labels (DAgger), so it also learns to recover.

    A solver that knows what every move is worth teaches that, which says far more than one move.
    It carries on after `begun` decisions, and yields their count after each round.
    """
    # A round is one decision for each game, and the critic looks one decision ahead.
    settings = learner.settings.model_copy(update={"rollout": 1, "gae_lambda": 0.0, "lookahead": 0})
    setup, count = learner.setup, settings.num_envs
    solver = find_solver(setup) if settings.teacher == "optimal" else None
    action_values = solver.action_values if solver else None
    opponents = Opponents(Mix({"teacher": agent}, [1.0]), setup, count, seed)
    (teacher,) = filter(None, opponents.distribution)

    def label(group: GameGroup, rows: Tensor, masks: Tensor) -> Tensor:
        """By row: the result of the play-outs if there are any, and then the advice."""
        if action_values:  # How much of the chance of winning each action gives up.
            host, asked = group.games.on_host(), rows.cpu().numpy()
            chances = action_values(View.of(host, asked))
            regrets = np.nan_to_num(np.nanmax(chances, axis=1, keepdims=True) - chances)
            advice = rows.new_tensor(regrets, dtype=torch.float32)
        else:
            noisy = torch.rand(len(rows), generator=group.rng, device=rows.device) < SMOOTHING
            anything = sample(torch.zeros_like(masks, dtype=torch.float32), masks, group.rng)[0]
            advice = torch.where(noisy, anything, teacher.choose(group, rows)).float()
        results = _play_outs(group, rows, settings.play_outs) if settings.play_outs else rows * 0
        return torch.column_stack([results.float(), advice])

    games = ParallelCollector(setup, settings, opponents, seed, learner.games_device)
    for collector in games.collectors:
        collector.label = label
    rounds, steps = -(-settings.imitation_steps // count), -(-count // BATCH_SIZE)
    # Every minibatch takes games of every card set.
    minibatches = [torch.arange(first, count, steps) for first in range(steps)]
    for done in range(begun // count, rounds):
        rollout, share = games.collect(learner.actor(games.on_gpu)), done / rounds
        returns = rollout.labels[:, 0] if settings.play_outs else rollout.returns
        columns = rollout.observations, rollout.masks, rollout.labels[:, 1:], returns
        loss = partial(_regret_loss, done=share) if action_values else _negative_log_likelihood
        rate = LEARNING_RATE * (1 - share)
        fit(learner.warm_optimizer, rate, _with_critic(learner, loss), _dealt(columns, minibatches))
        yield (done + 1) * count


def _negative_log_likelihood(logits: Tensor, legal: Tensor, moves: Tensor) -> Tensor:
    return -log_chances_and_entropy(logits, legal, moves[:, 0].long())[0]


def _regret_loss(logits: Tensor, legal: Tensor, regrets: Tensor, done: float) -> Tensor:
    """At first it learns to rank all the moves, and in the end to lose as little as it can."""
    regrets = regrets / REGRET_TEMPERATURE
    if done < RANKING_SHARE:
        return cross_entropy(logits, legal, log_softmax(-regrets, legal).exp())
    return (log_softmax(logits, legal).exp() * regrets).sum(dim=1)


def _play_outs(group: GameGroup, rows: Tensor, count: int) -> Tensor:
    """How the movers fare if the heuristic finishes their games, over the largest stake.

    A game gives one result, however many positions it has. This gives each its own.
    """
    games, rng = group.games, np.random.default_rng(group.draw_seed())
    heuristic, copies = find_heuristic(games.setup.game), games.on_host().take(rows.cpu().numpy())
    assert heuristic
    payoffs = np.mean([play_out(heuristic, copies, rng) for _ in range(count)], axis=0)
    own = payoffs[copies.rows, copies.movers()] / games.setup.largest_stake
    return torch.from_numpy(own).to(games.device)


def distillation_rate(done: float) -> float:
    return LEARNING_RATE * (1 - done + done * FINAL_DISTILLATION_RATE)


def distil(learner: Learner, rollout: Rollout, rng: np.random.Generator) -> None:
    """The policy learns to rank moves as the value network did, where that one chose them.

    A policy gradient learns little about the moves that it gave up early. A cross-entropy goes on.
    """
    optimizer = learner.model.policy.optimizer
    # Scaled like PPO's loss, which carries on with this optimiser.
    losses_of = _with_critic(learner, cross_entropy, TEMPERATURE / USUAL_GAIN)
    columns = rollout.observations, rollout.masks, rollout.advantages, rollout.returns
    rows = _shuffled(len(rollout), -(-len(rollout) // BATCH_SIZE), rng)
    fit(optimizer, learner.model.lr_schedule(1), losses_of, _dealt(columns, rows))


def fit_values(
    learner: Learner, games: ParallelCollector, done: float, rng: np.random.Generator
) -> float:
    """One pass of the value network over the last rollout, when `done` of its training is over.

    Returns the root of the mean squared error, as a share of the range of payoffs.
    """
    groups = [tuple(map(torch.from_numpy, each.positions)) for each in games.lookaheads]
    count = -(-sum(len(seen) for seen, _ in groups) // learner.settings.value_batch_size)
    by_group = (_dealt(group, _shuffled(len(group[0]), count, rng)) for group in groups)
    (worst, best), misses = learner.setup.payoff_range, []

    def losses_of(observations: Tensor, targets: Tensor) -> Tensor:
        logits, shares = learner.value_logits(observations), (targets - worst) / (best - worst)
        misses.append(logits.detach().sigmoid() - shares)
        # Its gradient stays right for a target beyond the range.
        return binary_cross_entropy_with_logits(logits, shares, reduction="none")

    rate = learner.settings.value_learning_rate * (1 - done + done * FINAL_VALUE_RATE)
    fit(learner.value_optimizer, rate, losses_of, map(_joined, *by_group))
    return float(torch.cat(misses).square().mean().sqrt())
