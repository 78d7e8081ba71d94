"""Finding the GPU, and handing torch's tensors to Numba without a copy."""

import os
from importlib.util import find_spec
from typing import Any

from ..errors import CardclashError, MissingExtraError


def simulating() -> bool:
    """Numba's simulator runs kernels as Python, here over tensors on the CPU."""
    return os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def open_device(name: str) -> Any:
    """The torch device that the batch's tensors live on."""
    needed = ("torch",) if simulating() else ("torch", "numba_cuda")
    if any(find_spec(module) is None for module in needed):
        raise MissingExtraError(
            f"device={name!r} needs an NVIDIA GPU and the 'cuda' extra: run "
            "pip install \".[cuda]\" in a clone of Cardclash, or use device='cpu'"
        )
    import torch

    if simulating():
        return torch.device("cpu")
    index, found = torch.device(name).index, torch.cuda.device_count()
    if (index or 0) >= found:
        raise CardclashError(
            f"device={name!r} needs an NVIDIA GPU and a CUDA build of torch, which sees {found} "
            "GPUs here; use device='cpu'"
        )
    return torch.device("cuda", torch.cuda.current_device() if index is None else index)


def on_host(value: Any) -> Any:
    """A tensor as a NumPy array, wherever it is, and anything else as it is."""
    return value.detach().cpu().numpy() if hasattr(value, "detach") else value
