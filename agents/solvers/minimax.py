"""Perfect play in a game that hides nothing, from the exact value of each action."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.games import Games
from ...envs.engine.seeds import spread_seeds
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ..stochastic import DeterministicAgent

ActionValues = Callable[[View], NDArray[np.float64]]
SAMPLED_DEALS = 20_000


class MinimaxAgent(DeterministicAgent):
    def __init__(self, action_values: ActionValues) -> None:
        self.action_values = action_values

    def choose(self, views: View) -> NDArray[np.int64]:
        best: NDArray[np.int64] = views.masks.argmax(axis=1)
        if (free := views.masks.sum(axis=1) > 1).any():
            values = self.action_values(views.select(free))
            best[free] = np.nan_to_num(values, nan=-1).argmax(axis=1)
        return best


def describe(setup: Setup, action_values: ActionValues) -> dict[str, Any]:
    """Each deal's value is exact. Where deals vary, their mean comes from a sample."""
    games = Games(setup, SAMPLED_DEALS)
    games.start(games.rows[:16], spread_seeds(0, 16))
    first = games.view(games.rows[:16], games.player[:16])
    if (first.observations == first.observations[0]).all():
        return {"player_0 wins": float(np.nanmax(action_values(first.single(0))))}
    games.start(games.rows, spread_seeds(0, SAMPLED_DEALS))
    values = np.nanmax(action_values(games.view(games.rows, games.player)), axis=1)
    return {
        "player_0 wins": float(values.mean()),
        "95% margin of that mean": float(1.96 * values.std(ddof=1) / np.sqrt(SAMPLED_DEALS)),
        "deals solved": SAMPLED_DEALS,
    }
