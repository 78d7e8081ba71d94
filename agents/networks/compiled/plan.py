"""Cutting a network's layers into steps. Every size and position is checked here, and only here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....envs.contract.wiring import BLANK
from .steps import NOTHING, STRIP, TILE, ZEROS, Operation, Step

#: Far above any network's, so that a damaged size cannot use up the memory.
MAX_CELLS, MAX_STEPS = 2**24, 2**20
#: In a game's row, the cell in which each head leaves its output, and the observation's first.
RESULT, OBSERVATION = 0, TILE


class Vector(NamedTuple):
    """Numbers that the forward pass will have for each game."""

    #: Their places in the game's row, or `BLANK` for a 0.
    cells: tuple[int, ...]
    #: Whether they go through a ReLU, which is done by the steps that read them.
    rectified: bool = False


class Layer(NamedTuple):
    """The sizes of a linear layer, and where a plan keeps its numbers."""

    inputs: int
    outputs: int
    factors: int
    biases: int


class CellRun(NamedTuple):
    """A stretch of a vector whose cells are neighbours."""

    place: int
    cell: int
    length: int


class Plan:
    """A forward pass in the making: some steps for every game, and then the heads.

    A head gives one output. The first heads are the actions', and are skipped where their action
    is illegal. Layers that do not fit raise a `ValueError` or an `IndexError`.
    """

    def __init__(self, inputs: int, reversible: bool = False) -> None:
        """A `reversible` one keeps what a backward pass needs of the steps for every game."""
        self.inputs, self._reversible = inputs, reversible
        self.steps: list[Step] = []
        #: The first step of each head.
        self.heads: list[int] = []
        self.weights: list[NDArray[Any]] = []
        #: The cells that a game needs at most, and those that are in use now.
        self.width = self._taken = OBSERVATION
        self._stored = 0
        self._take(inputs)
        self._store(np.zeros(TILE))

    def observation(self) -> Vector:
        """All the numbers of the observation."""
        return Vector(tuple(range(OBSERVATION, OBSERVATION + self.inputs)))

    def observed(self, positions: NDArray[Any]) -> list[Vector]:
        """For each row of positions, those numbers of the observation."""
        if positions.ndim != 2 or len(positions) > MAX_STEPS:
            raise ValueError("positions come in rows")
        if positions.size and positions.dtype.kind not in "iu":
            raise ValueError("positions are whole numbers")
        if ((positions < BLANK) | (positions >= self.inputs)).any():
            raise ValueError("a position is outside the observation")
        cells = np.where(positions == BLANK, BLANK, positions.astype(np.int64) + OBSERVATION)
        return [Vector(tuple(row)) for row in cells.tolist()]

    def layer(self, weight: NDArray[Any], bias: NDArray[Any]) -> Layer:
        """Store a layer for `apply`. Its weights are outputs by inputs, as in torch."""
        return self.layers(weight, bias[None])[0]

    def layers(self, weight: NDArray[Any], biases: NDArray[Any]) -> list[Layer]:
        """Store a layer for each row of `biases`. They share their weights."""
        outputs, inputs = _sizes(weight, biases)
        by_tile = _in_tiles(weight.T).reshape(inputs, _whole_tiles(outputs) // TILE, TILE)
        factors, first = self._store(by_tile.swapaxes(0, 1)), self._store(_in_tiles(biases))
        places = range(first, self._stored, _whole_tiles(outputs))
        return [Layer(inputs, outputs, factors, place) for place in places]

    def output_layers(self, weight: NDArray[Any], bias: NDArray[Any]) -> list[Layer]:
        """Store each of a layer's outputs by itself, for `output`."""
        outputs, inputs = _sizes(weight, bias[None])
        factors, biases = self._store(weight), self._store(bias)
        return [Layer(inputs, 1, factors + each * inputs, biases + each) for each in range(outputs)]

    def apply(self, layer: Layer, vector: Vector, plus: Vector | None = None) -> Vector:
        """A layer's outputs, to which those of an earlier `apply` may be added."""
        if plus and len(plus.cells) != layer.outputs:
            raise ValueError("only layers of one size can be added")
        copies, runs, room = _reading(vector.cells, OBSERVATION + self.inputs)
        spare = self._take(room) if room else 0
        for place, source, count in copies:
            self._add(Step(Operation.COPY, spare + place, source, False, inputs=count))
        runs = [run._replace(cell=spare + run.place) if run.cell < 0 else run for run in runs]
        result = self._new(layer.outputs)
        for first in range(0, layer.outputs, TILE):
            tile = layer._replace(
                factors=layer.factors + first * layer.inputs, biases=layer.biases + first
            )
            base = plus.cells[first] if plus else NOTHING
            self._weigh(Operation.MULTIPLY, tile, vector, runs, result.cells[first], base)
        return result

    def relu(self, vector: Vector) -> Vector:
        """The numbers, with 0 for the negative ones."""
        return Vector(vector.cells, rectified=True)

    def tanh(self, vector: Vector) -> Vector:
        """The hyperbolic tangents of a layer's outputs."""
        result = self._new(len(vector.cells))
        for target, source in zip(result.cells[::TILE], vector.cells[::TILE], strict=True):
            self._add(Step(Operation.TANH, target, source, vector.rectified))
        return result

    def pooled(self, layers: Sequence[Layer], vectors: Sequence[Vector]) -> Vector:
        """The sum of what the layers make of each of the vectors. A ReLU follows every layer."""
        if not vectors:
            return Vector((BLANK,) * layers[-1].outputs)
        total = self._new(layers[-1].outputs)
        for count, vector in enumerate(vectors):
            with nullcontext() if self._reversible else self._borrowing():
                read = vector
                for layer in layers:
                    read = self.relu(self.apply(layer, read))
                for target, source in zip(total.cells[::TILE], read.cells[::TILE], strict=True):
                    base = target if count else NOTHING
                    self._add(Step(Operation.ADD, target, source, rectify=True, base=base))
        return total

    def joined(self, vectors: Sequence[Vector]) -> Vector:
        """The vectors end to end. None of them may come straight from `relu`."""
        assert not any(vector.rectified for vector in vectors)
        return Vector(tuple(chain.from_iterable(vector.cells for vector in vectors)))

    @contextmanager
    def head(self) -> Iterator[None]:
        """The steps of the next output, of which the last is `output`."""
        self.heads.append(len(self.steps))
        with self._borrowing():
            yield

    def output(self, layer: Layer, vector: Vector) -> None:
        """End a head with one of the `output_layers`."""
        self._weigh(Operation.DOT, layer, vector, _runs(vector.cells, TILE), RESULT, NOTHING)

    def _weigh(
        self,
        operation: int,
        layer: Layer,
        vector: Vector,
        runs: list[CellRun],
        target: int,
        base: int,
    ) -> None:
        """A step for each run of the vector's cells. Each goes on from the sums of the last."""
        if len(vector.cells) != layer.inputs:
            raise ValueError("a layer does not fit its inputs")
        bias, stride = layer.biases, TILE if operation == Operation.MULTIPLY else 1
        for place, source, count in runs:
            hidden = count > 0 and vector.cells[place + count - 1] >= OBSERVATION + self.inputs
            read = (vector.rectified, base, bias, count, layer.factors + place * stride, hidden)
            self._add(Step(operation, target, source, *read))
            base, bias = target, ZEROS

    def _add(self, step: Step) -> None:
        if len(self.steps) == MAX_STEPS:
            raise ValueError("too many steps")
        self.steps.append(step)

    def _new(self, count: int) -> Vector:
        first = self._take(count)
        return Vector(tuple(range(first, first + count)))

    def _take(self, count: int) -> int:
        if not 0 < count <= MAX_CELLS - self._taken:
            raise ValueError("a size is out of range")
        first, self._taken = self._taken, self._taken + _whole_tiles(count)
        self.width = max(self.width, self._taken)
        return first

    @contextmanager
    def _borrowing(self) -> Iterator[None]:
        """The cells that are taken in here are free again afterwards."""
        taken = self._taken
        yield
        self._taken = taken

    def _store(self, numbers: NDArray[Any]) -> int:
        first = self._stored
        self.weights.append(_in_tiles(numbers.ravel()))
        self._stored += len(self.weights[-1])
        return first


def _sizes(weight: NDArray[Any], biases: NDArray[Any]) -> tuple[int, int]:
    outputs, inputs = weight.shape
    if biases.shape[1:] != (outputs,) or not 0 < outputs <= MAX_CELLS:
        raise ValueError("a bias does not fit its weights")
    return outputs, inputs


def _whole_tiles(count: int) -> int:
    return -(-count // TILE) * TILE


def _in_tiles(array: NDArray[Any]) -> NDArray[Any]:
    """The array, with zeros that fill its last axis up to whole tiles."""
    padded = np.zeros((*array.shape[:-1], _whole_tiles(array.shape[-1])), array.dtype)
    padded[..., : array.shape[-1]] = array
    return padded


@lru_cache(maxsize=4096)  # Training plans the same shape again after every update.
def _runs(cells: tuple[int, ...], longest: int) -> list[CellRun]:
    runs: list[CellRun] = []
    for place, cell in enumerate(cells):
        if cell == BLANK:
            continue
        last = runs[-1] if runs else CellRun(0, 0, longest)
        if last.length < longest and (place - last.place, cell - last.cell) == (last.length,) * 2:
            runs[-1] = last._replace(length=last.length + 1)
        else:
            runs.append(CellRun(place, cell, 1))
    return runs


@lru_cache(maxsize=4096)
def _reading(cells: tuple[int, ...], first_hidden: int) -> tuple[list[CellRun], list[CellRun], int]:
    """The copies to make first, the runs to multiply, and the spare cells that the copies need.

    A step costs as much as several inputs do, so scattered numbers of the observation are first
    copied side by side. A run of those has a negative cell.
    """
    direct = _runs(cells, TILE) or [CellRun(0, OBSERVATION, 0)]  # The bias still needs its step.
    seen = [cell if cell < first_hidden else BLANK for cell in cells]
    moved = [
        cell if at == BLANK else place - 2 * MAX_CELLS
        for place, (cell, at) in enumerate(zip(cells, seen, strict=True))
    ]
    if len(gathered := _runs(tuple(moved), TILE)) + 1 >= len(direct):
        return [], direct, 0
    copies = _runs(tuple(seen), STRIP)
    return copies, gathered, copies[-1].place + STRIP
