"""`champion+search`: a network's policy proposes moves, and a value judges where they lead.

As in `search`, the candidates are played in the same imagined worlds and the worse half is dropped
in turns. A network is only fast on batches, so all the simulations of a phase step together.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.games import Games, Numbers
from ...envs.engine.view import View
from ...envs.errors import whole_number
from ..network import NetworkAgent
from ..networks import Network, ValueNetwork
from ..stochastic import StochasticAgent
from . import playouts
from .agent import MAX_SIMULATIONS
from .lookahead import Lookahead

GUIDED_SIMULATIONS = 256
#: The candidates in each phase. A move that the policy gives less than `LEAST_CHANCE` is none.
CANDIDATES, LEAST_CHANCE = (8, 4, 2), 1e-4
#: The gain in return that outweighs the policy's preferring another move by a factor of e.
TEMPERATURE = 0.005
#: How much moves usually differ in return. A gain that is measured less exactly counts for less.
USUAL_GAIN = 0.05
STATES_AT_ONCE = 2048

Table = NDArray[np.float64]


class GuidedSearchAgent(StochasticAgent):
    """Search guided by a network, the agent `champion+search`. It sees only its view.

    Args:
        network: Its policy proposes moves. Without a value head, simulations run to the game's end.
        simulations: Short games to play out for each decision.
        seed: Makes its luck repeatable.
        value_network: Judges the simulations in place of the value head, and takes their luck out.

    Example:
        >>> cardclash.load_agent("champion+search@64", "combat").simulations
        64
    """

    slow = True

    def __init__(
        self,
        network: Network,
        simulations: int = GUIDED_SIMULATIONS,
        seed: int | None = None,
        value_network: ValueNetwork | None = None,
    ) -> None:
        super().__init__(seed)
        self.network, self._policy = network, NetworkAgent(network)
        self.value_network = value_network
        self.simulations = whole_number("search's simulations", simulations, 1, MAX_SIMULATIONS)

    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        chances = self._policy.probabilities(views.select(slice(None)))
        priors = np.log(chances, out=np.full_like(chances, -np.inf), where=chances >= LEAST_CHANCE)
        favourites = chances.argmax(axis=1)
        # By game and action: the worlds played, and the sums of the gain and of its square.
        sums, merits = np.zeros((3, *chances.shape)), priors
        for count in CANDIDATES:
            alive = np.zeros(chances.shape, np.bool_)
            np.put_along_axis(alive, np.argsort(-merits, axis=1)[:, :count], True, axis=1)
            alive &= merits > -np.inf
            # The policy's favourite is the yardstick, so it is played even after it is dropped.
            played = alive | (np.arange(chances.shape[1]) == favourites[:, None])
            played[alive.sum(axis=1) < 2] = False
            worlds = max(self.simulations // (len(CANDIDATES) * count), 1)
            self._add_worlds(views, played, favourites, worlds, sums)
            merits = np.where(alive, priors + _trusted_gains(*sums) / TEMPERATURE, -np.inf)
        best = np.nan_to_num(merits.max(axis=1, keepdims=True), neginf=0)
        weights: Table = np.exp(merits - best)
        return weights

    def _add_worlds(
        self, views: View, played: NDArray[np.bool_], favourites: Numbers, worlds: int, sums: Table
    ) -> None:
        roots, widest = np.flatnonzero(played.any(axis=1)), played.sum(axis=1).max(initial=1)
        at_once = max(STATES_AT_ONCE // widest, 1)
        for start in range(0, len(roots) * worlds, at_once):
            world_roots = roots[
                np.arange(start, min(start + at_once, len(roots) * worlds)) // worlds
            ]
            world, action = np.nonzero(played[world_roots])
            root = world_roots[world]
            returns = self._simulate(views, world_roots, world, np.ascontiguousarray(action))
            gains = returns - returns[action == favourites[root]][world]
            for power, total in enumerate(sums):
                np.add.at(total, (root, action), gains**power)

    def _simulate(self, views: View, roots: Numbers, world: Numbers, actions: Numbers) -> Table:
        """Imagine a world for each of `roots`, and return what each action earns in its `world`."""
        setup, seats = views.setup, views.seats[roots][world]
        worlds = views.select(roots).sample_worlds(1, int(self.rng.integers(2**63)))
        games = Games.holding(setup, worlds.clone(world).records())
        start = playouts.Start(games, seats, actions, lambda: self.rng.random(len(roots))[world])
        if self.value_network:
            lookahead = Lookahead(self.value_network, self.rng)
            returns = playouts.without_luck(start, self.network, lookahead)
        else:
            returns = playouts.with_dice(start, self.network)
        return returns / setup.largest_stake


def _trusted_gains(worlds: Table, total: Table, squares: Table) -> Table:
    """The mean gains, shrunk towards 0 by their noise."""
    worlds = worlds.clip(1)
    noise = (squares + USUAL_GAIN**2) / worlds**2
    gains: Table = total / worlds * USUAL_GAIN**2 / (USUAL_GAIN**2 + noise)
    return gains
