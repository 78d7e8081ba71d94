"""The compiled search loop."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...envs.contract import Cells, GameState, below, is_over, rule
from ...envs.contract.chance import scramble, uint64
from ...envs.engine.compile.jit import Kernel
from ...envs.engine.compile.moves import NO_ACTION, Moves, only_action, seed_state
from ...envs.engine.setup import Setup
from ..heuristics import Heuristic
from .root import Candidate, drop_worst, final_choice, record_world
from .tree import EMPTY, find_slot, key_of, select

NODE, ACTION, MOVER = range(3)  # The columns of a simulation's path.
NO_HORIZON = 2**31
MAX_NODES, MAX_DEPTH = 2**16, 64


class Workspace(NamedTuple):
    """One thread's working memory. A kernel cannot allocate its own."""

    #: One state: the simulation in progress.
    simulation: Any
    #: One state: that simulation as its mover sees it. `seen_words` is the same memory.
    seen: Any
    seen_words: Any
    mask: Any
    #: The nodes that the simulation has passed.
    path: Any
    #: The hash table from what a mover sees to its node.
    keys: Any
    node_at: Any
    #: By node and action.
    visits: Any
    totals: Any
    #: By action at the root.
    candidates: Any


def new_workspace(setup: Setup, simulations: int) -> Workspace:
    nodes, actions = min(simulations, MAX_NODES), len(setup.action_names)
    slots, seen = 2 << nodes.bit_length(), np.zeros(1, setup.game.state.dtype)
    return Workspace(
        simulation=np.zeros_like(seen),
        seen=seen,
        seen_words=np.frombuffer(seen, np.uint64),
        mask=np.zeros(actions, np.int8),
        path=np.zeros((MAX_DEPTH, 3), np.int64),
        keys=np.zeros(slots, np.uint64),
        node_at=np.zeros(slots, np.int64),
        visits=np.empty((nodes, actions), np.int32),
        totals=np.empty((nodes, actions), np.float32),
        candidates=np.zeros(actions, Candidate.dtype),
    )


@rule
def random_action(state: GameState, table: Any, notes: Any, mask: Cells) -> int:
    """The stand-in for a heuristic. It draws on the imagined world's generator."""
    skip = below(state, mask.sum())
    action = 0
    while skip >= mask[action]:
        skip -= mask[action]
        action += 1
    return action


@cache
def search_kernel(moves: Moves, heuristic: Heuristic | None, name: str) -> Kernel:
    legal, apply, redact, payoff = moves.legal, moves.apply, moves.redact, moves.payoff

    @rule
    def as_it_stands(state: GameState, table: Any, notes: Any, seat: int) -> float:
        return float(payoff(state, table, seat))

    trusted = heuristic is not None
    advise = heuristic.choose if heuristic else random_action
    estimate: Callable[[Any, Any, Any, int], float] = as_it_stands
    horizon = NO_HORIZON
    if heuristic and heuristic.estimate:
        horizon, estimate = heuristic.horizon, heuristic.estimate

    @rule
    def result(state: GameState, table: Any, notes: Any, seat: int) -> float:
        if is_over(state):
            return float(payoff(state, table, seat))
        return estimate(state, table, notes, seat)

    @rule
    def simulate(
        action: int, table: Any, notes: Any, log: Any, stake: float, work: Workspace, nodes: int
    ) -> int:
        """Play `action` in `work.simulation` and go on. Returns the new count of nodes."""
        state, mask, path = work.simulation[0], work.mask, work.path
        keys, visits, totals = work.keys, work.visits, work.totals
        depth, in_tree = 0, True
        while True:
            apply(state, table, action, log)
            if is_over(state) or state.steps >= horizon:
                break
            legal(state, table, state.player, mask)
            action = only_action(mask)
            if action != NO_ACTION:
                continue
            action = advise(state, table, notes, mask)
            if not in_tree:
                continue
            work.seen[0] = state
            redact(work.seen[0], table, state.player)
            key = key_of(work.seen_words)
            slot = find_slot(keys, key)
            in_tree = keys[slot] == key
            if not in_tree and nodes < len(visits):
                keys[slot], work.node_at[slot] = key, nodes
                for each in range(len(mask)):
                    visits[nodes, each] = totals[nodes, each] = 0
                nodes += 1
            if keys[slot] == key:
                node = work.node_at[slot]
                action = select(visits[node], totals[node], mask, action, trusted)
                path[depth, NODE], path[depth, ACTION] = node, action
                path[depth, MOVER] = state.player
                depth += 1
                in_tree = in_tree and depth < len(path)
        for step in range(depth):
            node, taken = path[step, NODE], path[step, ACTION]
            visits[node, taken] += 1
            totals[node, taken] += result(state, table, notes, path[step, MOVER]) / stake
        return nodes

    def search(
        worlds: Any,
        tables: Any,
        notes: Any,
        logs: Any,
        masks: Any,
        advice: Any,
        simulations: int,
        stake: float,
        work: Workspace,
        actions: Any,
    ) -> None:
        """`worlds` is by root and world. `stake` is the most that a seat can win or lose."""
        table, candidates, state = tables[0], work.candidates, work.simulation[0]
        for row in range(len(worlds)):
            seat, yardstick = worlds[row, 0].player, advice[row]
            for slot in range(len(work.keys)):
                work.keys[slot] = EMPTY
            alive = 0
            for action in range(len(candidates)):
                candidate = candidates[action]
                candidate.alive = masks[row, action] != 0
                candidate.gain = candidate.squared_gain = 0
                alive += candidate.alive
            phases = 1
            while 2**phases < alive:
                phases += 1
            left, nodes, used = simulations, 0, 0
            for phases_left in range(phases, 0, -1):
                for _ in range(max(left // phases_left // alive, int(left >= alive))):
                    world = worlds[row, used % worlds.shape[1]]
                    if used >= worlds.shape[1]:  # The same cards again, with other dice.
                        seed_state(world, int(scramble(uint64(world.seed)) >> uint64(1)))
                    used += 1
                    for action in range(len(candidates)):
                        if candidates[action].alive:
                            work.simulation[0] = world
                            nodes = simulate(action, table, notes[0], logs[0], stake, work, nodes)
                            candidates[action].result = result(state, table, notes[0], seat)
                    record_world(candidates, yardstick)
                    left -= alive
                for _ in range(alive - max((alive + 1) // 2, 2)):
                    drop_worst(candidates, yardstick)
                    alive -= 1
            actions[row] = final_choice(candidates, yardstick, trusted)

    return Kernel(search, about=f"search for {name}")
