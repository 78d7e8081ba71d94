"""Games that go on after a seat has forfeited or conceded."""

import numpy as np
from numpy.typing import NDArray

from ..envs.contract import end_game, has_lost, is_over
from ..envs.engine.games import Games, Numbers


class Absences:
    """A seat that has left pays the worst payoff, and the others play on.

    The game's `withdraw` puts it out. Until it can, a stand-in makes random moves for the seat. A
    stand-in cannot win: if it outlasts the real players, those who fell last share its place.

    Attributes:
        gone: By game and seat: whether it has left.
        payoffs: By row, for each game that a seat has left and that is over: every seat's payoff.
    """

    def __init__(self, games: Games) -> None:
        self._games = games
        self.gone = np.zeros(games.out.shape, np.bool_)
        self.payoffs: dict[int, NDArray[np.float64]] = {}
        #: By game and seat: the real players who are still in, or else the last who were.
        self._contenders = np.ones_like(self.gone)

    def add(self, row: int, seat: int, ends_game: bool = False) -> None:
        self.gone[row, seat] = True
        if ends_game:
            self._update_contenders(row)
            self._end(row)
        else:
            self._follow(row)

    def follow(self, rows: Numbers) -> None:
        """Call this after each move in these games."""
        for row in rows[self.gone[rows].any(axis=1)].tolist():
            self._follow(row)

    def awaits_stand_in(self, rows: Numbers) -> NDArray[np.bool_]:
        return self.gone[rows, self._games.player[rows]]

    def stand_in_moves(self, rows: Numbers) -> Numbers:
        games = self._games
        return games.any_legal(rows, games.observe(rows, games.player[rows])[1])

    def _update_contenders(self, row: int) -> None:
        lost = self._games.states["losers"][row] >> np.arange(self._games.setup.players) & 1
        if (remaining := ~self.gone[row] & (lost == 0)).any():
            self._contenders[row] = remaining

    def _follow(self, row: int) -> None:
        games = self._games
        state = games.setup.state_type(games.states[row])
        self._update_contenders(row)
        for seat in np.flatnonzero(self.gone[row]).tolist():
            if self._is_contested(row) and not has_lost(state, seat):
                games.withdraw(row, seat)
                self._update_contenders(row)
        if not self._is_contested(row):
            self._end(row)

    def _is_contested(self, row: int) -> bool:
        state = self._games.setup.state_type(self._games.states[row])
        contenders = np.flatnonzero(self._contenders[row]).tolist()
        return not is_over(state) and sum(not has_lost(state, seat) for seat in contenders) > 1

    def _end(self, row: int) -> None:
        """End a game, with the contenders as its only winners."""
        setup, contenders, gone = self._games.setup, self._contenders[row], self.gone[row]
        state, (worst, best) = setup.state_type(self._games.states[row]), setup.payoff_range
        payoffs = np.array([setup.dynamics.payoff(state, setup.table, s) for s in range(len(gone))])
        if setup.game.payoff is None:
            payoffs = np.where(contenders, 0.0, worst)
        # What a stand-in has won, and what it pays beyond its losses, goes to the contenders.
        payoffs[gone] = worst
        payoffs[contenders] = (payoffs[contenders] - payoffs.sum() / contenders.sum()).clip(
            max=best
        )
        payoffs[gone] -= payoffs.sum() / gone.sum()
        self.payoffs[row] = payoffs
        state.losers = sum(1 << seat for seat in np.flatnonzero(~contenders).tolist())
        if not is_over(state):
            end_game(state)
