"""How simulations are shared among the moves at the root.

Every candidate is played in the same imagined worlds, with the same cards and dice, so that luck
cancels in their differences. The worse half is dropped in turns (sequential halving). The
heuristic's move stays in as the yardstick, and is given up only for one that is clearly better.
"""

import math

from ...envs.contract import Bool, Float, Record, rule
from ...envs.contract.records import RecordCells

#: Standard errors by which a move must beat the heuristic's.
CAUTION = 1.0


class Candidate(Record):
    alive = Bool()
    result = Float()
    #: Sums over the worlds of how much better than the yardstick it did, and of its square.
    gain = Float()
    squared_gain = Float()


@rule
def record_world(candidates: RecordCells[Candidate], yardstick: int) -> None:
    for action in range(len(candidates)):
        candidate = candidates[action]
        if candidate.alive:
            gain = candidate.result - candidates[yardstick].result
            candidate.gain += gain
            candidate.squared_gain += gain * gain


@rule
def drop_worst(candidates: RecordCells[Candidate], yardstick: int) -> None:
    worst = yardstick
    for action in range(len(candidates)):
        rival = candidates[action].alive and action != yardstick
        if rival and (worst == yardstick or candidates[action].gain <= candidates[worst].gain):
            worst = action
    candidates[worst].alive = False


@rule
def final_choice(candidates: RecordCells[Candidate], yardstick: int, trusted: bool) -> int:
    best, best_margin = yardstick, 0.0
    for action in range(len(candidates)):
        candidate = candidates[action]
        if candidate.alive:
            margin = candidate.gain - trusted * CAUTION * math.sqrt(candidate.squared_gain)
            if margin > best_margin:
                best, best_margin = action, margin
    return best
