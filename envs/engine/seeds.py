"""Which seed each game gets, and which games of a batch a caller means."""

import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import rule
from ..errors import CardclashError, whole_number

SEED_MASK = 2**63 - 1
SEED_STEP = 0x1E3779B97F4A7C15  # Odd, so a chain of seeds never repeats.
#: Among chosen seeds: none was given, so the game that follows the last one is dealt.
NO_SEED = -1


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


def chosen_rows(which: Any, count: int, name: str, repeats: bool = False) -> NDArray[np.int64]:
    """Games given as flags or as indices; None means all. `repeats` says that those make sense."""
    rows = np.arange(count, dtype=np.int64)
    if which is None:
        return rows
    given = np.asarray(which)
    if _may_be_flags(given, count, repeats):
        raise CardclashError(
            f"{name} holds {count} zeros and ones, which could be flags or indices: pass flags as "
            "booleans, with .astype(bool), and indices as int64"
            + ("" if repeats else ", once each")
        )
    try:
        return np.ravel(rows[given] if given.size else rows[:0])
    except IndexError:
        raise CardclashError(f"{name} takes {count} booleans, or indices below {count}") from None


def _may_be_flags(given: NDArray[Any], count: int, repeats: bool) -> bool:
    """In a batch of one or two, `np.flatnonzero` gives such numbers too, but never as bytes."""
    if given.dtype.kind not in "iu" or given.size != count or ((given < 0) | (given > 1)).any():
        return False
    return given.itemsize == 1 or (not repeats and len(np.unique(given)) < count)


def chosen_seeds(seed: Any, count: int) -> NDArray[np.int64]:
    """Seeds for `count` games, from one number or from one for each. None gives `NO_SEED`."""
    if seed is None:
        return np.full(count, NO_SEED)
    if np.ndim(seed) == 0:
        return spread_seeds(checked_seed(seed), count)
    if np.shape(seed) != (count,):
        raise CardclashError(f"seed takes one whole number from 0 up, or {count} of them")
    if isinstance(seed, np.ndarray) and seed.dtype == np.int64 and (seed >= 0).all():
        return seed.copy()
    return np.array([NO_SEED if each is None else checked_seed(each) for each in seed], np.int64)
