"""The GPU kernels: one thread for each game."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..contract import Observation, end_game, has_lost, is_over, rule
from ..contract.records import Cells
from ..contract.state import count_losers
from ..engine.actions import pick_legal
from ..engine.compile.logs import log_rules, recall
from ..engine.compile.moves import (
    EVERY_SEAT,
    NO_ACTION,
    Dynamics,
    Results,
    only_action,
    settling,
    whole_observation,
)
from ..engine.seeds import next_seed
from ..numba_internals import import_cuda
from .device import simulating

cuda = import_cuda()

KEEP_GAME = -1  # In place of a seed: do not start this game anew.


def _observer(dynamics: Dynamics, observation: Any) -> Callable[..., None]:
    """Observations are built in thread-local memory and then stored feature by feature, so that
    neighbouring threads write neighbouring addresses."""
    observe, size = whole_observation(dynamics, observation), observation.dtype.itemsize // 4
    formats = [observation.dtype, (np.float32, (size,))]
    both = np.dtype({"names": ["fields", "vector"], "formats": formats, "offsets": [0, 0]}, True)

    def simulated(state: Any, table: Any, seat: int, out: Any) -> None:
        buffer = np.empty(1, both)[0]
        observe(state, table, seat, observation(buffer["fields"]), Cells(buffer["vector"]))
        out[:] = buffer["vector"]

    def compiled(state: Any, table: Any, seat: int, out: Any) -> None:
        buffer = cuda.local.array(1, both, alignment=8)[0]
        observe(state, table, seat, buffer.fields, buffer.vector)
        for column in range(size):
            out[column] = buffer.vector[column]

    return simulated if simulating() else cuda.jit(compiled, device=True)


class Hidden(NamedTuple):
    """The arrays that no user holds."""

    states: Any
    tables: Any
    logs: Any
    blank: Any


class Now(NamedTuple):
    """Each game's next decision. Users hold these, so kernels trust nothing that was left there."""

    observations: Any
    masks: Any
    player: Any
    seeds: Any


class CudaKernels:
    def __init__(
        self, dynamics: Dynamics, players: int, observation: type[Observation], log_type: type
    ) -> None:
        reset, apply, legal, width = (
            dynamics.reset,
            dynamics.apply,
            dynamics.legal,
            dynamics.actions,
        )
        settle = settling(dynamics, players)
        observe, payoff = _observer(dynamics, observation), dynamics.payoff
        log_step, _, forget, _ = log_rules(log_type)

        @rule
        def forfeit(state: Any, table: Any, row: int, results: Results, worst: float) -> None:
            """Rules cannot go on without a player whom they did not put out, so the game ends.

            Those who are still in share all that the others have lost.
            """
            mover, lost = state.player, worst
            for seat in range(table.players):
                if has_lost(state, seat):
                    lost += payoff(state, table, seat)
            state.losers |= 1 << mover
            end_game(state)
            share = -lost / (table.players - count_losers(state, table))
            for seat in range(table.players):
                results.out[row, seat] = True
                results.rewards[row, seat] = 0 if has_lost(state, seat) else share
            results.rewards[row, mover], results.paid[row] = worst, EVERY_SEAT
            results.terminated[row], results.truncated[row] = True, False

        def start(hidden: Hidden, results: Results, wanted: Any) -> None:
            row = cuda.grid(1)
            if row >= len(hidden.states) or wanted[row] == KEEP_GAME:
                return
            state, table = hidden.states[row], hidden.tables[0]
            results.terminated[row] = results.truncated[row] = False
            results.paid[row] = 0
            for seat in range(table.players):
                results.rewards[row, seat] = results.out[row, seat] = 0
            hidden.states[row] = hidden.blank[0]
            forget(hidden.logs[row * log_step])
            reset(state, table, wanted[row], hidden.logs[row * log_step])

        def step(
            hidden: Hidden,
            now: Now,
            results: Results,
            actions: Any,
            illegal: Any,
            restart: bool,
            worst: float,
        ) -> None:
            row = cuda.grid(1)
            if row >= len(hidden.states):
                return
            state, table, log = hidden.states[row], hidden.tables[0], hidden.logs[row * log_step]
            action, mask = actions[row], now.masks[row]
            legal(state, table, state.player, mask)
            illegal[row] = not is_over(state) and not (0 <= action < width and mask[action])
            if illegal[row]:
                forfeit(state, table, row, results, worst)
            else:
                if not is_over(state):
                    apply(state, table, action, log)
                settle(state, table, row, results)
            if restart and is_over(state):
                seed = next_seed(state.seed)
                hidden.states[row] = hidden.blank[0]
                forget(log)
                reset(state, table, seed, log)
                results.paid[row] = 0
            now.player[row], now.seeds[row] = state.player, state.seed
            observe(state, table, state.player, now.observations[row])
            legal(state, table, state.player, mask)

        def show(hidden: Hidden, now: Now) -> None:
            row = cuda.grid(1)
            if row < len(hidden.states):
                state, table = hidden.states[row], hidden.tables[0]
                now.player[row], now.seeds[row] = state.player, state.seed
                observe(state, table, state.player, now.observations[row])
                legal(state, table, state.player, now.masks[row])

        def sample(hidden: Hidden, now: Now, key: int, actions: Any) -> None:
            row = cuda.grid(1)
            if row < len(actions):
                state = hidden.states[row]
                legal(state, hidden.tables[0], state.player, now.masks[row])
                actions[row] = pick_legal(now.masks[row], width, key, row)

        def play(hidden: Hidden, now: Now, results: Results, actions: Any, automatic: Any) -> None:
            """Legal actions, then the forced moves of the seats in each game's `automatic`."""
            row = cuda.grid(1)
            if row >= len(hidden.states):
                return
            state, table, action = hidden.states[row], hidden.tables[0], actions[row]
            while action != NO_ACTION and not is_over(state):
                apply(state, table, action, hidden.logs[row * log_step])
                action = NO_ACTION
                if automatic[row] >> state.player & 1:
                    legal(state, table, state.player, now.masks[row])
                    action = only_action(now.masks[row])
            settle(state, table, row, results)
            now.player[row] = state.player

        def look(hidden: Hidden, now: Now, rows: Any, seats: Any, count: int) -> None:
            """What these seats see goes to the first `count` rows of `now`."""
            place = cuda.grid(1)
            if place < count:
                state, table = hidden.states[rows[place]], hidden.tables[0]
                observe(state, table, seats[place], now.observations[place])
                legal(state, table, seats[place], now.masks[place])

        def recall_rows(hidden: Hidden, rows: Any, seats: Any, history: Any, lengths: Any) -> None:
            for place in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
                recall(hidden.logs[rows[place]], seats[place], history, lengths, place)

        # Link-time optimisation would fuse multiply-adds again.
        jit = cuda.jit if simulating() else cuda.jit(lto=False)
        self.start, self.step, self.show, self.sample = map(jit, (start, step, show, sample))
        self.play, self.look, self.recall = map(jit, (play, look, recall_rows))


cuda_kernels = cache(CudaKernels)
