"""What ratings hide: agents that beat each other in a circle."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from .intervals import Floats

MOST_CYCLES = 10


def shortest_cycles(wins: Iterable[tuple[int, int]]) -> list[list[int]]:
    """For each win that lies on a cycle, the shortest such cycle: each beats the next."""
    beaten: dict[int, list[int]] = {}
    for winner, loser in sorted(wins):
        beaten.setdefault(winner, []).append(loser)
    cycles = set()
    for start in beaten:
        paths, waiting = {start: [start]}, deque([start])
        while waiting:
            path = paths[waiting.popleft()]
            for loser in beaten.get(path[-1], ()):
                if loser == start:
                    first = path.index(min(path))
                    cycles.add((*path[first:], *path[:first]))
                elif loser not in paths:
                    paths[loser] = [*path, loser]
                    waiting.append(loser)
    return [list(each) for each in sorted(cycles, key=lambda each: (len(each), each))[:MOST_CYCLES]]


def nash_weights(leads: Floats) -> Floats:
    """The mix of agents that none of them beats; of several such, the one with the most entropy.

    `leads` is by agent and opponent, and changes sign when the two change places.
    """
    count = len(leads)
    beats_all: Floats = ((leads > 0).sum(axis=1) == count - 1).astype(np.float64)
    if beats_all.any():
        return beats_all
    from scipy.linalg import null_space
    from scipy.optimize import linprog, minimize
    from scipy.special import entr

    leads = leads / (np.abs(leads).max() or 1)
    # Unbeaten mixes may be scaled and added, so one of them gives 1 to all that any gives some.
    each, none = np.eye(count), np.zeros((count, count))
    widest = linprog(
        np.repeat([0, -1], count),
        np.block([[leads, none], [-each, each]]),
        np.zeros(2 * count),
        bounds=[(0, None)] * count + [(0, 1)] * count,
    ).x
    used = widest[count:] > 0.5
    mix = widest[:count][used] / widest[:count][used].sum()
    # Every agent in use ties with every such mix, which leaves these directions to move in.
    ways = null_space(np.vstack([leads[used][:, used], np.ones(len(mix))]), 1e-9)
    if ways.size:
        limits = np.vstack([np.eye(len(mix)), -leads[~used][:, used]])
        step = minimize(
            lambda step: -entr((mix + ways @ step).clip(0)).sum(),
            np.zeros(ways.shape[1]),
            method="SLSQP",
            constraints={"type": "ineq", "fun": lambda step: limits @ (mix + ways @ step)},
            tol=1e-12,
        ).x
        mix = (mix + ways @ step).clip(0)
    weights = np.zeros(count)
    weights[used] = mix / mix.sum()
    return weights
