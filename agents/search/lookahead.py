"""Rating a move by the mean value, over all its rolls, of the positions that it leads to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.chance import list_outcomes
from ...envs.engine.games import Games, Numbers
from ...envs.engine.view import View
from ...envs.errors import CardclashError, whole_number
from ...envs.protocol import require_view
from ..networks import ValueNetwork
from ..stochastic import SeededAgent

Values = NDArray[np.float64]

#: A move whose dice can fall in more ways than this is sampled, that many times.
MOST_LISTED, SAMPLES = 64, 8
#: A move's parts that are played out at most, as a game's `mid_move` might never end.
MOST_PARTS = 4
#: Observations are made and valued this many at a time, so that they stay in the cache.
CHUNK = 128
WORLDS, MAX_WORLDS, WORLDS_AT_ONCE = 4, 10_000, 256


def in_mid_move(games: Games) -> NDArray[np.bool_]:
    """Flags for the games that a value network is neither taught nor asked about."""
    mid_move = games.setup.game.mid_move
    return mid_move(games.states) if mid_move else np.zeros(len(games.rows), np.bool_)


class Lookahead:
    """Values whole games. A seat's value comes from its own observation, in the game's units."""

    def __init__(self, network: ValueNetwork, rng: np.random.Generator) -> None:
        self.network, self.rng = network, rng

    def values(
        self, games: Games, rows: Numbers, seats: Numbers, parts: int = MOST_PARTS
    ) -> Values:
        """What each of these games is worth to a seat. For one that has left, it is its payoff."""
        values, stakes = games.rewards[rows, seats].astype(np.float64), games.setup.payoff_range
        playing = ~games.out[rows, seats]
        unfinished = playing & in_mid_move(games)[rows] & (parts > 1)
        if len(part := np.flatnonzero(unfinished)):
            values[part] = self._played_out(games, rows[part], seats[part], parts - 1)
        settled = np.flatnonzero(playing & ~unfinished)
        for first in range(0, len(settled), CHUNK):
            part = settled[first : first + CHUNK]
            values[part] = self.network.payoffs(games.observe(rows[part], seats[part])[0], *stakes)
        return values

    def after_move(
        self, games: Games, rows: Numbers, actions: Numbers, seats: Numbers, parts: int = MOST_PARTS
    ) -> Values:
        """By row: the mean value for one seat, once the whole move has been played out."""
        after, source, chance = self.outcomes(games, rows, actions)
        values = self.values(after, after.rows, seats[source], parts)
        return np.asarray(np.bincount(source, chance * values, len(rows)), np.float64)

    def rate(
        self,
        games: Games,
        rows: Numbers,
        wanted: NDArray[np.bool_],
        seats: Numbers,
        parts: int = MOST_PARTS,
    ) -> Values:
        """By row and action: `after_move` where it is wanted, and NaN elsewhere."""
        place, action = np.nonzero(wanted)
        rated = np.full(wanted.shape, np.nan)
        rated[wanted] = self.after_move(games, rows[place], action.copy(), seats[place], parts)
        return rated

    def _played_out(self, games: Games, rows: Numbers, seats: Numbers, parts: int) -> Values:
        """The seat takes its best option, and any other player the worst for that seat."""
        movers = games.player[rows]
        rated = self.rate(games, rows, games.observe(rows, movers)[1] != 0, seats, parts)
        best, worst = np.nanmax(rated, axis=1), np.nanmin(rated, axis=1)
        chosen: Values = np.where(movers == seats, best, worst)
        return chosen

    def outcomes(
        self, games: Games, rows: Numbers, actions: Numbers
    ) -> tuple[Games, Numbers, Values]:
        """The games that may follow, with every payoff so far in their `rewards`."""
        before = Games(games.setup, len(rows), states=games.states.take(rows))
        seed = int(self.rng.integers(2**63))
        found = list_outcomes(before, actions, MOST_LISTED, SAMPLES, seed, threaded=False)
        return Games.standing(games.setup, found.states), found.source, found.chance


class LookaheadAgent(SeededAgent):
    """Plays the move that a value network rates highest: the agent `champion+lookahead`.

    It sees only its view, and tries every legal move in the same imagined worlds.

    Args:
        network: Values the positions that the moves lead to.
        worlds: How many deals of the hidden cards to imagine for each decision.
        seed: Makes those deals repeatable.

    Example:
        >>> cardclash.load_agent("champion+lookahead", "podmobs").worlds
        4
    """

    def __init__(
        self, network: ValueNetwork, worlds: int = WORLDS, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self.network = network
        self.worlds = whole_number("lookahead's worlds", worlds, 1, MAX_WORLDS)

    def choose(self, views: View) -> Numbers:
        actions: Numbers = views.masks.argmax(axis=1)
        free = np.flatnonzero(views.masks.sum(axis=1) > 1)
        actions[free] = np.nanargmax(self.rate(views.select(free)), axis=1)
        return actions

    def rate(self, view: View) -> Any:
        """Rate every move.

        Args:
            view: One view, or a batch of them.

        Returns:
            By action id, the payoff that the seat can expect after it, or NaN if it is illegal.
            For a batch, a row for each view.
        """
        require_view(view, self)
        means, at_once = np.empty(view.masks.shape), max(WORLDS_AT_ONCE // self.worlds, 1)
        for first in range(0, len(view), at_once):
            some = view.select(slice(first, first + at_once))
            games, seats = self._determinize(some)
            legal = some.masks.repeat(self.worlds, axis=0) != 0
            rated = Lookahead(self.network, self.rng).rate(games, games.rows, legal, seats)
            means[first : first + at_once] = rated.reshape(len(some), self.worlds, -1).mean(axis=1)
        return view.shaped(means)

    def value(self, view: View) -> Any:
        """Value a position, whoever is to move.

        Args:
            view: One view, or a batch of them.

        Returns:
            The payoff that the view's seat can expect. For a batch, one for each view.

        Example:
            >>> env = cardclash.make("podmobs")
            >>> env.reset(seed=0)
            >>> judge = cardclash.load_agent("champion+lookahead", "podmobs")
            >>> bool(-1 < judge.value(env.view("player_1")) < 1)
            True
        """
        require_view(view, self)
        games, seats = self._determinize(view)
        games.settle(games.rows)
        values = Lookahead(self.network, self.rng).values(games, games.rows, seats)
        return view.shaped(values.reshape(-1, self.worlds).mean(axis=1))

    def _determinize(self, view: View) -> tuple[Games, Numbers]:
        """Each view's worlds in turn, and the seat that imagines them."""
        if view.observations.shape[1] != self.network.inputs:
            raise CardclashError(
                "this value network was made for another game or number of players"
            )
        worlds = view.sample_worlds(self.worlds, int(self.rng.integers(2**63)))
        return Games.holding(view.setup, worlds.records()), view.seats.repeat(self.worlds)
