"""The masked softmax in torch, without the overhead of its distribution objects."""

import torch
from torch import Tensor

from ..agents import stochastic

ILLEGAL_LOGIT = -1e8
#: Below this, `exp` and what follows would make subnormal floats, which are very slow.
NEGLIGIBLE_LOG = -30.0


def log_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """It is laid out by action, as torch is several times faster along the long axis."""
    return torch.where(legal, logits, ILLEGAL_LOGIT).T.contiguous().log_softmax(dim=0).T


def sample(logits: Tensor, legal: Tensor, rng: torch.Generator) -> tuple[Tensor, Tensor]:
    """A legal action for each game, and the log of its chance."""
    if logits.device.type != "cpu":
        return sample_in_torch(logits, legal, rng)
    weights = stochastic.masked_softmax(logits.numpy().copy(), legal.numpy())
    actions, chances = stochastic.sample(weights, torch.rand(len(logits), generator=rng).numpy())
    return torch.from_numpy(actions), torch.from_numpy(chances).log()


def sample_in_torch(logits: Tensor, legal: Tensor, rng: torch.Generator) -> tuple[Tensor, Tensor]:
    """As `sample`, on any device. It works on illegal actions too, which on a CPU is slow."""
    log_chances = log_softmax(logits, legal).T
    reached = log_chances.exp().cumsum(dim=0)
    drawn = 1 - torch.rand(len(logits), generator=rng, device=logits.device)
    actions = (reached < drawn * reached[-1]).sum(dim=0)
    return actions, log_chances.gather(0, actions[None])[0]


def log_chances_and_entropy(
    logits: Tensor, legal: Tensor, actions: Tensor
) -> tuple[Tensor, Tensor]:
    """By game, the log of the chance of its action, or of each of a row, and the entropy."""
    log_chances = log_softmax(logits, legal).T
    bounded = log_chances.clamp(min=NEGLIGIBLE_LOG)
    taken = log_chances.gather(0, actions.view(len(logits), -1).T).T.reshape(actions.shape)
    return taken, -(bounded.exp() * bounded).sum(dim=0)


def cross_entropy(logits: Tensor, legal: Tensor, wanted: Tensor) -> Tensor:
    """By game, how far the policy is from the wanted chances, which are 0 for illegal actions."""
    return -(wanted.T * log_softmax(logits, legal).T).sum(dim=0)
