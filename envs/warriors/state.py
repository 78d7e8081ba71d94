"""The vocabulary and state of Warriors."""

from enum import IntEnum

import numpy as np

from ..contract import Array, GameState, Int
from .cards import NUMBERS, SUITS

ACTION_NAMES = (
    *(f"commit_{number}" for number in range(NUMBERS)),
    *(f"shift_{number}" for number in range(1, NUMBERS)),
    "fight",
    "fight_with_spell",
)
# Adding a number to one of these gives the action that names it.
COMMIT, SHIFT = 0, NUMBERS - 1
FIGHT, FIGHT_WITH_SPELL = len(ACTION_NAMES) - 2, len(ACTION_NAMES) - 1

SILVER, BRONZE, NOBODY = 0, 1, -1


class BattleStep(IntEnum):
    COMMITTING = 0
    SHIFTING = 1
    FIGHTING = 2


class TieBreak(IntEnum):
    NONE = 0
    HIGHEST_CARD = 1
    SPELL_DICE = 2


class Happening(IntEnum):
    BATTLE_BEGINS = 0  # a: the battle's number
    DRAWS = 1  # a to d: the card of each suit
    COMMITS = 2  # a: the suit; b: the card
    SHIFTS = 3  # a: the suit; b: the number
    DECIDES = 4  # a: whether with a spell
    IS_READY = 5
    SHOWS = 6  # a to d: the card of each suit
    SHOWS_SHIFT = 7  # a: the suit; b: the number
    CASTS = 8  # a: the roll
    SCORES = 9  # a: the total
    WINS_BATTLE = 10  # a: the discs won so far
    TIE = 11
    BREAKS_TIE = 12  # a: the `TieBreak`
    BREAKS_DRAW = 13


class State(GameState):
    """A player's step follows from their own choices, so no shared counter gives those away."""

    fought = Int()
    discs = Array(np.int8, 2)
    spell_holder = Int()
    # Sets of cards by suit. A committed card stays in the hand until it is set aside.
    pile = Array(np.int16, SUITS)
    hand = Array(np.int16, 2, SUITS)
    set_aside = Array(np.int16, 2, SUITS)
    # This battle's choices: how many suits are committed, their cards, and what those count as.
    committed = Array(np.int8, 2)
    cards = Array(np.int8, 2, SUITS)
    numbers = Array(np.int8, 2, SUITS)
    casting = Array(np.int8, 2)
    # The last battle as it was shown. A roll of 0 means no spell.
    last_numbers = Array(np.int8, 2, SUITS)
    last_roll = Array(np.int8, 2)
    last_total = Array(np.int16, 2)
