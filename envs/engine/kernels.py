"""The CPU loops over many games.

`rows` lists the games to work on. Arrays that describe every game are indexed by `row`; those
that belong to one call are indexed by the place in `rows`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from ..contract import Cells, Log, Record, has_lost, is_over
from ..contract.records import RecordCells
from ..contract.state import Status, payoff
from .jit import Kernel, UncompiledKernel
from .moves import NO_ACTION, Moves, only_action

States = RecordCells[Any]
Tables = RecordCells[Any]


class Kernels:
    def __init__(self, moves: Moves, build: Callable[[Callable[..., Any]], Kernel]) -> None:
        begin, mark_legal, play = moves.begin, moves.mark_legal, moves.play
        observe, conceal, imagine = moves.observe, moves.conceal, moves.imagine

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

            Returns the number of games in which somebody lost or that ended.
            """
            table, log = tables[0], logs[0]
            settled = 0
            for place in range(len(rows)):
                row = rows[place]
                state, action = states[row], actions[place]
                if is_over(state):
                    continue
                losers = state.losers
                while action != NO_ACTION:
                    play(state, table, action, log)
                    action = NO_ACTION
                    if automatic[row] >> state.player & 1:
                        mark_legal(state, table, state.player, spare_mask)
                        action = only_action(spare_mask)
                player[row] = state.player
                settled += state.losers != losers or is_over(state)
            return settled

        def settle(
            states: States,
            tables: Tables,
            rows: Cells,
            rewards: Cells,
            out: Cells,
            terminated: Cells,
            truncated: Cells,
        ) -> None:
            """Pay each seat that has left its game and is not yet marked in `out`."""
            table = tables[0]
            for row in rows:
                state = states[row]
                terminated[row] = state.status == Status.FINISHED
                truncated[row] = state.status == Status.TRUNCATED
                for seat in range(table.players):
                    leaves = is_over(state) or has_lost(state, seat)
                    paid = out[row, seat]
                    rewards[row, seat] = payoff(state, table, seat) if leaves and not paid else 0
                    out[row, seat] = leaves

        def look(
            states: States,
            tables: Tables,
            scale: Cells,
            rows: Cells,
            seats: Cells,
            fields: RecordCells[Any],
            observations: Cells,
            masks: Cells,
        ) -> None:
            """`fields` and `observations` are the same memory, by name and by position."""
            table = tables[0]
            for place in range(len(rows)):
                state, seat, observation = states[rows[place]], seats[place], observations[place]
                for column in range(len(observation)):
                    observation[column] = 0
                observe(state, table, seat, fields[place])
                for column in range(len(scale)):
                    observation[column] *= scale[column]
                mark_legal(state, table, seat, masks[place])

        def redact(states: States, tables: Tables, seats: Cells) -> None:
            for row in range(len(states)):
                conceal(states[row], tables[0], seats[row])

        def redeal(states: States, tables: Tables, seats: Cells, seeds: Cells) -> None:
            for row in range(len(states)):
                imagine(states[row], tables[0], seats[row], seeds[row])

        self.start, self.advance, self.settle = build(start), build(advance), build(settle)
        self.look, self.redact, self.redeal = build(look), build(redact), build(redeal)


@cache
def kernels_of(moves: Moves, name: str, compiled: bool, *records: type[Record]) -> Kernels:
    if compiled:
        return Kernels(moves, lambda loop: Kernel(loop, about=f"the rules of {name}"))
    return Kernels(moves, lambda loop: UncompiledKernel(loop, Log, *records))
