"""Playing with a policy network."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, note
from .checkpoint import Checkpoint
from .mlp import MLP
from .stochastic import StochasticAgent


class NetworkAgent(StochasticAgent):
    """Samples from the network's masked softmax, or takes its likeliest move when `greedy`."""

    def __init__(self, network: MLP, greedy: bool = False, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network, self.greedy = network, greedy

    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        if views.observations.shape[1] != self.network.sizes[0]:
            check_fit(self.network, views.setup, "this network")
        legal = views.masks != 0
        logits = np.where(legal, self.network(views.observations), np.float32(-1e30))
        if self.greedy:
            return np.where(legal, np.eye(legal.shape[1])[logits.argmax(axis=1)], 0)
        logits -= logits.max(axis=1, keepdims=True)
        weights: NDArray[np.float32] = np.exp(logits, where=legal, out=np.zeros_like(logits))
        return weights


def check_fit(network: MLP, setup: Setup, source: Path | str) -> None:
    inputs, outputs = network.sizes[0], network.sizes[-1]
    if (inputs, outputs) != (setup.layout.size, len(setup.action_names)):
        raise CardclashError(
            f"{source} was made for another game: it reads {inputs} numbers and has {outputs} "
            f"actions, but {setup.game.name} for {setup.players} players has "
            f"{setup.layout.size} and {len(setup.action_names)}"
        )


def read_network(path: Path, setup: Setup) -> MLP:
    """A checkpoint's network, if it can play this game."""
    checkpoint = Checkpoint.read(path)
    made_for = f"{checkpoint.game}-v{checkpoint.game_version}"
    if made_for != setup.game.id:
        raise CardclashError(
            f"{path} was trained on {made_for}, not {setup.game.id}; "
            f"play it on {made_for}, or train one with `cardclash train {setup.game.name}`"
        )
    check_fit(checkpoint.network, setup, path)
    differences = [
        f"{name}={value}" if isinstance(value, int | str) else f"other {name}"
        for name, value in checkpoint.options.items()
        if name != "max_steps" and value != setup.options_json.get(name)
    ]
    if differences:
        note(f"{path} was trained on other options than these: {', '.join(differences)}")
    return checkpoint.network
