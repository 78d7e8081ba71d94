"""Which seed each game gets."""

import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import rule
from ..errors import whole_number

SEED_MASK = 2**63 - 1
SEED_STEP = 0x1E3779B97F4A7C15  # Odd, so a chain of seeds never repeats.


def checked_seed(seed: Any) -> int:
    """`seed` in the range that a state holds, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0) & SEED_MASK


def spread_seeds(seed: int, count: int, *purpose: int) -> NDArray[np.int64]:
    """Unrelated seeds. The first ones are the same for any `count`."""
    bits = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=purpose)).random_raw(count)
    return (bits >> np.uint64(1)).astype(np.int64)


def derived_seed(seed: int, *purpose: int) -> int:
    return int(spread_seeds(seed, 1, *purpose)[0])


@rule
def next_seed(seed: int) -> int:
    return (seed + SEED_STEP) & SEED_MASK


def next_seeds(seeds: NDArray[np.int64], skip: Any = 1) -> NDArray[np.int64]:
    """The seeds of the games that follow these, or that come `skip` games later."""
    later: NDArray[np.int64] = (seeds + skip * SEED_STEP) & SEED_MASK
    return later
