"""The GPU kernels: one thread for each game."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..contract import GameState, Observation, end_game, is_over, rule
from ..contract.records import Cells
from ..engine.actions import pick_legal
from ..engine.moves import Moves, forget_restarted, pay_leavers, showing
from ..engine.seeds import next_seed
from ..numba_internals import import_cuda
from .device import simulating

cuda = import_cuda()

KEEP_GAME = -1  # In place of a seed: do not start this game anew.


@rule
def forfeit(state: GameState) -> None:
    """Rules cannot go on without a player whom they did not put out, so the game ends."""
    state.losers |= 1 << state.player
    end_game(state)


def _observer(moves: Moves, observation: Any) -> Callable[..., None]:
    """Observations are built in thread-local memory and then stored feature by feature, so that
    neighbouring threads write neighbouring addresses."""
    show, size = showing(moves, observation), observation.dtype.itemsize // 4
    formats = [observation.dtype, (np.float32, (size,))]
    both = np.dtype({"names": ["fields", "vector"], "formats": formats, "offsets": [0, 0]}, True)

    def simulated(state: Any, table: Any, out: Any) -> None:
        room = np.empty(1, both)[0]
        show(state, table, state.player, observation(room["fields"]), Cells(room["vector"]))
        out[:] = room["vector"]

    def compiled(state: Any, table: Any, out: Any) -> None:
        room = cuda.local.array(1, both, alignment=8)[0]
        show(state, table, state.player, room.fields, room.vector)
        for column in range(size):
            out[column] = room.vector[column]

    return simulated if simulating() else cuda.jit(compiled, device=True)


class CudaKernels:
    """`games` is (states, tables, logs, blank); `now` is (observations, masks, player, seeds)."""

    def __init__(self, moves: Moves, observation: type[Observation], width: int) -> None:
        begin, play, mark_legal = moves.begin, moves.play, moves.mark_legal
        observe = _observer(moves, observation)

        def start(games: Any, now: Any, results: Any, wanted: Any) -> None:
            states, tables, logs, blank = games
            observations, masks, player, seeds = now
            rewards, out, terminated, truncated = results
            row = cuda.grid(1)
            if row >= len(states) or wanted[row] == KEEP_GAME:
                return
            state, table = states[row], tables[0]
            terminated[row] = truncated[row] = False
            for seat in range(table.players):
                rewards[row, seat] = out[row, seat] = 0
            seeds[row] = wanted[row]
            states[row] = blank[0]
            begin(state, table, seeds[row], logs[0])
            player[row] = state.player
            observe(state, table, observations[row])
            mark_legal(state, table, state.player, masks[row])

        def step(
            games: Any, now: Any, results: Any, actions: Any, illegal: Any, renew: bool
        ) -> None:
            states, tables, logs, blank = games
            observations, masks, player, seeds = now
            row = cuda.grid(1)
            if row >= len(states):
                return
            state, table, action = states[row], tables[0], actions[row]
            if renew:
                forget_restarted(row, results)
            illegal[row] = False
            if not is_over(state):
                if 0 <= action < width and masks[row, action]:
                    play(state, table, action, logs[0])
                else:
                    illegal[row] = True
                    forfeit(state)
            pay_leavers(state, table, row, results)
            if renew and is_over(state):
                seeds[row] = next_seed(seeds[row])
                states[row] = blank[0]
                begin(state, table, seeds[row], logs[0])
            player[row] = state.player
            observe(state, table, observations[row])
            mark_legal(state, table, state.player, masks[row])

        def sample(masks: Any, key: int, actions: Any) -> None:
            row = cuda.grid(1)
            if row < len(actions):
                actions[row] = pick_legal(masks[row], width, key, row)

        self.start, self.step, self.sample = cuda.jit(start), cuda.jit(step), cuda.jit(sample)


@cache
def cuda_kernels(moves: Moves, observation: Any, width: int) -> CudaKernels:
    return CudaKernels(moves, observation, width)
