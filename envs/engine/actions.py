"""Checking and sampling batches of actions."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Cells, rule
from ..contract.chance import GOLDEN_GAMMA, scramble, uint64
from ..errors import CardclashError
from ..runtime.threads import in_parallel
from .compile.jit import Kernel
from .setup import Setup

SMALLEST_SAMPLE = 131_072  # Mask entries that repay waking a thread.


def as_actions(setup: Setup, actions: Any, count: int) -> NDArray[np.int64]:
    """Action ids or names, as the array that kernels take."""
    array = np.asarray(actions)
    if array.shape not in ((count,), (count, 1)):
        raise CardclashError(f"expected {count} actions, one per game, not shape {array.shape}")
    if array.dtype == np.int64 and array.ndim == 1 and array.flags.carray:
        return array
    if array.dtype.kind in "UO":
        numbers = [setup.action_id(action) for action in array.ravel()]
        array = np.array([-1 if number is None else number for number in numbers], np.int64)
    if array.dtype.kind not in "iu":
        raise CardclashError(f"actions must be whole numbers or names, not {array.dtype}")
    return np.require(array.ravel(), np.int64, ["C", "W"])


def _all_legal(masks: Any, actions: Any) -> bool:
    for place in range(len(actions)):
        action = actions[place]
        if not (0 <= action < masks.shape[1] and masks[place, action]):
            return False
    return True


_ALL_LEGAL = Kernel(_all_legal)


def find_illegal(
    masks: NDArray[np.int8], actions: NDArray[np.int64], excused: NDArray[np.bool_] | None = None
) -> NDArray[np.int64]:
    """The places of the illegal actions, but for the `excused` ones."""
    if _ALL_LEGAL.run(masks, actions):
        return np.empty(0, np.int64)
    known = (actions >= 0) & (actions < masks.shape[1])
    legal = known & (masks[np.arange(len(actions)), actions * known] != 0)
    return np.flatnonzero(~legal if excused is None else ~legal & ~excused)


@rule
def pick_legal(mask: Cells, width: int, key: int, place: int) -> int:
    """One of the legal actions, as `key` and `place` decide, or 0 if there is none."""
    count = 0
    for action in range(width):
        count += mask[action]
    bits = scramble(uint64(uint64(key) + uint64(place) * uint64(GOLDEN_GAMMA)))
    skip = int(np.int64((bits >> uint64(32)) * uint64(count) >> uint64(32)))
    # The pick has exactly `skip` legal actions before it. Counting instead of searching leaves no
    # branch to mispredict.
    passed = pick = 0
    for action in range(width - 1):
        passed += mask[action]
        pick += passed <= skip
    return pick if count else 0


@cache
def _sampler(width: int) -> Kernel:
    """A width that is known while compiling makes the loops several times faster."""

    def sample(masks: Any, key: int, first: int, actions: Any) -> None:
        for place in range(len(masks)):
            actions[place] = pick_legal(masks[place], width, key, first + place)

    return Kernel(sample)


def sampling_key(rng: np.random.Generator) -> int:
    return rng.bit_generator.random_raw() >> 1


def sample_legal(masks: NDArray[np.int8], rng: np.random.Generator) -> NDArray[np.int64]:
    """A uniformly random legal action for each row of masks, or 0 where there is none."""
    masks = np.ascontiguousarray(masks, np.int8)
    kernel, actions = _sampler(masks.shape[1]), np.empty(len(masks), np.int64)
    key = sampling_key(rng)

    def sample_slice(part: slice) -> None:
        kernel.run(masks[part], key, part.start, actions[part])

    in_parallel(sample_slice, len(masks), SMALLEST_SAMPLE // masks.shape[1] + 1, len(masks))
    return actions
