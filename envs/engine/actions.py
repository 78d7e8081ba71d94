"""Checking and sampling batches of actions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CardclashError
from .jit import Kernel
from .setup import Setup
from .threads import in_parallel

SMALLEST_SAMPLE = 65_536  # Mask entries that repay waking a thread.


def as_actions(setup: Setup, actions: Any, count: int) -> NDArray[np.int64]:
    """Action ids or names, as the array that kernels take."""
    array = np.asarray(actions)
    if array.shape not in ((count,), (count, 1)):
        raise CardclashError(f"expected {count} actions, one per game, not shape {array.shape}")
    if array.dtype.kind in "UO":
        numbers = [setup.action_id(action) for action in array.ravel()]
        array = np.array([-1 if number is None else number for number in numbers], np.int64)
    if array.dtype.kind not in "iu":
        raise CardclashError(f"actions must be whole numbers or names, not {array.dtype}")
    return np.require(array.ravel(), np.int64, ["C", "W"])


def _find_illegal(masks: Any, actions: Any, excused: Any, illegal: Any) -> int:
    count = 0
    for place in range(len(actions)):
        action = actions[place]
        legal = 0 <= action < masks.shape[1] and masks[place, action] != 0
        illegal[place] = not legal and not excused[place]
        count += illegal[place]
    return count


_FIND_ILLEGAL = Kernel(_find_illegal)


def find_illegal(
    masks: NDArray[np.int8], actions: NDArray[np.int64], excused: NDArray[np.bool_] | None = None
) -> NDArray[np.int64]:
    """The places of the illegal actions, but for the `excused` ones."""
    illegal = np.empty(len(actions), np.bool_)
    if excused is None:
        excused = np.zeros(len(actions), np.bool_)
    if _FIND_ILLEGAL.run(masks, actions, excused, illegal):
        return np.flatnonzero(illegal)
    return np.empty(0, np.int64)


def _pick_legal(masks: Any, uniforms: Any, actions: Any) -> None:
    for place in range(len(masks)):
        mask = masks[place]
        count = 0
        for action in range(len(mask)):
            count += mask[action]
        # The pick is the action before which exactly `skip` legal ones lie. Counting instead of
        # searching leaves no branch to mispredict.
        skip = int(uniforms[place] * count)
        passed = pick = 0
        for action in range(len(mask) - 1):
            passed += mask[action]
            pick += passed <= skip
        actions[place] = pick if count else 0


_PICK_LEGAL = Kernel(_pick_legal)


def sample_legal(masks: NDArray[np.int8], generator: np.random.Generator) -> NDArray[np.int64]:
    """A uniformly random legal action for each row of masks, or 0 where there is none."""
    masks = np.require(masks, np.int8, ["C", "W"])
    uniforms, actions = generator.random(len(masks)), np.empty(len(masks), np.int64)

    def pick_slice(part: slice) -> None:
        _PICK_LEGAL.run(masks[part], uniforms[part], actions[part])

    in_parallel(pick_slice, len(masks), SMALLEST_SAMPLE // masks.shape[1] + 1, len(masks))
    return actions
