"""Running a plan on a batch of games."""

from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....envs.contract import rule
from ....envs.engine.compile.jit import Kernel
from ....envs.numba_internals import jit_is_disabled
from . import machine_code, steps
from .plan import OBSERVATION, RESULT, Plan
from .steps import TILE, Step

Floats = NDArray[np.float32]
Masks = NDArray[np.int8]

#: The bytes for a block's cells, which leave room for the weights in a core's second cache.
BLOCK_BYTES = 96 * 1024
#: A block's games are told apart by the bits of one number.
MAX_BLOCK = 48
CACHE_LINE = 64

perform: Any = steps.perform if jit_is_disabled() else machine_code.perform


@rule
def run_steps(
    steps: Any,
    bounds: Any,
    weights: Any,
    width: int,
    block: int,
    least_legal: int,
    memory: Any,
    observations: Any,
    masks: Any,
    outputs: Any,
) -> None:
    """Part 0 of the steps is for every game, and part 1 is the first head's."""
    cells = memory[-memory.ctypes.data % CACHE_LINE // memory.itemsize :]
    games, actions = masks.shape
    for first in range(0, games, block):
        rows, wanted = min(block, games - first), 0
        for row in range(rows):
            legal = 0
            for action in range(actions):
                legal += masks[first + row, action] != 0
            if legal >= least_legal:
                wanted |= 1 << row
                seen = cells[row * width + OBSERVATION :]
                for position in range(observations.shape[1]):
                    seen[position] = observations[first + row, position]
        for part in range(len(bounds) - 1):
            chosen, head = wanted, part - 1
            if 0 <= head < actions:
                for row in range(rows):
                    chosen &= ~(int(masks[first + row, head] == 0) << row)
            if chosen:
                for step in range(bounds[part], bounds[part + 1]):
                    perform(steps[step], weights, cells, width, chosen)
                if part:
                    for row in range(rows):
                        result = cells[row * width + RESULT]
                        outputs[first + row, head] = result if chosen >> row & 1 else 0


_KERNELS = {np.float32: Kernel(run_steps), np.float64: Kernel(run_steps)}


class Program:
    """A finished plan. Threads may share it, since each call makes its own cells."""

    def __init__(self, plan: Plan, precision: Any, value: bool) -> None:
        self._precision, self._inputs = precision, plan.inputs
        self._heads, self._actions = len(plan.heads), len(plan.heads) - value
        number_bytes = np.dtype(precision).itemsize
        # A step reads a whole tile, also from the last cell. The odd cache line on top of that
        # keeps the rows from competing for the same places in the cache.
        self._width = plan.width + TILE + CACHE_LINE // number_bytes
        self._block = min(max(BLOCK_BYTES // (self._width * number_bytes), 8), MAX_BLOCK)
        if self._width * number_bytes > 64 * BLOCK_BYTES:
            self._block = 1
        table = np.fromiter(chain.from_iterable(plan.steps), np.int64)
        # A policy has nothing to work out where there is no choice.
        self._least_legal = 0 if value else 2
        batch = np.empty((0, 0), precision)
        #: As the plan stored them. Training writes over them.
        self.weights = aligned_zeros(sum(map(len, plan.weights)) + TILE, precision)
        np.concatenate(plan.weights, out=self.weights[:-TILE])
        bounds = np.array([0, *plan.heads, len(plan.steps)], np.int64)
        self._parts = table.reshape(-1, len(Step._fields)), bounds, self.weights, self._width
        self._run = _KERNELS[precision].bind(
            *self._parts,
            self._block,
            self._least_legal,
            later=(batch.ravel(), batch, np.empty((0, 0), np.int8), batch),
        )

    def for_one_game(self) -> tuple[Any, ...]:
        """The arguments of `run_steps` that come before the observations."""
        memory = np.zeros(self._width + CACHE_LINE, self._precision)
        return *self._parts, 1, self._least_legal, memory

    def __call__(self, observations: Floats, masks: Masks) -> Floats:
        """By game and head, the output, or 0 where the head was skipped."""
        precision, games = self._precision, len(observations)
        if observations.shape != (games, self._inputs) or masks.shape != (games, self._actions):
            raise ValueError(
                f"the network takes {self._inputs} numbers and {self._actions} actions a game, "
                f"not observations of shape {observations.shape} and masks of {masks.shape}"
            )
        outputs = np.zeros((games, self._heads), precision)
        self._run(
            np.empty(min(games, self._block) * self._width + CACHE_LINE, precision),
            np.ascontiguousarray(observations, precision),
            np.ascontiguousarray(masks, np.int8),
            outputs,
        )
        return outputs


def aligned_zeros(size: int, precision: Any) -> NDArray[Any]:
    """They begin with a cache line, so that no load straddles two."""
    memory = np.zeros(size + CACHE_LINE, precision)
    return memory[-memory.ctypes.data % CACHE_LINE // memory.itemsize :][:size]


class Forward:
    """The ways to run a network. A kind of network inherits them, and writes `plan`.

    The sums are in doubles if the observations are, and otherwise in float32. The weights are
    copied at the first call, and must not change after it.
    """

    sizes: Any

    def plan(self, policy: bool, value: bool) -> Plan:
        """The forward pass: a head for each action if `policy`, and then one for the `value`."""
        raise NotImplementedError

    def __call__(self, observations: Floats, masks: Masks | None = None) -> Floats:
        """The logits. They are 0 for illegal actions, and for an action that is the only one."""
        if masks is None:
            masks = np.ones((len(observations), self.sizes[-1]), np.int8)
        return self._program(True, False, observations)(observations, masks)

    def values(self, observations: Floats) -> Floats:
        """The returns that the critic expects."""
        no_actions = np.empty((len(observations), 0), np.int8)
        return self._program(False, True, observations)(observations, no_actions)[:, 0]

    def logits_and_values(self, observations: Floats, masks: Masks) -> tuple[Floats, Floats]:
        """Both from one pass, which works out the layers that they share only once."""
        outputs = self._program(True, True, observations)(observations, masks)
        return outputs[:, :-1].copy(), outputs[:, -1].copy()

    def _program(self, policy: bool, value: bool, observations: Floats) -> Program:
        programs, key = self._programs, (policy, value, observations.dtype.type is np.float64)
        if key not in programs:
            precision = np.float64 if key[-1] else np.float32
            programs[key] = Program(self.plan(policy, value), precision, value)
        return programs[key]

    @cached_property
    def _programs(self) -> dict[tuple[bool, bool, bool], Program]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Programs hold machine code, so a copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_programs"}
