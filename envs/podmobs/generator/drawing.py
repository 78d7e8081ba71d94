"""Drawing a whole card set from nothing, as a rule, so that a game can do it as it begins.

A seed gives the same set for good, on any device. So nothing here may change, and all arithmetic
is on whole numbers. The sets are meant to be uneven: some cards are best left unplayed.
"""

from typing import Any

from ...contract import below, rule
from ...contract.chance import scramble, uint64
from ..card_table import (
    DRAWN_ABILITIES,
    DRAWN_ITEMS,
    DRAWN_MOBS,
    DrawnCards,
    EffectRow,
    MobRow,
    summarise,
    summarise_mob,
)
from ..effects import FOR_GOOD, MAX_STAT, TIMED, Region, Target, Trigger, Verb

#: Enough for four players.
FEWEST_MOBS, FEWEST_ABILITIES, FEWEST_ITEMS = 20, 12, 8
REGIONS = len(Region)
#: A thousand times 2 to the power of 0/8 to 7/8.
EIGHTHS = (1000, 1091, 1189, 1297, 1414, 1542, 1682, 1834)
#: By verb: the largest amount on one target.
LARGEST = (0, 10, 12, 7, 8, 6, 4, 3, 4, 2, 3, 14)
# Each is drawn from evenly, so what is listed twice is twice as common.
HELPS = (Verb.HEAL, Verb.HEAL, Verb.MANA, Verb.SHIELD, Verb.ATTACK, Verb.DEFENCE)
HARMS = (
    Verb.DEAL,
    Verb.DEAL,
    Verb.DEAL,
    Verb.DEAL,
    Verb.MANA,
    Verb.ATTACK,
    Verb.DEFENCE,
    Verb.STUN,
)
FRIENDS = (Target.ALLY, Target.ALLY, Target.ALLIES, Target.ALLIES, Target.CASTER)
FOES = (Target.ENEMY, Target.ENEMY, Target.ENEMY, Target.ENEMIES, Target.ENEMIES)
FOR_PLAYERS = (Verb.AP, Verb.AP, Verb.DRAW, Verb.REVIVE)
SIGNED = (Verb.MANA, Verb.ATTACK, Verb.DEFENCE)
SIDES = (4, 6, 6, 8)


@rule
def between(cards: DrawnCards, low: int, high: int) -> int:
    return low + below(cards, high - low + 1)


@rule
def happens(cards: DrawnCards, percent: int) -> bool:
    return below(cards, 100) < percent


@rule
def spread(cards: DrawnCards, width: int) -> int:
    """From minus twice the width to twice the width, and mostly near 0."""
    return between(cards, -width, width) + between(cards, -width, width)


@rule
def scaled(value: int, eighths: int, low: int, high: int) -> int:
    """`value` times 2 to the power of `eighths` / 8, which is at least -32."""
    doublings, rest = divmod(eighths + 32, 8)
    return min(max(((value * EIGHTHS[rest] << doublings) + 8000) // 16000, low), high)


@rule
def draw_set(cards: DrawnCards, seed: int, all_effects: bool) -> None:
    """Fill in blank `cards`."""
    cards.seed = seed
    cards.generator = scramble(uint64(scramble(uint64(seed)) + uint64(int(all_effects))))
    cards.mob_count = between(cards, FEWEST_MOBS, DRAWN_MOBS)
    cards.ability_count = between(cards, FEWEST_ABILITIES, DRAWN_ABILITIES)
    cards.item_count = between(cards, FEWEST_ITEMS, DRAWN_ITEMS)
    # Of 100 support cards, this many are written in sentences.
    wordy = between(cards, 15, 85) if all_effects else 0
    cards.is_plain = True
    draw_mobs(cards, wordy * 2 // 3)
    power = between(cards, 70, 130)
    for number in range(cards.ability_count + cards.item_count):
        card, is_ability = cards.support[number], number < cards.ability_count
        draw_support(cards, card, is_ability, power, happens(cards, wordy))
        summarise(card, is_ability)
        cards.is_plain &= card.is_plain


@rule
def draw_mobs(cards: DrawnCards, percent_with_effects: int) -> None:
    health, attack = between(cards, 11, 22), between(cards, 4, 7)
    defence, mana = between(cards, 1, 3), between(cards, 2, 6)
    home, percent_at_home = below(cards, REGIONS), max(between(cards, -30, 60), 0)
    regions = min(between(cards, 2, 3 * REGIONS), REGIONS)
    for number in range(cards.mob_count):
        mob, width = cards.mobs[number], 7 if happens(cards, 18) else 2
        away = 0 if happens(cards, percent_at_home) else below(cards, regions)
        mob.region = (home + away) % REGIONS
        size, armour = spread(cards, width), spread(cards, width + 4)
        mob.health = scaled(health, size, 3, 60)
        mob.defence = scaled(defence + 1, armour // 2 + width // 4, 1, 10) - 1
        # Most mobs pay in attack for some of their health and defence.
        mob.attack = scaled(attack, spread(cards, width) - size // 2 - armour // 6, 0, 15)
        mob.mana = scaled(mana + 1, spread(cards, width + 3), 1, MAX_STAT) - 1
        if happens(cards, percent_with_effects):
            draw_mob_effects(cards, mob)
            summarise_mob(mob)
            cards.is_plain = False


@rule
def draw_mob_effects(cards: DrawnCards, mob: MobRow) -> None:
    mob.effect_count = 2 if happens(cards, 20) else 1
    for number in range(mob.effect_count):
        effect = mob.effects[number]
        effect.trigger = between(cards, Trigger.HIT, Trigger.EACH_TURN)
        is_frequent = effect.trigger in (Trigger.HIT, Trigger.EACH_TURN)
        draw_sentence(cards, effect, 35 if is_frequent else 80, True)
        has_attacker = effect.trigger in (Trigger.HIT, Trigger.FALLS)
        if effect.target == Target.ENEMY and has_attacker and happens(cards, 75):
            effect.target = Target.ATTACKER
        elif (
            effect.target == Target.ALLY and effect.trigger != Trigger.FALLS and happens(cards, 60)
        ):
            effect.target = Target.CASTER
        elif effect.target == Target.CASTER and effect.trigger == Trigger.FALLS:
            effect.target = Target.ALLY
        if effect.verb == Verb.REVIVE and is_frequent and happens(cards, 85):
            effect.trigger = Trigger.SUMMONED


@rule
def draw_support(
    cards: DrawnCards, card: Any, is_ability: bool, power: int, in_sentences: bool
) -> None:
    if is_ability:
        card.cost = between(cards, 7, MAX_STAT) if happens(cards, 3) else below(cards, 6)
    if happens(cards, 25):
        card.roll = between(cards, 2, 5)
    if not in_sentences:
        draw_columns(cards, card, is_ability, power)
        return
    card.effect_count = 1 + happens(cards, 60) + happens(cards, 15)
    for number in range(card.effect_count):
        draw_sentence(cards, card.effects[number], power, is_ability)


@rule
def draw_target(cards: DrawnCards, is_friendly: bool, has_caster: bool) -> int:
    if happens(cards, 5):
        return Target.EVERYONE
    if is_friendly:
        return FRIENDS[below(cards, len(FRIENDS) - (not has_caster))]
    return FOES[below(cards, len(FOES))]


@rule
def draw_verb(cards: DrawnCards, helps: bool) -> int:
    return HELPS[below(cards, len(HELPS))] if helps else HARMS[below(cards, len(HARMS))]


@rule
def draw_amount(cards: DrawnCards, effect: EffectRow, power: int, helps: bool) -> None:
    """`power` is in per cent."""
    amount = between(cards, 1, LARGEST[effect.verb]) * power
    if Target.ALLIES <= effect.target <= Target.EVERYONE:
        amount //= 2
    effect.amount = max((amount + 50) // 100, 1)
    if effect.verb in SIGNED and not helps:
        effect.amount = -effect.amount


@rule
def draw_columns(cards: DrawnCards, card: Any, is_ability: bool, power: int) -> None:
    """Up to two effects on one target, in the order of the columns, and perhaps AP."""
    is_friendly = happens(cards, 45)
    target = draw_target(cards, is_friendly, is_ability)
    verbs = helping = 0
    for number in range(0 if happens(cards, 4) else 1 + happens(cards, 55)):
        # A second effect is often the price of the first, and a first is sometimes misaimed.
        helps = is_friendly != happens(cards, 35 if number else 6)
        verb = draw_verb(cards, helps)
        verbs |= 1 << verb
        helping |= int(helps) << verb
    is_guard = helping >> Verb.SHIELD & 1 or helping >> Verb.DEFENCE & 1
    turns = between(cards, 2 if is_guard else 1, 4)
    if not verbs or happens(cards, 14):
        verbs |= 1 << Verb.AP
    for verb in range(Verb.DEAL, Verb.AP + 1):
        if verbs >> verb & 1:
            effect = card.effects[card.effect_count]
            card.effect_count += 1
            effect.verb, effect.turns = verb, turns if verb in TIMED else 0
            effect.target = Target.NONE if verb == Verb.AP else target
            draw_amount(cards, effect, power, helping >> verb & 1 == 1)


@rule
def draw_sentence(cards: DrawnCards, effect: EffectRow, power: int, has_caster: bool) -> None:
    if happens(cards, 20):
        effect.verb = FOR_PLAYERS[below(cards, len(FOR_PLAYERS))]
        draw_amount(cards, effect, min(power, 100), True)
        if effect.verb == Verb.AP and happens(cards, 55):
            effect.target = Target.OPPONENTS if happens(cards, 20) else Target.OPPONENT
            effect.amount = effect.amount if happens(cards, 20) else -effect.amount
        elif effect.verb == Verb.AP and happens(cards, 20):
            effect.amount = -1
        return
    is_friendly = happens(cards, 48)
    effect.target = draw_target(cards, is_friendly, has_caster)
    helps = is_friendly != happens(cards, 12)
    effect.verb = Verb.POISON if not helps and happens(cards, 25) else draw_verb(cards, helps)
    if effect.verb in TIMED:
        effect.turns = FOR_GOOD if happens(cards, 25) else between(cards, 2, 4)
    if effect.turns == FOR_GOOD and effect.verb != Verb.SHIELD:
        power //= 2
    if effect.target >= Target.ALLY and happens(cards, 18):
        effect.region, power = 1 + below(cards, REGIONS), power * 3 // 2
    draw_amount(cards, effect, power, helps)
    if effect.verb in (Verb.DEAL, Verb.HEAL, Verb.SHIELD) and happens(cards, 25):
        effect.sides = SIDES[below(cards, len(SIDES))]
        effect.amount = 2 if effect.amount > effect.sides else 1
