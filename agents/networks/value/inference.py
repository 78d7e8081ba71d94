"""The value network's weights in NumPy, and its forward pass."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ....envs.contract.wiring import Wiring
from ....envs.engine.setup import Setup
from ..compiled import Floats, Plan
from ..reader.inference import CardReader


def value_wiring(setup: Setup) -> Wiring:
    """What a value network reads. In a game that does not say, it is the whole observation."""
    wiring = setup.game.value_wiring or setup.game.wiring
    return wiring(setup.layout.positions()) if wiring else Wiring(np.arange(setup.layout.size))


@dataclass(frozen=True, eq=False)
class ValueNetwork(CardReader):
    """Its one output is a logit, since advantages add up in the odds more than in the chance."""

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        return {"value_hidden": self.hidden}

    def payoffs(self, observations: Floats, worst: float, best: float) -> Floats:
        """What the seats that see these observations can expect, in a game with that range."""
        leads = np.tanh(self.values(observations) / 2)
        return cast(Floats, (best + worst + (best - worst) * leads) / 2)

    def _trial(self) -> tuple[Floats, ...]:
        inputs = self.plan(policy=False, value=True).inputs
        return (self.values(np.ones((1, inputs), np.float32)),)

    def plan(self, policy: bool, value: bool) -> Plan:
        plan = Plan(self.inputs)
        self._plan_value(plan, self._plan_summary(plan))
        return plan
