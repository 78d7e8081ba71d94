"""The compiled search loop."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ...envs.contract import Cells, GameState, below, is_over, rule
from ...envs.contract.chance import scramble, uint64
from ...envs.contract.state import payoff
from ...envs.engine.jit import Kernel
from ...envs.engine.moves import NO_ACTION, Moves, only_action
from ..heuristics import Heuristic
from .root import drop_worst, final_choice, record_world
from .tree import EMPTY, find_slot, key_of, select

NODE, ACTION, MOVER = range(3)  # The columns of a simulation's path.
NO_HORIZON = 2**31


@rule
def random_action(state: GameState, table: Any, notes: Any, mask: Cells) -> int:
    """The stand-in for a heuristic. It draws on the imagined world's generator."""
    skip = below(state, mask.sum())
    action = 0
    while skip >= mask[action]:
        skip -= mask[action]
        action += 1
    return action


@rule
def as_it_stands(state: GameState, table: Any, notes: Any, seat: int) -> float:
    return payoff(state, table, seat)


@cache
def search_kernel(moves: Moves, heuristic: Heuristic | None, name: str) -> Kernel:
    mark_legal, play, conceal, imagine = moves.mark_legal, moves.play, moves.conceal, moves.imagine
    trusted = heuristic is not None
    advise = heuristic.choose if heuristic else random_action
    estimate: Callable[[Any, Any, Any, int], float] = as_it_stands
    horizon = NO_HORIZON
    if heuristic and heuristic.estimate:
        horizon, estimate = heuristic.horizon, heuristic.estimate

    @rule
    def result(state: GameState, table: Any, notes: Any, seat: int) -> float:
        if is_over(state):
            return payoff(state, table, seat)
        return estimate(state, table, notes, seat)

    @rule
    def simulate(action: int, table: Any, notes: Any, log: Any, room: Any, nodes: int) -> int:
        """Play `action` in `states[0]` and go on. Returns the new count of nodes."""
        states, spare_words, mask, path, keys, node_at, visits, totals = room
        state, depth, in_tree = states[0], 0, True
        while True:
            play(state, table, action, log)
            if is_over(state) or state.steps >= horizon:
                break
            mark_legal(state, table, state.player, mask)
            action = only_action(mask)
            if action != NO_ACTION:
                continue
            action = advise(state, table, notes, mask)
            if not in_tree:
                continue
            states[1] = state
            conceal(states[1], table, state.player)
            key = key_of(spare_words)
            slot = find_slot(keys, key)
            in_tree = keys[slot] == key
            if not in_tree and nodes < len(visits):
                keys[slot], node_at[slot] = key, nodes
                for each in range(len(mask)):
                    visits[nodes, each] = totals[nodes, each] = 0
                nodes += 1
            if keys[slot] == key:
                node = node_at[slot]
                action = select(visits[node], totals[node], mask, action, trusted)
                path[depth, NODE], path[depth, ACTION] = node, action
                path[depth, MOVER] = state.player
                depth += 1
                in_tree = in_tree and depth < len(path)
        for step in range(depth):
            node, taken = path[step, NODE], path[step, ACTION]
            visits[node, taken] += 1
            totals[node, taken] += result(state, table, notes, path[step, MOVER])
        return nodes

    def search(
        roots: Any,
        tables: Any,
        notes: Any,
        logs: Any,
        masks: Any,
        advice: Any,
        seeds: Any,
        simulations: int,
        candidates: Any,
        room: Any,
        actions: Any,
    ) -> None:
        table, states, keys = tables[0], room[0], room[4]
        for row in range(len(roots)):
            seat, yardstick = roots[row].player, advice[row]
            for slot in range(len(keys)):
                keys[slot] = EMPTY
            alive = 0
            for action in range(len(candidates)):
                candidate = candidates[action]
                candidate.alive = masks[row, action] != 0
                candidate.gain = candidate.squared_gain = 0
                alive += candidate.alive
            phases = 1
            while 2**phases < alive:
                phases += 1
            left, nodes, luck = simulations, 0, uint64(seeds[row])
            for phases_left in range(phases, 0, -1):
                for _ in range(max(left // phases_left // alive, left >= alive)):
                    luck = scramble(luck + uint64(1))
                    states[2] = roots[row]
                    imagine(states[2], table, seat, int(luck >> uint64(1)))
                    for action in range(len(candidates)):
                        if candidates[action].alive:
                            states[0] = states[2]
                            nodes = simulate(action, table, notes[0], logs[0], room, nodes)
                            candidates[action].result = result(states[0], table, notes[0], seat)
                    record_world(candidates, yardstick)
                    left -= alive
                for _ in range(alive - max((alive + 1) // 2, 2)):
                    drop_worst(candidates, yardstick)
                    alive -= 1
            actions[row] = final_choice(candidates, yardstick, trusted)

    return Kernel(search, about=f"search for {name}")
