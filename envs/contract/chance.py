"""Dice, coins and shuffles from the generator inside a state (SplitMix64)."""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np
from numba.extending import overload

from ..numba_internals import compile_as
from .records import Array, Bool, Cells, Float, Int, Nested, Record
from .rule import rule
from .state import GameState

GOLDEN_GAMMA = 0x9E3779B97F4A7C15
#: The draws of one move that a script holds.
MAX_SCRIPT = 1024
SCRIPT_FIELD = "dice_script"


class HasGenerator(Protocol):
    generator: Any


def uint64(value: int) -> int:
    """Wrap to 64 bits: a mask in Python, a cast in compiled code."""
    return value & 0xFFFFFFFFFFFFFFFF


@overload(uint64, strict=False)
def _compiled_uint64(value: Any) -> Callable[[Any], Any]:
    return lambda value: np.uint64(value)


@rule
def scramble(bits: int) -> int:
    bits = uint64((bits ^ bits >> uint64(30)) * uint64(0xBF58476D1CE4E5B9))
    bits = uint64((bits ^ bits >> uint64(27)) * uint64(0x94D049BB133111EB))
    return bits ^ bits >> uint64(31)


@rule
def open_stream(state: GameState, purpose: int, index: int) -> None:
    """Draw from now on from a stream that depends only on the seed and these two numbers.

    With a stream per round or battle, the same seed deals the same cards whatever was played
    before, which is what makes duplicate deals reduce variance. Open each stream at most once.

    Args:
        state: The game.
        purpose: Your own number for what the stream is for, such as deals or dice.
        index: Which round or battle it is for.

    Example:
        >>> from cardclash.envs.contract import GameState, open_stream, roll
        >>> state = GameState.blank()
        >>> open_stream(state, 0, 3)
        >>> first = roll(state)
        >>> open_stream(state, 0, 3)
        >>> roll(state) == first
        True
    """
    label = uint64(uint64(purpose + 1) << uint64(32) | uint64(index))
    state.generator = scramble(uint64(scramble(label) + scramble(uint64(state.seed))))


class Script(Record):
    """Dictates the results of a move's first draws, and notes the bound of every draw."""

    dictated = Int(np.int64)
    drawn = Int(np.int64)
    #: Whether `draw_from` has a result for each kind of card, and not for each card.
    by_kind = Bool()
    #: If so: how much likelier the results are than if those of each draw were equally likely.
    weight = Float(np.float64)
    results = Array(np.int64, MAX_SCRIPT)
    bounds = Array(np.int64, MAX_SCRIPT)


@cache
def scripted(state: type[GameState]) -> type[GameState]:
    """A game's state followed by a `Script`.

    Rules are compiled anew for this record, so ordinary play pays nothing for the script.
    """
    return type(f"Scripted{state.__name__}", (state,), {SCRIPT_FIELD: Nested(Script)})


@rule
def _random_below(state: HasGenerator, bound: int) -> int:
    state.generator = uint64(state.generator + uint64(GOLDEN_GAMMA))
    scaled = (scramble(state.generator) >> uint64(32)) * uint64(bound) >> uint64(32)
    # Compiled, unsigned times signed is a float: hand back a signed number.
    return int(np.int64(scaled))


@rule
def _scripted_below(state: Any, bound: int) -> int:
    if bound <= 1:
        return 0
    script = state.dice_script
    draw = script.drawn
    script.drawn += 1
    if draw < MAX_SCRIPT:
        script.bounds[draw] = bound
    if draw < script.dictated:
        return int(script.results[draw])
    return _random_below(state, bound)


def below(state: HasGenerator, bound: int) -> int:
    """Draw a number. All of a game's luck comes through here, so the engine can list its outcomes.

    Args:
        state: The game, whose generator is advanced.
        bound: How many results there are. The bias is under `bound` / 2**32.

    Returns:
        A uniform number from 0 to `bound` - 1.

    Example:
        >>> from cardclash.envs.contract import GameState, below
        >>> 0 <= below(GameState.blank(), 52) < 52
        True
    """
    draw = _scripted_below if hasattr(state, SCRIPT_FIELD) else _random_below
    return draw(state, bound)


def _compiled_below(state: Any, bound: Any) -> Callable[[Any, int], int]:
    return _scripted_below if SCRIPT_FIELD in getattr(state, "fields", ()) else _random_below


compile_as(below, _compiled_below)


@rule
def _random_position(state: HasGenerator, counts: Cells, total: int) -> int:
    return _random_below(state, total)


@rule
def _scripted_position(state: Any, counts: Cells, total: int) -> int:
    script = state.dice_script
    if not script.by_kind:
        return _scripted_below(state, total)
    kinds = 0
    for kind in range(len(counts)):
        kinds += counts[kind] > 0
    skipped, position, kind = _scripted_below(state, kinds), 0, 0
    while kind < len(counts) - 1 and (skipped or not counts[kind]):
        skipped -= counts[kind] > 0
        position += counts[kind]
        kind += 1
    script.weight *= kinds * counts[kind] / total
    return position


def _position_in(state: HasGenerator, counts: Cells, total: int) -> int:
    """A random card's place in a pile that is sorted by kind."""
    draw = _scripted_position if hasattr(state, SCRIPT_FIELD) else _random_position
    return draw(state, counts, total)


def _compiled_position(state: Any, counts: Any, total: Any) -> Callable[[Any, Any, int], int]:
    return _scripted_position if SCRIPT_FIELD in getattr(state, "fields", ()) else _random_position


compile_as(_position_in, _compiled_position)


@rule
def roll(state: HasGenerator) -> int:
    """Roll a six-sided die.

    Args:
        state: The game.

    Returns:
        A number from 1 to 6.

    Example:
        >>> from cardclash.envs.contract import GameState, roll
        >>> 1 <= roll(GameState.blank()) <= 6
        True
    """
    return below(state, 6) + 1


@rule
def flip(state: HasGenerator) -> bool:
    """Flip a coin.

    Args:
        state: The game.

    Returns:
        True for heads.

    Example:
        >>> from cardclash.envs.contract import GameState, flip
        >>> flip(GameState.blank()) in (True, False)
        True
    """
    return below(state, 2) == 1


@rule
def shuffle(state: HasGenerator, cards: Cells, count: int) -> None:
    """Shuffle cards in place.

    Drawing cards as they are needed, with `draw_from` or `below`, gives a move fewer outcomes.

    Args:
        state: The game.
        cards: An array field of the state.
        count: How many cards to shuffle, from the first on.

    Example:
        >>> from cardclash.envs.contract import GameState, shuffle
        >>> cards = [1, 2, 3, 4]
        >>> shuffle(GameState.blank(), cards, 3)
        >>> sorted(cards[:3]), cards[3]
        ([1, 2, 3], 4)
    """
    for last in range(count - 1, 0, -1):
        other = below(state, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@rule
def draw_from(state: HasGenerator, counts: Cells, total: int) -> int:
    """Take a random card from a pile that is kept as a count of each kind.

    Args:
        state: The game.
        counts: The pile. The count of the kind that is drawn falls by one.
        total: The sum of the counts.

    Returns:
        The kind of the card.

    Example:
        >>> from cardclash.envs.contract import GameState, draw_from
        >>> pile = [0, 3, 0]
        >>> draw_from(GameState.blank(), pile, 3), pile
        (1, [0, 2, 0])
    """
    position = _position_in(state, counts, total)
    kind = passed = 0
    for candidate in range(len(counts) - 1):
        passed += counts[candidate]
        kind += position >= passed
    counts[kind] -= 1
    return kind
