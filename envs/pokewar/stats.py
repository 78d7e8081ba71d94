"""A card as the compiled rules read it."""

from collections.abc import Iterable

import numpy as np

from ..contract import Bool, Int, Nested, Record, Records
from .cards import MAX_ATTACKS, TYPES, Card
from .effects import MAX_EFFECTS, Does, Effect, Gate, attack_effects, power_effect

NONE = -1


class EffectStats(Record):
    does = Int()
    gate = Int()
    #: As in `Effect`, but a boost has its attack's place on the card here.
    detail = Int(np.int16)
    amount = Int(np.int16)


class AttackStats(Record):
    damage = Int(np.int16)
    flips_gate = Bool()
    effect_count = Int()
    effects = Records(EffectStats, MAX_EFFECTS)


class Stats(Record):
    hp = Int(np.int16)
    # Sets of types are bits.
    types = Int(np.int16)
    weaknesses = Int(np.int16)
    resistances = Int(np.int16)
    retreat = Int()
    has_power = Bool()
    attack_count = Int()
    #: The attack that a `copy` takes from this card, or NONE.
    copied_attack = Int()
    power = Nested(EffectStats)
    attacks = Records(AttackStats, MAX_ATTACKS)


def _type_bits(types: Iterable[str]) -> int:
    return sum(1 << TYPES.index(name) for name in set(types))


def _write_effect(stats: EffectStats, effect: Effect, card: Card) -> None:
    stats.does, stats.gate, stats.amount = effect.does, effect.gate, effect.amount
    stats.detail = (card.attack_named(effect.attack) or 0) if effect.attack else effect.detail


def write_stats(stats: Stats, card: Card) -> None:
    stats.hp, stats.retreat, stats.types = card.hp, card.retreat, _type_bits(card.types)
    stats.weaknesses, stats.resistances = _type_bits(card.weaknesses), _type_bits(card.resistances)
    if card.power:
        stats.has_power = True
        _write_effect(stats.power, power_effect(card.power.effect), card)
    stats.attack_count, copyable = len(card.attacks), []
    for place, attack in enumerate(card.attacks):
        effects, written = attack_effects(attack.effects), stats.attacks[place]
        written.damage, written.effect_count = attack.damage, len(effects)
        written.flips_gate = any(effect.gate in (Gate.HEADS, Gate.TAILS) for effect in effects)
        for number, effect in enumerate(effects):
            _write_effect(written.effects[number], effect, card)
        if all(effect.does != Does.COPY for effect in effects):
            copyable.append(place)
    stats.copied_attack = max(copyable, key=lambda place: card.attacks[place].damage, default=NONE)
