"""Podmobs' vocabulary and state."""

from enum import IntEnum

import numpy as np

from ..contract import Array, Bool, GameState, Int, Nested, Record, Records
from .card_table import DrawnCards

SEATS = 4
# A team stands in five places: the field, then the reserve.
TEAM, FIELD = 5, 3
# A player's support cards keep their slots all game: the abilities, then the items.
SUPPORT, ABILITIES, ITEMS = 5, 3, 2
# House rules may change these three.
HAND, AP_PER_TURN, LAST_ROUND = 2, 3, 40
#: In one turn. Cards that draw each other could otherwise make it last for ever.
MOST_AP_GAINED = 15
NO_CARD = NOBODY = -1


class Phase(IntEnum):
    DRAFTING = 0
    PICKING_ITEMS = 1
    FIELDING = 2
    ACTING = 3
    CHOOSING_CASTER = 4
    CHOOSING_TARGET = 5
    DEFENDING = 6
    LUCKY_DAMAGE = 7
    LUCKY_HEALTH = 8
    LUCKY_MANA = 9


class Pile(IntEnum):
    """Where a support card is. The shuffled part of a deck has no order: draws are random."""

    UNKNOWN = 0
    SHUFFLED = 1
    HAND = 2
    UNDER_DECK = 3
    IN_PLAY = 4
    GONE = 5


class Happening(IntEnum):
    """A `mob` is its number in the card set, and so is a `card`."""

    DRAFTED = 0  # a: mob
    DEALT = 1  # a: card
    PICKED = 2  # a: card
    FIELDED = 3  # a: mob
    TURN_BEGINS = 4  # a: the round
    DREW_UNSEEN = 5
    DREW = 6  # a: card
    LUCKY_DRAW = 7  # a: the die
    ATTACKED = 8  # a: mob; b: its target; c: the die; d: the match-up
    HIT = 9  # a: the damage before any defence roll, or 0 for a miss
    DEFENDED = 10  # a: the die, or 0 for no roll; b: the damage now
    SUMMONED = 11  # a: mob
    SWAPPED = 12  # a: the mob that leaves; b: the one that enters
    PLAYED = 13  # a: card
    CAST = 14  # a: mob; b: the mana paid
    ROLLED = 15  # a: the die; b: the least that works
    DAMAGED = 16  # a: mob; b: the damage; c: the part on temporary health; d: the health left
    HEALED = 17  # a: mob; b: the health gained; c: the health now
    MANA_CHANGED = 18  # a: mob; b: the change; c: the mana now
    SHIELDED = 19  # a: mob; b: the temporary health; c: its turns, or 0 for a Lucky Draw's
    ATTACK_CHANGED = 20  # a: mob; b: the change; c: its turns
    DEFENCE_CHANGED = 21  # a: mob; b: the change; c: its turns
    STUNNED = 22  # a: mob; b: the turns
    GAINED_AP = 23  # a: how much, which is negative for a loss
    ENDED_TURN = 24  # a: the AP lost
    PUT_OUT = 25
    TIME_UP = 26  # a: the player's health left
    SET_OFF = 27  # a: mob; b: the trigger of its effects
    ROLLED_AMOUNT = 28  # a: the sum; b: the dice; c: their sides
    SINGLED_OUT = 29  # a: the mob that chance makes a target
    POISONED = 30  # a: mob; b: the damage each turn; c: its turns
    SICKENED = 31  # a: the mob whose poison acts now
    REVIVED = 32  # a: mob, or `NO_CARD`; b: its health
    AP_PROMISED = 33  # a: all that the player's next turn gains or loses
    DISCARDED = 34  # a: the card that gives way to a leftover


class MobState(Record):
    """A place is empty when its mob has no health. A fallen mob keeps its `card`."""

    card = Int(np.uint8)
    health = Int()
    mana = Int()
    has_attacked = Bool()
    # Changes for good.
    attack_gain = Int()
    defence_gain = Int()
    # Everything below ends when the mob leaves the field.
    lucky_health = Int()
    shield = Int()
    shield_turns = Int()
    attack_change = Int()
    attack_turns = Int()
    defence_change = Int()
    defence_turns = Int()
    stun_turns = Int()
    poison = Int()
    poison_turns = Int()


class State(GameState):
    later_fields = (
        *("attack_gain", "defence_gain", "poison", "poison_turns"),
        *("discarded", "ap_gained", "next_ap", "aimed"),
    )

    # The cards taken from the face-up sets, as bits.
    drafted = Int(np.int64)
    picked = Int(np.int32)
    # The support cards that gave way to leftovers, as bits.
    discarded = Int(np.int64)
    phase = Int()
    # The choices made so far in this phase of the set-up.
    picks = Int()
    rounds = Int()
    # Whose turn it is, which is not `player` while a defender decides.
    active = Int()
    ap = Int()
    # What effects have added to this turn, and will add to each player's next.
    ap_gained = Int()
    next_ap = Array(np.int8, SEATS)
    may_draw_lucky = Bool()
    # The move under way: the support slot, the attacker's or caster's place, and a hit that waits.
    slot = Int()
    actor = Int()
    struck = Int()
    damage = Int()
    # One more than the card of the enemy that was picked as a target, or 0.
    aimed = Int()

    mobs = Records(MobState, SEATS, TEAM)
    support = Array(np.int8, SEATS, SUPPORT)
    pile = Array(np.int8, SEATS, SUPPORT)
    # Once a card has been played or drawn face up, everyone can follow it.
    played = Array(np.int8, SEATS, SUPPORT)
    held = Array(np.int8, SEATS)
    shuffled = Array(np.int8, SEATS)
    # The slots of the abilities under each deck, the next to be drawn first.
    under = Array(np.int8, SEATS, ABILITIES)
    under_count = Array(np.int8, SEATS)


class DrawingState(State):
    """A game that has drawn a card set of its own."""

    drawn = Nested(DrawnCards)
