"""MaskablePPO that also compares moves on equal dice.

Where one roll moves the result more than one choice does, PPO's sampled advantages are mostly
noise. So every position is branched: several moves are played in copies of the game, which share
its luck, and the critic rates what each leads to. A second loss fits the logits to those ratings.
Only the losses see the copies. The policy reads its own observation, as ever.
"""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import explained_variance
from torch import Tensor

from ..envs.engine.games import Games, Numbers
from .lean import LeanPPO
from .settings import Settings
from .varied import TrainingEnv

#: Candidates are drawn by the policy's chances to this power, so that unlikely moves get tried.
BOLDNESS = 0.5
#: More would leave the cache.
VALUES_AT_ONCE = 1024


class Branches(NamedTuple):
    #: By position and candidate. The first is the move that was made; few may be legal.
    actions: Tensor
    tried: Tensor
    returns: Tensor
    #: By position: whether that move gave another seat the turn.
    passed: Tensor
    #: For each that did: the learner's observation just after it.
    following: Tensor


def _joined(parts: list[Branches]) -> Branches:
    return Branches(*map(torch.cat, zip(*parts, strict=True)))


class Brancher(BaseCallback):
    def __init__(self, env: TrainingEnv, candidates: int) -> None:
        super().__init__()
        self._env, self._candidates = env, min(candidates, len(env.setup.action_names))
        self.found: list[Branches] = []

    def _on_rollout_start(self) -> None:
        self._positions, self.found = self._env.positions(), []

    def _on_step(self) -> bool:
        policy: Any = self.model.policy
        log_chances, made = policy.action_dist.log_chances, self.locals["actions"]
        keys = BOLDNESS * log_chances - torch.empty_like(log_chances).exponential_().log()
        keys[np.arange(len(made)), made] = torch.inf
        actions = keys.topk(self._candidates).indices.cpu().numpy()
        tried = np.take_along_axis(self.locals["action_masks"].reshape(keys.shape), actions, 1)
        start = 0
        for games in self._positions:
            rows = slice(start, start := start + len(games.rows))
            self.found.append(self._branch(games, actions[rows], tried[rows]))
        self._positions = self._env.positions()
        return True

    @torch.no_grad()
    def _branch(self, roots: Games, actions: Numbers, tried: NDArray[np.bool_]) -> Branches:
        policy: Any = self.model.policy
        tensor, (root, place) = partial(torch.as_tensor, device=policy.device), np.nonzero(tried)
        games, seats = Games.holding(roots.setup, roots.states.take(root)), roots.player[root]
        games.automatic[:] = 0xFF
        games.advance(games.rows, actions[root, place])
        games.settle(games.rows)
        seen = tensor(games.observe(games.rows, seats)[0])
        rated = map(policy.predict_values, torch.split(seen, VALUES_AT_ONCE))
        values = torch.cat(list(rated))[:, 0].cpu().numpy()
        left, returns = games.out[games.rows, seats], np.zeros(actions.shape, np.float32)
        returns[root, place] = np.where(left, games.rewards[games.rows, seats], values)
        passed = ~left & (games.player != seats) & (place == 0)
        by_position = map(tensor, (actions, tried, returns, passed[place == 0]))
        return Branches._make([*by_position, seen[passed]])


class LookaheadPPO(LeanPPO):
    brancher: Brancher
    settings: Settings
    temperature: float

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "brancher", "settings"]

    def train(self) -> None:
        policy, buffer = self.policy, self.rollout_buffer
        self._update_learning_rate(policy.optimizer)
        found, logged = _joined(self.brancher.found), defaultdict(list)
        factors = {
            "policy_gradient_loss": 1,
            "value_loss": self.vf_coef,
            "entropy_loss": self.ent_coef,
            "lookahead_loss": self.settings.lookahead_weight,
        }
        for _ in range(self.n_epochs):
            order = torch.randperm(len(found.actions), device=self.device)
            for rows in torch.split(order, self.settings.batch_size):
                losses = self._losses(found, rows)
                policy.optimizer.zero_grad()
                torch.autograd.backward([factors[name] * losses[name] for name in factors])
                torch.nn.utils.clip_grad_norm_(policy.parameters(), self.max_grad_norm)
                policy.optimizer.step()
                for name, loss in losses.items():
                    logged[name].append(loss.item())
        for name, numbers in logged.items():
            self.logger.record(f"train/{name}", np.mean(numbers))
        explained = explained_variance(buffer.values.ravel(), buffer.returns.ravel())
        self.logger.record("train/explained_variance", explained)

    def _stored(self, name: str, rows: Tensor) -> Tensor:
        whole = torch.as_tensor(getattr(self.rollout_buffer, name)).flatten(0, 1)
        return whole.index_select(0, rows.cpu()).to(self.device)

    def _losses(self, found: Branches, rows: Tensor) -> dict[str, Tensor]:
        policy: Any = self.policy
        actions, passed = found.actions[rows], rows[found.passed[rows]]
        seen, masks = self._stored("observations", rows), self._stored("action_masks", rows)
        values, log_chances, entropy = policy.evaluate_actions(seen, actions[:, 0], masks)
        log_ratios = log_chances - self._stored("log_probs", rows)
        ratios, clip = log_ratios.exp(), self.settings.clip_range
        advantages = self._stored("advantages", rows)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gains = torch.min(advantages * ratios, advantages * ratios.clamp(1 - clip, 1 + clip))

        # A branch may end where another seat is to move, so the critic must learn those too.
        following = found.following[found.passed.cumsum(0)[passed] - 1]
        values = torch.cat([values, policy.predict_values(following)])[:, 0]
        returns = self._stored("returns", torch.cat([rows, passed]))
        predicted = self.temperature * policy.action_dist.log_chances.gather(1, actions)
        misfit = _variance(predicted - found.returns[rows], found.tried[rows])
        return {
            "policy_gradient_loss": -gains.mean(),
            "value_loss": (values - returns).square().mean(),
            "entropy_loss": -entropy.mean(),
            "lookahead_loss": misfit / self.temperature,
            "approx_kl": log_ratios.square().mean() / 2,
        }


def _variance(errors: Tensor, tried: Tensor) -> Tensor:
    """Among each position's candidates, since only the differences of logits matter."""
    errors, weights = torch.where(tried, errors, 0), tried / tried.sum(dim=1, keepdim=True)
    errors = errors - (weights * errors).sum(dim=1, keepdim=True)
    return (weights * errors.square()).sum(dim=1).mean()
