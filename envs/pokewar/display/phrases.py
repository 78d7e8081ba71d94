"""Effects as a player would read them on a card."""

from ..effects import PRINTED, Block, Condition, Does, Effect, Gate, Guard
from .text import GUARDS

PHRASES = {
    Does.NOTHING: "no effect",
    Does.COPY: "uses one of the foe's attacks",
    Does.FAIL: "fails",
    Does.COINS: "for each head of {n} coins",
    Does.COINS_UNTIL_TAILS: "for each head until tails",
    Does.OWN_COUNTERS: "{start}{n:+} for each 10 damage on it",
    Does.FOE_COUNTERS: "{start}{n:+} for each 10 damage on the foe",
    Does.HALF_HP: "halves the foe's HP",
    Does.MIRROR: "returns the last attack",
    Does.BONUS: "{n:+} damage",
    Does.STATUS: "foe is {detail}",
    Does.BLOCK: "foe {detail} attack",
    Does.HEAL: "heals {n}",
    Does.HEAL_ON_HIT: "heals {n} on a hit",
    Does.HEAL_ALL: "heals fully",
    Does.HEAL_DEALT: "heals what it deals",
    Does.HEAL_HALF_DEALT: "heals half of what it deals",
    Does.RECOIL: "takes {n} itself",
    Does.SELF_STATUS: "is {detail} itself",
    Does.GUARD: "stops {detail}",
    Does.BOND: "takes its foe along",
    Does.BOOST: "next {attack} does {n}",
    Does.RETALIATE: "strikes back for {n}",
    Does.IMMUNE: "gets no conditions",
    Does.SUPPRESS: "stops the foe's Power",
    Does.TRANSFORM: "becomes the foe",
}
GATES = {
    Gate.ALWAYS: "",
    Gate.HEADS: " on heads",
    Gate.TAILS: " on tails",
    Gate.FOE_NOT_ASLEEP: " unless the foe sleeps",
}


def phrase(effect: Effect) -> str:
    detail = ""
    if effect.does in (Does.STATUS, Does.SELF_STATUS):
        detail = Condition(effect.detail).name.title()
    elif effect.does == Does.BLOCK:
        detail = "cannot" if effect.detail == Block.SURE else "needs heads to"
    elif effect.does == Does.GUARD:
        detail = GUARDS[Guard(effect.detail)].format(effect.amount)
    start = "" if effect.detail == PRINTED else f"does {effect.detail}, "
    blanks = {"n": effect.amount, "detail": detail, "start": start, "attack": effect.attack.title()}
    return PHRASES[effect.does].format(**blanks) + GATES[effect.gate]
