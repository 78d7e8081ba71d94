"""OpenSpiel's policies and bots as an agent. Importing this needs the `openspiel` extra."""

import copy
from typing import Any

import numpy as np
import pyspiel

from ..envs.adapters.openspiel import OpenSpielGame, OpenSpielState, game_of_policy, openspiel_game
from ..envs.engine.seeds import checked_seed
from ..envs.engine.tree import Node
from ..envs.engine.view import View
from ..envs.errors import CardclashError, ServiceError


class OpenSpielAgent:
    """It is shown a state with its true information state, and imagined cards for the others."""

    needs_history = True
    sees_forced_moves = False

    def __init__(self, players: Any, seed: int | None = None) -> None:
        #: By seat, or one for all seats.
        self.players = list(players) if players and isinstance(players, list | tuple) else [players]
        self.slow = not all(map(_is_policy, self.players))
        self._game_ids = {game.setup.game.id for game in map(_made_for, self.players) if game}
        self.seed(seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> "OpenSpielAgent":
        """Policies are large and never change, and OpenSpiel's C++ objects cannot be copied."""
        twin = copy.copy(self)
        twin.seed(None)
        return twin

    def seed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))

    def __getattr__(self, name: str) -> Any:
        """Policies have `probabilities`. A bot does not say how likely its moves are."""
        if name == "probabilities" and not self.slow:
            return self._probabilities
        raise AttributeError(name)

    def _probabilities(self, view: View) -> Any:
        chances, found = self._ask(view), np.zeros(len(view.action_mask))
        found[list(chances)] = list(chances.values())
        return found / found.sum()

    def act(self, view: View) -> int:
        chances = self._ask(view)
        if not _is_policy(self.players[view.seat % len(self.players)]):
            return int(*chances)
        weights = np.array(list(chances.values()))
        return int(self._rng.choice(list(chances), p=weights / weights.sum()))

    def _ask(self, view: View) -> dict[int, float]:
        node = Node.imagined(view, int(self._rng.integers(2**63)))
        state = OpenSpielState(openspiel_game(view.setup), node)
        player = self.players[view.seat % len(self.players)]
        is_its_game = self._game_ids <= {view.setup.game.id}
        if not (chances := is_its_game and _chances(player, state)):
            # A forfeit would score the user's mistake as the player's.
            raise ServiceError(
                f"OpenSpiel's {type(player).__name__} has no move for seat {view.seat} of "
                f"{view.setup.game.id}, so it is for another game, other options or another seat: "
                "make it for this game, and give from_openspiel a list with one for each seat"
            )
        return chances


def _is_policy(player: Any) -> bool:
    return hasattr(player, "action_probabilities")


def _made_for(player: Any) -> OpenSpielGame | None:
    """The game that it says it is for, which must be one of ours."""
    if not _is_policy(player) and not hasattr(player, "step"):
        raise CardclashError(
            "from_openspiel takes a policy, with action_probabilities(state), or a bot, with "
            f"step(state); {type(player).__name__} is neither"
        )
    is_solvers = type(player) is pyspiel.Policy
    game = getattr(player, "game", None) or getattr(player, "_game", None)
    game = game_of_policy(player) if is_solvers else game
    if (is_solvers or game) and not isinstance(game, OpenSpielGame):
        raise CardclashError(
            "this was made for OpenSpiel's own game; make it for cardclash.to_openspiel(...)"
        )
    return game


def _chances(player: Any, state: OpenSpielState) -> dict[int, float]:
    """None at all where it has no move. Each kind of player shows that in its own way."""
    seat = getattr(player, "player_id", getattr(player, "_player_id", None))
    if (seat() if callable(seat) else seat) not in (None, state.current_player()):
        return {}
    # A bot in C++ does not tell its seat, and kills the process if it must step in another.
    if type(player) is pyspiel.Bot and player.provides_policy() and not player.get_policy(state):
        return {}
    if not _is_policy(player):
        return {player.step(state): 1.0}
    try:
        return dict(player.action_probabilities(state))
    except (KeyError, pyspiel.SpielError):  # Its table lacks the information state.
        return {}
