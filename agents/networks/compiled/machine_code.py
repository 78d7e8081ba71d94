"""`steps.perform` and `undo` in vector instructions, which LLVM fits to whatever CPU it finds.

Loops written for Numba would keep the sums in memory, and take many times longer to compile.
"""

# mypy: allow-untyped-calls

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .steps import NOTHING, STRIP, TILE, ZEROS, Operation, Step

WHOLE, LANE, FLAG = ir.IntType(64), ir.IntType(32), ir.IntType(1)
#: Beyond this a hyperbolic tangent is 1, even in doubles.
TANH_LIMIT = 20
#: With these, a tangent is right to 13 decimals.
TANH_HALVINGS, TANH_TERMS = 6, 7


class _Writer:
    """Writes the instructions for one step. Values here stand for what the CPU will compute."""

    def __init__(self, builder: Any, fields: Any, weights: Any) -> None:
        self.builder, self.weights = builder, weights
        self.number = weights.type.pointee
        self.tile = ir.VectorType(self.number, TILE)
        self.step = Step(*(self.load(fields, WHOLE(at)) for at in range(len(Step._fields))))
        rectifies = builder.trunc(self.step.rectify, FLAG)
        floor = builder.select(rectifies, self.number(0), self.number(-math.inf))
        self.floor = self.spread(floor)

    def write(self, cells: Any, width: Any, chosen: Any) -> None:
        builder, step = self.builder, self.step
        operations = {
            Operation.MULTIPLY: self.multiply,
            Operation.ADD: self.add,
            Operation.TANH: self.tanh,
            Operation.DOT: self.dot,
            Operation.COPY: self.copy,
        }
        for operation, sums_of in operations.items():
            with self.each_row(operation, chosen) as row:
                own = builder.gep(cells, [builder.mul(row, width)])
                self.store(sums_of(own), own, step.target)

    @contextmanager
    def each_row(self, operation: Operation, chosen: Any) -> Iterator[Any]:
        """A loop over the chosen rows, if the step has this operation."""
        is_this = self.builder.icmp_signed("==", self.step.operation, WHOLE(int(operation)))
        with self.builder.if_then(is_this), self.each_bit(chosen) as row:
            yield row

    def copy(self, cells: Any) -> Any:
        return self.load(cells, self.step.source, ir.VectorType(self.number, STRIP))

    def multiply(self, cells: Any) -> Any:
        """Most inputs are 0, after a ReLU as in an observation, so only the others are visited."""
        builder, step = self.builder, self.step
        with builder.goto_entry_block():
            sums = builder.alloca(self.tile)
        builder.store(self.start(cells, self.tile), sums)
        inputs = builder.gep(cells, [step.source])
        factors = self.pointer(self.weights, step.factors, self.tile)
        with self.each_bit(builder.bitcast(self.active(cells), WHOLE)) as at:
            product = self.spread(self.load(inputs, at)), self.load(factors, at)
            builder.store(self.multiply_add(*product, builder.load(sums)), sums)
        return builder.load(sums)

    def add(self, cells: Any) -> Any:
        return self.builder.fadd(self.start(cells, self.tile), self.inputs(cells))

    def tanh(self, cells: Any) -> Any:
        """tanh x = g / (g + 2), where g = exp(2x) - 1. The C library's takes one x at a time."""
        builder, constant = self.builder, self.constant
        x = self.bounded(self.inputs(cells), "<", constant(-TANH_LIMIT))
        x = self.bounded(x, ">", constant(TANH_LIMIT))
        small = builder.fmul(x, constant(2 / 2**TANH_HALVINGS))
        series = constant(1)
        for term in range(TANH_TERMS, 1, -1):
            series = self.multiply_add(builder.fmul(small, constant(1 / term)), series, constant(1))
        growth = builder.fmul(small, series)
        for _ in range(TANH_HALVINGS):
            growth = builder.fmul(growth, builder.fadd(growth, constant(2)))
        tangents = builder.fdiv(growth, builder.fadd(growth, constant(2)))
        return builder.fadd(self.start(cells, self.tile), tangents)

    def dot(self, cells: Any) -> Any:
        builder, step = self.builder, self.step
        terms = builder.fmul(self.inputs(cells), self.load(self.weights, step.factors, self.tile))
        is_used = builder.bitcast(self.used(), ir.VectorType(FLAG, TILE))
        terms = builder.select(is_used, terms, self.constant(0))
        return builder.fadd(self.start(cells, self.number), self.total(terms))

    def total(self, terms: Any) -> Any:
        while half := terms.type.count // 2:
            low, high = (self.lanes(terms, range(first, first + half)) for first in (0, half))
            terms = self.builder.fadd(low, high)
        return self.builder.bitcast(terms, self.number)

    def inputs(self, cells: Any) -> Any:
        return self.bounded(self.load(cells, self.step.source, self.tile), "<", self.floor)

    def active(self, cells: Any) -> Any:
        """A flag for each lane that holds an input other than 0."""
        builder = self.builder
        nonzero = builder.fcmp_unordered("!=", self.inputs(cells), self.constant(0))
        return builder.and_(nonzero, builder.bitcast(self.used(), nonzero.type))

    def used(self) -> Any:
        """A bit for each lane that holds an input."""
        one = ir.IntType(2 * TILE)(1)
        beyond = self.builder.shl(one, self.builder.zext(self.step.inputs, one.type))
        return self.builder.trunc(self.builder.sub(beyond, one), WHOLE)

    def start(self, cells: Any, kind: Any) -> Any:
        """The base plus the bias."""
        builder, step = self.builder, self.step
        base = builder.select(
            builder.icmp_signed("==", step.base, WHOLE(NOTHING)),
            self.pointer(self.weights, WHOLE(ZEROS), kind),
            self.pointer(cells, step.base, kind),
        )
        return builder.fadd(self.load(base, WHOLE(0)), self.load(self.weights, step.bias, kind))

    @contextmanager
    def each_bit(self, bits: Any) -> Iterator[Any]:
        """A loop over the places of the bits that are set, from the lowest."""
        builder = self.builder
        before = builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        left = builder.phi(WHOLE)
        left.add_incoming(bits, before)
        builder.cbranch(builder.icmp_unsigned("!=", left, WHOLE(0)), body, after)
        builder.position_at_end(body)
        yield builder.cttz(left, FLAG(1))
        left.add_incoming(builder.and_(left, builder.sub(left, WHOLE(1))), builder.block)
        builder.branch(test)
        builder.position_at_end(after)

    def pointer(self, array: Any, at: Any, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(array, [at]), kind.as_pointer())

    def load(self, array: Any, at: Any, kind: Any = None) -> Any:
        return self.builder.load(self.pointer(array, at, kind or array.type.pointee), align=1)

    def store(self, value: Any, array: Any, at: Any) -> None:
        self.builder.store(value, self.pointer(array, at, value.type), align=1)

    def constant(self, value: float) -> Any:
        return self.spread(self.number(value))

    def spread(self, value: Any) -> Any:
        """A tile with this number in every lane."""
        return self.lanes(self.builder.bitcast(value, ir.VectorType(self.number, 1)), [0] * TILE)

    def lanes(self, vector: Any, places: Any) -> Any:
        order = ir.VectorType(LANE, len(places))(list(places))
        return self.builder.shuffle_vector(vector, vector, order)

    def bounded(self, values: Any, beyond: str, limit: Any) -> Any:
        """`limit` in place of the values that are "<" or ">" it. A NaN stays."""
        return self.builder.select(self.builder.fcmp_ordered(beyond, values, limit), limit, values)

    def multiply_add(self, left: Any, right: Any, sums: Any) -> Any:
        """One instruction on a CPU that has it, and otherwise two."""
        fusing = ("contract",)
        return self.builder.fadd(self.builder.fmul(left, right, flags=fusing), sums, flags=fusing)


class _BackWriter(_Writer):
    """Writes the instructions that undo one step."""

    def write_back(self, cells: Any, totals: Any, slopes: Any, width: Any, chosen: Any) -> None:
        builder, step, self.totals = self.builder, self.step, totals
        operations = {
            Operation.MULTIPLY: self.undo_multiply,
            Operation.ADD: self.undo_add,
            Operation.DOT: self.undo_dot,
        }
        for operation, undo_sums in operations.items():
            kind = self.number if operation == Operation.DOT else self.tile
            with self.each_row(operation, chosen) as row:
                first = [builder.mul(row, width)]
                own, own_slopes = builder.gep(cells, first), builder.gep(slopes, first)
                slope = self.load(own_slopes, step.target, kind)
                with self.unless(step.base, step.target):
                    self.store(kind(None), own_slopes, step.target)
                    with self.unless(step.base, WHOLE(NOTHING)):
                        self.increase(own_slopes, step.base, slope)
                with self.unless(step.bias, WHOLE(ZEROS)):
                    self.increase(totals, step.bias, slope)
                undo_sums(own, own_slopes, slope)

    def undo_multiply(self, cells: Any, slopes: Any, slope: Any) -> None:
        builder, step = self.builder, self.step
        with self.each_bit(builder.bitcast(self.active(cells), WHOLE)) as at:
            place = builder.add(step.source, at)
            factors = builder.add(step.factors, builder.mul(at, WHOLE(TILE)))
            so_far = self.load(self.totals, factors, self.tile)
            more = self.multiply_add(self.spread(self.load(cells, place)), slope, so_far)
            self.store(more, self.totals, factors)
            with self.unless(step.hidden, WHOLE(0)):
                terms = builder.fmul(self.load(self.weights, factors, self.tile), slope)
                self.increase(slopes, place, self.total(terms))

    def undo_add(self, cells: Any, slopes: Any, slope: Any) -> None:
        self.increase(slopes, self.step.source, self.where_active(cells, slope))

    def undo_dot(self, cells: Any, slopes: Any, slope: Any) -> None:
        builder, step, slope = self.builder, self.step, self.spread(slope)
        of_factors = builder.fmul(self.inputs(cells), slope)
        of_inputs = builder.fmul(self.load(self.weights, step.factors, self.tile), slope)
        self.increase(self.totals, step.factors, self.where_active(cells, of_factors))
        self.increase(slopes, step.source, self.where_active(cells, of_inputs))

    def where_active(self, cells: Any, values: Any) -> Any:
        return self.builder.select(self.active(cells), values, self.constant(0))

    def increase(self, array: Any, at: Any, more: Any) -> None:
        self.store(self.builder.fadd(self.load(array, at, more.type), more), array, at)

    def unless(self, one: Any, other: Any) -> Any:
        """A block that is skipped if the two are equal."""
        return self.builder.if_then(self.builder.icmp_signed("!=", one, other))


#: A kernel's cache is named after all the functions that it mentions, but not their classes.
_MEANING = (*vars(_Writer).values(), *vars(_BackWriter).values(), *Step._fields)


def _opened(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with a pointer to its first number in place of each array."""
    return [
        context.make_array(kind)(context, builder, each).data
        if isinstance(kind, types.Array)
        else each
        for kind, each in zip(signature.args, arguments, strict=True)
    ]


@intrinsic
def perform(typing: Any, fields: Any, weights: Any, cells: Any, width: Any, chosen: Any) -> Any:
    """As `steps.perform`. The arrays are contiguous, and nothing checks the step's places."""
    _ = _MEANING

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        step, constants, *rest = _opened(context, builder, signature, arguments)
        _Writer(builder, step, constants).write(*rest)

    return types.void(fields, weights, cells, types.int64, types.int64), generate


@intrinsic
def undo(
    typing: Any,
    fields: Any,
    weights: Any,
    cells: Any,
    totals: Any,
    slopes: Any,
    width: Any,
    chosen: Any,
) -> Any:
    """As `steps.undo`, on the same terms."""
    _ = _MEANING

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        step, constants, *rest = _opened(context, builder, signature, arguments)
        _BackWriter(builder, step, constants).write_back(*rest)

    return types.void(fields, weights, cells, totals, slopes, types.int64, types.int64), generate
