"""PokéWar's vocabulary and state.

A *card* is a place among the cards in play. A *kind* is a line of one player's deck list.
"""

from enum import IntEnum

import numpy as np

from ..contract import Array, Bool, GameState, Int, Nested, Record, Records
from .cards import MAX_DECK
from .options import MAX_HAND


class Action(IntEnum):
    PLAY_0 = 0
    PLAY_1 = 1
    PLAY_2 = 2
    PLAY_3 = 3
    PLAY_4 = 4
    DISCARD = 5
    PAY_RETREAT = 6


class Phase(IntEnum):
    CHOOSING = 0  # A card face down.
    SETTLING = 1  # What becomes of an evolution that may not fight.
    REPLACING = 2  # Another card, face up.


class Coin(IntEnum):
    """What a coin is flipped for."""

    LEAD = 0
    BLOCK = 1
    CONFUSION = 2
    ATTACK = 3
    DAMAGE = 4
    POWER = 5
    WAKING = 6


class Harm(IntEnum):
    ATTACK = 0
    RECOIL = 1
    CONFUSION = 2
    POISON = 3
    RETALIATION = 4


class Happening(IntEnum):
    """From DRAWS on, `a` is the seat's card."""

    DEALT = 0  # a: the deck
    BOUT_BEGINS = 1  # a: its number
    RESHUFFLES = 2  # a: the cards in the new deck
    PLAYS_FACE_DOWN = 3
    OUT_OF_CARDS = 4
    STALEMATE = 5  # a, b: the cards that each player has left
    DRAWS = 6
    SHOWS = 7
    LOCKED = 8
    DISCARDS = 9
    RETREATS = 10  # b: the cost
    PAYS = 11
    WEAK = 12  # b: the other card
    RESISTED = 13  # b: the other card
    COIN = 14  # b: what for; c: 1 for heads
    LEADS = 15
    TRANSFORMS = 16  # b: the card whose form it now has
    LOSES_ACTION = 17  # b: the condition, or none for a block
    USES_POWER = 18  # b: 1 if it is on
    HAS_NO_ATTACK = 19
    ATTACKS = 20  # b: the card that has the attack; c: the attack; d: 1 if copied
    FAILS = 21
    SHIELDED = 22  # b: the damage stopped; c: 1 if other effects were stopped too
    HARMED = 23  # b: the harm; c: the amount; d: the damage it has now
    HEALS = 24  # b: the amount
    AFFLICTED = 25  # b: the condition; c: the poison's damage
    IMMUNE = 26
    BLOCKED = 27  # b: the kind of block
    GUARDS = 28  # b: the kind of guard; c: its amount
    BONDS = 29
    BOOSTS = 30  # b: the damage
    DRAGGED_DOWN = 31
    RECOVERS = 32  # b: the condition
    KNOCKED_OUT = 33
    SURVIVES = 34


class Blow(Record):
    """What an attack puts on its target."""

    damage = Int(np.int32)
    poison = Int(np.int16)
    condition = Int()
    block = Int()


class Fighter(Record):
    damage = Int(np.int32)
    card = Int(np.int16)
    #: The card whose HP, attacks and standing Power it has: its own, unless it has transformed.
    form = Int(np.int16)
    poison = Int(np.int16)
    guard_amount = Int(np.int16)
    boosted_damage = Int(np.int16)
    boosted_attack = Int()
    condition = Int()
    guard = Int()
    block = Int()
    bonded = Bool()
    powered = Bool()
    out = Bool()
    #: From the foe's latest turn, for `mirror`.
    received = Nested(Blow)


class Arena(Record):
    """One bout's fight. Its coins are the bits of one number, so that they can be enumerated."""

    coins = Int(np.int64)
    flips = Int(np.int32)
    fighters = Records(Fighter, 2)


class KindCounts(Record):
    """What everyone knows about the copies of one kind."""

    #: In the deck, in the hand or face down.
    unseen = Int()
    #: Those of the unseen that must be in the hand or face down, as they missed a reshuffle or
    #: came from a deck in a known order.
    known = Int()
    won = Int()
    lost = Int()


class State(GameState):
    later_fields = ("retreated", "in_order", "newest_known", "winners")

    phase = Int()
    quiet_bouts = Int()
    lost_this_bout = Bool()
    bouts = Int(np.int32)
    shuffles = Array(np.int32, 2)
    #: The kinds that may fight, as bits.
    unlocked = Array(np.int64, 2)
    deck_list = Array(np.int8, 2)
    deck_size = Array(np.int8, 2)
    held = Array(np.int8, 2)
    known = Array(np.int8, 2)
    won = Array(np.int8, 2)
    lost = Array(np.int8, 2)
    retreats = Array(np.int8, 2)
    #: The kind that each player has on the table, or NONE.
    active = Array(np.int8, 2)
    hand = Array(np.int8, 2, MAX_HAND)
    #: At place `n`, one more than the kind of a card that went back into the deck after the
    #: `n + 1` oldest of the hand's unknown cards were drawn, and so is none of them.
    retreated = Array(np.int8, 2, MAX_HAND)
    arena = Nested(Arena)
    #: The top card is the last.
    deck = Array(np.int8, 2, MAX_DECK)
    tally = Records(KindCounts, 2, MAX_DECK)
    # These stay blank if Winner piles are shuffled.
    #: Whether the deck is a Winner pile that was turned over, so that both know its order.
    in_order = Array(np.int8, 2)
    #: One more than the kind last drawn from such a deck, until a copy of it is turned up.
    newest_known = Array(np.int8, 2)
    #: The Winner pile, from the first card that was put on it.
    winners = Array(np.int8, 2, MAX_DECK)
