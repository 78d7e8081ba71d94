"""The fields that every game's state and table begin with, and how a game ends."""

from enum import IntEnum

import numpy as np

from .records import Int, Record
from .rule import rule

MAX_PLAYERS = 8  # Sets of seats are the bits of one byte.


class Status(IntEnum):
    PLAYING = 0
    FINISHED = 1
    TRUNCATED = 2


class GameState(Record):
    """Rules set `player` and leave the other fields to `chance`, `lose` and `end_game`."""

    seed = Int(np.int64)
    generator = Int(np.uint64)
    steps = Int(np.int32)
    player = Int()
    losers = Int(np.uint8)
    status = Int()


class GameTable(Record):
    """The options and cards, which no rule changes. The engine fills in these two fields."""

    max_steps = Int(np.int32)
    players = Int()


def seat_name(seat: int) -> str:
    return f"player_{seat}"


@rule
def is_over(state: GameState) -> bool:
    return state.status != Status.PLAYING


@rule
def has_lost(state: GameState, seat: int) -> bool:
    return state.losers >> seat & 1 == 1


@rule
def count_losers(state: GameState, table: GameTable) -> int:
    losers = 0
    for seat in range(table.players):
        losers += has_lost(state, seat)
    return losers


@rule
def lose(state: GameState, table: GameTable, seat: int) -> None:
    """Put `seat` out. When one player is left, they have won."""
    state.losers |= 1 << seat
    if count_losers(state, table) == table.players - 1:
        end_game(state)


@rule
def end_game(state: GameState) -> None:
    """End the game as a draw between all who have not lost."""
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
