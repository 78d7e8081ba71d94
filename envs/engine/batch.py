"""Many games at once, every seat played by the caller. This is the fastest path."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import whole_number
from ..runtime.threads import in_parallel
from .actions import as_actions, find_illegal, sample_legal
from .chance import list_outcomes
from .compile.kernels import Stepped
from .compile.worker_pool import WorkerPool
from .games import Games, Numbers, check_memory
from .history import History, no_history
from .rendering import seat_number
from .seeds import NO_SEED, checked_seed, chosen_rows, chosen_seeds, next_seeds, spread_seeds
from .setup import Described, NotResetError, Setup

#: Fewer games than this do not repay waking a thread.
SMALLEST_SLICE = 1024
#: A thread that is held up should not hold up the rest.
LARGEST_SLICE = 8192
SAMPLER_SEEDS = 1
MAX_LIMIT = 10_000
#: Always `View`. Views make batches of imagined worlds, so a batch is told how to make views.
ViewType = TypeVar("ViewType")
Viewer = Callable[[Games, Numbers, Numbers], ViewType]


@dataclass(frozen=True)
class Turn:
    """How every game of a batch stands. The batch reuses these arrays, so copy what you keep.

    Writing to them never reaches the games. When a game restarts, the first four fields and the
    history describe the new game, and the rest the old one.

    Attributes:
        observation: By game: what the seat that is to move sees.
        action_mask: By game and action: 1 where it is legal.
        player: By game: the seat that is to move.
        seed: By game: the seed that deals it in any env.
        terminated: By game: whether it was played to its end.
        truncated: By game: whether `max_steps` cut it short.
        rewards: By game and seat: what the last step paid.
        out: By game and seat: whether the seat has left the game, as all have when it is over.
        illegal: By game: whether an illegal action lost it on the GPU. The CPU raises instead.

    Example:
        >>> turn = cardclash.make_batch("combat", 3, seed=0).reset()
        >>> turn.player.tolist(), turn.rewards.shape
        ([0, 0, 0], (3, 2))
    """

    observation: Any
    action_mask: Any
    player: Any
    seed: Any
    terminated: Any
    truncated: Any
    rewards: Any
    out: Any
    illegal: Any

    @property
    def history(self) -> Any:
        """By game: the last N events that the mover saw, in a batch that has `history=N`.

        They come oldest first, as rows of kind, seat, a, b, c and d. Copying them out can take
        longer than the step, so it is done when they are first read after one.
        """
        return self._recall().events[:]

    @property
    def history_length(self) -> Any:
        """By game: how many rows of `history` are filled. The others are 0."""
        return self._recall().lengths[:]

    def _recall(self) -> History:
        raise no_history()


class _RecallingTurn(Turn):
    # A slot, so that `vars(turn)` holds only arrays.
    __slots__ = ("source",)
    source: Callable[[], History]

    def _recall(self) -> History:
        return getattr(self, "source", super()._recall)()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy takes the history as it is now, and leaves the batch behind."""
        source = partial(History, *self._recall())
        return _RecallingTurn, tuple(vars(self).values()), (None, {"source": source})


@dataclass(frozen=True)
class Outcomes:
    """All that one move in each game of a batch may lead to. `batch.outcomes` returns this.

    Attributes:
        games: A batch with one game for each outcome, which does not restart them and keeps no
            history. Its `turn.rewards` holds what the move paid.
        source: By outcome: the row that it came from. They are in the order of those rows.
        chance: By outcome: its chance. Those of one row sum to 1.
        exact: By row: True if its outcomes are listed in full, and False if they are a sample.

    Example:
        >>> import numpy as np
        >>> batch = cardclash.make_batch("combat", 4, seed=0)
        >>> _ = batch.reset()
        >>> found = batch.outcomes(batch.sample_actions())
        >>> np.bincount(found.source, found.chance).tolist()
        [1.0, 1.0, 1.0, 1.0]
    """

    games: "Batch[Any]"
    source: NDArray[np.int64]
    chance: NDArray[np.float64]
    exact: NDArray[np.bool_]


class BaseBatch(Described, ABC, Generic[ViewType]):
    """Many games in arrays, on the CPU or the GPU. `make_batch` returns one.

    Attributes:
        setup: The game with its options.
        num_envs: The number of games.
        auto_reset: Whether a finished game gives way to a new one in the same step.

    Example:
        >>> batch = cardclash.make_batch("combat", 4096, seed=0)
        >>> turn = batch.reset()
        >>> turn = batch.step(batch.sample_actions())
    """

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        viewer: Viewer[ViewType],
        seed: int | None,
        auto_reset: bool,
        history: int,
    ) -> None:
        self._viewer, self._kept = viewer, history
        #: The movers' histories as they were last read, and whether no game has changed since.
        self._history: History | None = None
        self._is_recalled = False
        self.setup, self.num_envs, self.auto_reset = setup, num_envs, auto_reset
        self._first_seed, self._started = checked_seed(seed), False

    @cached_property
    def _sampler(self) -> np.random.Generator:
        return np.random.default_rng([self._first_seed, SAMPLER_SEEDS])

    @property
    @abstractmethod
    def turn(self) -> Turn:
        """What `reset` or `step` last returned."""

    @abstractmethod
    def step(self, actions: Any) -> Turn:
        """Make one move in every game.

        Args:
            actions: An id or a name for each game. Those of games that stand finished are ignored.

        Returns:
            How the games stand now.
        """

    @abstractmethod
    def sample_actions(self) -> Any:
        """Pick moves at random, from the batch's own seed.

        Returns:
            A uniformly random legal action for each game.
        """

    @abstractmethod
    def _start(self, rows: Numbers, seeds: Numbers) -> None: ...

    @abstractmethod
    def _host_games(self) -> Games:
        """The games in the CPU's memory, to be read only."""

    @abstractmethod
    def _holding(self, games: Games) -> "BaseBatch[ViewType]":
        """A batch like this one that goes on with these games."""

    @abstractmethod
    def _movers_history(self) -> History:
        """It may write over the last one."""

    def _turn_of(self, arrays: list[Any]) -> Turn:
        if not self._kept:
            return Turn(*arrays)
        turn = _RecallingTurn(*arrays)
        turn.source = self._recall
        return turn

    def _recall(self) -> History:
        if not (self._history and self._is_recalled):
            self._history, self._is_recalled = self._movers_history(), True
        return self._history

    def _require_reset(self) -> None:
        if not self._started:
            raise NotResetError

    def reset(self, which: Any = None, *, seed: Any = None) -> Turn:
        """Begin new games.

        Args:
            which: The games to replace, as booleans or as indices. None means all.
            seed: One number to derive their seeds from, or the seed of each. None deals the games
                that follow the last ones.

        Returns:
            How the games stand now.
        """
        rows = chosen_rows(which, self.num_envs, "`which`")
        if not self._started and len(np.unique(rows)) < self.num_envs:
            raise NotResetError
        seeds = chosen_seeds(seed, len(rows))
        if (seeds == NO_SEED).any():
            usual = (
                next_seeds(self._host_games().states["seed"][rows])
                if self._started
                else spread_seeds(self._first_seed, len(rows))
            )
            seeds = np.where(seeds == NO_SEED, usual, seeds)
        self._start(rows, seeds)
        self._started, self._is_recalled = True, False
        return self.turn

    def view(self, seat: int | str | None = None) -> ViewType:
        """See every game from one side, as an agent is shown it.

        Args:
            seat: The side. By default it is the seat that is to move in each game.

        Returns:
            A batched `View`.
        """
        self._require_reset()
        games = self._host_games()
        if seat is None:
            return self._viewer(games, games.rows, games.movers())
        return self._viewer(
            games, games.rows, np.full(self.num_envs, seat_number(self.setup, seat))
        )

    def state(self) -> Any:
        """See all hands, for a critic.

        Returns:
            By game: every seat's observation, end to end in seat order.
        """
        self._require_reset()
        return self._host_games().observe_all_seats()

    def records(self) -> NDArray[np.void]:
        """Read the games' whole states, with their hidden cards.

        Returns:
            A copy, as one NumPy record for each game.
        """
        self._require_reset()
        games = self._host_games()
        return games.states.take(games.rows)

    def clone(self, rows: Any = None) -> "BaseBatch[ViewType]":
        """Copy games into a new batch, with their hidden cards, future dice and histories.

        Args:
            rows: The games to copy, as indices that may repeat, or as booleans. None means all.

        Returns:
            A batch that is independent of this one.
        """
        self._require_reset()
        chosen = chosen_rows(rows, self.num_envs, "`rows`", repeats=True)
        games = self._host_games()
        if len(chosen):
            check_memory(self.setup, len(chosen), history=games.history)
        twin = self._holding(games.take(chosen, with_history=True))
        twin._first_seed, twin._sampler = self._first_seed, copy.deepcopy(self._sampler)
        return twin

    def outcomes(
        self, actions: Any, *, limit: int = 256, samples: int = 32, seed: int | None = 0
    ) -> Outcomes:
        """List all that a move in each game may lead to, with the chances. The batch is unchanged.

        Equal positions are merged. The games' own next rolls are never looked at, and each outcome
        gets new dice for its future. A game that stands finished is its own only outcome.

        Args:
            actions: An id or a name for each game.
            limit: A move is listed in full if its dice can fall in at most this many ways.
            samples: Otherwise it is played this many times, which gives an unbiased sample.
            seed: Decides those samples and the outcomes' future dice. None takes a fresh one.

        Returns:
            The `Outcomes`. Their games are on the CPU.
        """
        self._require_reset()
        limit = whole_number("limit", limit, 1, MAX_LIMIT)
        samples = whole_number("samples", samples, 1, MAX_LIMIT)
        games = self._host_games()
        numbers = self._legal(actions, self._host_masks(games), games.states["status"] != 0)
        found = list_outcomes(games, numbers, limit, samples, checked_seed(seed))
        after = Games(self.setup, len(found.states), states=found.states)
        after.paid[:] = games.paid[found.source]
        after.settle(after.rows)
        batch = Batch.holding(after, self._viewer, seed)
        return Outcomes(batch, found.source, found.chance, found.exact)

    def _host_masks(self, games: Games) -> NDArray[np.int8]:
        return games.observe(games.rows, games.movers())[1]

    def _legal(self, actions: Any, masks: NDArray[np.int8], finished: Any) -> Numbers:
        numbers = as_actions(self.setup, actions, self.num_envs)
        for row in find_illegal(masks, numbers, finished):
            given = np.ravel(actions)[row : row + 1].item()
            raise self.setup.illegal(given, masks[row], f" in game {row}")
        return numbers


class Batch(BaseBatch[ViewType]):
    """The batch on the CPU. If any action of a step is illegal, it raises and changes nothing."""

    def __init__(
        self, games: Games, viewer: Viewer[ViewType], seed: int | None, auto_reset: bool
    ) -> None:
        count = len(games.rows)
        super().__init__(games.setup, count, viewer, seed, auto_reset, games.history)
        self._games = games
        self._observations, self._shown_masks = games.buffers(count)
        # The rules trust a legal action, so it is checked against masks that no user holds.
        self._masks = np.empty_like(self._shown_masks)
        self._illegal, self._unseen = np.zeros(count, np.bool_), False
        self._actions, self._restarting = np.empty(count, np.int64), auto_reset
        self._pool: WorkerPool | None = None

    @classmethod
    def holding(
        cls, games: Games, viewer: Viewer[ViewType], seed: int | None, auto_reset: bool = False
    ) -> "Batch[ViewType]":
        """A batch that goes on with these games."""
        batch = cls(games, viewer, seed, auto_reset)
        batch._started = batch._unseen = True
        return batch

    def __getstate__(self) -> dict[str, Any]:
        """The pool is tied to this batch's arrays, so a copy makes its own."""
        return vars(self) | {"_pool": None}

    def _new_pool(self) -> WorkerPool:
        games, setup = self._games, self.setup
        arrays = Stepped(
            states=games.states,
            tables=setup.tables,
            logs=games.logs,
            blank=games.blank,
            actions=self._actions,
            restart=bool(self.auto_reset),
            masks=self._masks,
            results=games.results,
            observations=self._observations,
            fields=self._observations.reshape(-1).view(setup.layout.record.dtype),
            shown_masks=self._shown_masks,
            player=games.player,
            seeds=games.seeds,
        )
        return WorkerPool(games.kernels.step, arrays, self.num_envs, alone=not setup.compiled)

    @property
    def turn(self) -> Turn:
        self._look()
        games = self._games
        now = (self._observations, self._shown_masks, games.player, games.seeds)
        results = (games.terminated, games.truncated, games.rewards, games.out, self._illegal)
        # Views, so that even a change of shape or type stays with the caller.
        return self._turn_of([array.view() for array in (*now, *results)])

    def _host_games(self) -> Games:
        return self._games

    def _host_masks(self, games: Games) -> NDArray[np.int8]:
        self._look()
        return self._masks

    def _holding(self, games: Games) -> "Batch[ViewType]":
        return Batch.holding(games, self._viewer, self._first_seed, self.auto_reset)

    def _look(self) -> None:
        """Observations are a game's largest cost, so copies get theirs only when asked."""
        if not self._unseen:
            return
        games, movers = self._games, self._games.movers()

        def look_at_slice(part: slice) -> None:
            games.look(games.rows[part], movers[part], self._observations[part], self._masks[part])

        in_parallel(look_at_slice, self.num_envs, SMALLEST_SLICE, LARGEST_SLICE)
        self._shown_masks[:], games.player[:] = self._masks, movers
        games.seeds[:], self._unseen = games.states["seed"], False

    def _movers_history(self) -> History:
        games, movers = self._games, self._games.movers()
        history = self._history or History.blank(self.num_envs, self._kept)

        def recall_slice(part: slice) -> None:
            games.recall_into(games.rows[part], movers[part], history.take(part))

        in_parallel(recall_slice, self.num_envs, SMALLEST_SLICE, LARGEST_SLICE)
        return history

    def _start(self, rows: Numbers, seeds: Numbers) -> None:
        games = self._games
        games.start(rows, seeds)
        if 2 * len(rows) > self.num_envs:
            self._unseen = True
        else:
            self._observations[rows], self._masks[rows] = games.observe(rows, games.player[rows])
            self._shown_masks[rows] = self._masks[rows]

    def step(self, actions: Any) -> Turn:
        self._require_reset()
        self._look()
        finished = None if self.auto_reset else self._games.states["status"] != 0
        self._actions[:] = self._legal(actions, self._masks, finished)
        # If the step fails, its pool is left with work that nobody will finish.
        pool, self._pool, self._is_recalled = self._pool, None, False
        if pool is None or self._restarting != self.auto_reset:
            pool, self._restarting = self._new_pool(), self.auto_reset
        pool.step()
        self._pool = pool
        self._illegal.fill(False)
        return self.turn

    def sample_actions(self) -> Numbers:
        self._require_reset()
        self._look()
        return sample_legal(self._masks, self._sampler)
