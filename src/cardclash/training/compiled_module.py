"""A card network or a value network that learns on the kernel that it plays on.

Most of such a network's inputs are 0, and most of its actions illegal. The kernel skips both, and
torch's matrix products cannot. Torch keeps the weights, the losses and the optimiser.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..agents.networks import CardNetwork, ValueNetwork
from ..agents.networks.compiled.backward import ReversibleProgram
from ..agents.networks.torch_form import CardModule, ValueModule
from ..envs.runtime.threads import thread_map
from .cores import pieces

LARGEST_PIECE = 1024
#: A logit's gradient is rounding error below this share of the largest in its game, which spares
#: the way back from actions that a policy has given up. A larger share would let all logits drift.
NEGLIGIBLE = 1e-7


class CompiledModule:
    """Calling it gives a module's logits, if it has any, and then its value, for each game."""

    def __init__(self, module: CardModule | ValueModule, threads: int) -> None:
        self._module, self._threads = module, threads
        # A plan of weights that are their own numbers says where it stores each. 0 is a 0.
        numbered, count = {}, 1
        with torch.enable_grad():
            tensors = module.as_planned()
        self._learned = [name for name, each in tensors.items() if each.requires_grad]
        for name in self._learned:
            size = tensors[name].numel()
            numbered[name] = np.arange(count, count + size).reshape(tensors[name].shape)
            count += size
        fixed = {name: each.numpy() for name, each in tensors.items() if name not in numbered}
        kind = CardNetwork if isinstance(module, CardModule) else ValueNetwork
        plan = kind(fixed | numbered).plan(policy=True, value=True, reversible=True)
        self.sources = np.concatenate(plan.weights).astype(np.int64)
        self.places = np.zeros(count, np.int64)
        self.places[self.sources] = np.arange(len(self.sources))
        self.program = ReversibleProgram(plan)

    def __call__(self, observations: Tensor, legal: Tensor | None = None) -> Tensor:
        tensors = self._module.as_planned()
        flat = torch.cat([torch.zeros(1), *(tensors[name].flatten() for name in self._learned)])
        masks = np.empty((len(observations), 0), np.int8) if legal is None else legal.numpy()
        given = observations.numpy(), masks.view(np.int8)
        outputs: Tensor = _Pass.apply(flat, self, *given)  # type: ignore[no-untyped-call]
        return outputs

    def by_piece(self, weights: Tensor, work: Callable[..., Any], *columns: Any) -> list[Any]:
        """What the program makes of each piece of the rows, with these weights."""
        stored = self.program.weights[: len(self.sources)]
        weights.detach().numpy().take(self.sources, out=stored, mode="clip")
        parts = pieces(len(columns[0]), LARGEST_PIECE)
        return thread_map(
            lambda rows: work(*(each[rows] for each in columns)), parts, self._threads
        )


class _Pass(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, module: CompiledModule, *given: Any) -> Tensor:
        context.save_for_backward(weights)
        context.module, context.observations = module, given[0]
        return torch.from_numpy(np.concatenate(module.by_piece(weights, module.program, *given)))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (weights,), module, slopes = context.saved_tensors, context.module, gradients[0].clone()
        if slopes.shape[1] > 1:
            sizes = slopes[:, :-1].abs()
            slopes[:, :-1] *= sizes > NEGLIGIBLE * sizes.amax(dim=1, keepdim=True)
        given = context.observations, slopes.numpy()
        first, *rest = module.by_piece(weights, module.program.gradient, *given)
        return torch.from_numpy(sum(rest, first).take(module.places)), None, None, None
