"""Playing with a policy network."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.jit import Kernel
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, note
from .checkpoint import Checkpoint, Network
from .stochastic import StochasticAgent


def _soften(logits: Any, masks: Any, greedy: bool) -> None:
    """Turn logits into the weights of a masked softmax, in place."""
    for row in range(len(logits)):
        best, top = -1, -math.inf
        for action in range(masks.shape[1]):
            if masks[row, action] and logits[row, action] > top:
                best, top = action, logits[row, action]
        for action in range(masks.shape[1]):
            soft = masks[row, action] and not greedy
            logits[row, action] = math.exp(logits[row, action] - top) if soft else action == best


_SOFTEN = Kernel(_soften)


class NetworkAgent(StochasticAgent):
    """Samples from the network's masked softmax, or takes its likeliest move when `greedy`."""

    def __init__(self, network: Network, greedy: bool = False, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network, self.greedy = network, greedy
        self._inputs = network.sizes[0]

    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        if views.observations.shape[1] != self._inputs:
            check_fit(self.network, views.setup, "this network")
        weights = self.network(views.observations, views.masks)
        _SOFTEN.run(weights, np.ascontiguousarray(views.masks), self.greedy)
        return weights


def check_fit(network: Network, setup: Setup, source: Path | str) -> None:
    inputs, outputs = network.sizes[0], network.sizes[-1]
    if (inputs, outputs) != (setup.layout.size, len(setup.action_names)):
        raise CardclashError(
            f"{source} was made for another game: it reads {inputs} numbers and has {outputs} "
            f"actions, but {setup.game.name} for {setup.players} players has "
            f"{setup.layout.size} and {len(setup.action_names)}"
        )


def read_network(path: Path, setup: Setup) -> Network:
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
