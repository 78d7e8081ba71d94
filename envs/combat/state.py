"""Combat's vocabulary and state."""

from enum import IntEnum

import numpy as np

from ..contract import Array, GameState, Int
from .options import MAX_HAND


class Card(IntEnum):
    STRIKE = 0
    POWER_BLAST = 1
    BLOCK = 2
    DODGE = 3
    RUN = 4


class Action(IntEnum):
    """The first five play the card of the same number."""

    STRIKE = 0
    POWER_BLAST = 1
    BLOCK = 2
    DODGE = 3
    RUN = 4
    PURSUE = 5
    PASS = 6
    TAKE_HIT = 7


class Phase(IntEnum):
    ATTACKING = 0
    FACING_STRIKE = 1
    FACING_BLAST = 2
    CHASING = 3


class Happening(IntEnum):
    ROUND_BEGINS = 0  # seat: the leader; a: the round's number
    DEALT = 1  # a to d: the Strikes, Power Blasts, Blocks and Dodges; the rest are Runs
    ACTED = 2  # a: the action; b: the phase in which it was taken
    HIT = 3  # a: the hits taken so far
    STAND_OFF = 4
    LAST_ROUND_OVER = 5  # a, b: the hits that each seat has taken


KINDS, ACTIONS, PHASES = len(Card), len(Action), len(Phase)
# The longest round: a pass, then strike, run, pass, pass for each pair of cards, then a pass.
MAX_ROUND = 4 * MAX_HAND + 2


class State(GameState):
    rounds = Int(np.int32)
    hits = Array(np.int8, 2)
    leader = Int()
    phase = Int()
    passes = Int()
    # Piles are counts of each kind of card.
    stock = Array(np.int8, KINDS)
    hand = Array(np.int8, 2, KINDS)
    played = Array(np.int8, 2, KINDS)
    # What a pass or a hit has shown a player not to hold.
    lacks = Array(np.int8, 2, KINDS)
    history = Array(np.int8, MAX_ROUND)
    history_length = Int()
