"""How large a game's tree is, and which options shrink it, from a sample of its histories.

This is Knuth's estimate, with a population that is drawn anew after each move. It runs on the
kernels of ordinary play, so a large game is refused without compiling anything for it.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.actions import sample_legal
from ...envs.engine.chance import hashes_of
from ...envs.engine.games import Games, Numbers
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, collected_notes

States = NDArray[np.void]

#: A history is a deal, or a way in which a game can go on from one.
MOST_HISTORIES = 5_000_000
#: Fewer fit if their states would take more bytes than this.
MOST_BYTES = 700_000_000
#: Plain Python gets through this many times fewer.
UNCOMPILED_SLOWDOWN = 100
#: Histories that are followed, for how many moves, and the times that each move's dice are rolled.
POPULATION, MOVES, ROLLS = 64, 60, 16
#: The same for the deal, and for a move whose rolls came out nearly all different.
MANY_ROLLS = 2048
#: An option shrinks a tree if it takes this share off the digits of its size.
SHRINKING, MOST_NAMED = 0.08, 4


def most_histories(setup: Setup) -> int:
    most = min(MOST_HISTORIES, _rounded(MOST_BYTES / setup.state_type.dtype.itemsize))
    return most // (1 if setup.compiled else UNCOMPILED_SLOWDOWN)


def may_fit(setup: Setup) -> bool:
    return all(size <= most_histories(setup) for size in _sizes(setup))


def too_large(setup: Setup, cause: str = "") -> str:
    """The words of a refusal. `cause` is for a tree that proved larger than it seemed."""
    sizes, most = list(_sizes(setup)), most_histories(setup)
    size = f"some {_in_figures(sizes[-1])} histories"
    size += f" in its first {MOVES} moves" if len(sizes) > MOVES else ""
    limit = f"and {cause}" if cause else f"where {most:,} fit"
    smaller = [
        f"{option} (to {_in_figures(shrunk)})"
        for shrunk, option in sorted(_smallest_options(setup))[:MOST_NAMED]
        if math.log(shrunk) < (1 - SHRINKING) * math.log(sizes[-1])
    ]
    if 1 < (moves := sum(each <= most for each in sizes)) < len(sizes):
        smaller.append(f"max_steps={moves - 1} (to {_in_figures(sizes[moves - 1])})")
    advice = f"These options shrink it: {', '.join(smaller)}" if smaller else "No option shrinks it"
    return f"the tree of {setup.game.name} is too large: it has {size}, {limit}. {advice}"


def _rounded(size: float) -> int:
    """To its first digit."""
    return int(float(f"{size:.1g}"))


def _in_figures(size: float) -> str:
    return f"{_rounded(size):,}" if size < 1e8 else f"10^{math.log10(size):.0f}"


def _smallest_options(setup: Setup) -> Iterator[tuple[float, str]]:
    """The size with each whole-number option at its least."""
    for name, field in type(setup.options).model_fields.items():
        for least in (each.ge for each in field.metadata if hasattr(each, "ge")):
            if name == "max_steps" or type(least) is not int or setup.options_json[name] == least:
                continue
            try:
                with collected_notes():
                    changed = setup.options_json | {name: least}
                    other = Setup.of(setup.game, setup.compiled, **changed)
            except CardclashError:
                continue
            yield max(_sizes(other)), f"{name}={least}"


def _sizes(setup: Setup) -> Iterator[float]:
    """The histories with no move, with up to one, and so on."""
    return accumulate(islice(_histories_by_move(setup), MOVES + 1))


def _histories_by_move(setup: Setup) -> Iterator[float]:
    rng = np.random.default_rng(0)
    count, many = (POPULATION, MANY_ROLLS) if setup.compiled else (POPULATION // ROLLS, 4 * ROLLS)
    games = Games(setup, many)
    games.start(games.rows, games.rows)
    states, _, outcomes = _outcomes(games.states, many)
    weights = np.full(len(states), outcomes[0] / len(states))
    while True:
        yield float(weights.sum())
        weights = weights * (states["status"] == 0)
        if not weights.any():
            return
        drawn = states.take(rng.choice(len(states), count, p=weights / weights.sum()))
        games = Games.holding(setup, drawn)
        masks = games.observe(games.rows, games.player)[1]
        actions = sample_legal(masks, rng)
        states, moves, outcomes = _outcomes(_rolled(games, games.rows, actions, ROLLS, rng), ROLLS)
        if len(wide := np.flatnonzero(outcomes > 4 * ROLLS)):  # One of them speaks for all.
            outcomes[wide] = _outcomes(_rolled(games, wide[:1], actions, many, rng), many)[2]
        shares = masks.sum(axis=1) * outcomes / np.bincount(moves) / count
        weights = weights.sum() * shares[moves]


def _rolled(
    games: Games, rows: Numbers, actions: Numbers, rolls: int, rng: np.random.Generator
) -> States:
    """What each of these games' actions leads to, so many times over."""
    copies = Games.holding(games.setup, games.states.take(rows.repeat(rolls)))
    for name in ("seed", "generator"):
        copies.states[name] = rng.integers(2**63, size=len(copies.rows))
    copies.advance(copies.rows, actions[rows].repeat(rolls))
    return copies.states


def _outcomes(states: States, rolls: int) -> tuple[States, Numbers, NDArray[np.float64]]:
    """The states that differ, the move that led to each, and by move how many there are in all.

    Those that came up once or twice tell how many never did (Chao's estimate).
    """
    states["seed"] = states["generator"] = 0
    moves = np.arange(len(states)) // rolls
    _, firsts, counts = np.unique(hashes_of(states) + moves.astype(np.uint64), True, False, True)
    moves = moves[firsts]
    seen, once, twice = (np.bincount(moves, each) for each in (None, counts == 1, counts == 2))
    unseen = once * (once - 1) / (2 * (twice + 1))
    return states.take(firsts), moves, np.add(seen, unseen, dtype=np.float64)
