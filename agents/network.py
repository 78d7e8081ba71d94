"""Playing with a policy network."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.compile.jit import Kernel
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, note
from ..envs.protocol import require_view
from .checkpoint import Checkpoint
from .networks import CardNetwork, Floats, Network, OwnNetwork
from .networks.value.inference import value_wiring
from .sb3.archive import needs_its_library
from .stochastic import StochasticAgent

ROUNDING = 1e-3


def _soften(logits: Any, masks: Any, greedy: bool) -> None:
    for row in range(len(logits)):
        best, top = -1, -math.inf
        for action in range(masks.shape[1]):
            if masks[row, action] and logits[row, action] > top:
                best, top = action, logits[row, action]
        for action in range(masks.shape[1]):
            soft = masks[row, action] and not greedy
            logits[row, action] = math.exp(logits[row, action] - top) if soft else action == best


_SOFTEN = Kernel(_soften)


def soften(logits: Floats, masks: NDArray[np.int8], greedy: bool = False) -> Floats:
    """Turn logits into the weights of a masked softmax, in place."""
    _SOFTEN.run(logits, np.ascontiguousarray(masks), greedy)
    return logits


class NetworkAgent(StochasticAgent):
    """A trained network as an agent, which `load_agent` gives for a level, a checkpoint or a zip.

    Args:
        network: The weights, in NumPy.
        greedy: Always take the likeliest legal move, and do not sample one.
        seed: Makes the sampling repeatable.

    Attributes:
        network: The weights, in NumPy.
        greedy: Whether it always takes its likeliest move.

    Example:
        >>> cardclash.load_agent("champion@greedy", "combat").greedy
        True
    """

    def __init__(self, network: Network, greedy: bool = False, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network, self.greedy = network, greedy
        self._inputs = network.sizes[0]

    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        """Weigh the moves quickly, for sampling.

        Args:
            views: A batch of views.

        Returns:
            For each view and action, a weight in proportion to its chance.
        """
        return soften(self._logits(views, np.float32), views.masks, self.greedy)

    def probabilities(self, view: View) -> Any:
        """The chance that it takes each action.

        Args:
            view: One view, or a batch of them.

        Returns:
            The chances by action id, 0 where illegal; for a batch, a row for each view.

        Example:
            >>> env = cardclash.make("combat")
            >>> env.reset(seed=0)
            >>> chances = cardclash.load_agent("champion", "combat").probabilities(env.view())
            >>> round(float(chances.sum()), 6)
            1.0
        """
        require_view(view, self)
        # In doubles, as large logits would round the fifth decimal differently in every library.
        logits = np.where(view.masks, self._logits(view, np.float64), -np.finfo(np.float32).max)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        if self.greedy:
            weights = np.eye(weights.shape[1])[logits.argmax(axis=1)]
        return view.shaped(weights / weights.sum(axis=1, keepdims=True) * view.masks)

    def _logits(self, views: View, precision: Any) -> Floats:
        if views.observations.shape[1] != self._inputs:
            check_fit(self.network, views.setup, "this network")
        return self.network(views.observations.astype(precision, copy=False), views.masks)


def check_fit(network: Network, setup: Setup, source: Path | str) -> None:
    """Raise unless the network was made for this game's observations and actions."""
    inputs, outputs = network.sizes[0], network.sizes[-1]
    if (inputs, outputs) != (setup.layout.size, len(setup.action_names)):
        raise CardclashError(
            f"{source} was made for another game: it reads {inputs} numbers and has {outputs} "
            f"actions, but {setup.game.name} for {setup.players} players has "
            f"{setup.layout.size} and {len(setup.action_names)}"
        )
    if network.last_inputs is not None and is_rescaled(network.last_inputs, setup):
        reason = "was trained on observations that VecNormalize or another wrapper had rescaled"
        raise needs_its_library(source, reason)


def is_rescaled(inputs: Floats, setup: Setup) -> bool:
    """Whether these numbers cannot be the game's observations, laid out by rows or by columns."""
    low, high = setup.layout.low - ROUNDING, setup.layout.high + ROUNDING
    if inputs.size % len(low):
        return True
    layouts = (inputs.reshape(-1, len(low), order=order) for order in ("C", "F"))
    return not any(((low <= rows) & (rows <= high)).all() for rows in layouts)


def read_checkpoint(path: Path, setup: Setup) -> Checkpoint:
    """A checkpoint with its networks fitted to this game, if they can play it."""
    checkpoint = Checkpoint.read(path)
    if isinstance(checkpoint.network, OwnNetwork):
        run = path.parent.parent if path.parent.name == "pool" else path.parent
        raise CardclashError(
            f"{path} holds the weights of a policy of its author's own, and not its code. If you "
            f"trust the run, give it as sb3:{run}, which runs the code in its model.zip"
        )
    made_for = f"{checkpoint.game}-v{checkpoint.game_version}"
    # A game vouches for the checkpoints that it brings, so a variant keeps its original's.
    is_its_own = setup.game.checkpoints is not None and path.parent == Path(setup.game.checkpoints)
    if made_for != setup.game.id and not is_its_own:
        raise CardclashError(
            f"{path} was trained on {made_for}, not {setup.game.id}; "
            f"play it on {made_for}, or train one with `cardclash train {setup.game.name}`"
        )
    network, value_network = checkpoint.network, checkpoint.value_network
    wiring, inputs = setup.game.wiring, setup.layout.size
    if isinstance(network, CardNetwork) and wiring and network.inputs != inputs:
        network = network.rewired(wiring(setup.layout.positions()), inputs)
        value_network = value_network and value_network.rewired(value_wiring(setup), inputs)
    check_fit(network, setup, path)
    differences = [
        f"{name}={value}" if isinstance(value, int | str) else f"other {name}"
        for name, value in checkpoint.options.items()
        if name != "max_steps" and value != setup.options_json.get(name)
    ]
    if differences:
        note(f"{path} was trained on other options than these: {', '.join(differences)}")
    if value_network and value_network.inputs != inputs:
        value_network = None
    return replace(checkpoint, network=network, value_network=value_network)
