"""The `search` agent."""

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.actions import sample_legal
from ...envs.engine.history import History
from ...envs.engine.view import View
from ...envs.errors import CardclashError, whole_number
from ...envs.runtime.threads import in_parallel
from ..heuristics import HeuristicAgent, NoNotes, find_heuristic
from ..heuristics.agent import notes_for
from ..stochastic import SeededAgent
from .kernel import new_workspace, search_kernel

DEFAULT_SIMULATIONS = 1_000
MAX_SIMULATIONS = 10_000_000
MAX_WORLDS, LARGEST_GROUP = 16_384, 4
SIMULATIONS_PER_CALL = 20_000  # A kernel cannot be interrupted, so keep each call short.


class SearchAgent(SeededAgent):
    """Information-set Monte Carlo tree search, the agent `search`.

    It sees only its view: every simulation starts in one of `view.sample_worlds`.

    Args:
        simulations: Games to play out for each decision.
        seed: Makes its luck repeatable.

    Example:
        >>> from cardclash.agents.search import SearchAgent
        >>> SearchAgent(simulations=200, seed=0).simulations
        200
    """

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
            actions, notes = sample_legal(views.masks, self.rng), NoNotes.blank().to_array()
        free = np.flatnonzero(views.masks.sum(axis=1) > 1)
        roots, advice = views.select(free), actions[free]
        seeds, chosen = self.rng.integers(2**63, size=len(free)), advice.copy()
        kernel = search_kernel(setup.moves, heuristic, setup.game.name)
        fixed = (setup.tables, notes, History(recording=False).logs)
        # Every world serves at least two candidates.
        count, stake = min(self.simulations // 2 + 1, MAX_WORLDS), setup.largest_stake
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
