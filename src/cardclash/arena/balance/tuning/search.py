"""The least change that makes one card even.

A card has a few whole numbers, its strength moves one way with each, and a measurement is dear.
So a general optimiser has little to offer over bisection. It runs along each number, each pair,
and all of them together, and skips whatever would be a larger change than one already found.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations

from ....envs.contract import CardNumber
from ....envs.errors import CardclashError
from ...stats.intervals import Estimate
from ..verdicts import MARGIN

#: New values of some of a card's numbers.
Change = dict[str, int]
#: `(change, is_enough)`: the card's score less an even one, from more and more games until
#: `is_enough` says so, or there are no more.
Measure = Callable[[Change, Callable[[Estimate], bool]], Estimate]

#: A card is even within this, which leaves room in the margin for the luck of the measurement.
TOLERANCE = MARGIN / 2
#: Bisection may go wrong close to its goal, where that does little harm.
LOOSE_Z = 1.0
#: Added for each number, so that a change of fewer is preferred.
SIZE_OF_TOUCHING = 0.1


def size_of(change: Change, numbers: Mapping[str, CardNumber]) -> float:
    """Halving a number counts as much as doubling it. One step is added, as a number may be 0."""
    total = 0.0
    for name, value in change.items():
        step = abs(numbers[name].values.step)
        ratio = (abs(value) + step) / (abs(numbers[name].value) + step)
        total += abs(math.log(ratio)) + SIZE_OF_TOUCHING
    return total


def _path(names: Sequence[str], numbers: Mapping[str, CardNumber], side: int) -> Iterator[Change]:
    """Ever larger changes of these numbers together. `side` is 1 for a card that is too strong."""
    steps = []
    for name in names:
        values = numbers[name].values[::-side]
        onwards = values[values.index(numbers[name].value) + 1 :]
        steps += [(size_of({name: value}, numbers), name, value) for value in onwards]
    change: Change = {}
    for _, name, value in sorted(steps):
        change = change | {name: value}
        if len(change) == len(names):
            yield change


class CardSearch:
    """`keep` is told of each change that is the best so far."""

    def __init__(
        self, numbers: Mapping[str, CardNumber], measure: Measure, keep: Callable[[Change], None]
    ) -> None:
        self._numbers, self._measure, self._keep = numbers, measure, keep
        #: The size of the least change that is even, and until then how near the nearest came.
        self._least, self._nearest = math.inf, 0.0
        self._side = 0

    def run(self, rough: Change) -> None:
        """`rough` is a change that was found before, if any.

        Until an even card is found, a near one is kept if it is clearly nearer than no change.
        """
        edge = self._weigh({}).value
        self._side = 1 if edge > 0 else -1
        self._nearest = min(abs(edge) - TOLERANCE, 2 * MARGIN)
        if rough and self._least == math.inf:
            self._weigh(rough)
        free = [name for name in self._numbers if any(_path([name], self._numbers, self._side))]
        groups = [*combinations(free, 1), *combinations(free, 2), *[free] * (len(free) > 2)]
        for names in groups:
            with suppress(CardclashError):  # The game does not take such a card.
                self._follow(names)

    def _follow(self, names: Sequence[str]) -> None:
        most = self._least - SIZE_OF_TOUCHING
        path = _path(names, self._numbers, self._side)
        smaller = [change for change in path if size_of(change, self._numbers) < most]
        if smaller and self._goes_far_enough(smaller[-1]):
            first = bisect_left(smaller, True, hi=len(smaller) - 1, key=self._goes_far_enough)
            for change in smaller[max(first - 1, 0) : first + 2]:
                if size_of(change, self._numbers) < self._least:
                    self._weigh(change)

    def _goes_far_enough(self, change: Change) -> bool:
        goal = self._side * TOLERANCE / 2

        def is_clear(edge: Estimate) -> bool:
            low, high = edge.interval(LOOSE_Z)
            return not low < goal < high or high - low < 1.5 * TOLERANCE

        return self._side * (self._measure(change, is_clear).value - goal) <= 0

    def _weigh(self, change: Change) -> Estimate:
        edge = self._measure(change, is_uneven)
        if abs(edge.value) <= TOLERANCE:
            self._least = size_of(change, self._numbers)
            self._keep(change)
        elif self._least == math.inf and abs(edge.value) < self._nearest:
            self._nearest = abs(edge.value)
            self._keep(change)
        return edge


def is_uneven(edge: Estimate) -> bool:
    low, high = edge.interval(LOOSE_Z)
    return low > TOLERANCE or high < -TOLERANCE
