"""Fitting the value network to the positions of each rollout."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..agents.networks import ValueNetwork
from ..agents.networks.value.inference import value_wiring
from ..agents.networks.value.torch_form import ValueModule
from ..envs.engine.setup import Setup
from .cores import in_shards
from .rollout.advantages import Positions
from .settings import Settings

BATCH_SIZE, SHARD = 512, 512
#: The last learning rate, as a share of the first.
FINAL_RATE = 0.01


class ValueLearner:
    """The value network, with its optimiser."""

    def __init__(self, setup: Setup, settings: Settings, device: torch.device) -> None:
        self._setup, self._settings, self._device = setup, settings, device
        shape = value_wiring(setup), setup.layout.size, settings.value_hidden
        self.module = ValueModule(*shape).to(device)
        self.optimizer = torch.optim.Adam(self.module.parameters(), fused=True)

    def network(self) -> ValueNetwork:
        """A NumPy copy of it as it is now."""
        return self.module.to_numpy()

    def adopt(self, network: ValueNetwork) -> None:
        self.module.adopt(network)

    def improve(self, groups: Sequence[Positions], done: float, luck: np.random.Generator) -> float:
        """One pass over the positions, at the rate that is due when `done` of the run is over.

        Returns the root of the mean squared error, as a share of the range of payoffs.
        """
        rate = self._settings.value_learning_rate * (1 - done + done * FINAL_RATE)
        self.optimizer.param_groups[0]["lr"] = rate
        seen, targets = (
            torch.from_numpy(np.concatenate(each)).to(self._device)
            for each in zip(*groups, strict=True)
        )
        worst, best = self._setup.payoff_range
        shares, weights = (targets - worst) / (best - worst), list(self.module.parameters())

        def logits_of(rows: Tensor) -> Sequence[Tensor]:
            return (self.module(seen.index_select(0, rows)),)

        order, squares = torch.from_numpy(luck.permutation(len(seen))).to(self._device), 0.0
        for rows in order.tensor_split(-(-len(order) // BATCH_SIZE)):
            (logits,) = in_shards(logits_of, [rows], weights, SHARD, self._settings.cores)
            # The slope of the cross-entropy, which stays right for a target beyond the range.
            misses = logits.detach().sigmoid() - shares[rows]
            self.optimizer.zero_grad()
            torch.autograd.backward(logits, misses / len(rows))
            self.optimizer.step()
            squares += float(misses.square().sum())
        return float(np.sqrt(squares / len(order)))
