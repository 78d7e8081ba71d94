"""The unit of work: a run of deals between two agents, played from every seat.

A block's result depends on the block alone, never on where or when it is played.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.solvers import find_solver
from ..envs.engine.actions import sample_legal
from ..envs.engine.games import Numbers
from ..envs.engine.seeds import derived_seed, next_seeds
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.engine.witness import games_for
from .clock import Clock
from .referee import Player, is_users, seeded_globals, torch_generators
from .stakes import Stakes
from .threads import single_threaded_blas, stop_if_abandoned

DEAL_SEEDS, AGENT_SEEDS, FRESH_DEAL_SEEDS, ORDER_SEEDS = range(4)
GAMES_PER_BLOCK, SLOW_GAMES_PER_BLOCK = 4096, 32
FIRST_DEALS_OF_USERS = 16


@dataclass(frozen=True)
class Block:
    """`a` takes each seat in turn, and copies of `b` fill the others."""

    setup: Setup
    a: Agent
    b: Agent
    seed: int
    deals: range
    #: Without it each deal is played once, with `a` in the first seat.
    rotate: bool = True
    #: Add up each side's regret, in a game whose moves have exact values.
    regret: bool = False
    #: Draft at random, so that every card gets played and none is only ever held by the strong.
    random_draft: bool = False
    keep_states: bool = False
    #: `a`'s and `b`'s.
    clocks: tuple[Clock, Clock] = (Clock(), Clock())
    #: Give every game a deal of its own, which no other seat or series gets.
    fresh_deals: bool = False
    #: Tells apart the runs of games that share a seed, such as a tournament's pairs.
    series: int = 0

    @property
    def rotations(self) -> int:
        return self.setup.players if self.rotate else 1

    def game_seeds(self) -> Numbers:
        """By deal, and within a deal by `a`'s seat."""
        if self.fresh_deals:
            first = derived_seed(self.seed, FRESH_DEAL_SEEDS, self.series)
            skips = np.arange(self.deals.start * self.rotations, self.deals.stop * self.rotations)
        else:
            first = derived_seed(self.seed, DEAL_SEEDS)
            skips = np.repeat(self.deals, self.rotations)
        return next_seeds(np.array([first]), skips)

    @property
    def thread_safe(self) -> bool:
        """Our own agents keep to their own generators. A user's may use the process's."""
        return not (is_users(self.a) or is_users(self.b))

    def __call__(self) -> "Played":
        return self.play()

    def play(self) -> "Played":
        if self.thread_safe:
            return self._play()
        seeded = len(torch_generators())
        played = self._play()
        # An agent that starts torch or CUDA in its first move has drawn from an unseeded generator.
        return played if len(torch_generators()) == seeded else self._play()

    def _play(self) -> "Played":
        played = Played.blank(self)
        for places, luck in self._sittings():
            with (
                nullcontext() if self.thread_safe else seeded_globals(luck),
                single_threaded_blas(),
            ):
                _Sitting(self, places, luck, played).play()
        return played

    def _sittings(self) -> Iterator[tuple[Numbers, int]]:
        """The games that are played side by side, as places in `game_seeds`, and the agents' luck.

        A user's agent may remember cards. It therefore meets each game of a deal in another
        sitting, as a new copy, and in an order that tells nothing about which games match.
        """
        luck = derived_seed(self.seed, AGENT_SEEDS, self.deals.start)
        places = np.arange(len(self.deals) * self.rotations)
        if not self.rotate or self.thread_safe:
            yield places, luck
            return
        key = derived_seed(self.seed, ORDER_SEEDS, self.series, self.deals.start)
        shuffler = np.random.default_rng(key)
        for seat in range(self.rotations):
            order = shuffler.permutation(places[seat :: self.rotations])
            yield order, derived_seed(luck, ORDER_SEEDS, seat)


@dataclass(frozen=True)
class Forfeit:
    """`env.reset(seed=seed)` and these actions lead to the position in which the agent failed."""

    error: str
    seed: int
    seat: int
    actions: list[int]


@dataclass
class Played:
    """A block's results. Arrays are by deal and by `a`'s seat, then by seat or by side."""

    deals: range
    payoffs: NDArray[np.float32]
    lengths: NDArray[np.int32]
    truncated: NDArray[np.bool_]
    regrets: NDArray[np.float64]
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    first_forfeits: list[Forfeit | None] = field(default_factory=lambda: [None, None])
    states: NDArray[np.void] | None = None

    @classmethod
    def blank(cls, block: Block) -> "Played":
        shape, setup = (len(block.deals), block.rotations), block.setup
        states = (
            np.zeros(shape[0] * shape[1], setup.game.state.dtype) if block.keep_states else None
        )
        return cls(
            block.deals,
            payoffs=np.zeros((*shape, setup.players), np.float32),
            lengths=np.zeros(shape, np.int32),
            truncated=np.zeros(shape, np.bool_),
            regrets=np.zeros((*shape, 2)),
            states=states,
        )


def split_deals(deals: range, seats: int, *agents: Agent) -> Iterator[range]:
    """The deals of each block. A user's agent may be slow without saying so, and a block that is
    interrupted is lost, so its blocks start small and double."""
    games = SLOW_GAMES_PER_BLOCK if any(agent.slow for agent in agents) else GAMES_PER_BLOCK
    growing = any(map(is_users, agents))
    while deals:
        size = games // seats
        if growing:
            size = min(size, max(deals.start, FIRST_DEALS_OF_USERS))
        yield deals[:size]
        deals = deals[size:]


class _Sitting:
    """Some of a block's games, played side by side. Their results go into `played`."""

    def __init__(self, block: Block, places: Numbers, luck: int, played: Played) -> None:
        self.block, self.places, self.played = block, places, played
        setup, count = block.setup, len(places)
        self.games = games = games_for((block.a, block.b), setup, count)
        games.start(games.rows, block.game_seeds()[places])
        self.a_seats = places % block.rotations
        # By how many seats after `a`'s they sit.
        sides = [0] + [1] * (setup.players - 1)
        self.players = [
            Player((block.a, block.b)[side], derived_seed(luck, offset), count, block.clocks[side])
            for offset, side in enumerate(sides)
        ]
        self.generator = np.random.default_rng(luck)
        # A forfeit comes with all the moves that led to it, so none may be played unasked.
        self.may_forfeit = any(player.is_users for player in self.players)
        games.automatic[:] = 0 if self.may_forfeit else 0xFF
        self.moves: list[tuple[Numbers, Numbers]] = []
        self.forfeiter = np.full(count, -1)
        self.regrets = np.zeros((count, 2))
        solver = find_solver(setup) if block.regret else None
        self.action_values = solver.action_values if solver else None

    def play(self) -> None:
        games, rows = self.games, self.games.rows
        while len(rows := rows[(games.states["status"][rows] == 0) & (self.forfeiter[rows] < 0)]):
            stop_if_abandoned()
            offsets = (games.player[rows] - self.a_seats[rows]) % len(self.players)
            for offset in range(len(self.players)):
                if len(turn := rows[offsets == offset]):
                    self._move(offset, turn)
        self._record()

    def _move(self, offset: int, rows: Numbers) -> None:
        games, side = self.games, min(offset, 1)
        views = games.view(rows, games.player[rows])
        values = self._values(views)
        drafting, picks = self._random_picks(views)  # Before an agent can write to the views.
        actions, errors = self.players[offset].ask(views)
        actions[drafting] = picks
        for place, error in errors.items():
            self._forfeit(int(rows[place]), side, error)
        sound = self.forfeiter[rows] < 0
        rows, actions = rows[sound], actions[sound]
        if values is not None and len(rows):
            values = values[sound]
            taken = values[np.arange(len(rows)), actions]
            self.regrets[rows, side] += np.nanmax(values, axis=1) - taken
        if self.may_forfeit:
            self.moves.append((rows, actions))
        games.advance(rows, actions)

    def _random_picks(self, views: View) -> tuple[Numbers, Numbers]:
        is_drafting = views.setup.game.drafting
        if not (self.block.random_draft and is_drafting):
            return views.rows[:0].copy(), views.rows[:0].copy()
        places = np.flatnonzero(is_drafting(views.states))
        return places, sample_legal(views.masks[places], self.generator)

    def _values(self, views: View) -> NDArray[np.float64] | None:
        if self.action_values is None:
            return None
        values, free = np.zeros(views.masks.shape), views.masks.sum(axis=1) > 1
        values[free] = self.action_values(views.select(free))
        return values

    def _forfeit(self, row: int, side: int, error: str) -> None:
        self.forfeiter[row] = side
        self.played.forfeits[side] += 1
        if self.played.first_forfeits[side] is None:
            actions = [
                action for rows, moves in self.moves for action in moves[rows == row].tolist()
            ]
            where = self.games.seeds.item(row), self.games.player.item(row)
            self.played.first_forfeits[side] = Forfeit(error, *where, actions)

    def _record(self) -> None:
        games, played, stakes = self.games, self.played, Stakes.of(self.block.setup)
        games.settle(games.rows)
        for row in np.flatnonzero(self.forfeiter >= 0):
            is_a = np.arange(stakes.players) == self.a_seats[row]
            a_wins = self.forfeiter[row] == 1 and not games.out[row, self.a_seats[row]]
            games.rewards[row] = stakes.forfeit(~is_a if a_wins else is_a)
        where = self.places // self.block.rotations, self.a_seats
        played.payoffs[where], played.lengths[where] = games.rewards, games.states["steps"]
        played.truncated[where], played.regrets[where] = games.truncated, self.regrets
        if played.states is not None:
            played.states[self.places] = games.states
