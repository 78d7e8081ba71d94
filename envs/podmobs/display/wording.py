"""What a card does, in words. Drawn cards, the log, prompts and the docs all say it this way."""

from collections.abc import Iterable
from itertools import groupby

from ..cards import MobCard, SupportCard
from ..effects import FOR_GOOD, VERBS, Effect, Target, Trigger, Verb
from ..language import TRIGGERS, amount_word, effects_of, region_word, target_word

#: Whom some effects concern, or nothing if that goes without saying, and the words for each.
Clause = tuple[str, list[str]]


def turns(count: int) -> str:
    return f"{count} turn" if count == 1 else f"{count} turns"


def lasting(count: int) -> str:
    return "for good" if count == FOR_GOOD else f"for {turns(count)}"


def deed(effect: Effect) -> str:
    amount = amount_word(effect)
    words = VERBS[effect.verb].words.format(n=amount, lasting=lasting(effect.turns))
    if effect.verb == Verb.AP and effect.target:
        whom = "the next opponent" if effect.target == Target.OPPONENT else "each opponent"
        return f"{words} for {whom}"
    return words.removesuffix("s") if effect.verb == Verb.STUN and amount == "1" else words


def _whom(effect: Effect) -> str:
    """Of an effect on mobs."""
    whom, region = target_word(effect.target, effect.trigger), region_word(effect).title()
    if effect.target == Target.EVERYONE:
        return f"all {region} mobs" if region else whom
    if effect.trigger and effect.target in (Target.ALLY, Target.ENEMY):
        return f"a random {region} {whom}" if region else f"a random {whom}"
    if effect.target in (Target.ALLIES, Target.ENEMIES):
        return f"{region} {whom}".strip()
    return f"{whom}, if {region}" if region else whom


def clauses(effects: Iterable[Effect]) -> list[Clause]:
    """Neighbours that concern the same mobs share a clause."""
    found: list[Clause] = []
    for effect in effects:
        whom = _whom(effect) if effect.verb < Verb.AP else ""
        # Extra AP are plainly the player's, but `enemy: 3 damage, draw 1` would mislead.
        joins = effect.verb == Verb.AP and (effect.amount > 0 or effect.target)
        if not found or not (joins or whom == found[-1][0]) or whom.startswith("a random"):
            found.append((whom, []))
        found[-1][1].append(deed(effect))
    return found


def sentence(effects: Iterable[Effect]) -> str:
    told = (": ".join(filter(None, [whom, ", ".join(deeds)])) for whom, deeds in clauses(effects))
    return "; ".join(told)


def describe(card: SupportCard) -> str:
    effects = effects_of(card)
    terms = [f"{card.cost} mana"] * (card.cost > 0) + [f"roll {card.roll}+"] * (card.roll > 1)
    separator = ", " if effects[0].verb < Verb.AP else ": "
    return f"{card.name} ({separator.join(filter(None, [', '.join(terms), sentence(effects)]))})"


def mob_lines(card: MobCard, only: Trigger | None = None) -> list[str]:
    """A line for each of its triggers."""
    return [
        f"{TRIGGERS[trigger]}, {sentence(effects)}"
        for trigger, effects in groupby(effects_of(card), lambda effect: effect.trigger)
        if only in (None, trigger)
    ]
