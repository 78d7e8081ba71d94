"""The four things that a step of a forward pass can do, and their meaning in NumPy.

Each game has a row of cells, which holds its observation and then its layers' outputs. A step
works on one tile of those cells. `machine_code` does the same as `perform`, and replaces it
unless `NUMBA_DISABLE_JIT` is set.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

#: This many float32 sums fit the vector registers of a common CPU, with some to spare.
TILE = 64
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


def perform(
    fields: NDArray[np.int64], weights: NDArray[Any], cells: NDArray[Any], width: int, chosen: int
) -> None:
    """Do a step in the rows of `cells` whose bits are set in `chosen`. Rows are `width` long."""
    step, chosen = Step(*fields.tolist()), int(chosen)
    rows = [row for row in range(chosen.bit_length()) if chosen >> row & 1]
    cells = cells[: chosen.bit_length() * width].reshape(-1, width)
    outputs = 1 if step.operation == Operation.DOT else TILE
    sums = cells[rows, step.source : step.source + step.inputs]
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
