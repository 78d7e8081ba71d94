"""An OpenSpiel policy or bot as an agent. Importing this needs the `openspiel` extra."""

from typing import Any

import numpy as np

from ..envs.adapters.openspiel import OpenSpielGame, OpenSpielState, openspiel_game
from ..envs.engine.seeds import checked_seed
from ..envs.engine.tree import Node
from ..envs.engine.view import View
from ..envs.errors import CardclashError


class OpenSpielAgent:
    """It is shown a state with its true information state, and imagined cards for the others."""

    needs_history = True
    sees_forced_moves = False

    def __init__(self, player: Any, seed: int | None = None) -> None:
        self._is_policy = hasattr(player, "action_probabilities")
        if not self._is_policy and not hasattr(player, "step"):
            raise CardclashError(
                "from_openspiel takes a policy, with action_probabilities(state), or a bot, with "
                f"step(state); {type(player).__name__} is neither"
            )
        game = getattr(player, "game", None) or getattr(player, "_game", None)
        if game is not None and not isinstance(game, OpenSpielGame):
            raise CardclashError(
                f"this was made for OpenSpiel's own {game}; make it for cardclash.to_openspiel(...)"
            )
        self.player, self.slow = player, not self._is_policy
        self.seed(seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> "OpenSpielAgent":
        """Policies are large and never change, and OpenSpiel's C++ objects cannot be copied."""
        return OpenSpielAgent(self.player)

    def seed(self, seed: int | None) -> None:
        self._generator = np.random.default_rng(checked_seed(seed))

    def act(self, view: View) -> int:
        node = Node.imagined(view, int(self._generator.integers(2**63)))
        state = OpenSpielState(openspiel_game(view.setup), node)
        if not self._is_policy:
            return int(self.player.step(state))
        actions, chances = zip(*dict(self.player.action_probabilities(state)).items(), strict=True)
        return int(self._generator.choice(actions, p=np.divide(chances, sum(chances))))
