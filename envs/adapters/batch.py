"""Many games at once, every seat played by the caller. This is the fastest path."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.actions import as_actions, find_illegal
from ..engine.games import Games
from ..engine.memory import check_room
from ..engine.seeds import checked_seed, next_seeds, spread_seeds
from ..engine.setup import Setup
from ..engine.threads import in_parallel
from ..engine.view import View
from ..errors import CardclashError
from .base import Described, not_reset
from .rendering import seat_number

# Fewer games than this do not repay waking a thread; more would leave the cache between kernels.
SMALLEST_SLICE, LARGEST_SLICE = 1024, 16384


@dataclass(frozen=True)
class Turn:
    """How every game stands. The batch reuses these arrays: copy what you keep.

    When a game restarts, the first four fields describe the new game and the rest the old one.
    """

    observation: Any
    action_mask: Any
    player: Any
    seed: Any
    terminated: Any
    truncated: Any
    #: By game and seat: what the last step paid.
    rewards: Any
    #: By game and seat: whether the seat has left the game, as all have when it is over.
    out: Any
    #: Whether an illegal action lost the game. The CPU batch raises instead.
    illegal: Any


def chosen_rows(which: Any, count: int) -> NDArray[np.int64]:
    """Games given as flags or as indices; None means all."""
    rows = np.arange(count, dtype=np.int64)
    if which is None:
        return rows
    try:
        return np.ravel(rows[np.asarray(which)] if np.size(which) else rows[:0])
    except IndexError as error:
        raise CardclashError(f"`which` takes {count} flags or indices below {count}") from error


def chosen_seeds(seed: Any, count: int) -> NDArray[np.int64]:
    """Seeds for `count` games, from one number or from one for each."""
    if np.ndim(seed) == 0:
        return spread_seeds(checked_seed(seed), count)
    seeds = np.asarray(seed)
    if seeds.shape != (count,) or seeds.dtype.kind not in "iu" or (seeds < 0).any():
        raise CardclashError(f"seed takes one whole number from 0 up, or {count} of them")
    return seeds.astype(np.int64)


class Batch(Described):
    def __init__(
        self, setup: Setup, num_envs: int, seed: int | None = None, auto_reset: bool = True
    ) -> None:
        self.setup, self.auto_reset = setup, auto_reset
        self.num_envs = check_room(setup, num_envs)
        self._first_seed: int | None = checked_seed(seed)
        self._games = Games(setup, num_envs)
        self._observations, self._masks = self._games.buffers(num_envs)
        self._illegal = np.zeros(num_envs, np.bool_)

    @property
    def turn(self) -> Turn:
        games = self._games
        now = (self._observations, self._masks, games.player, games.seeds)
        results = (games.terminated, games.truncated, games.rewards, games.out)
        return Turn(*now, *results, self._illegal)

    def reset(self, which: Any = None, *, seed: Any = None) -> Turn:
        """Begin new games: all, or those in `which` (flags or indices).

        `seed` is one number to derive their seeds from, or the seed of each.
        """
        games, rows = self._games, chosen_rows(which, self.num_envs)
        if self._first_seed is not None and len(rows) < self.num_envs:
            raise not_reset()
        seed = self._first_seed if seed is None else seed
        seeds = next_seeds(games.seeds[rows]) if seed is None else chosen_seeds(seed, len(rows))
        games.start(rows, seeds)
        games.clear_results(rows)
        self._observations[rows], self._masks[rows] = games.observe(rows, games.player[rows])
        self._first_seed = None
        return self.turn

    def step(self, actions: Any) -> Turn:
        """Make one move in every game. If any action is illegal, raise and change nothing.

        The actions for games that stand finished are ignored.
        """
        if self._first_seed is not None:
            raise not_reset()
        games = self._games
        numbers = as_actions(self.setup, actions, self.num_envs)
        finished = None if self.auto_reset else games.terminated | games.truncated
        for row in find_illegal(self._masks, numbers, finished):
            given = np.ravel(actions)[row : row + 1].item()
            raise self.setup.illegal(given, self._masks[row], f" in game {row}")

        def step_slice(part: slice) -> None:
            rows = games.rows[part]
            if self.auto_reset:
                games.out[rows[games.terminated[part] | games.truncated[part]]] = False
            somebody_left = games.advance(rows, numbers[part])
            games.settle(rows)
            if somebody_left and self.auto_reset:
                ended = rows[games.terminated[part] | games.truncated[part]]
                games.start(ended, next_seeds(games.seeds[ended]))
            games.look(rows, games.player[part], self._observations[part], self._masks[part])

        in_parallel(step_slice, self.num_envs, SMALLEST_SLICE, LARGEST_SLICE)
        return self.turn

    def view(self, seat: int | str | None = None) -> View:
        """Every game from one seat's side; each game's acting seat by default."""
        if self._first_seed is not None:
            raise not_reset()
        games = self._games
        if seat is None:
            return games.view(games.rows, games.player)
        return games.view(games.rows, np.full(self.num_envs, seat_number(self.setup, seat)))
