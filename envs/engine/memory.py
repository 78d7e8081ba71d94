"""Refusing a batch that cannot fit, before the system kills the process for it."""

from contextlib import suppress
from pathlib import Path

import psutil

from ..errors import CardclashError, whole_number
from .setup import Setup

BOOKKEEPING_BYTES = 64
#: Asking the system takes longer than making a batch of this many bytes.
SURELY_FREE = 2**25
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def bytes_per_game(setup: Setup) -> int:
    outputs = 4 * setup.layout.size + 2 * len(setup.action_names) + 5 * setup.players
    return setup.game.state.dtype.itemsize + outputs + BOOKKEEPING_BYTES


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


def check_room(setup: Setup, num_envs: int, available: int | None = None) -> int:
    """Return `num_envs` as an int if that many games fit."""
    num_envs = whole_number("num_envs", num_envs, 1)
    needed = num_envs * bytes_per_game(setup)
    if needed < SURELY_FREE and available is None:
        return num_envs
    available = available_memory() if available is None else available
    if needed > available:
        raise CardclashError(
            f"{num_envs:,} games of {setup.game.name} need {needed / 2**30:,.1f} GiB, but "
            f"{available / 2**30:,.1f} GiB is free: num_envs can be at most "
            f"{available // bytes_per_game(setup):,}"
        )
    return num_envs
