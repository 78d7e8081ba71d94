"""SOAP (Vyas et al., 2024): Adam along the principal axes of each layer's gradients.

A card's numbers go together, and so do the sums of a pile. Adam scales each weight by itself, and
creeps along such valleys. The layers here are small enough to find the axes as they go.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

#: How much of the past each step keeps: of the gradient, and of its squares and products.
MOMENTUM, MEMORY = 0.9, 0.99
#: The steps between two looks at the gradient's products, and between two turns of the axes.
LOOK_EVERY, TURN_EVERY = 2, 20
#: The first steps are shorter, as the axes are not yet known.
WARM_UP = 40
#: Of a layer's mean. An axis with a smaller gradient than this is taken for rounding error.
FAINTEST = 1e-3
SIDES = ("rows", "columns")


def blank_state(weight: Tensor) -> dict[str, Tensor]:
    """A bias counts as a matrix of one column. The moments are kept along the axes."""
    shape = weight.reshape(len(weight), -1).shape
    state = {"step": torch.zeros(())}
    state |= {name: weight.new_zeros(shape) for name in ("exp_avg", "exp_avg_sq")}
    for side, size in zip(SIDES, shape, strict=True):
        state[f"{side}_products"] = weight.new_zeros(size, size)
        state[f"{side}_axes"] = torch.eye(size, device=weight.device)
    return state


class Soap(torch.optim.Optimizer):
    def __init__(self, params: Iterable[Tensor], lr: float = 1e-3) -> None:
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    state = self.state[weight] = self.state[weight] or blank_state(weight)
                    move = _direction(state, weight.grad.reshape(len(weight), -1))
                    weight.sub_(move.view_as(weight), alpha=group["lr"])


def _direction(state: dict[str, Tensor], gradient: Tensor) -> Tensor:
    step = int(state["step"].add_(1))
    if step % LOOK_EVERY == 1:
        for side, matrix in zip(SIDES, (gradient, gradient.T), strict=True):
            state[f"{side}_products"].addmm_(matrix, matrix.T, beta=MEMORY**LOOK_EVERY)
    if step % TURN_EVERY == 0:
        _turn(state)
    rows, columns = state["rows_axes"], state["columns_axes"]
    turned = rows.T @ gradient @ columns
    mean = state["exp_avg"].lerp_(turned, 1 - MOMENTUM)
    size = state["exp_avg_sq"].lerp_(turned.square_(), 1 - MEMORY).sqrt()
    size += FAINTEST * size.mean() + 1e-12
    scale = min(step / WARM_UP, 1) * (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
    direction: Tensor = rows @ (mean * scale).div_(size) @ columns.T
    return direction


def _turn(state: dict[str, Tensor]) -> None:
    """Find the axes anew, and express the moments along them."""
    turns = []
    for side in SIDES:
        products, before = state[f"{side}_products"], state[f"{side}_axes"]
        # One round of subspace iteration, from the strongest axis down. The shift keeps the axes
        # apart where there has been no gradient.
        stretched = products @ before + (1e-6 * products.trace() + 1e-30) * before
        order = (before * stretched).sum(dim=0).argsort(descending=True, stable=True)
        state[f"{side}_axes"] = after = torch.linalg.qr(stretched[:, order]).Q.contiguous()
        turns.append(before.T @ after)
    rows, columns = turns
    state["exp_avg"] = rows.T @ state["exp_avg"] @ columns
    state["exp_avg_sq"] = rows.T.square() @ state["exp_avg_sq"] @ columns.square()
