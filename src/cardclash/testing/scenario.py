"""Setting up a position by hand, to test one rule."""

from typing import Any

import numpy as np

from ..envs.engine.games import Games
from ..envs.engine.rendering import narration, picture
from ..envs.engine.view import View
from ..envs.registry import set_up
from ..factories import AnyGame


class Scenario:
    """A game whose true `state` can be read and written by field name, to test one rule.

    Args:
        game: An id, a `Game`, or an env's `setup`.
        seed: Decides the deal and the dice.
        **options: The game's options.

    Attributes:
        setup: The game with its options.
        table: Its `GameTable`.

    Example:
        >>> from cardclash.testing import Scenario
        >>> game = Scenario("combat")
        >>> game.state.hand[0] = [1, 0, 0, 0, 4]
        >>> game.legal
        ['strike']
    """

    def __init__(self, game: AnyGame, seed: int = 0, **options: Any) -> None:
        self.setup = set_up(game, **options)
        self.table: Any = self.setup.table
        self._games = Games(self.setup, 1, recording=True)
        self._games.start(self._games.rows, np.array([seed], np.int64))

    @property
    def state(self) -> Any:
        """The whole state. Writing to its fields changes the game."""
        return self.setup.state_type(self._games.states[0])

    def view(self, seat: int | None = None) -> View:
        """See the game from one side.

        Args:
            seat: The side. By default it is the mover's.

        Returns:
            A `View`.
        """
        seats = np.array([self.state.player if seat is None else seat], np.int64)
        return View.of(self._games, self._games.rows, seats, batched=False)

    @property
    def legal(self) -> list[str]:
        """The names of the mover's legal actions."""
        return list(self.view().legal_actions)

    def play(self, *actions: int | str) -> "Scenario":
        """Make moves. An illegal one raises `IllegalActionError`.

        Args:
            *actions: Their ids or names, in order.

        Returns:
            This scenario.
        """
        for action in actions:
            number = self.setup.legal_action(action, self.view().action_mask)
            self._games.advance(self._games.rows, np.array([number], np.int64))
        return self

    @property
    def rewards(self) -> list[float]:
        """What each seat has won or lost so far."""
        return [
            self.setup.dynamics.payoff(self.state, self.table, seat)
            for seat in range(self.setup.players)
        ]

    def events(self, seat: int | None = None) -> list[Any]:
        """List what has happened.

        Args:
            seat: Whose side to take. None shows everything.

        Returns:
            The events that the seat saw.
        """
        return self._games.log.events(seat)

    def narrate(self, seat: int | None = None) -> list[str]:
        """Tell what has happened.

        Args:
            seat: Whose side to take. None shows everything.

        Returns:
            A sentence for each event that the seat saw.
        """
        return narration(self._games, seat)

    def render(self, seat: int | None = None) -> str:
        """Show the position.

        Args:
            seat: Whose side to take. None shows everything.

        Returns:
            The text that `render_mode="ansi"` gives.
        """
        return picture(self._games, 0, seat)
