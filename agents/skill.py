"""The dial from `random` to `champion`: the same network, less sure of itself.

Its logits are multiplied by a *sharpness* from 0 to 1. The moves that it thought nearly as good
come in first, and the absurd ones only near 0. A player without logits makes random moves instead.
"""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from ..envs.engine.view import View
from ..envs.errors import whole_number
from .checkpoint import parse_record, sha256_of
from .networks import MLP, CardNetwork, Network
from .stochastic import StochasticAgent, Weights, normalised

DIAL_FILE, DIAL_FORMAT, TOP = "dial.toml", 1, 100
#: For a network whose dial was never measured.
USUAL_DIAL = np.linspace(0, 1, 11) ** 2


class _Dials(BaseModel):
    #: By a checkpoint's SHA-256, its sharpness at even steps of skill.
    sharpness: dict[str, Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2)]]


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
    dials = {}
    if path.is_file():
        text = path.read_text(encoding="utf-8", errors="replace")
        dials = parse_record(_Dials, text, path, DIAL_FORMAT, tomllib.loads).sharpness
    dial = dials.get(sha256_of(checkpoint), USUAL_DIAL)
    return float(np.interp(skill, np.linspace(0, TOP, len(dial)), dial))


class DilutedAgent(StochasticAgent):
    """An agent with `probabilities`, some of whose moves are replaced by random ones."""

    def __init__(self, agent: Any, skill: object) -> None:
        super().__init__()
        self.agent, self.slow = agent, agent.slow
        self.random_share = 1 - whole_number("skill", skill, 0, TOP) / TOP

    def weigh(self, views: View) -> Weights:
        own = np.reshape(self.agent.probabilities(views), views.masks.shape)
        weights: Weights = (
            self.random_share * normalised(views.masks.astype(np.float64))
            + (1 - self.random_share) * own
        )
        return weights
