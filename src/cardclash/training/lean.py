"""MaskablePPO without the overhead that would cost as much as the games and the networks do."""

from typing import Any, Self

import numpy as np
import torch
from gymnasium.spaces import flatdim
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution

from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.adapters.seated import Outcome
from ..envs.engine.games import Games
from ..envs.engine.view import View

LOGGED_ENDINGS = 16
ILLEGAL_LOGIT = -1e8
#: Below this, `exp` and what follows would make subnormal floats, which are very slow.
NEGLIGIBLE_LOG = -30.0


class LeanVecEnv(SB3VecEnv):
    """Gives MaskablePPO only what it reads."""

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        # MaskablePPO stacks this list and then reshapes it, so one item can hold every mask.
        return [self.action_masks()]

    def views(self) -> list[View]:
        """The learner's views, one batch for each card set."""
        return [self.view()]

    def positions(self) -> list[Games]:
        """The true games, one batch for each card set."""
        return [self._seated.games]

    def _infos(self) -> list[dict[str, Any]]:
        return [{}] * self.num_envs

    def _endings(self, outcome: Outcome, rows: NDArray[np.int64]) -> dict[int, dict[str, Any]]:
        """PPO needs those of truncated games. A few others are enough for its logs."""
        wanted = outcome.truncated[rows]
        wanted[:LOGGED_ENDINGS] = True
        return super()._endings(outcome, rows[wanted])


class LeanDistribution(MaskableCategoricalDistribution):
    """The same masked softmax, normalised once and not three times over."""

    def proba_distribution(self, action_logits: torch.Tensor) -> Self:
        self._logits = action_logits
        return self

    def apply_masking(self, masks: Any) -> None:
        legal = torch.as_tensor(masks, dtype=torch.bool, device=self._logits.device)
        masked = torch.where(legal.reshape(self._logits.shape), self._logits, ILLEGAL_LOGIT)
        # Torch is several times faster along a long axis, and the batch is the long one.
        self._log_chances = masked.T.contiguous().log_softmax(dim=0)
        self._chances = self._log_chances.clamp(min=NEGLIGIBLE_LOG).exp() * legal.view_as(masked).T

    def log_prob(self, actions: torch.Tensor) -> torch.Tensor:
        return self._log_chances.gather(0, actions[None])[0]

    def entropy(self) -> torch.Tensor:
        return -(self._chances * self._log_chances).sum(dim=0)

    def sample(self) -> torch.Tensor:
        reached = self._chances.cumsum(dim=0)
        drawn = (1 - torch.rand_like(reached[-1])) * reached[-1]
        return (reached < drawn).sum(dim=0)

    def mode(self) -> torch.Tensor:
        return self._log_chances.argmax(dim=0)


class LeanPPO(MaskablePPO):
    def _setup_model(self) -> None:
        super()._setup_model()
        self.policy.action_dist = LeanDistribution(flatdim(self.action_space))

    def _update_info_buffer(
        self, infos: list[dict[str, Any]], dones: NDArray[np.bool_] | None = None
    ) -> None:
        if dones is not None:
            logged = np.flatnonzero(dones)[:LOGGED_ENDINGS].tolist()
            super()._update_info_buffer([infos[row] for row in logged])
