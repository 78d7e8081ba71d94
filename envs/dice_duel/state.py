"""Dice Duel's vocabulary and state."""

from enum import IntEnum

import numpy as np

from ..contract import Array, GameState, Int
from .files.teams import TEAM_SIZE

NOT_CALLED = -1


class Action(IntEnum):
    """The first six call the Pokémon in that place of the team."""

    CALL_0 = 0
    CALL_1 = 1
    CALL_2 = 2
    CALL_3 = 3
    CALL_4 = 4
    CALL_5 = 5
    WAIT = 6
    ATTACK = 7
    GIVE_UP = 8


class Phase(IntEnum):
    OPENING = 0
    MUST_CALL = 1
    ANSWERING = 2
    FIGHTING = 3


class Happening(IntEnum):
    """A Pokémon is given by its species' number in the roster."""

    JOINS = 0  # a: the Pokémon; b: its level
    DUEL_BEGINS = 1  # seat: the opener; a: the duel's number
    WAITS = 2
    CALLS = 3  # a: the Pokémon; b: its level
    MISSES = 4  # a: the attacker; b: the roll
    HITS = 5  # a: the attacker; b: the roll; c: the damage; d: the defender's HP left
    KNOCKED_OUT = 6  # a: the Pokémon
    GIVES_UP = 7  # a: the Pokémon
    WINS_DUEL = 8  # a: the duels won so far


class State(GameState):
    phase = Int()
    wins = Array(np.int8, 2)
    species = Array(np.int16, 2, TEAM_SIZE)
    level = Array(np.int8, 2, TEAM_SIZE)
    #: The damage of a hit, by the attacker's seat and place, and then the defender's place.
    damage = Array(np.int8, 2, TEAM_SIZE, TEAM_SIZE)
    #: The Pokémon that have not been called yet, with a bit for each place.
    fresh = Array(np.int8, 2)
    # This duel: the place of each Pokémon called, its HP, and how often it has rolled.
    called = Array(np.int8, 2)
    hp = Array(np.int8, 2)
    rolls = Array(np.int32, 2)
