"""The softmax over the legal actions, without the overhead of torch's distribution objects."""

import torch
from torch import Tensor

ILLEGAL_LOGIT = -1e8
#: Below this, `exp` and what follows would make subnormal floats, which are very slow.
NEGLIGIBLE_LOG = -30.0


def _log_chances(logits: Tensor, legal: Tensor) -> Tensor:
    """By action and then by game, as torch is several times faster along the long axis."""
    return torch.where(legal, logits, ILLEGAL_LOGIT).T.contiguous().log_softmax(dim=0)


def _chances(log_chances: Tensor) -> Tensor:
    return torch.nn.functional.threshold(log_chances, NEGLIGIBLE_LOG, -torch.inf).exp()


def sample(logits: Tensor, legal: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """A legal action for each game, and the log of its chance."""
    log_chances = _log_chances(logits, legal)
    reached = _chances(log_chances).cumsum(dim=0)
    drawn = 1 - torch.rand(len(logits), generator=generator, device=logits.device)
    actions = (reached < drawn * reached[-1]).sum(dim=0)
    return actions, log_chances.gather(0, actions[None])[0]


def rate(logits: Tensor, legal: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """By game, the log of the action's chance and the entropy."""
    log_chances = _log_chances(logits, legal)
    entropy = -(_chances(log_chances) * log_chances).sum(dim=0)
    return log_chances.gather(0, actions[None])[0], entropy
