"""Short games between copies of a policy, which tell guided search what a move is worth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.games import Games, Numbers
from ..networks import Network
from ..stochastic import masked_softmax, sample
from .lookahead import Lookahead, Values

#: A playout asks the critic at this decision of one's own after the move. Sooner, the critic's own
#: errors outweigh the difference between two moves.
CRITIC_DEPTH = 4
#: The same for a value network, in moves by anybody, and the moves after which it asks in any case.
VALUE_DEPTH, LONGEST = 6, 64


class Start(NamedTuple):
    """By playout: its game, the seat that it is played for, and that seat's first move."""

    games: Games
    seats: Numbers
    actions: Numbers
    #: Gives each playout a new number from 0 to 1. Those in one imagined world get the same.
    luck: Callable[[], NDArray[np.float64]]


def _policy_moves(policy: Network, games: Games, rows: Numbers, uniforms: Values) -> Numbers:
    observations, masks = games.observe(rows, games.player[rows])
    return sample(masked_softmax(policy(observations, masks), masks), uniforms)[0]


def with_dice(start: Start, policy: Network) -> Values:
    """Roll the dice, and ask the policy's own critic. Without one, play to the end."""
    games, seats, actions, luck = start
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
        actions = _policy_moves(policy, games, rows, luck()[rows])
    return returns


def without_luck(start: Start, policy: Network, lookahead: Lookahead) -> Values:
    """Follow one outcome of each move, but take off what it is worth beyond their mean.

    A draft is played to its end, since a value network judges whole teams far better.
    """
    games, seats, actions, luck = start
    game, returns = games.setup.game, np.zeros(len(seats))
    rows = playouts = games.rows
    for moves in range(1, LONGEST + 1):
        after, source, chance = lookahead.outcomes(games, rows, actions)
        counts, own = np.bincount(source), seats[playouts]
        drawn = _one_of_each(counts, chance, luck()[playouts])
        ends = np.full(len(rows), moves >= VALUE_DEPTH)
        if game.drafting and VALUE_DEPTH <= moves < LONGEST:
            ends &= ~game.drafting(after.states)[drawn]
        ends |= after.out[drawn, own]
        needed = np.flatnonzero(((counts > 1) | ends)[source])
        values = np.zeros(len(source))
        values[needed] = lookahead.values(after, needed, own[source[needed]])
        returns[playouts] += np.bincount(source, chance * values) - ~ends * values[drawn]
        games, rows, playouts = after, drawn[~ends], playouts[~ends]
        if not len(rows):
            break
        actions = _policy_moves(policy, games, rows, luck()[playouts])
    return returns


def _one_of_each(counts: Numbers, chance: Values, uniforms: Values) -> Numbers:
    """The chances come in runs of these lengths, each of which sums to 1."""
    stops = counts.cumsum()
    drawn = chance.cumsum().searchsorted(np.arange(len(counts)) + uniforms)
    return drawn.clip(stops - counts, stops - 1)
