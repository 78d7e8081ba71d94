"""All that leans on the internals of Stable-Baselines3 and sb3-contrib.

The `Lean` classes take out overhead that would cost as much as the games and the networks do, and
`CardPolicy` puts our own network inside MaskablePPO. `tests/test_sb3_overrides.py` fails when
either library changes what they rely on. A `model.zip` names this module, so it must not move.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from gymnasium.spaces import flatdim
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import (
    MaskableCategoricalDistribution,
    MaskableDistribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor

from ..agents.networks.cards.torch_form import CardModule
from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.adapters.seated import Outcome
from ..envs.contract.wiring import Wiring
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

    def proba_distribution(self, action_logits: Tensor) -> Self:
        self._logits = action_logits
        return self

    def apply_masking(self, masks: Any) -> None:
        legal = torch.as_tensor(masks, dtype=torch.bool, device=self._logits.device)
        masked = torch.where(legal.reshape(self._logits.shape), self._logits, ILLEGAL_LOGIT)
        # Torch is several times faster along a long axis, and the batch is the long one.
        self._log_chances = masked.T.contiguous().log_softmax(dim=0)
        self._chances = self._log_chances.clamp(min=NEGLIGIBLE_LOG).exp() * legal.view_as(masked).T

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_chances.gather(0, actions[None])[0]

    def entropy(self) -> Tensor:
        return -(self._chances * self._log_chances).sum(dim=0)

    def sample(self) -> Tensor:
        reached = self._chances.cumsum(dim=0)
        drawn = (1 - torch.rand_like(reached[-1])) * reached[-1]
        return (reached < drawn).sum(dim=0)

    def mode(self) -> Tensor:
        return self._log_chances.argmax(dim=0)


class _AfterStep(BaseCallback):
    def __init__(self, report: Callable[[Any, Any], None]) -> None:
        super().__init__()
        self._report = report

    def _on_step(self) -> bool:
        self._report(self.locals["dones"], self.locals["rewards"])
        return True


class LeanPPO(MaskablePPO):
    """MaskablePPO with the lean distribution, driven one update at a time."""

    def update(self, rate: float, entropy: float, report: Callable[[Any, Any], None]) -> None:
        """Collect one rollout and learn from it. `report` gets each step's endings and rewards."""
        self.learning_rate, self.lr_schedule = rate, ConstantSchedule(rate)
        self.ent_coef = entropy
        self.learn(1, _AfterStep(report), log_interval=1, reset_num_timesteps=False)

    def _setup_model(self) -> None:
        super()._setup_model()
        self.policy.action_dist = LeanDistribution(flatdim(self.action_space))

    def _update_info_buffer(
        self, infos: list[dict[str, Any]], dones: NDArray[np.bool_] | None = None
    ) -> None:
        if dones is not None:
            logged = np.flatnonzero(dones)[:LOGGED_ENDINGS].tolist()
            super()._update_info_buffer([infos[row] for row in logged])


class CardPolicy(MaskableActorCriticPolicy):
    """A `CardModule` in place of the extractors and heads that the library would build."""

    def __init__(self, *arguments: Any, wiring: Wiring, card_width: int, **keywords: Any) -> None:
        self.wiring, self.card_width = wiring, card_width
        super().__init__(*arguments, **keywords)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"wiring": self.wiring, "card_width": self.card_width}
        return super()._get_constructor_parameters() | own

    def _build(self, lr_schedule: Any) -> None:
        assert isinstance(self.net_arch, list)
        self.cards = CardModule(self.wiring, self.features_dim, self.net_arch, self.card_width)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _assess(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        shape = len(observations), len(self.wiring.named)
        legal = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
        legal = legal.to(observations.device, torch.bool)
        logits, values = self.cards(observations.float(), legal)
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(legal)
        return distribution, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._assess(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.cards.values(obs.float())
