"""CFR+ (Tammelin, arXiv 1407.5042): the seats take turns to update, and later plans count more."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...envs.contract import Game, rule
from ...envs.engine.compile.jit import Kernel
from ...envs.engine.setup import Setup
from ...envs.errors import whole_number
from ...envs.registry import set_up
from ...envs.runtime.signals import deferred_stop
from .game_tree import GameTree, tree_for
from .sequence_form import Plan, Sequences, realize
from .solution import Solution

ITERATIONS, MOST_ITERATIONS = 1000, 10**9
#: Progress is reported, and Ctrl-C heard, after passes over about this many leaves.
LEAVES_AT_ONCE = 10_000_000


class _Regrets(NamedTuple):
    """All that the iterations keep for one seat."""

    own: Sequences
    #: By leaf: the sequence that leads there, and the chance of the leaf times the seat's payoff.
    leaves: Any
    amounts: Any
    #: By sequence.
    regrets: Any
    policy: Any
    plan: Any
    gains: Any
    #: The sum of its plans so far, each times the number of its iteration.
    total: Any


@rule
def _update(seat: _Regrets, other: _Regrets, iteration: int) -> None:
    own, gains, regrets, policy = seat.own, seat.gains, seat.regrets, seat.policy
    for sequence in range(len(gains)):
        seat.total[sequence] += iteration * seat.plan[sequence]
        gains[sequence] = 0
    for leaf in range(len(seat.leaves)):
        gains[seat.leaves[leaf]] += seat.amounts[leaf] * other.plan[other.leaves[leaf]]
    for place in range(len(own.parents) - 1, -1, -1):
        first, stop = own.starts[place], own.starts[place + 1]
        value = regret = 0.0
        for sequence in range(first, stop):
            value += policy[sequence] * gains[sequence]
        gains[own.parents[place]] += value
        for sequence in range(first, stop):
            regrets[sequence] = max(regrets[sequence] + (gains[sequence] - value), 0.0)
            regret += regrets[sequence]
        for sequence in range(first, stop):
            policy[sequence] = regrets[sequence] / regret if regret > 0 else 1 / (stop - first)
    realize(own, policy, seat.plan)


def _iterate(first: _Regrets, second: _Regrets, done: int, stop: int) -> None:
    for iteration in range(done + 1, stop + 1):
        _update(first, second, iteration)
        _update(second, first, iteration)


_ITERATE = Kernel(_iterate)


class CFRPlus:
    def __init__(self, tree: GameTree) -> None:
        self.tree, self.iterations = tree, 0
        self._seats = [self._start(0), self._start(1)]

    def _start(self, seat: int) -> _Regrets:
        own, leaves = self.tree.seats[seat], self.tree.leaves
        policy = np.r_[1, 1 / np.diff(own.starts)[own.sets]]
        plan = own.plan(own.chances(np.zeros(own.size), len(self.tree.setup.action_names)))
        amounts = leaves.chances * leaves.payoffs * (1 - 2 * seat)
        regrets, gains, total = np.zeros((3, own.size))
        # Unsigned, so that indexing need not allow for negative places.
        ends = leaves.sequences[seat].astype(np.uint32)
        return _Regrets(own, ends, amounts, regrets, policy, plan, gains, total)

    def iterate(self, count: int) -> None:
        _ITERATE.run(*self._seats, self.iterations, self.iterations + count)
        self.iterations += count

    def average_plans(self) -> list[Plan]:
        return [seat.total / seat.total[0] for seat in self._seats]


def solve(
    game: str | Game | Setup,
    iterations: int = ITERATIONS,
    *,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Solution:
    """Work out nearly perfect play for a small game of two players, by CFR+.

    Args:
        game: A game's id, a `Game`, or an env's `setup`.
        iterations: Passes over the game's tree. Exploitability falls about as fast as they grow.
        progress: Called now and then with the iterations done and the iterations planned.
        **options: The game's options, such as `max_rounds=1`.

    Returns:
        The average strategy, as an agent that can be saved.

    Raises:
        CardclashError: If the game is too large. It says how large, and which options shrink it.
        KeyboardInterrupt: On Ctrl-C, as usual. Once the iterations have begun, the exception's
            `partial_result` is the solution so far.

    Example:
        >>> agent = cardclash.solve("combat", max_rounds=1, hand_size=3)
        >>> agent.exploitability < 0.0001
        True
    """
    iterations = whole_number("iterations", iterations, 1, MOST_ITERATIONS)
    solver = CFRPlus(tree_for(set_up(game, **options)))
    at_once = max(LEAVES_AT_ONCE // len(solver.tree.leaves.chances), 1)
    try:
        with deferred_stop() as interrupted:
            while solver.iterations < iterations and not interrupted():
                solver.iterate(min(at_once, iterations - solver.iterations))
                if progress:
                    progress(solver.iterations, iterations)
    except KeyboardInterrupt as stop:
        if solver.iterations:
            vars(stop)["partial_result"] = _solution(solver)
        raise
    return _solution(solver)


def _solution(solver: CFRPlus) -> Solution:
    return Solution.of(solver.tree, solver.average_plans(), solver.iterations)
