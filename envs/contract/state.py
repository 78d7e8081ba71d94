"""The fields that every game's state and table begin with, and how a game ends."""

from contextvars import ContextVar
from enum import IntEnum
from typing import ClassVar

import numpy as np

from .records import Int, Record
from .rule import rule

MAX_PLAYERS = 8  # Sets of seats are the bits of one byte.
#: The table sets another for a moment, to tell seats from cards that have such a name.
seat_pattern = ContextVar("seat_pattern", default="player_{}")


class Status(IntEnum):
    PLAYING = 0
    FINISHED = 1
    TRUNCATED = 2


class GameState(Record):
    """One game in progress. Subclass this, and add your game's fields.

    Rules set `player`. They leave the others to the dice, `lose` and `end_game`.

    Attributes:
        seed: Decides all the game's luck.
        generator: How far the current stream of luck has got.
        steps: The moves made so far.
        player: The seat that is to move.
        losers: The seats that are out, as bits.
        status: 0 while it is played, 1 when it is finished, and 2 if it was cut short.
        later_fields: Fields that were added after a release, in this record or one inside it. They
            are 0 in a view that it stored.

    Example:
        >>> from cardclash.envs.contract import GameState, Int
        >>> class State(GameState):
        ...     pot = Int()
        >>> State.blank().player
        0
    """

    later_fields: ClassVar[tuple[str, ...]] = ()

    seed = Int(np.int64)
    generator = Int(np.uint64)
    steps = Int(np.int32)
    player = Int()
    losers = Int(np.uint8)
    status = Int()


class GameTable(Record):
    """A game's constants: its options and cards, in a form that rules can read but never change.

    Subclass this to add fields. The engine fills in these two.

    Attributes:
        max_steps: The moves after which a game is cut short.
        players: The number of seats.

    Example:
        >>> cardclash.make("combat").setup.table.players
        2
    """

    max_steps = Int(np.int32)
    players = Int()


def seat_name(seat: int) -> str:
    """Name a seat as PettingZoo and the narration do.

    Args:
        seat: Its number, from 0.

    Returns:
        The name.

    Example:
        >>> from cardclash.envs.contract import seat_name
        >>> seat_name(1)
        'player_1'
    """
    return seat_pattern.get().format(seat)


@rule
def is_over(state: GameState) -> bool:
    """Tell whether a game has ended.

    Args:
        state: The game.

    Returns:
        True if it is finished or was cut short.

    Example:
        >>> from cardclash.envs.contract import GameState, is_over
        >>> is_over(GameState.blank())
        False
    """
    return state.status != Status.PLAYING


@rule
def has_lost(state: GameState, seat: int) -> bool:
    """Tell whether a seat is out.

    Args:
        state: The game.
        seat: The seat.

    Returns:
        True once `lose` has been called for it.

    Example:
        >>> from cardclash.envs.contract import GameState, has_lost
        >>> has_lost(GameState.blank(), 0)
        False
    """
    return state.losers >> seat & 1 == 1


@rule
def count_losers(state: GameState, table: GameTable) -> int:
    losers = 0
    for seat in range(table.players):
        losers += has_lost(state, seat)
    return losers


@rule
def lose(state: GameState, table: GameTable, seat: int) -> None:
    """Put a seat out. When only one player is left, they have won and the game ends.

    Args:
        state: The game.
        table: Its constants.
        seat: The seat that has lost.

    Example:
        >>> from cardclash.envs.contract import lose
        >>> from cardclash.testing import Scenario
        >>> game = Scenario("combat")
        >>> lose(game.state, game.table, 1)
        >>> game.rewards
        [1.0, -1.0]
    """
    state.losers |= 1 << seat
    if count_losers(state, table) == table.players - 1:
        end_game(state)


@rule
def end_game(state: GameState) -> None:
    """End the game as a draw between all who have not lost, or as the game's `payoff` says.

    Args:
        state: The game.

    Example:
        >>> from cardclash.envs.contract import GameState, end_game, is_over
        >>> state = GameState.blank()
        >>> end_game(state)
        >>> is_over(state)
        True
    """
    state.status = Status.FINISHED


@rule
def loser_payoff(players: int) -> float:
    """A sole winner's +1 is paid by all the others in equal parts."""
    return -1 / (players - 1)


@rule
def payoff(state: GameState, table: GameTable, seat: int) -> float:
    """The payoff in a game that is simply won or lost: the others share what the losers lost."""
    if has_lost(state, seat):
        return loser_payoff(table.players)
    if not is_over(state):
        return 0.0
    losers = count_losers(state, table)
    return losers * -loser_payoff(table.players) / (table.players - losers)
