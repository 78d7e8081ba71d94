"""The unit of work: a run of deals between two agents, played from every seat.

A block's result depends on the block alone, never on where or when it is played.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ..agents import Agent
from ..agents.solvers import find_solver
from ..envs.engine.actions import sample_legal
from ..envs.engine.games import Games, Numbers
from ..envs.engine.seeds import derived_seed, next_seeds
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from .referee import Player, seeded_globals

DEAL_SEEDS, AGENT_SEEDS = range(2)
GAMES_PER_BLOCK, SLOW_GAMES_PER_BLOCK = 4096, 32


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

    def play(self) -> "Played":
        luck = derived_seed(self.seed, AGENT_SEEDS, self.deals.start)
        with seeded_globals(luck), single_threaded_blas():
            return _Table(self, luck).play()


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


def split_deals(deals: range, seats: int, *agents: Agent) -> list[range]:
    games = SLOW_GAMES_PER_BLOCK if any(agent.slow for agent in agents) else GAMES_PER_BLOCK
    size = games // seats
    return [deals[start : start + size] for start in range(0, len(deals), size)]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> Any:
    """Our matrices are too small to share out, and sums would round differently by core count."""
    return _thread_pools().limit(limits=1, user_api="blas")


class _Table:
    def __init__(self, block: Block, luck: int) -> None:
        self.block, setup = block, block.setup
        self.rotations = setup.players if block.rotate else 1
        count = len(block.deals) * self.rotations
        self.games = games = Games(setup, count)
        first = np.array([derived_seed(block.seed, DEAL_SEEDS)])
        games.start(games.rows, next_seeds(first, np.repeat(block.deals, self.rotations)))
        self.a_seats = games.rows % self.rotations
        # By how many seats after `a`'s they sit.
        self.players = [
            Player(block.b if offset else block.a, derived_seed(luck, offset), count)
            for offset in range(setup.players)
        ]
        self.generator = np.random.default_rng(luck)
        # A forfeit comes with all the moves that led to it, so none may be played unasked.
        self.may_forfeit = any(player.is_users for player in self.players)
        games.automatic[:] = 0 if self.may_forfeit else 0xFF
        self.moves: list[tuple[Numbers, Numbers]] = []
        self.forfeiter = np.full(count, -1)
        self.first_forfeits: list[Forfeit | None] = [None, None]
        self.regrets = np.zeros((count, 2))
        solver = find_solver(setup) if block.regret else None
        self.action_values = solver.action_values if solver else None

    def play(self) -> Played:
        games, rows = self.games, self.games.rows
        while len(rows := rows[(games.states["status"][rows] == 0) & (self.forfeiter[rows] < 0)]):
            offsets = (games.player[rows] - self.a_seats[rows]) % len(self.players)
            for offset in range(len(self.players)):
                if len(turn := rows[offsets == offset]):
                    self._move(offset, turn)
        return self._results()

    def _move(self, offset: int, rows: Numbers) -> None:
        games, side = self.games, min(offset, 1)
        views = games.view(rows, games.player[rows])
        values = self._values(views)
        actions, errors = self.players[offset].ask(views)
        if self.block.random_draft and games.setup.game.drafting:
            drafting = games.setup.game.drafting(views.states)
            actions[drafting] = sample_legal(views.masks[drafting], self.generator)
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

    def _values(self, views: View) -> NDArray[np.float64] | None:
        if self.action_values is None:
            return None
        values, free = np.zeros(views.masks.shape), views.masks.sum(axis=1) > 1
        values[free] = self.action_values(views.select(free))
        return values

    def _forfeit(self, row: int, side: int, error: str) -> None:
        self.forfeiter[row] = side
        if self.first_forfeits[side] is None:
            actions = [
                action for rows, moves in self.moves for action in moves[rows == row].tolist()
            ]
            where = self.games.seeds.item(row), self.games.player.item(row)
            self.first_forfeits[side] = Forfeit(error, *where, actions)

    def _results(self) -> Played:
        games, players = self.games, len(self.players)
        games.settle(games.rows)
        payoffs, loss = games.rewards, -1 / (players - 1)
        for row in np.flatnonzero(self.forfeiter >= 0):
            is_a = np.arange(players) == self.a_seats[row]
            if self.forfeiter[row] == 1 and not games.out[row, self.a_seats[row]]:
                payoffs[row] = np.where(is_a, 1, loss)
            else:
                payoffs[row] = np.where(is_a, loss, -loss / (players - 1))
        shape = (len(self.block.deals), self.rotations)
        return Played(
            self.block.deals,
            payoffs.reshape(*shape, players),
            games.states["steps"].reshape(shape).copy(),
            games.truncated.reshape(shape),
            self.regrets.reshape(*shape, 2),
            [int((self.forfeiter == side).sum()) for side in range(2)],
            self.first_forfeits,
            games.states if self.block.keep_states else None,
        )
