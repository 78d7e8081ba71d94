"""The weights of a user's own policy, which play only beside the code that they belong to."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .compiled.program import Floats


@dataclass(frozen=True, eq=False)
class OwnNetwork:
    tensors: dict[str, Floats]
    #: Of the observation and of the actions.
    sizes: list[int]
    #: A maskable policy of sb3-contrib with these weights. A file gives none.
    policy: Any = None
    last_inputs: Floats | None = None

    kind: ClassVar[str] = "own"
    activation: ClassVar[str] = "own"
    has_value: ClassVar[bool] = True

    @property
    def settings(self) -> dict[str, Any]:
        """None of the training settings gives its shape."""
        return {}

    def __call__(self, observations: Floats, masks: Any) -> Floats:
        return self.logits_and_values(observations, masks)[0]

    def values(self, observations: Floats) -> Floats:
        return self.logits_and_values(observations, np.ones((len(observations), self.sizes[-1])))[1]

    def logits_and_values(self, observations: Floats, masks: Any) -> tuple[Floats, Floats]:
        import torch

        with torch.no_grad():
            seen = torch.as_tensor(observations, dtype=torch.float32)
            logits, values = assess(self.policy, seen, torch.as_tensor(masks != 0))
        return logits.numpy(), values.numpy()


def assess(policy: Any, observations: Any, legal: Any) -> tuple[Any, Any]:
    """The logits and the values, by the methods that every maskable policy has."""
    logits = policy.get_distribution(observations, legal).distribution.logits
    return logits, policy.predict_values(observations)[:, 0]
