"""The dial from `random` to `champion`: the same network, less sure of itself.

Its logits are multiplied by a *sharpness* from 0 to 1. The moves that it thought nearly as good
come in first, and the absurd ones only near 0.
"""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..envs.errors import CardclashError, whole_number
from ..envs.storage import check_format
from .checkpoint import sha256_of
from .networks import MLP, CardNetwork, Network

DIAL_FILE, DIAL_FORMAT, TOP = "dial.toml", 1, 100
#: For a network whose dial was never measured.
USUAL_DIAL = np.linspace(0, 1, 11) ** 2


def sharpened(network: Network, sharpness: float) -> Network:
    factor = np.float32(sharpness)
    if isinstance(network, MLP):
        *hidden, (weight, bias) = network.layers
        return replace(network, layers=[*hidden, (factor * weight, factor * bias)])
    assert isinstance(network, CardNetwork)
    last = {name: factor * network.tensors[name] for name in ("scorer.2.weight", "scorer.2.bias")}
    return replace(network, tensors={**network.tensors, **last})


def sharpness_at(skill: object, checkpoint: Path) -> float:
    """By the dial that lies beside the checkpoint, if that was measured for these very weights."""
    skill, path = whole_number("skill", skill, 0, TOP), checkpoint.with_name(DIAL_FILE)
    dial = USUAL_DIAL
    if path.is_file():
        try:
            stored = tomllib.loads(path.read_text(encoding="utf-8"))
            check_format(path, stored["format_version"], DIAL_FORMAT)
            dial = np.array(stored["sharpness"].get(sha256_of(checkpoint), dial), np.float64)
            if dial.ndim != 1 or len(dial) < 2 or not ((dial >= 0) & (dial <= 1)).all():
                raise ValueError("a dial is two or more numbers from 0 to 1")
        except CardclashError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise CardclashError(f"{path} is damaged: {error}") from None
    return float(np.interp(skill, np.linspace(0, TOP, len(dial)), dial))
