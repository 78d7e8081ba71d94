"""One seat's choices in sequence form, and the passes over them.

A *sequence* is an action in an information set, and so also all the seat's choices that led there.
Sequence 0 is the empty one. A *policy* has each sequence's chance within its set, and a *plan*
(realization plan) the chance that the seat plays all of it. Expected returns are linear in plans.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import rule
from ...envs.engine.compile.jit import Kernel
from ...envs.engine.games import Numbers

Plan = NDArray[np.float64]


class Sequences(NamedTuple):
    """The information sets in which a seat has a choice, each after the one that leads to it."""

    #: By set: its first sequence, with the number of all sequences at the end.
    starts: Numbers
    #: By set: the sequence that leads to it, and its place among the tree's turns.
    parents: Numbers
    turns: Numbers
    #: By sequence from 1 on: its set and its action.
    sets: Numbers
    actions: Numbers

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    def plan(self, chances: NDArray[np.float64]) -> Plan:
        """From the chances by set and action."""
        plan = np.ones(self.size)
        plan[1:] = chances[self.sets, self.actions]
        _REALIZE.run(self, plan)
        return plan

    def chances(self, plan: Plan, actions: int) -> NDArray[np.float64]:
        """By set and action. They are even in the sets that the plan itself avoids."""
        weights = plan[1:].clip(0)
        weights = np.where(np.bincount(self.sets, weights)[self.sets] > 1e-12, weights, 1)
        chances = np.zeros((len(self.parents), actions))
        chances[self.sets, self.actions] = weights / np.bincount(self.sets, weights)[self.sets]
        return chances

    def best_response(self, gains: NDArray[np.float64]) -> tuple[Plan, float]:
        """The plan with the greatest `gains @ plan`, and that sum."""
        gains, plan = gains.copy(), np.zeros(self.size)
        _RESPOND.run(self, gains, plan)
        return plan, float(gains[0])


@rule
def realize(own: Sequences, policy: Any, plan: Any) -> None:
    """The two may be one array."""
    plan[0] = 1
    for place in range(len(own.parents)):
        reach = plan[own.parents[place]]
        for sequence in range(own.starts[place], own.starts[place + 1]):
            plan[sequence] = reach * policy[sequence]


def _realize_in_place(own: Sequences, policy: Any) -> None:
    realize(own, policy, policy)


def _respond(own: Sequences, gains: Any, plan: Any) -> None:
    for place in range(len(own.parents) - 1, -1, -1):
        best = own.starts[place]
        for sequence in range(best + 1, own.starts[place + 1]):
            if gains[sequence] > gains[best]:
                best = sequence
        plan[best] = 1
        gains[own.parents[place]] += gains[best]
    realize(own, plan, plan)


_REALIZE, _RESPOND = Kernel(_realize_in_place), Kernel(_respond)
