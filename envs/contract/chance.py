"""Dice, coins and shuffles from the generator inside a state (SplitMix64)."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numba.extending import overload

from .records import Cells
from .rule import rule
from .state import GameState

GOLDEN_GAMMA = 0x9E3779B97F4A7C15


class HasGenerator(Protocol):
    generator: Any


def uint64(value: int) -> int:
    """Wrap to 64 bits: a mask in Python, a cast in compiled code."""
    return value & 0xFFFFFFFFFFFFFFFF


@overload(uint64, strict=False)
def _compiled_uint64(value: Any) -> Callable[[Any], Any]:
    return lambda value: np.uint64(value)


@rule
def scramble(bits: int) -> int:
    bits = uint64((bits ^ bits >> uint64(30)) * uint64(0xBF58476D1CE4E5B9))
    bits = uint64((bits ^ bits >> uint64(27)) * uint64(0x94D049BB133111EB))
    return bits ^ bits >> uint64(31)


@rule
def open_stream(state: GameState, purpose: int, index: int) -> None:
    """Draw from now on from a stream that depends only on the seed and these two numbers.

    With a stream per round or battle, the same seed deals the same cards whatever was played
    before, which is what makes duplicate deals reduce variance. Open each stream at most once.
    """
    label = uint64(uint64(purpose + 1) << uint64(32) | uint64(index))
    state.generator = scramble(uint64(scramble(label) + scramble(uint64(state.seed))))


@rule
def below(state: HasGenerator, bound: int) -> int:
    """A uniform number from 0 to `bound` - 1. The bias is under `bound` / 2**32."""
    state.generator = uint64(state.generator + uint64(GOLDEN_GAMMA))
    scaled = (scramble(state.generator) >> uint64(32)) * uint64(bound) >> uint64(32)
    # Compiled, unsigned times signed is a float: hand back a signed number.
    return int(np.int64(scaled))


@rule
def roll(state: HasGenerator) -> int:
    return below(state, 6) + 1


@rule
def flip(state: HasGenerator) -> bool:
    """True for heads."""
    return below(state, 2) == 1


@rule
def shuffle(state: HasGenerator, cards: Cells, count: int) -> None:
    """Shuffle the first `count` cards in place."""
    for last in range(count - 1, 0, -1):
        other = below(state, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@rule
def draw_from(state: HasGenerator, counts: Cells, total: int) -> int:
    """Take one card from a pile of `total`, kept as a count of each kind, and return its kind."""
    position = below(state, total)
    kind = passed = 0
    for candidate in range(len(counts) - 1):
        passed += counts[candidate]
        kind += position >= passed
    counts[kind] -= 1
    return kind
