"""What a card can do: the words of the language, and one sentence of it."""

from enum import IntEnum
from typing import NamedTuple

MAX_STAT, MAX_HEALTH, MAX_TURNS, MAX_EXTRA_AP, MAX_DRAWN = 20, 99, 9, 3, 5
#: In place of a number of turns.
FOR_GOOD = MAX_TURNS + 1
#: The sentences that a card's `effects` may hold.
MAX_SENTENCES, MAX_MOB_SENTENCES = 3, 2


class Region(IntEnum):
    FIRE = 0
    ICE = 1
    GRASS = 2
    SAND = 3
    VOID = 4


class Trigger(IntEnum):
    """A support card's effects happen when it is played. The others are for mobs."""

    PLAYED = 0
    HIT = 1
    SUMMONED = 2
    FALLS = 3
    EACH_TURN = 4


class Verb(IntEnum):
    """Those from `AP` on concern a player, and the others a mob."""

    DEAL = 1
    HEAL = 2
    MANA = 3
    SHIELD = 4
    ATTACK = 5
    DEFENCE = 6
    STUN = 7
    POISON = 8
    AP = 9
    DRAW = 10
    REVIVE = 11


class Target(IntEnum):
    """`ALLY` and `ENEMY` are one fielded mob, and `CASTER` is also a mob's own self."""

    NONE = 0
    CASTER = 1
    ALLY = 2
    ENEMY = 3
    ALLIES = 4
    ENEMIES = 5
    EVERYONE = 6
    ATTACKER = 7
    OPPONENT = 8
    OPPONENTS = 9


#: An effect's `region` is 0 for any, and otherwise one more than the region's number.
ANY_REGION = 0


class Effect(NamedTuple):
    """One sentence of a card, or one of its columns."""

    verb: Verb
    #: With `sides` it counts the dice, and its sign is that of their sum.
    amount: int
    target: Target = Target.NONE
    #: 0 unless the verb is one of `TIMED`.
    turns: int = 0
    sides: int = 0
    region: int = ANY_REGION
    trigger: Trigger = Trigger.PLAYED


class Usage(NamedTuple):
    """How a verb is used."""

    most: int
    #: What a card says, for an amount `n` and a duration `lasting`.
    words: str
    #: The column of a card set that says the same.
    column: str = ""
    is_signed: bool = False


VERBS = {
    Verb.DEAL: Usage(MAX_HEALTH, "{n} damage", "damage"),
    Verb.HEAL: Usage(MAX_HEALTH, "heal {n}", "heal"),
    Verb.MANA: Usage(MAX_STAT, "{n} mana", "mana", is_signed=True),
    Verb.SHIELD: Usage(MAX_HEALTH, "{n} temporary health {lasting}", "shield"),
    Verb.ATTACK: Usage(MAX_STAT, "{n} attack {lasting}", "attack", is_signed=True),
    Verb.DEFENCE: Usage(MAX_STAT, "{n} defence {lasting}", "defence", is_signed=True),
    Verb.STUN: Usage(MAX_TURNS, "stun for {n} turns", "stun"),
    Verb.POISON: Usage(MAX_STAT, "poison {n} {lasting}"),
    Verb.AP: Usage(MAX_EXTRA_AP, "{n} AP", "ap", is_signed=True),
    Verb.DRAW: Usage(MAX_DRAWN, "draw {n}"),
    Verb.REVIVE: Usage(MAX_HEALTH, "revive a mob with {n} health"),
}
TIMED = (Verb.SHIELD, Verb.ATTACK, Verb.DEFENCE, Verb.POISON)
