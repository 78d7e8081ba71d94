"""Running a plan backwards, for the gradient of its weights."""

from typing import Any

import numpy as np

from ....envs.engine.compile.jit import Kernel
from ....envs.numba_internals import jit_is_disabled
from . import machine_code, steps
from .plan import OBSERVATION, RESULT, Plan
from .program import Floats, Program, aligned_zeros, perform

#: Going back reads every weight and writes its gradient, so more games share one visit to each.
BLOCK = 16

undo: Any = steps.undo if jit_is_disabled() else machine_code.undo


def _run_back(
    steps: Any,
    bounds: Any,
    weights: Any,
    width: int,
    cells: Any,
    slopes: Any,
    observations: Any,
    output_slopes: Any,
    totals: Any,
) -> None:
    """It repeats the forward pass, which is quicker than fetching its cells from memory."""
    games, heads = output_slopes.shape
    block = len(cells) // width
    for first in range(0, games, block):
        rows = min(block, games - first)
        for row in range(rows):
            seen = cells[row * width + OBSERVATION :]
            for position in range(observations.shape[1]):
                seen[position] = observations[first + row, position]
        for step in range(bounds[1]):
            perform(steps[step], weights, cells, width, (1 << rows) - 1)
        for head in range(heads):
            chosen = 0
            for row in range(rows):
                chosen |= int(output_slopes[first + row, head] != 0) << row
                slopes[row * width + RESULT] = output_slopes[first + row, head]
            if chosen:
                for step in range(bounds[head + 1], bounds[head + 2]):
                    perform(steps[step], weights, cells, width, chosen)
                for step in range(bounds[head + 2] - 1, bounds[head + 1] - 1, -1):
                    undo(steps[step], weights, cells, totals, slopes, width, chosen)
        for step in range(bounds[1] - 1, -1, -1):
            undo(steps[step], weights, cells, totals, slopes, width, (1 << rows) - 1)


_RUN_BACK = Kernel(_run_back)


class ReversibleProgram(Program):
    """Of a reversible plan whose last head is a value's."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, np.float32, value=True)

    def gradient(self, observations: Floats, slopes: Floats) -> Floats:
        """That of `weights`, from the outputs' by game and head. A head with a 0 is skipped."""
        if (observations.shape[1], slopes.shape) != (
            self._inputs,
            (len(observations), self._heads),
        ):
            raise ValueError("the observations and the slopes do not fit the network")
        rows = (aligned_zeros(BLOCK * self._width, np.float32) for _ in range(2))
        given = (np.ascontiguousarray(each, np.float32) for each in (observations, slopes))
        totals = aligned_zeros(len(self.weights), np.float32)
        _RUN_BACK.run(*self._parts, *rows, *given, totals)
        return totals
