"""Information-set Monte Carlo tree search: the agent `search`, and its compiled loop.

At the root, every candidate is played in the same determinizations, with the same cards and dice,
so that luck cancels in their differences. The worse half is dropped in turns (sequential halving).
The heuristic's move stays in as the yardstick, and is given up only for one that is clearly better.

Below it, a node of the tree stands for all that its mover knows, so no player in a simulation acts
on another's cards, and a choice may depend on dice that have already been rolled.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Bool, Cells, Float, GameState, Record, below, is_over, rule
from ...envs.contract.chance import scramble, uint64
from ...envs.contract.records import RecordCells
from ...envs.engine.actions import sample_legal
from ...envs.engine.compile.jit import Kernel
from ...envs.engine.compile.moves import NO_ACTION, Dynamics, only_action, seed_state
from ...envs.engine.games import EventLog
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError, whole_number
from ...envs.runtime.threads import in_parallel
from ..heuristics.agent import Heuristic, HeuristicAgent, NoNotes, find_heuristic, notes_for
from ..stochastic import SeededAgent

DEFAULT_SIMULATIONS = 1_000
MAX_SIMULATIONS = 10_000_000
MAX_WORLDS, LARGEST_GROUP = 16_384, 4
SIMULATIONS_PER_CALL = 20_000  # A kernel cannot be interrupted, so keep each call short.
NODE, ACTION, MOVER = range(3)  # The columns of a simulation's path.
NO_HORIZON = 2**31
MAX_NODES, MAX_DEPTH = 2**16, 64
EMPTY = 0
EXPLORATION = 1.0
ADVICE_PRIOR = 0.8
#: Standard errors by which a move must beat the heuristic's.
CAUTION = 1.0


class SearchAgent(SeededAgent):
    """The agent `search`, which plays out `simulations` games for each decision.

    It sees only its view: every simulation starts in one of `view.sample_worlds`.
    """

    slow = True

    def __init__(self, simulations: int = DEFAULT_SIMULATIONS) -> None:
        super().__init__()
        self.simulations = whole_number("search's simulations", simulations, 1, MAX_SIMULATIONS)

    @property
    def worlds(self) -> int:
        """How many determinizations it draws. Every one serves at least two candidates."""
        return min(self.simulations // 2 + 1, MAX_WORLDS)

    def choose(self, views: View) -> NDArray[np.int64]:
        setup, heuristic = views.setup, find_heuristic(views.setup.game)
        if not setup.compiled:
            raise CardclashError("search runs only on compiled rules")
        if heuristic:
            actions, notes = HeuristicAgent(heuristic).choose(views), notes_for(heuristic, setup)[1]
        else:
            actions, notes = sample_legal(views.masks, self.rng), NoNotes.blank().to_array()
        free = np.flatnonzero(views.masks.sum(axis=1) > 1)
        roots, advice = views.select(free), actions[free]
        seeds, chosen = self.rng.integers(2**63, size=len(free)), advice.copy()
        kernel = search_kernel(setup.dynamics, heuristic, setup.game.name)
        fixed = (setup.tables, notes, EventLog(recording=False).logs)
        count, stake = self.worlds, setup.largest_stake
        # Groups have a fixed size, so that the worlds do not depend on the number of threads.
        group = min(SIMULATIONS_PER_CALL // self.simulations + 1, LARGEST_GROUP)
        starts = range(0, len(free), group)

        def search_groups(which: slice) -> None:
            workspace = new_workspace(setup, self.simulations)
            for start in starts[which]:
                part = slice(start, start + group)
                worlds = roots.select(part).sample_worlds(count, seeds.item(start)).records()
                given = (roots.masks[part], advice[part], self.simulations, stake)
                kernel.run(worlds.reshape(-1, count), *fixed, *given, workspace, chosen[part])

        in_parallel(search_groups, len(starts), 1, 1)
        actions[free] = chosen
        return actions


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
    slots, seen = 2 << nodes.bit_length(), np.zeros(1, setup.state_type.dtype)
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


class Candidate(Record):
    alive = Bool()
    result = Float()
    #: Sums over the worlds of how much better than the yardstick it did, and of its square.
    gain = Float()
    squared_gain = Float()


@rule
def record_world(candidates: RecordCells[Candidate], yardstick: int) -> None:
    for action in range(len(candidates)):
        candidate = candidates[action]
        if candidate.alive:
            gain = candidate.result - candidates[yardstick].result
            candidate.gain += gain
            candidate.squared_gain += gain * gain


@rule
def drop_worst(candidates: RecordCells[Candidate], yardstick: int) -> None:
    worst = yardstick
    for action in range(len(candidates)):
        rival = candidates[action].alive and action != yardstick
        if rival and (worst == yardstick or candidates[action].gain <= candidates[worst].gain):
            worst = action
    candidates[worst].alive = False


@rule
def final_choice(candidates: RecordCells[Candidate], yardstick: int, trusted: bool) -> int:
    best, best_margin = yardstick, 0.0
    for action in range(len(candidates)):
        candidate = candidates[action]
        if candidate.alive:
            margin = candidate.gain - trusted * CAUTION * math.sqrt(candidate.squared_gain)
            if margin > best_margin:
                best, best_margin = action, margin
    return best


@rule
def key_of(words: Cells) -> int:
    key = uint64(0)
    for word in words:
        key = scramble(uint64(key + word + uint64(1)))
    return key | uint64(1)


@rule
def find_slot(keys: Cells, key: int) -> int:
    """Where `key` is or belongs. The table's size is a power of two, and it is never full."""
    slot = int(key >> uint64(40)) & len(keys) - 1
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = slot + 1 & len(keys) - 1
    return slot


@rule
def select(visits: Cells, totals: Cells, mask: Cells, advice: int, trusted: bool) -> int:
    """PUCT. The prior leans to `advice` if that comes from a heuristic, and is flat otherwise."""
    seen, total, choices = 0, 0.0, 0
    for action in range(len(mask)):
        seen += visits[action]
        total += totals[action]
        choices += mask[action]
    lean = ADVICE_PRIOR if trusted else 1e-6
    best, best_score = advice, -math.inf
    for action in range(len(mask)):
        if mask[action]:
            prior = (1 - lean) / choices + lean * (action == advice)
            # One imagined visit at the node's mean keeps a single result from deciding.
            mean = (totals[action] + total / max(seen, 1)) / (visits[action] + 1)
            score = mean + EXPLORATION * prior * math.sqrt(seen + 1) / (visits[action] + 1)
            if score > best_score:
                best, best_score = action, score
    return best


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
def search_kernel(dynamics: Dynamics, heuristic: Heuristic | None, name: str) -> Kernel:
    return Kernel(searching(dynamics, heuristic), about=f"search for {name}")


@cache
def searching(dynamics: Dynamics, heuristic: Heuristic | None) -> Callable[..., None]:
    legal, apply, redact, payoff = dynamics.legal, dynamics.apply, dynamics.redact, dynamics.payoff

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

    @rule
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

    return search
