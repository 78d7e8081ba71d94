"""The chances of each outcome of a bout, from playing it with every sequence of coins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Cells, Int, Log, Nested, Record, below, rule
from ..engine.compile.jit import Kernel, UncompiledKernel
from ..numba_internals import jit_is_disabled
from .attacks import Cards
from .cards import Card
from .fight import COIN_BITS, meet
from .state import Arena
from .stats import Stats, write_stats

NEITHER, ONLY_FIRST, ONLY_SECOND, BOTH = range(4)


class Bench(Record):
    generator = Int(np.uint64)
    arena = Nested(Arena)


@rule
def draw_coins(source: Any) -> int:
    half = COIN_BITS // 2
    return below(source, 1 << half) << half | below(source, 1 << half)


def enumerate_bouts(benches: Any, cards: Cards, logs: Any, depth: int, odds: Cells) -> None:
    bench = benches[0]
    fighters = bench.arena.fighters
    for first in range(len(cards)):
        for second in range(first + 1):
            coins = bench.generator = 0
            while True:
                beyond = draw_coins(bench) >> depth << depth
                meet(bench.arena, cards, logs[0], first, second, coins | beyond)
                flips = min(bench.arena.flips, depth)
                outcome = fighters[0].out + 2 * fighters[1].out
                odds[first, second, outcome] += 1 / (1 << flips)
                # The next sequence turns the last tails to heads, and has tails from there on.
                while flips and coins >> (flips - 1) & 1:
                    flips -= 1
                    coins ^= 1 << flips
                if not flips:
                    break
                coins |= 1 << (flips - 1)


KERNEL = (
    UncompiledKernel(enumerate_bouts, Bench, Stats, Log)
    if jit_is_disabled()
    else Kernel(enumerate_bouts, about="the odds of PokéWar's bouts")
)


def bout_odds(cards: Sequence[Card], depth: int = COIN_BITS) -> NDArray[np.float64]:
    """Work out the chances of a bout between any two cards, by playing every sequence of coins.

    Args:
        cards: The Pokémon.
        depth: It is exact for bouts of at most this many coins. Later coins are fixed
            pseudo-random ones, which bounds the work at 2 ** `depth` fights for each pair.

    Returns:
        By first card, second card and who is knocked out: neither, the first, the second, both.

    Example:
        >>> from cardclash.envs.pokewar.odds import bout_odds
        >>> bout_odds(cards)[0, 1].sum()  # doctest: +SKIP
        1.0
    """
    stats = np.zeros(len(cards), Stats.dtype)
    for record, card in zip(stats, cards, strict=True):
        write_stats(Stats(record), card)
    odds = np.zeros((len(cards), len(cards), 4))
    KERNEL.run(Bench.blank().to_array(), stats, Log.blank().to_array(), depth, odds)
    # A coin picks the leader, so swapping the seats swaps the outcomes.
    mirrored = odds.transpose(1, 0, 2)[..., [NEITHER, ONLY_SECOND, ONLY_FIRST, BOTH]]
    return (odds + mirrored) / (1 + np.eye(len(cards)))[..., None]
