"""Playing with a policy network."""

from pathlib import Path
from typing import Any

import numpy as np

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, note
from ..envs.ids import BUILT_IN
from ..envs.protocol import require_view
from ..envs.registry import find_game
from .checkpoint import Checkpoint
from .networks import CardNetwork, Network, OwnNetwork, ValueNetwork, value_wiring
from .onnx_agent import is_onnx
from .sb3.archive import is_rescaled, is_sb3_zip, needs_its_library, read_sb3_zip
from .shipped import find_twin, is_sound, is_unsound_champion, other_options
from .stochastic import StochasticAgent, Weights, masked_softmax, normalised


class NetworkAgent(StochasticAgent):
    """A trained network as an agent, which `load_agent` gives for a level, a checkpoint or a zip.

    If it is `greedy` it always takes its likeliest legal move, and does not sample one.
    """

    def __init__(self, network: Network, greedy: bool = False) -> None:
        super().__init__()
        self.network, self.greedy = network, greedy
        self._inputs = network.sizes[0]

    def weigh(self, views: View) -> Weights:
        return self._softmax(views, np.float32)

    def probabilities(self, view: View) -> Any:
        require_view(view, self)
        # In doubles, as large logits would round the fifth decimal differently in every library.
        return view.shaped(normalised(self._softmax(view, np.float64)))

    def _softmax(self, views: View, precision: Any) -> Weights:
        if views.observations.shape[1] != self._inputs:
            check_fit(self.network, views.setup, "this network")
        logits = self.network(views.observations.astype(precision, copy=False), views.masks)
        return masked_softmax(logits, views.masks, self.greedy)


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


def _shares_networks(game_id: str, setup: Setup) -> bool:
    """Whether a built-in id has this game's wiring, and that lets a network play both."""
    wiring = setup.game.wiring
    is_akin = game_id in BUILT_IN and find_game(game_id).wiring is wiring
    return bool(is_akin and wiring and wiring(setup.layout.positions()).extensible)


def _is_shipped_for(game: Game, path: Path, checkpoint: Checkpoint) -> bool:
    """A game vouches for the checkpoints that it brings, so a variant keeps its original's."""
    owners = (game, find_twin(checkpoint.game, game))
    return any(
        each and each.checkpoints and path.parent == Path(each.checkpoints) for each in owners
    )


def read_networks(path: Path, setup: Setup) -> tuple[Network, ValueNetwork | None]:
    """The policy in a checkpoint or a zip, and any value network, fitted to this game."""
    if path.suffix == ".py":
        raise CardclashError(f"say which function or class of {path} plays: {path}:name")
    if is_onnx(path):
        raise CardclashError(f"{path} is an ONNX model, which only plays: this needs a checkpoint")
    if is_sb3_zip(path):
        network = read_sb3_zip(path)
        check_fit(network, setup, path)
        return network, None
    checkpoint = Checkpoint.read(path)
    if isinstance(checkpoint.network, OwnNetwork):
        run = path.parent.parent if path.parent.name == "pool" else path.parent
        raise CardclashError(
            f"{path} holds the weights of a policy of its author's own, and not its code. If you "
            f"trust the run, give it as sb3:{run}, which runs the code in its model.zip"
        )
    made_for = f"{checkpoint.game}-v{checkpoint.game_version}"
    if made_for != setup.game.id and not (
        _is_shipped_for(setup.game, path, checkpoint) or _shares_networks(made_for, setup)
    ):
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
    is_doubtful = is_unsound_champion(path, setup)
    differences = [
        f"{name}={value}" if isinstance(value, int | str) else f"other {name}"
        for name, value in other_options(checkpoint, setup, not is_doubtful).items()
    ]
    if differences and not is_sound(path, setup):
        verdict = "; it may play them badly" if is_doubtful else ""
        note(f"{path} was trained on other options than these: {', '.join(differences)}{verdict}")
    if value_network and value_network.inputs != inputs:
        value_network = None
    return network, value_network
