"""The CPU loops over many games.

`rows` lists the games to work on. Arrays that describe every game are indexed by `row`; those
that belong to one call are indexed by the place in `rows`.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ..contract import Cells, Log, is_over
from ..contract.chance import scripted
from ..contract.events import MAX_EVENTS_PER_MOVE
from ..contract.records import RecordCells
from .chance_kernels import ChanceKernels
from .jit import Kernel, UncompiledKernel
from .moves import NO_ACTION, Moves, Results, only_action, whole_observation
from .prefetch import prefetch
from .seeds import next_seed

States = RecordCells[Any]
Tables = RecordCells[Any]
Logs = RecordCells[Log]

RESUME = -2
ROWS_AHEAD = 2


class Shown(NamedTuple):
    """What a batch shows of each game's next decision. Kernels only ever write to these."""

    #: `observations`, by name.
    fields: Any
    observations: Any
    masks: Any
    player: Any
    seeds: Any


class Kernels:
    def __init__(self, moves: Moves, observation: Any, build: Callable[..., Kernel]) -> None:
        reset, legal, apply, settle = moves.reset, moves.legal, moves.apply, moves.settle
        observe, redact, redeal = whole_observation(moves, observation), moves.redact, moves.redeal
        width = moves.actions

        def start(
            states: States,
            tables: Tables,
            logs: Logs,
            blank: States,
            player: Cells,
            rows: Cells,
            seeds: Cells,
        ) -> None:
            for place in range(len(rows)):
                row = rows[place]
                states[row] = blank[0]
                reset(states[row], tables[0], seeds[place], logs[0])
                player[row] = states[row].player

        def advance(
            states: States,
            tables: Tables,
            logs: Logs,
            player: Cells,
            rows: Cells,
            actions: Cells,
            automatic: Cells,
            spare_mask: Cells,
        ) -> int:
            """Play the actions, then any forced moves of the seats in each game's `automatic`.

            Returns the number of games in which somebody lost or that ended. Forced moves pause
            when the log may not hold another's events, and the action `RESUME` takes them up.
            """
            table, log = tables[0], logs[0]
            settled = 0
            for place in range(len(rows)):
                row = rows[place]
                prefetch(states, row + ROWS_AHEAD)
                state, action = states[row], actions[place]
                if is_over(state):
                    continue
                losers = state.losers
                while action != NO_ACTION:
                    if action != RESUME:
                        apply(state, table, action, log)
                    action = NO_ACTION
                    if automatic[row] >> state.player & 1 and log.count <= MAX_EVENTS_PER_MOVE:
                        legal(state, table, state.player, spare_mask)
                        action = only_action(spare_mask)
                player[row] = state.player
                settled += state.losers != losers or is_over(state)
            return settled

        def settle_rows(states: States, tables: Tables, rows: Cells, results: Results) -> None:
            for row in rows:
                settle(states[row], tables[0], row, results)

        def look(
            states: States,
            tables: Tables,
            rows: Cells,
            seats: Cells,
            fields: RecordCells[Any],
            observations: Cells,
            masks: Cells,
        ) -> None:
            table = tables[0]
            for place in range(len(rows)):
                prefetch(observations, place + 1)
                state, seat = states[rows[place]], seats[place]
                observe(state, table, seat, fields[place], observations[place])
                legal(state, table, seat, masks[place])

        def step(
            states: States,
            tables: Tables,
            logs: Logs,
            blank: States,
            masks: Cells,
            results: Results,
            shown: Shown,
            restart: bool,
            actions: Cells,
            first: int,
            stop: int,
        ) -> None:
            """A batch's whole step, a game at a time, so each state is fetched only once."""
            table, log = tables[0], logs[0]
            for row in range(first, stop):
                prefetch(states, row + ROWS_AHEAD)
                prefetch(shown.observations, row + 1)
                state = states[row]
                if not is_over(state):
                    apply(state, table, actions[row], log)
                settle(state, table, row, results)
                if restart and is_over(state):
                    seed = next_seed(state.seed)
                    states[row] = blank[0]
                    reset(state, table, seed, log)
                    results.paid[row] = 0
                shown.player[row], shown.seeds[row] = state.player, state.seed
                observe(state, table, state.player, shown.fields[row], shown.observations[row])
                legal(state, table, state.player, masks[row])
                for each in range(width):
                    shown.masks[row, each] = masks[row, each]

        def redact_rows(states: States, tables: Tables, seats: Cells) -> None:
            for row in range(len(states)):
                redact(states[row], tables[0], seats[row])

        def redeal_rows(states: States, tables: Tables, seats: Cells, seeds: Cells) -> None:
            for row in range(len(states)):
                redeal(states[row], tables[0], seats[row], seeds[row])

        self.start, self.advance, self.settle = build(start), build(advance), build(settle_rows)
        self.look, self.step = build(look), build(step)
        self.redact, self.redeal = build(redact_rows), build(redeal_rows)
        self.chance = ChanceKernels(moves, build)


@cache
def kernels_of(moves: Moves, name: str, compiled: bool, *records: Any) -> Kernels:
    """`records` are the classes of the observation, the state and the table."""
    observation, state, _ = records
    if compiled:
        return Kernels(moves, observation, partial(Kernel, about=f"the rules of {name}"))
    kinds = (Log, *records, scripted(state))
    return Kernels(moves, observation, lambda loop: UncompiledKernel(loop, *kinds))
