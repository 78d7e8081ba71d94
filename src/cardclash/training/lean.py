"""SB3's rollout loop without its work per game, which would cost as much as the games do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

from ..envs.adapters.sb3 import SB3VecEnv


class LeanVecEnv(SB3VecEnv):
    """Gives MaskablePPO only what it reads."""

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        # MaskablePPO stacks this list and then reshapes it, so one item can hold every mask.
        return [self.action_masks()]

    def _infos(self) -> list[dict[str, Any]]:
        return [{}] * self.num_envs


class LeanPPO(MaskablePPO):
    def _update_info_buffer(
        self, infos: list[dict[str, Any]], dones: NDArray[np.bool_] | None = None
    ) -> None:
        if dones is not None:
            super()._update_info_buffer([infos[row] for row in np.flatnonzero(dones).tolist()])
