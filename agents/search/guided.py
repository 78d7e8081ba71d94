"""`champion+search`: a network's policy proposes moves, and a value judges where they lead.

As in `search`, the candidates are played in the same determinizations and the worse half is dropped
in turns. A network is only fast on batches, so all the simulations of a phase step together.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.games import Games, Numbers
from ...envs.engine.view import View
from ...envs.errors import whole_number
from ..network import NetworkAgent
from ..networks import Network, ValueNetwork
from ..stochastic import StochasticAgent, Weights, masked_softmax, sample
from .ismcts import MAX_SIMULATIONS
from .lookahead import Lookahead, Values

GUIDED_SIMULATIONS = 256
#: The candidates in each phase. A move that the policy gives less than `LEAST_CHANCE` is none.
CANDIDATES, LEAST_CHANCE = (8, 4, 2), 1e-4
#: The gain in return that outweighs the policy's preferring another move by a factor of e.
TEMPERATURE = 0.005
#: How much moves usually differ in return. A gain that is measured less exactly counts for less.
USUAL_GAIN = 0.05
STATES_AT_ONCE = 2048
#: A playout asks the critic at this decision of one's own after the move. Sooner, the critic's own
#: errors outweigh the difference between two moves.
CRITIC_DEPTH = 4
#: The same for a value network, in moves by anybody, and the moves after which it asks in any case.
VALUE_DEPTH, LONGEST = 6, 64

#: Gives each playout a new number from 0 to 1. Those in one determinization get the same.
Uniforms = Callable[[], Values]
#: From some games' rows, the searcher's seat in each and a number from 0 to 1, to their next moves.
Mover = Callable[[Games, Numbers, Numbers, Values], Numbers]


class GuidedSearchAgent(StochasticAgent):
    """Search guided by a network, the agent `champion+search`. It sees only its view.

    Args:
        network: Its policy proposes moves. Without a value head, simulations run to the game's end.
        value_network: Judges the simulations in place of the value head, and takes their luck out.
        simulations: Short games to play out for each decision.
    """

    slow = True
    #: The moves, by anybody, after which the value network judges a simulation.
    depth = VALUE_DEPTH

    def __init__(
        self,
        network: Network,
        value_network: ValueNetwork | None = None,
        simulations: int = GUIDED_SIMULATIONS,
    ) -> None:
        super().__init__()
        self.network, self._policy = network, NetworkAgent(network)
        self.value_network = value_network
        self.simulations = whole_number("search's simulations", simulations, 1, MAX_SIMULATIONS)

    def weigh(self, views: View) -> Weights:
        merits = self._merits(views)
        return masked_softmax(merits, merits > -np.inf)

    def _merits(self, views: View) -> Values:
        """By game and action: the policy's logit plus the move's gain, or -inf if it is out."""
        chances = self._policy.probabilities(views.select(slice(None)))
        priors = np.log(chances, out=np.full_like(chances, -np.inf), where=chances >= LEAST_CHANCE)
        favourites = chances.argmax(axis=1)
        # By game and action: the worlds played, and the sums of the gain and of its square.
        sums = np.zeros((3, *chances.shape))
        merits: Values = priors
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
        return merits

    def _add_worlds(
        self, views: View, played: NDArray[np.bool_], favourites: Numbers, worlds: int, sums: Values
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

    def _simulate(self, views: View, roots: Numbers, world: Numbers, actions: Numbers) -> Values:
        """Imagine a world for each of `roots`, and return what each action earns in its `world`."""
        setup, seats = views.setup, views.seats[roots][world]
        games = Games.holding(setup, self._imagine(views, roots).take(world))

        def uniforms() -> Values:
            return self.rng.random(len(roots))[world]

        if self.value_network:
            lookahead = Lookahead(self.value_network, self.rng)
            returns = _without_luck(
                self._moves, games, seats, actions, uniforms, lookahead, self.depth
            )
        else:
            returns = _with_dice(self._moves, games, seats, actions, uniforms, self.network)
        return returns / setup.largest_stake

    def _imagine(self, views: View, roots: Numbers) -> NDArray[np.void]:
        """A world for each of `roots`."""
        return views.select(roots).sample_worlds(1, int(self.rng.integers(2**63))).records()

    def _moves(self, games: Games, rows: Numbers, seats: Numbers, uniforms: Values) -> Numbers:
        """It imagines that everybody plays by its own policy."""
        return policy_moves(self.network, games, rows, uniforms)


def _trusted_gains(worlds: Values, total: Values, squares: Values) -> Values:
    """The mean gains, shrunk towards 0 by their noise."""
    worlds = worlds.clip(1)
    noise = (squares + USUAL_GAIN**2) / worlds**2
    gains: Values = total / worlds * USUAL_GAIN**2 / (USUAL_GAIN**2 + noise)
    return gains


def policy_moves(
    policy: Network, games: Games, rows: Numbers, uniforms: Values, greedy: bool = False
) -> Numbers:
    observations, masks = games.observe(rows, games.player[rows])
    return sample(masked_softmax(policy(observations, masks), masks, greedy), uniforms)[0]


def _with_dice(
    move: Mover, games: Games, seats: Numbers, actions: Numbers, uniforms: Uniforms, policy: Network
) -> Values:
    """Roll the dice, and ask the policy's own critic. Without one, play to the end."""
    games.automatic[:] = 0xFF
    rows, returns, decisions = games.rows, np.zeros(len(seats)), np.zeros(len(seats), np.int64)
    while len(rows):
        games.advance(rows, actions)
        games.settle(rows)
        left = games.out[rows, seats[rows]]
        returns[rows[left]] = games.rewards[rows[left], seats[rows[left]]]
        rows = rows[~left]
        # The critic has only ever seen positions in which its own seat is to move.
        decisions[rows] += games.player[rows] == seats[rows]
        if policy.has_value:
            is_deep = decisions[rows] == CRITIC_DEPTH
            leaves, rows = rows[is_deep], rows[~is_deep]
            returns[leaves] = policy.values(games.observe(leaves, seats[leaves])[0])
        actions = move(games, rows, seats[rows], uniforms()[rows])
    return returns


def _without_luck(
    move: Mover,
    games: Games,
    seats: Numbers,
    actions: Numbers,
    uniforms: Uniforms,
    lookahead: Lookahead,
    depth: int,
) -> Values:
    """Follow one outcome of each move, but take off what it is worth beyond their mean.

    A draft is played to its end, since a value network judges whole teams far better.
    """
    game, returns = games.setup.game, np.zeros(len(seats))
    rows = playouts = games.rows
    for moves in range(1, LONGEST + 1):
        after, source, chance = lookahead.outcomes(games, rows, actions)
        counts, own = np.bincount(source), seats[playouts]
        drawn = _one_of_each(counts, chance, uniforms()[playouts])
        ends = np.full(len(rows), moves >= depth)
        if game.drafting and depth <= moves < LONGEST:
            ends &= ~game.drafting(after.states)[drawn]
        ends |= after.out[drawn, own]
        needed = np.flatnonzero(((counts > 1) | ends)[source])
        values = np.zeros(len(source))
        values[needed] = lookahead.values(after, needed, own[source[needed]])
        returns[playouts] += np.bincount(source, chance * values) - ~ends * values[drawn]
        games, rows, playouts = after, drawn[~ends], playouts[~ends]
        if not len(rows):
            break
        actions = move(games, rows, seats[playouts], uniforms()[playouts])
    return returns


def _one_of_each(counts: Numbers, chance: Values, uniforms: Values) -> Numbers:
    """The chances come in runs of these lengths, each of which sums to 1."""
    stops = counts.cumsum()
    drawn = chance.cumsum().searchsorted(np.arange(len(counts)) + uniforms)
    return drawn.clip(stops - counts, stops - 1)
