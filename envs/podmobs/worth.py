"""What an effect is roughly worth, before its targets are known.

`podmobs_open` observes this, so the numbers are part of that id.
"""

import math
from typing import Any

from ..contract import rule
from .effects import ANY_REGION, Verb

#: How much of an effect is likely to be felt in each later turn.
LATER = 0.6
#: The turns that a mob may expect to stay on the field.
FUTURE_TURNS = 3.0
#: Of one more card in the hand.
DRAW_WORTH = 1.0
#: The damage of an ordinary attack.
USUAL_DAMAGE = 3.0
#: By `Target`: how many own mobs or players an effect reaches, less the opposing ones.
REACH = (1.0, 1.0, 1.0, -1.25, 1.6, -1.8, -0.6, -1.0, -1.0, -1.2)
#: The part of an effect that is left if it works on one region only.
ONE_REGION = 0.3


@rule
def mean_amount(effect: Any) -> float:
    return effect.amount * (effect.sides + 1) / 2 if effect.sides else float(effect.amount)


@rule
def rough_worth(effect: Any, usual_damage: float) -> float:
    """In points of health, to the player whose effect it is."""
    amount, lasting = mean_amount(effect), 1 + LATER * max(effect.turns - 1, 0)
    if effect.verb == Verb.DEAL:
        gain = -amount
    elif effect.verb == Verb.HEAL:
        gain = 0.95 * amount
    elif effect.verb == Verb.MANA:
        gain = 0.05 * amount
    elif effect.verb == Verb.SHIELD:
        gain = 0.8 * amount
    elif effect.verb == Verb.ATTACK:
        gain = 1.2 * amount * lasting
    elif effect.verb == Verb.DEFENCE:
        gain = 0.7 * amount * lasting
    elif effect.verb == Verb.STUN:
        gain = -2 * math.sqrt(amount)
    elif effect.verb == Verb.POISON:
        gain = -amount * min(lasting, FUTURE_TURNS)
    elif effect.verb == Verb.AP:
        gain = 1.4 * usual_damage * amount
    elif effect.verb == Verb.DRAW:
        gain = DRAW_WORTH * min(amount, 2)
    else:
        gain = min(amount, 16) + usual_damage
    return REACH[effect.target] * gain * (1.0 if effect.region == ANY_REGION else ONE_REGION)
