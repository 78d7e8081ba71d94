"""A single game, with as little Python around each kernel as can be."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract.events import MAX_EVENTS_PER_MOVE
from .games import Games
from .setup import Setup
from .view import View


class OneGame:
    """A kernel takes a fraction of a microsecond, and NumPy longer than that to index an array.

    So the kernels are bound to their arrays once, and single numbers go through memoryviews.
    """

    def __init__(self, games: Games) -> None:
        self.games, kernels = games, games.setup.kernels
        fixed = (games.states, games.setup.tables)
        action, seat = np.zeros(1, np.int64), np.zeros(1, np.int64)
        movers, others = games.buffers(1), games.buffers(1)
        self._start = kernels.start.bind(*games.start_arguments(games.rows, games.seeds))
        self._advance = kernels.advance.bind(*games.advance_arguments(games.rows, action))
        self._look = kernels.look.bind(*games.look_arguments(games.rows, games.player, *movers))
        self._look_aside = kernels.look.bind(*games.look_arguments(games.rows, seat, *others))
        self._settle = kernels.settle.bind(*fixed, games.rows, games.results)
        self.observation, self.mask = movers[0][0], movers[1][0]
        self._other_observation, self._other_mask = others[0][0], others[1][0]
        self._action, self._seat, self.legal = action.data, seat.data, self.mask.data
        self._seed, self._player, self._paid = games.seeds.data, games.player.data, games.paid.data
        self._rewards, self._truncated = games.rewards[0].data, games.truncated.data
        self._logged = games.log.logs["count"].data
        self._seats, self._state_bytes = seat, games.states.view(np.uint8)
        self._redacted_bytes = np.empty_like(self._state_bytes)
        self._look()
        self.mover: int = self._player[0]

    @cached_property
    def _redact(self) -> Callable[[], None]:
        """Bound late, as a program that takes no views need not compile it."""
        setup, states = self.games.setup, self._redacted_bytes.view(self.games.states.dtype)
        return setup.kernels.redact.bind(states, setup.tables, self._seats)

    @classmethod
    def dealt(cls, setup: Setup, seed: int) -> "OneGame":
        games = Games(setup, 1, recording=True)
        games.start(games.rows, np.array([seed], np.int64))
        return cls(games)

    def __reduce__(self) -> tuple[Any, ...]:
        return OneGame, (self.games,)

    @property
    def seed(self) -> int:
        return self._seed[0]

    def deal(self, seed: int) -> None:
        self._seed[0], self._paid[0] = seed, 0
        self.games.log.clear()
        self._start()
        self._look()
        self.mover = self._player[0]

    def play(self, action: int) -> bool:
        """Make a legal move. Returns whether somebody has left the game."""
        self._action[0] = action
        somebody_left: bool = self._advance() > 0
        self._look()
        self.mover = self._player[0]
        if self._logged[0] > MAX_EVENTS_PER_MOVE:
            self.games.log.collect()
        return somebody_left

    def settle(self) -> tuple[int, list[float], bool]:
        """The seats that have just left, as bits; all rewards; and whether it was cut short."""
        paid_before = self._paid[0]
        self._settle()
        return self._paid[0] & ~paid_before, self._rewards.tolist(), bool(self._truncated[0])

    def has_lost(self, seat: int) -> bool:
        return bool(self.games.states["losers"].item() >> seat & 1)

    def view(self, seat: int) -> View:
        seen = self.observe(seat)
        self._seat[0], self._redacted_bytes[:] = seat, self._state_bytes
        self._redact()
        states = self._redacted_bytes.copy().view(self.games.states.dtype)
        arrays = (seen["observation"][None], seen["action_mask"][None], states)
        return View(self.games.setup, self.games.rows.copy(), self._seats.copy(), *arrays, False)

    def observe(self, seat: int) -> dict[str, NDArray[Any]]:
        if seat == self.mover:
            return {"observation": self.observation.copy(), "action_mask": self.mask.copy()}
        self._seat[0] = seat
        self._look_aside()
        return {
            "observation": self._other_observation.copy(),
            "action_mask": self._other_mask.copy(),
        }
