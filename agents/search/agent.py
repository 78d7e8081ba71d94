"""The `search` agent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.actions import sample_legal
from ...envs.engine.history import History
from ...envs.engine.setup import Setup
from ...envs.engine.threads import in_parallel
from ...envs.engine.view import View
from ...envs.errors import CardclashError, whole_number
from ..heuristics import HeuristicAgent, NoNotes, find_heuristic
from ..heuristics.agent import notes_for
from ..stochastic import SeededAgent
from .kernel import search_kernel
from .root import Candidate

DEFAULT_SIMULATIONS = 1_000
MAX_SIMULATIONS = 10_000_000
MAX_NODES, MAX_DEPTH = 2**16, 64
SIMULATIONS_PER_CALL = 20_000  # A kernel cannot be interrupted, so keep each call short.


class SearchAgent(SeededAgent):
    """Sees only redacted views: every simulation starts from a fresh redeal of the blanks."""

    slow = True

    def __init__(self, simulations: int = DEFAULT_SIMULATIONS, seed: int | None = None) -> None:
        super().__init__(seed)
        self.simulations = whole_number("search's simulations", simulations, 1, MAX_SIMULATIONS)

    def choose(self, views: View) -> NDArray[np.int64]:
        setup, heuristic = views.setup, find_heuristic(views.setup.game)
        if not setup.compiled:
            raise CardclashError("search runs only on compiled rules")
        if heuristic:
            actions, notes = HeuristicAgent(heuristic).choose(views), notes_for(heuristic, setup)[1]
        else:
            actions, notes = sample_legal(views.masks, self.generator), NoNotes.blank().to_array()
        free = np.flatnonzero(views.masks.sum(axis=1) > 1)
        roots, masks, advice = views.states.take(free), views.masks[free], actions[free]
        seeds, chosen = self.generator.integers(2**63, size=len(free)), advice.copy()
        kernel = search_kernel(setup.moves, heuristic, setup.game.name)
        fixed = (setup.tables, notes, History(recording=False).logs)

        def search_slice(part: slice) -> None:
            candidates = np.zeros(len(setup.action_names), Candidate.dtype)
            given = (masks[part], advice[part], seeds[part], self.simulations)
            kernel.run(roots[part], *fixed, *given, candidates, self._room(setup), chosen[part])

        in_parallel(search_slice, len(free), 1, SIMULATIONS_PER_CALL // self.simulations + 1)
        actions[free] = chosen
        return actions

    def _room(self, setup: Setup) -> tuple[Any, ...]:
        """One thread's working memory, in the order that the kernel unpacks it."""
        nodes, actions = min(self.simulations, MAX_NODES), len(setup.action_names)
        slots = 2 << nodes.bit_length()
        states = np.zeros(3, setup.game.state.dtype)  # The simulation, a spare, and its world.
        return (
            states,
            np.frombuffer(states[1:2], np.uint64),
            np.zeros(actions, np.int8),
            np.zeros((MAX_DEPTH, 3), np.int64),
            np.zeros(slots, np.uint64),
            np.zeros(slots, np.int64),
            np.empty((nodes, actions), np.int32),
            np.empty((nodes, actions), np.float32),
        )
