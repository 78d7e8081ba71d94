"""All that a move may lead to, for many games at once."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, Log
from ..contract.chance import MAX_SCRIPT, scripted, uint64
from ..contract.events import MAX_EVENTS_PER_MOVE
from ..errors import CardclashError
from ..runtime.threads import in_parallel
from .compile.chance_kernels import Found, FoundBranches, ScratchState, hashed
from .compile.jit import Kernel
from .games import Games, Numbers
from .seeds import derived_seed
from .setup import Setup

SMALLEST_SLICE, LARGEST_SLICE = 128, 1024
#: The outcomes that there is room for at first. With enough, none has to be copied.
OUTCOMES_A_MOVE = 8
#: Branches are gathered this many at a time, unless one move has more, with room for these events.
BRANCHES_AT_ONCE, EVENTS_A_BRANCH = 2**14, 4


class Listed(NamedTuple):
    states: NDArray[np.void]
    source: Numbers
    chance: NDArray[np.float64]
    exact: NDArray[np.bool_]


class Branches(NamedTuple):
    """Outcomes that differ in their state or in their events."""

    states: NDArray[np.void]
    source: Numbers
    chance: NDArray[np.float64]
    #: By outcome: the place in `news` of the events that led to it.
    told: Numbers
    news: list[tuple[Event, ...]]
    #: How many ways for the dice to fall were played out.
    tries: float


class TooManyBranchesError(CardclashError):
    """The message says what there is too much of."""


def words_of(states: NDArray[np.void]) -> NDArray[np.uint64]:
    """The memory of each state. NumPy would copy or compare records field by field."""
    return states.view(np.uint64).reshape(len(states), states.dtype.itemsize // 8)


def _hash_rows(words: Any, hashes: Any) -> None:
    for row in range(len(words)):
        total = uint64(0)
        for place in range(words.shape[1]):
            total = uint64(total + hashed(int(words[row, place]), place))
        hashes[row] = total


_HASH_ROWS = Kernel(_hash_rows)


def hashes_of(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """A 64-bit hash of each state's or row's memory. Stored solutions depend on it."""
    hashes = np.empty(len(rows), np.uint64)
    if len(rows):
        _HASH_ROWS.run(np.ascontiguousarray(rows).view(np.uint32).reshape(len(rows), -1), hashes)
    return hashes


def _scratch_state(kind: Any) -> ScratchState:
    with_script = np.zeros(1, scripted(kind).dtype)
    plain = np.frombuffer(with_script, kind.dtype, 1)
    return ScratchState(plain, with_script, words_of(plain)[0])


def list_outcomes(
    games: Games, actions: Numbers, limit: int, samples: int, seed: int, threaded: bool = True
) -> Listed:
    """The actions must be legal, or their games over."""
    setup, exact = games.setup, np.empty(len(games.rows), np.bool_)
    kind: Any = setup.state_type
    key = derived_seed(seed) >> 1
    fixed = (games.states, setup.tables, games.log.logs, actions, exact, key, limit, samples)
    pieces: dict[int, tuple[Any, ...]] = {}
    if not len(exact):
        return Listed(games.states.copy(), games.rows.copy(), np.empty(0), exact)

    def list_slice(part: slice) -> None:
        scratch, row = _scratch_state(kind), part.start
        while row < part.stop:
            room = OUTCOMES_A_MOVE * min(part.stop - row, 4 * LARGEST_SLICE) + max(limit, samples)
            buffer = np.empty(room, kind.dtype)
            found = Found(buffer, words_of(buffer), np.empty(room, np.int64), np.empty(room))
            after, count = setup.kernels.chance.outcomes.run(*fixed, scratch, found, row, part.stop)
            pieces[row] = tuple(array[:count] for array in found[1:])
            row = after

    if threaded:
        in_parallel(list_slice, len(exact), SMALLEST_SLICE, LARGEST_SLICE)
    else:
        list_slice(slice(0, len(exact)))
    by_field = zip(*(pieces[row] for row in sorted(pieces)), strict=True)
    words, source, chance = map(np.concatenate, by_field) if len(pieces) > 1 else pieces[0]
    return Listed(words.ravel().view(kind.dtype), source, chance, exact)


def list_branches(
    setup: Setup, states: NDArray[np.void], actions: Numbers, most: int, most_tries: float
) -> Branches:
    """Every outcome of these legal actions, or of a `DEAL` in a blank state. None is sampled."""
    logs = np.zeros(1, Log.dtype)
    logs["recording"] = True
    pieces, news = [], list[tuple[Event, ...]]()
    places: dict[int, int] = {}
    row, room, listed, tries = 0, BRANCHES_AT_ONCE, 0, 0.0
    while row < len(states):
        found, scratch = _room_for(room, states), _scratch_state(setup.state_type)
        script = scratch.scripted["dice_script"]
        script["dictated"], script["by_kind"] = MAX_SCRIPT, True
        after, count, more_tries = setup.kernels.chance.branches.run(
            states, setup.tables, logs, actions, scratch, found, row, float(most_tries - tries)
        )
        listed, tries = listed + count, tries + more_tries
        if tries == np.inf:
            raise TooManyBranchesError("a move may draw again and again, so it has no end")
        if tries > most_tries:
            raise TooManyBranchesError("its luck can fall in too many ways to list")
        if listed + (room if after == row else 0) > most:
            raise TooManyBranchesError("its moves have too many outcomes to list")
        room *= 4 if after == row else 1
        kinds, firsts, told = np.unique(found.told[:count], True, True)
        for kind, first in zip(kinds.tolist(), firsts.tolist(), strict=True):
            if places.setdefault(kind, len(news)) == len(news):
                events = found.events[found.first_events[first] : found.first_events[first + 1]]
                news.append(tuple(map(_event, map(tuple, events.tolist()))))
        told = np.array([places[kind] for kind in kinds.tolist()], np.int64)[told]
        pieces.append((*(array[:count] for array in found[:3]), told))
        row = after
    words, source, chance, told = map(np.concatenate, zip(*pieces, strict=True))
    return Branches(words.ravel().view(states.dtype), source, chance, told, news, tries)


def _room_for(count: int, states: NDArray[np.void]) -> FoundBranches:
    return FoundBranches(
        np.empty((count, words_of(states).shape[1]), np.uint64),
        np.empty(count, np.int64),
        np.empty(count),
        np.empty(count, np.uint64),
        np.empty(count, np.uint64),
        np.zeros(count + 1, np.int64),
        np.empty((count * EVENTS_A_BRANCH + MAX_EVENTS_PER_MOVE, len(Event.slots)), np.int32),
        np.zeros(2 * count, np.int32),
    )


@lru_cache(maxsize=4096)
def _event(fields: tuple[int, ...]) -> Event:
    return Event(np.array([fields], Event.dtype)[0])
