"""One round of Combat in sequence form, found by playing every deal with the real rules.

Players are roles here: 0 leads the round and 1 follows. Forced moves make no new sequence, which
keeps the linear programs small.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product
from math import comb, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...envs.combat import COMBAT
from ...envs.combat.options import CombatOptions
from ...envs.combat.state import KINDS, MAX_ROUND
from ...envs.engine.games import Games
from ...envs.engine.setup import Setup

Numbers = NDArray[np.int64]
Plan = NDArray[np.float64]  # For each sequence, the chance that its owner plays all of it.

_MULTIPLIERS = np.random.PCG64(0).random_raw(KINDS + MAX_ROUND + 1)


def information_keys(states: NDArray[np.void]) -> NDArray[np.uint64]:
    """A 64-bit hash of what the mover knows of the round: their hand and its history."""
    hands = states["hand"][np.arange(len(states)), states["player"]]
    known = np.column_stack([hands, states["history"], states["history_length"]])
    keys: NDArray[np.uint64] = known.astype(np.uint64) @ _MULTIPLIERS
    return keys


@dataclass(frozen=True)
class Choices:
    """One role's information sets with a choice, in order of depth. Sequence 0 is the empty one."""

    #: One true state in each set.
    states: NDArray[np.void]
    #: By set: the owner's sequence that leads to it.
    parents: Numbers
    #: By set and action: the sequence that this makes, or 0 where it is illegal.
    sequences: Numbers
    levels: list[slice]
    #: Counting those with one legal action too.
    information_sets: int

    @property
    def size(self) -> int:
        return int(self.sequences.max(initial=0)) + 1

    def plan(self, probabilities: NDArray[np.float64]) -> Plan:
        plan = np.ones(self.size)
        for level in self.levels:
            legal = self.sequences[level] > 0
            reach = plan[self.parents[level], None] * probabilities[level]
            plan[self.sequences[level][legal]] = reach[legal]
        return plan

    def probabilities(self, plan: Plan) -> NDArray[np.float64]:
        """Uniform in the sets that the plan itself avoids."""
        legal = self.sequences > 0
        weights = plan.clip(0)[self.sequences] * legal
        weights = np.where(weights.sum(axis=1, keepdims=True) > 1e-12, weights, legal)
        shares: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def best_plan(self, gains: NDArray[np.float64]) -> Plan:
        """The plan with the greatest `gains @ plan`, by backward induction."""
        gains, best = gains.copy(), np.zeros(self.sequences.shape)
        for level in reversed(self.levels):
            sequences = self.sequences[level]
            options = np.where(sequences > 0, gains[sequences], -np.inf)
            best[level] = np.eye(sequences.shape[1])[options.argmax(axis=1)]
            np.add.at(gains, self.parents[level], options.max(axis=1))
        return self.plan(best)

    def constraints(self) -> Any:
        """The matrix with `matrix @ plan == [1, 0, 0, ...]` for every plan."""
        sets, actions = np.nonzero(self.sequences)
        every = np.arange(len(self.parents))
        rows = np.concatenate([[0], sets + 1, every + 1])
        columns = np.concatenate([[0], self.sequences[sets, actions], self.parents])
        signs = np.concatenate([np.ones(len(sets) + 1), -np.ones(len(every))])
        return sparse.csr_array((signs, (rows, columns)), shape=(len(every) + 1, self.size))


@dataclass(frozen=True)
class Round:
    roles: tuple[Choices, Choices]
    #: Three matrices, leader's sequences by follower's: the chance of the deals in which they end
    #: with the leader hit, the follower hit, and nobody hit.
    endings: list[Any]

    def chances(self, leader: Plan, follower: Plan) -> NDArray[np.float64]:
        return np.array([leader @ (ending @ follower) for ending in self.endings])

    def payoffs(self, worth: NDArray[np.float64]) -> Any:
        return sum(value * ending for value, ending in zip(worth, self.endings, strict=True))


class _ChoicesBuilder:
    def __init__(self) -> None:
        self.parts: list[tuple[Any, Any, Any]] = []
        self.next_sequence, self.information_sets = 1, 0

    def extend(self, states: Any, masks: Any, parents: Numbers) -> Numbers:
        """Add one depth's states. Returns the sequence after each action in each of them."""
        _, first, inverse = np.unique(information_keys(states), True, True)
        self.information_sets += len(first)
        free = masks[first].sum(axis=1) > 1
        new = (masks[first] != 0) & free[:, None]
        sequences = np.where(new, self.next_sequence - 1 + new.cumsum().reshape(new.shape), 0)
        self.next_sequence += int(new.sum())
        self.parts.append((states[first[free]], parents[first[free]], sequences[free]))
        return np.where(free[inverse, None], sequences[inverse], parents[:, None])

    def build(self) -> Choices:
        ends = np.cumsum([0] + [len(part[0]) for part in self.parts]).tolist()
        states, parents, sequences = map(np.concatenate, zip(*self.parts, strict=True))
        levels = list(map(slice, ends[:-1], ends[1:]))
        return Choices(states, parents, sequences, levels, self.information_sets)


def _deals(setup: Setup, options: CombatOptions) -> tuple[Any, NDArray[np.float64]]:
    hands = [
        np.bincount(cards, minlength=KINDS).tolist()
        for cards in combinations_with_replacement(range(KINDS), options.hand_size)
    ]
    deals = [deal for deal in product(hands, hands) if (np.sum(deal, 0) <= options.deck).all()]
    ways = np.array(
        [
            prod(comb(n, a) * comb(n - a, b) for n, a, b in zip(options.deck, *deal, strict=True))
            for deal in deals
        ],
        np.float64,
    )
    games = Games(setup, len(deals))
    games.start(games.rows, games.rows)
    games.states["hand"] = deals
    games.states["stock"] = options.deck - games.states["hand"].sum(axis=1)
    return games.states, ways / ways.sum()


def round_of(options: CombatOptions) -> Round:
    between_rounds = {"hits_to_lose", "lead", "max_steps"}
    return _round_of(CombatOptions(**options.model_dump(exclude=between_rounds)))


@cache
def _round_of(options: CombatOptions) -> Round:
    setup = Setup(COMBAT, options)
    states, chances = _deals(setup, options)
    sequences = np.zeros((len(states), 2), np.int64)
    builders = _ChoicesBuilder(), _ChoicesBuilder()
    leaves = []
    while len(states):
        games = Games.holding(setup, states)
        masks = games.observe(games.rows, games.player)[1]
        after = np.zeros(masks.shape, np.int64)
        for role, builder in enumerate(builders):
            own = games.player == role
            after[own] = builder.extend(states[own], masks[own], sequences[own, role])
        parents, actions = np.nonzero(masks)
        games = Games.holding(setup, states.take(parents))
        sequences, chances = sequences[parents], chances[parents]
        sequences[games.rows, games.player] = after[parents, actions]
        games.advance(games.rows, np.ascontiguousarray(actions))
        over = games.states["rounds"] > 1
        hits = games.states["hits"][over]
        ending = np.where(hits.any(axis=1), hits.argmax(axis=1), 2)
        leaves.append((sequences[over], chances[over], ending))
        states, sequences, chances = games.states[~over], sequences[~over], chances[~over]
    roles = builders[0].build(), builders[1].build()
    sequences, chances, ending = map(np.concatenate, zip(*leaves, strict=True))
    shape = (roles[0].size, roles[1].size)
    endings = [
        sparse.csr_array((chances[ending == kind], sequences[ending == kind].T), shape=shape)
        for kind in range(3)
    ]
    return Round(roles, endings)
