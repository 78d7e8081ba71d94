"""Which games of a batch the caller means, and with which seeds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CardclashError
from .seeds import checked_seed, spread_seeds

#: Among chosen seeds: none was given, so the game that follows the last one is dealt.
NO_SEED = -1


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
