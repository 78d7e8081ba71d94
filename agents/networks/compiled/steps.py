"""What a step of a forward pass can do, and its meaning and its gradient in NumPy.

Each game has a row of cells, which holds its observation and then its layers' outputs. A step
works on one tile of those cells. `machine_code` does the same as `perform` and `undo`, and replaces
them unless `NUMBA_DISABLE_JIT` is set.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

#: This many float32 sums fit the vector registers of a common CPU, with some to spare.
TILE = 64
#: What a copy moves at once. A card's columns seldom stand together for longer.
STRIP = 16
#: As a step's `base`: start from zeros.
NOTHING = -1
#: The weights begin with a tile of zeros, which is the `bias` of a step that has none.
ZEROS = 0


class Operation(IntEnum):
    """What a step adds to its base and its bias."""

    #: Each input times a tile of weights.
    MULTIPLY = 0
    #: The inputs.
    ADD = 1
    #: The inputs' hyperbolic tangents.
    TANH = 2
    #: Each input times one weight. The result is a single number.
    DOT = 3
    #: A strip of the inputs as they are, with no base or bias.
    COPY = 4


class Step(NamedTuple):
    """`cells[target] = cells[base] + weights[bias] + operation(cells[source])`, on tiles."""

    operation: int
    target: int
    source: int
    #: Whether the inputs go through a ReLU as they are read.
    rectify: int
    base: int = NOTHING
    bias: int = ZEROS
    #: The number of inputs, which is less than a tile only for `MULTIPLY` and `DOT`.
    inputs: int = TILE
    #: Where the weights of the first input are.
    factors: int = ZEROS
    #: Whether the inputs depend on weights, so that a gradient must go back to them.
    hidden: int = True


def _rows(chosen: int) -> list[int]:
    return [row for row in range(int(chosen).bit_length()) if chosen >> row & 1]


def perform(
    fields: NDArray[np.int64], weights: NDArray[Any], cells: NDArray[Any], width: int, chosen: int
) -> None:
    """Do a step in the rows of `cells` whose bits are set in `chosen`. Rows are `width` long."""
    step, rows = Step(*fields.tolist()), _rows(chosen)
    cells = cells[: int(chosen).bit_length() * width].reshape(-1, width)
    sums = cells[rows, step.source : step.source + step.inputs]
    if step.operation == Operation.COPY:
        cells[rows, step.target : step.target + step.inputs] = sums
        return
    outputs = 1 if step.operation == Operation.DOT else TILE
    if step.rectify:
        sums = np.maximum(sums, 0)
    if step.operation == Operation.TANH:
        sums = np.tanh(sums)
    elif step.operation != Operation.ADD:
        factors = weights[step.factors : step.factors + step.inputs * outputs]
        # A product for each row, since one for all would round differently by their number.
        sums = (sums[:, None] @ factors.reshape(step.inputs, outputs))[:, 0]
    if step.base != NOTHING:
        sums += cells[rows, step.base : step.base + outputs]
    cells[rows, step.target : step.target + outputs] = sums + weights[step.bias :][:outputs]


def undo(
    fields: NDArray[np.int64],
    weights: NDArray[Any],
    cells: NDArray[Any],
    totals: NDArray[Any],
    slopes: NDArray[Any],
    width: int,
    chosen: int,
) -> None:
    """Move the gradient from a step's target to all that it read. There is none for `TANH`.

    `totals` is the gradient of `weights`, and `slopes` that of `cells`. An input that is 0 gets
    none, as it comes from a ReLU that is off, or from a sum of such.
    """
    step, rows = Step(*fields.tolist()), _rows(chosen)
    if step.operation == Operation.COPY:
        return
    size = int(chosen).bit_length() * width
    cells, slopes = cells[:size].reshape(-1, width), slopes[:size].reshape(-1, width)
    outputs = 1 if step.operation == Operation.DOT else TILE
    source = rows, slice(step.source, step.source + step.inputs)
    target = rows, slice(step.target, step.target + outputs)
    inputs, slope = np.maximum(cells[source], 0 if step.rectify else -np.inf), slopes[target]
    slopes[target] = 0
    if step.base != NOTHING:
        slopes[rows, step.base : step.base + outputs] += slope
    if step.bias != ZEROS:
        totals[step.bias :][:outputs] += slope.sum(axis=0)
    if step.operation != Operation.ADD:
        factors = slice(step.factors, step.factors + step.inputs * outputs)
        totals[factors] += (inputs.T @ slope).ravel()
        slope = slope @ weights[factors].reshape(step.inputs, outputs).T
    if step.hidden:
        slopes[source] += slope * (inputs != 0)
