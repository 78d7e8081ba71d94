"""Any number of games in progress. Every adapter is a thin layer over this."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from ..contract import Event, Log
from ..contract.chance import scramble
from ..contract.events import EVENT_WIDTH, MAX_EVENTS_PER_MOVE, ring_log
from ..errors import CardclashError, whole_number
from .compile.kernels import RESUME, Kernels
from .compile.moves import Results
from .history import History, require_events
from .setup import Setup

Numbers = NDArray[np.int64]
BOOKKEEPING_BYTES = 64
#: Asking the system takes longer than making a batch of this many bytes.
SURELY_FREE = 2**25
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class EventLog:
    """Rules write to a fixed buffer, which `collect` empties into a list before it can fill."""

    def __init__(self, recording: bool) -> None:
        self.recording = recording
        self.logs = np.zeros(1, Log.dtype)
        self.logs["recording"] = recording
        self._count = self.logs["count"].data
        self._chunks: list[bytes] = []

    def __getstate__(self) -> dict[str, Any]:
        self.collect()
        return {"recording": self.recording, "chunks": list(self._chunks)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        EventLog.__init__(self, saved["recording"])
        self._chunks = saved["chunks"]

    def clear(self) -> None:
        self._count[0] = 0
        self._chunks = []

    def collect(self, above: int = 0) -> bool:
        """Empty the buffer if it holds more than `above` events, and say whether it did."""
        count = self._count[0]
        if count > above:
            buffer = self.logs["events"][0]
            if count > len(buffer):
                raise RuntimeError(f"{count} events overflowed a log that holds {len(buffer)}")
            self._chunks.append(buffer[:count].tobytes())
            self._count[0] = 0
        return bool(count > above)

    @property
    def total(self) -> int:
        """As `count(None)`, but quick enough for every move."""
        return int(self._count[0]) + sum(map(len, self._chunks)) // Event.dtype.itemsize

    def seen(self, seat: int | None, among: int | None = None) -> NDArray[np.void]:
        self.collect()
        self._chunks = [b"".join(self._chunks)]
        events = np.frombuffer(self._chunks[0], Event.dtype)[:among]
        return events if seat is None else events.compress(events["audience"] >> seat & 1)

    def count(self, seat: int | None, among: int | None = None) -> int:
        """How many `seat` saw, of all events or of the first `among`."""
        return len(self.seen(seat, among))

    def events(self, seat: int | None, start: int = 0, stop: int | None = None) -> list[Event]:
        """Those that `seat` may see, or all of them for None. The rest is as in a slice."""
        return [Event(event) for event in self.seen(seat)[start:stop]]


class Games:
    """The true states, and what is known about how each game stands.

    Methods take `rows`, the games to work on, and trust their callers to pass legal actions.
    Threads may call them at once on different rows.

    One game may be `recording` all its events. Any number can keep a `history` of each seat's last.
    """

    def __init__(
        self,
        setup: Setup,
        count: int,
        recording: bool = False,
        states: NDArray[np.void] | None = None,
        history: int = 0,
    ) -> None:
        self.setup, self.history = setup, history
        self.rows = np.arange(count, dtype=np.int64)
        self.states = np.zeros(count, setup.state_type.dtype) if states is None else states
        self.seeds = np.zeros(count, np.int64)
        self.player = np.zeros(count, np.int64)
        self.rewards = np.zeros((count, setup.players), np.float32)
        self.out = np.zeros((count, setup.players), np.bool_)
        self.terminated = np.zeros(count, np.bool_)
        self.truncated = np.zeros(count, np.bool_)
        self.paid = np.zeros(count, np.uint8)
        #: For each game, the seats whose forced moves are played without asking, as bits.
        self.automatic = np.zeros(count, np.uint8)
        self.log = EventLog(recording)
        self.blank = np.zeros(1, setup.state_type.dtype)
        #: By game, the log that its history is read from, unless `log` has it all.
        self.rings: NDArray[np.void] | None = None
        if history and not recording:
            self.rings = np.zeros(count, self._log_type.dtype)
            self.rings["recording"] = True

    @property
    def _log_type(self) -> Any:
        return Log if self.log.recording else log_type_for(self.setup, self.history)

    @property
    def logs(self) -> NDArray[np.void]:
        """Where the rules write as these games are played."""
        return self.log.logs if self.rings is None else self.rings

    @property
    def kernels(self) -> Kernels:
        """Those that take `logs`."""
        return self.setup.kernels if self.rings is None else self.setup.kernels_for(self._log_type)

    @classmethod
    def holding(cls, setup: Setup, states: NDArray[np.void], recording: bool = False) -> "Games":
        """Games that go on from copies of these states."""
        games = cls(setup, len(states), recording)
        games.states.view(np.uint8)[:] = np.ascontiguousarray(states).view(np.uint8)
        games.player[:] = states["player"]
        return games

    @classmethod
    def standing(cls, setup: Setup, states: NDArray[np.void]) -> "Games":
        """Games in these very states, with every payoff so far in their `rewards`."""
        games = cls(setup, len(states), states=states)
        games.player = games.movers()
        games.settle(games.rows)
        return games

    def take(self, rows: Numbers, with_history: bool = False) -> "Games":
        """Copies of some games, as they stand."""
        games = Games(self.setup, len(rows), states=self.states.take(rows))
        if with_history and self.rings is not None:
            games.history, games.rings = self.history, self.rings.take(rows)
        for copied, original in zip(games.results, self.results, strict=True):
            copied[:] = original[rows]
        return games

    def movers(self) -> Numbers:
        """As `player`, but from the states, since a batch hands that array to its user."""
        return self.states["player"].astype(np.int64)

    @property
    def results(self) -> Results:
        return Results(self.rewards, self.out, self.terminated, self.truncated, self.paid)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        # An unpickled dtype is equal to the original, but much slower for kernels to recognise.
        dtype = self.setup.state_type.dtype
        self.states, self.blank = self.states.view(dtype), self.blank.view(dtype)
        self.rings = None if self.rings is None else self.rings.view(self._log_type.dtype)

    def start(self, rows: Numbers, seeds: Numbers) -> None:
        """Begin new games."""
        if self.log.recording:
            self.log.clear()
        self.seeds[rows] = seeds
        self.rewards[rows] = self.paid[rows] = 0
        self.out[rows] = self.terminated[rows] = self.truncated[rows] = False
        self.kernels.start.run(*self.start_arguments(rows, seeds))

    def start_arguments(self, rows: Numbers, seeds: Numbers) -> tuple[Any, ...]:
        fixed = (self.states, self.setup.tables, self.logs, self.blank, self.player)
        return (*fixed, rows, seeds)

    def advance(self, rows: Numbers, actions: Numbers) -> int:
        """Make a move in each game. Returns in how many of them somebody left the game."""
        kernel = self.kernels.advance
        settled: int = kernel.run(*self.advance_arguments(rows, actions))
        while self.log.recording and self.log.collect(above=MAX_EVENTS_PER_MOVE):
            settled += kernel.run(*self.advance_arguments(rows, np.full_like(actions, RESUME)))
        return settled

    def advance_arguments(self, rows: Numbers, actions: Numbers) -> tuple[Any, ...]:
        fixed = (self.states, self.setup.tables, self.logs, self.player)
        spare_mask = np.empty(len(self.setup.action_names), np.int8)
        return (*fixed, rows, actions, self.automatic, spare_mask)

    def withdraw(self, row: int, seat: int) -> bool:
        """Put a seat out by the game's own `withdraw`, if it has one, and say whether it did."""
        game = self.setup.game
        state = self.setup.state_type(self.states[row])
        log = self._log_type(self.logs[0 if self.rings is None else row])
        if not (game.withdraw and game.withdraw(state, self.setup.table, seat, log)):
            return False
        self.player[row] = state.player
        return True

    def settle(self, rows: Numbers) -> None:
        """Bring the results up to date. `rewards` gets what was won or lost since the last call."""
        self.setup.kernels.settle.run(self.states, self.setup.tables, rows, self.results)

    def buffers(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """Room for observations and masks."""
        return (
            np.empty((count, self.setup.layout.size), np.float32),
            np.empty((count, len(self.setup.action_names)), np.int8),
        )

    def look(
        self,
        rows: Numbers,
        seats: Numbers,
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
    ) -> None:
        self.setup.kernels.look.run(*self.look_arguments(rows, seats, observations, masks))

    def look_arguments(self, rows: Numbers, seats: Numbers, observations: Any, masks: Any) -> Any:
        fields = np.frombuffer(observations, self.setup.layout.record.dtype)
        return self.states, self.setup.tables, rows, seats, fields, observations, masks

    def observe(
        self, rows: Numbers, seats: Numbers
    ) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        observations, masks = self.buffers(len(rows))
        self.look(rows, seats, observations, masks)
        return observations, masks

    def any_legal(self, rows: Numbers, masks: NDArray[np.int8]) -> Numbers:
        """Random moves that depend on each game's seed, and not on what is played beside it."""
        mix: Any = scramble  # It works on whole arrays too.
        seeds, steps = (each[rows].astype(np.uint64) for each in (self.seeds, self.states["steps"]))
        counts = masks.cumsum(axis=1)
        drawn = (mix(mix(seeds) + steps) >> 11) / 2**53 * counts[:, -1]
        actions: Numbers = (counts > drawn[:, None]).argmax(axis=1)
        return actions

    def observe_all_seats(self) -> NDArray[np.float32]:
        """By game, every seat's observation end to end."""
        players, count = self.setup.players, len(self.rows)
        seats = np.tile(np.arange(players, dtype=np.int64), count)
        observations = self.observe(self.rows.repeat(players), seats)[0]
        return observations.reshape(count, players * self.setup.layout.size)

    def redacted(self, rows: Numbers, seats: Numbers) -> NDArray[np.void]:
        states = self.states.take(rows)
        self.setup.kernels.redact.run(states, self.setup.tables, seats)
        return states

    def recall(self, rows: Numbers, seats: Numbers, size: int | None = None) -> History:
        """The last events that these seats saw: `size` of them, or all that are kept."""
        size = self.history if size is None else size
        if self.log.recording:
            return History.of([self.log.seen(seat) for seat in seats.tolist()], size)
        history = History.blank(len(rows), require_events(size, self.history))
        self.recall_into(rows, seats, history)
        return history

    def recall_into(self, rows: Numbers, seats: Numbers, history: History) -> None:
        flat = history.events.reshape(len(rows), history.size * EVENT_WIDTH)
        self.kernels.recall.run(self.rings, rows, seats, flat, history.lengths)

    def information_states(self, rows: Numbers, seats: Numbers) -> list[Any] | None:
        """All that these seats have seen and done, in games that keep track of it."""
        return None


def log_type_for(setup: Setup, history: int) -> Any:
    """Rules compile anew for each size of ring, so there are few sizes."""
    return ring_log(setup.players, 1 << (history - 1).bit_length()) if history else Log


def bytes_per_game(setup: Setup, history: int = 0) -> int:
    outputs = 4 * setup.layout.size + 2 * len(setup.action_names) + 5 * setup.players
    if history:
        outputs += 4 * EVENT_WIDTH * history + log_type_for(setup, history).dtype.itemsize
    return setup.state_type.dtype.itemsize + outputs + BOOKKEEPING_BYTES


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


def check_memory(
    setup: Setup, num_envs: int, available: int | None = None, history: int = 0
) -> int:
    """Return `num_envs` as an int if that many games fit."""
    num_envs = whole_number("num_envs", num_envs, 1)
    needed = num_envs * (each := bytes_per_game(setup, history))
    if needed < SURELY_FREE and available is None:
        return num_envs
    available = available_memory() if available is None else available
    if needed > available:
        raise CardclashError(
            f"{num_envs:,} games of {setup.game.name} need {needed / 2**30:,.1f} GiB, but "
            f"{available / 2**30:,.1f} GiB is free: num_envs can be at most "
            f"{available // each:,}"
        )
    return num_envs
