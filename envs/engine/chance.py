"""All that a move may lead to, for many games at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract.chance import scripted
from ..runtime.threads import in_parallel
from .compile.chance_kernels import Found, ScratchState
from .games import Games, Numbers
from .seeds import derived_seed

SMALLEST_SLICE, LARGEST_SLICE = 128, 1024
#: Outcomes are gathered this many at a time, so that they stay in the cache.
BUFFER_SIZE = 1024


class Listed(NamedTuple):
    states: NDArray[np.void]
    source: Numbers
    chance: NDArray[np.float64]
    exact: NDArray[np.bool_]


def words_of(states: NDArray[np.void]) -> NDArray[np.uint64]:
    """The memory of each state. NumPy would copy or compare records field by field."""
    return states.view(np.uint64).reshape(len(states), states.dtype.itemsize // 8)


def list_outcomes(
    games: Games, actions: Numbers, limit: int, samples: int, seed: int, threaded: bool = True
) -> Listed:
    """The actions must be legal, or their games over."""
    setup, exact = games.setup, np.empty(len(games.rows), np.bool_)
    kind: Any = setup.state_type
    key = derived_seed(seed) >> 1
    fixed = (games.states, setup.tables, games.history.logs, actions, exact, key, limit, samples)
    pieces: dict[int, tuple[Any, ...]] = {}
    if not len(exact):
        return Listed(games.states.copy(), games.rows.copy(), np.empty(0), exact)

    def list_slice(part: slice) -> None:
        buffer = np.empty(BUFFER_SIZE + max(limit, samples), kind.dtype)
        found = Found(
            buffer, words_of(buffer), np.empty(len(buffer), np.int64), np.empty(len(buffer))
        )
        with_script = np.zeros(1, scripted(kind).dtype)
        plain = np.frombuffer(with_script, kind.dtype, 1)
        scratch, row = ScratchState(plain, with_script, words_of(plain)[0]), part.start
        while row < part.stop:
            after, count = setup.kernels.chance.outcomes.run(*fixed, scratch, found, row, part.stop)
            pieces[row] = tuple(array[:count].copy() for array in found[1:])
            row = after

    if threaded:
        in_parallel(list_slice, len(exact), SMALLEST_SLICE, LARGEST_SLICE)
    else:
        list_slice(slice(0, len(exact)))
    in_order = (pieces[row] for row in sorted(pieces))
    words, source, chance = map(np.concatenate, zip(*in_order, strict=True))
    return Listed(words.ravel().view(kind.dtype), source, chance, exact)
