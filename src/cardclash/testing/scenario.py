"""Setting up a position by hand, to test one rule."""

from typing import Any

import numpy as np

from ..envs.adapters.rendering import narration, picture
from ..envs.engine.games import Games
from ..envs.engine.view import View
from ..envs.registry import set_up
from ..factories import AnyGame


class Scenario:
    """A game whose true `state` can be read and written by field name."""

    def __init__(self, game: AnyGame, seed: int = 0, **options: Any) -> None:
        self.setup = set_up(game, **options)
        self.table: Any = self.setup.table
        self._games = Games(self.setup, 1, recording=True)
        self._games.start(self._games.rows, np.array([seed], np.int64))

    @property
    def state(self) -> Any:
        return self.setup.game.state(self._games.states[0])

    def view(self, seat: int | None = None) -> View:
        seats = np.array([self.state.player if seat is None else seat], np.int64)
        return self._games.view(self._games.rows, seats, batched=False)

    @property
    def legal(self) -> list[str]:
        return list(self.view().legal_actions)

    def play(self, *actions: int | str) -> "Scenario":
        for action in actions:
            number = self.setup.legal_action(action, self.view().action_mask)
            self._games.advance(self._games.rows, np.array([number], np.int64))
        return self

    @property
    def rewards(self) -> list[float]:
        """What each seat has won or lost so far."""
        return [
            self.setup.moves.payoff(self.state, self.table, seat)
            for seat in range(self.setup.players)
        ]

    def events(self, seat: int | None = None) -> list[Any]:
        """The events that `seat` saw, or all of them."""
        return self._games.history.events(seat)

    def narrate(self, seat: int | None = None) -> list[str]:
        return narration(self._games, seat)

    def render(self, seat: int | None = None) -> str:
        return picture(self._games, 0, seat)
