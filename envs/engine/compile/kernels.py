"""The CPU loops over many games.

`rows` lists the games to work on. Arrays that describe every game are indexed by `row`; those
that belong to one call are indexed by the place in `rows`.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ...contract import Cells, Log, is_over, rule
from ...contract.chance import scripted, uint64
from ...contract.records import RecordCells
from ..seeds import next_seed
from .chance_kernels import ChanceKernels
from .jit import Kernel, UncompiledKernel
from .logs import log_rules, recall
from .moves import NO_ACTION, Dynamics, Results, only_action, settling, whole_observation
from .prefetch import prefetch
from .worker_pool import sharing

States = RecordCells[Any]
Tables = RecordCells[Any]
Logs = RecordCells[Log]

RESUME = -2
ROWS_AHEAD = 2
#: In bytes. The processor fetches shorter rows ahead by itself.
LARGE_OBSERVATION = 512


class Stepped(NamedTuple):
    """A batch's arrays. Its user holds those from `results` on, so no kernel trusts them."""

    states: Any
    tables: Any
    logs: Any
    blank: Any
    actions: Any
    restart: bool
    masks: Any
    results: Results
    observations: Any
    #: `observations`, by name.
    fields: Any
    shown_masks: Any
    player: Any
    seeds: Any


class Kernels:
    def __init__(
        self,
        dynamics: Dynamics,
        players: int,
        observation: Any,
        log_type: type,
        build: Callable[..., Kernel],
    ) -> None:
        reset, legal, apply = dynamics.reset, dynamics.legal, dynamics.apply
        redact, redeal, reseed = dynamics.redact, dynamics.redeal, dynamics.reseed
        settle, observe = settling(dynamics, players), whole_observation(dynamics, observation)
        width, is_large = dynamics.actions, observation.dtype.itemsize > LARGE_OBSERVATION
        log_step, has_room, forget, prefetch_log = log_rules(log_type)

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
                forget(logs[row * log_step])
                reset(states[row], tables[0], seeds[place], logs[row * log_step])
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
            table, settled = tables[0], 0
            for place in range(len(rows)):
                row = rows[place]
                prefetch(states, row + ROWS_AHEAD)
                state, action, log = states[row], actions[place], logs[row * log_step]
                if is_over(state):
                    continue
                losers = state.losers
                while action != NO_ACTION:
                    if action != RESUME:
                        apply(state, table, action, log)
                    action = NO_ACTION
                    if automatic[row] >> state.player & 1 and has_room(log):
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

        def recall_rows(
            logs: Logs, rows: Cells, seats: Cells, history: Cells, lengths: Cells
        ) -> None:
            for place in range(len(rows)):
                recall(logs[rows[place]], seats[place], history, lengths, place)

        @rule
        def step_rows(batch: Stepped, first: int, stop: int) -> None:
            """A batch's whole step, for so few games that they stay in the cache."""
            states, table = batch.states, batch.tables[0]
            # Unsigned, so that indexing need not allow for negative rows.
            rows = range(uint64(first), uint64(stop))
            for row in rows:
                if is_large:
                    prefetch(states, int(row) + ROWS_AHEAD)
                prefetch_log(batch.logs, int(row))
                state, log = states[row], batch.logs[int(row) * log_step]
                if not is_over(state):
                    apply(state, table, batch.actions[row], log)
                settle(state, table, row, batch.results)
                if batch.restart and is_over(state):
                    seed = next_seed(state.seed)
                    states[row] = batch.blank[0]
                    forget(log)
                    reset(state, table, seed, log)
                    batch.results.paid[row] = 0
            for row in rows:
                if is_large:
                    prefetch(batch.observations, int(row) + 1)
                state = states[row]
                batch.player[row], batch.seeds[row] = state.player, state.seed
                observe(state, table, state.player, batch.fields[row], batch.observations[row])
                legal(state, table, state.player, batch.masks[row])
            for row in rows:
                for action in range(width):
                    batch.shown_masks[row, action] = batch.masks[row, action]

        def redact_rows(states: States, tables: Tables, seats: Cells) -> None:
            for row in range(len(states)):
                redact(states[row], tables[0], seats[row])

        def redeal_rows(states: States, tables: Tables, seats: Cells, seeds: Cells) -> None:
            for row in range(len(states)):
                redeal(states[row], tables[0], seats[row], seeds[row])

        def reseed_rows(states: States, tables: Tables, seeds: Cells) -> None:
            for row in range(len(states)):
                reseed(states[row], tables[0], seeds[row])

        self.reseed = build(reseed_rows)
        self.start, self.advance, self.settle = build(start), build(advance), build(settle_rows)
        self.look, self.step = build(look), build(sharing(step_rows))
        self.recall = build(recall_rows)
        self.redact, self.redeal = build(redact_rows), build(redeal_rows)
        self.chance = ChanceKernels(dynamics, build)


@cache
def kernels_of(
    dynamics: Dynamics, players: int, name: str, compiled: bool, *records: Any
) -> Kernels:
    """`records` are the classes of the observation, the log, the state and the table."""
    observation, log_type, state, _ = records
    parts = dynamics, players, observation, log_type
    if compiled:
        histories = "" if log_type is Log else " with a history"
        return Kernels(*parts, partial(Kernel, about=f"the rules of {name}{histories}"))
    return Kernels(*parts, lambda loop: UncompiledKernel(loop, *records, scripted(state)))
