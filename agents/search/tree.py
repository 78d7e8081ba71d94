"""The search tree: statistics by information set, in a hash table.

A node stands for all that its mover knows, so no player in a simulation acts on another's cards,
and a choice may depend on dice that have already been rolled.
"""

import math

from ...envs.contract import Cells, rule
from ...envs.contract.chance import scramble, uint64

EMPTY = 0
EXPLORATION = 1.0
ADVICE_PRIOR = 0.8


@rule
def key_of(words: Cells) -> int:
    key = uint64(0)
    for word in words:
        key = scramble(uint64(key + word + uint64(1)))
    return key | uint64(1)


@rule
def find_slot(keys: Cells, key: int) -> int:
    """Where `key` is or belongs. The table's size is a power of two, and it is never full."""
    slot = int(key >> uint64(40)) & len(keys) - 1
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = slot + 1 & len(keys) - 1
    return slot


@rule
def select(visits: Cells, totals: Cells, mask: Cells, advice: int, trusted: bool) -> int:
    """PUCT. The prior leans to `advice` if that comes from a heuristic, and is flat otherwise."""
    seen, total, choices = 0, 0.0, 0
    for action in range(len(mask)):
        seen += visits[action]
        total += totals[action]
        choices += mask[action]
    lean = ADVICE_PRIOR if trusted else 1e-6
    best, best_score = advice, -math.inf
    for action in range(len(mask)):
        if mask[action]:
            prior = (1 - lean) / choices + lean * (action == advice)
            # One imagined visit at the node's mean keeps a single result from deciding.
            mean = (totals[action] + total / max(seen, 1)) / (visits[action] + 1)
            score = mean + EXPLORATION * prior * math.sqrt(seen + 1) / (visits[action] + 1)
            if score > best_score:
                best, best_score = action, score
    return best
