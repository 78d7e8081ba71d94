"""The CPU loops over many games.

`rows` lists the games to work on. Arrays that describe every game are indexed by `row`; those
that belong to one call are indexed by the place in `rows`.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..contract import Cells, Log, is_over
from ..contract.events import MAX_EVENTS_PER_MOVE
from ..contract.records import RecordCells
from .jit import Kernel, UncompiledKernel
from .moves import NO_ACTION, Moves, Results, forget_restarted, only_action, pay_leavers, showing
from .prefetch import prefetch
from .seeds import next_seed

States = RecordCells[Any]
Tables = RecordCells[Any]

RESUME = -2
ROWS_AHEAD = 2


class Kernels:
    def __init__(self, moves: Moves, observation: Any, build: Callable[..., Kernel]) -> None:
        begin, mark_legal, play = moves.begin, moves.mark_legal, moves.play
        show, conceal, imagine = showing(moves, observation), moves.conceal, moves.imagine

        def start(
            states: States,
            tables: Tables,
            logs: RecordCells[Log],
            blank: States,
            player: Cells,
            rows: Cells,
            seeds: Cells,
        ) -> None:
            for place in range(len(rows)):
                row = rows[place]
                states[row] = blank[0]
                begin(states[row], tables[0], seeds[place], logs[0])
                player[row] = states[row].player

        def advance(
            states: States,
            tables: Tables,
            logs: RecordCells[Log],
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
                        play(state, table, action, log)
                    action = NO_ACTION
                    if automatic[row] >> state.player & 1 and log.count <= MAX_EVENTS_PER_MOVE:
                        mark_legal(state, table, state.player, spare_mask)
                        action = only_action(spare_mask)
                player[row] = state.player
                settled += state.losers != losers or is_over(state)
            return settled

        def settle(states: States, tables: Tables, rows: Cells, results: Results) -> None:
            for row in rows:
                pay_leavers(states[row], tables[0], row, results)

        def renew(
            states: States,
            tables: Tables,
            logs: RecordCells[Log],
            blank: States,
            player: Cells,
            seeds: Cells,
            rows: Cells,
            results: Results,
        ) -> None:
            for row in rows:
                forget_restarted(row, results)
                pay_leavers(states[row], tables[0], row, results)
                if is_over(states[row]):
                    seeds[row] = next_seed(seeds[row])
                    states[row] = blank[0]
                    begin(states[row], tables[0], seeds[row], logs[0])
                    player[row] = states[row].player

        def look(
            states: States,
            tables: Tables,
            rows: Cells,
            seats: Cells,
            fields: RecordCells[Any],
            observations: Cells,
            masks: Cells,
        ) -> None:
            """`fields` and `observations` are the same memory, by name and by position."""
            table = tables[0]
            for place in range(len(rows)):
                prefetch(observations, place + 1)
                state, seat = states[rows[place]], seats[place]
                show(state, table, seat, fields[place], observations[place])
                mark_legal(state, table, seat, masks[place])

        def redact(states: States, tables: Tables, seats: Cells) -> None:
            for row in range(len(states)):
                conceal(states[row], tables[0], seats[row])

        def redeal(states: States, tables: Tables, seats: Cells, seeds: Cells) -> None:
            for row in range(len(states)):
                imagine(states[row], tables[0], seats[row], seeds[row])

        self.start, self.advance, self.settle = build(start), build(advance), build(settle)
        self.renew = build(renew)
        self.look, self.redact, self.redeal = build(look), build(redact), build(redeal)


@cache
def kernels_of(moves: Moves, name: str, compiled: bool, *records: Any) -> Kernels:
    """`records` are the classes of the observation, the state and the table."""
    if compiled:
        return Kernels(moves, records[0], partial(Kernel, about=f"the rules of {name}"))
    return Kernels(moves, records[0], lambda loop: UncompiledKernel(loop, Log, *records))
