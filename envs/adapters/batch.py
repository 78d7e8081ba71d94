"""Many games at once, every seat played by the caller. This is the fastest path."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.actions import as_actions, find_illegal, sample_legal
from ..engine.games import Games, Numbers
from ..engine.memory import check_room
from ..engine.seeds import checked_seed, next_seeds, spread_seeds
from ..engine.setup import Setup
from ..engine.threads import in_parallel
from ..engine.view import View
from ..errors import CardclashError
from .base import Described, not_reset
from .rendering import seat_number

#: Fewer games than this do not repay waking a thread.
SMALLEST_SLICE = 1024
#: The states that are stepped together. More would leave the cache between kernels.
SLICE_BYTES = 2**19
SAMPLER_SEEDS = 1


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


class BaseBatch(Described, ABC):
    """What the batches on the CPU and on the GPU share."""

    def __init__(self, setup: Setup, num_envs: int, seed: int | None, auto_reset: bool) -> None:
        self.setup, self.num_envs, self.auto_reset = setup, num_envs, auto_reset
        self._first_seed, self._started = checked_seed(seed), False
        self._sampler = np.random.default_rng([self._first_seed, SAMPLER_SEEDS])

    @property
    @abstractmethod
    def turn(self) -> Turn:
        """What `reset` or `step` last returned."""

    @abstractmethod
    def step(self, actions: Any) -> Turn:
        """Make one move in every game. The actions for games that stand finished are ignored."""

    @abstractmethod
    def sample_actions(self) -> Any:
        """A uniformly random legal action for each game, from the batch's own seed."""

    @abstractmethod
    def _seeds(self) -> Numbers: ...

    @abstractmethod
    def _start(self, rows: Numbers, seeds: Numbers) -> None: ...

    @abstractmethod
    def _host_games(self) -> Games: ...

    def _require_reset(self) -> None:
        if not self._started:
            raise not_reset()

    def reset(self, which: Any = None, *, seed: Any = None) -> Turn:
        """Begin new games: all, or those in `which` (flags or indices).

        `seed` is one number to derive their seeds from, or the seed of each.
        """
        rows = chosen_rows(which, self.num_envs)
        if len(rows) < self.num_envs:
            self._require_reset()
        if seed is None and self._started:
            self._start(rows, next_seeds(self._seeds()[rows]))
        else:
            self._start(rows, chosen_seeds(self._first_seed if seed is None else seed, len(rows)))
        self._started = True
        return self.turn

    def view(self, seat: int | str | None = None) -> View:
        """Every game from one seat's side; each game's acting seat by default."""
        self._require_reset()
        games = self._host_games()
        if seat is None:
            return games.view(games.rows, games.player)
        return games.view(games.rows, np.full(self.num_envs, seat_number(self.setup, seat)))


class Batch(BaseBatch):
    """If any action of a step is illegal, it raises and changes nothing."""

    def __init__(self, setup: Setup, num_envs: int, seed: int | None, auto_reset: bool) -> None:
        super().__init__(setup, check_room(setup, num_envs), seed, auto_reset)
        self._games = Games(setup, self.num_envs)
        self._observations, self._masks = self._games.buffers(self.num_envs)
        self._slice = SLICE_BYTES // setup.game.state.dtype.itemsize + 1
        self._illegal = np.zeros(self.num_envs, np.bool_)

    @property
    def turn(self) -> Turn:
        games = self._games
        now = (self._observations, self._masks, games.player, games.seeds)
        results = (games.terminated, games.truncated, games.rewards, games.out)
        return Turn(*now, *results, self._illegal)

    def _seeds(self) -> Numbers:
        return self._games.seeds

    def _host_games(self) -> Games:
        return self._games

    def _start(self, rows: Numbers, seeds: Numbers) -> None:
        games = self._games
        games.start(rows, seeds)
        games.clear_results(rows)
        for start in range(0, len(rows), self._slice):
            some = rows[start : start + self._slice]
            self._observations[some], self._masks[some] = games.observe(some, games.player[some])

    def step(self, actions: Any) -> Turn:
        self._require_reset()
        games = self._games
        numbers = as_actions(self.setup, actions, self.num_envs)
        finished = None if self.auto_reset else games.terminated | games.truncated
        for row in find_illegal(self._masks, numbers, finished):
            given = np.ravel(actions)[row : row + 1].item()
            raise self.setup.illegal(given, self._masks[row], f" in game {row}")
        conclude = games.renew if self.auto_reset else games.settle

        def step_slice(part: slice) -> None:
            rows = games.rows[part]
            games.advance(rows, numbers[part])
            conclude(rows)
            games.look(rows, games.player[part], self._observations[part], self._masks[part])

        in_parallel(step_slice, self.num_envs, SMALLEST_SLICE, self._slice)
        return self.turn

    def sample_actions(self) -> Numbers:
        self._require_reset()
        return sample_legal(self._masks, self._sampler)
