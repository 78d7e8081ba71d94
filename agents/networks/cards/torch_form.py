from typing import Any

from .. import torch_form
from ..torch_form import PREFIX as PREFIX
from ..torch_form import CardModule as CardModule
from ..torch_form import actor as actor


def to_numpy(weights: Any) -> Any:
    return torch_form.to_numpy(weights, "relu")


def from_numpy(network: Any) -> Any:
    return torch_form.from_numpy(network, {})
