"""Random edits of a card set, so that a network learns to read cards and not to recognise them."""

from collections.abc import Mapping
from dataclasses import replace

from numpy.random import Generator

from .cards import (
    MOB_EFFECTS,
    MOB_NUMBERS,
    SUPPORT_NUMBERS,
    TIMED_EFFECTS,
    CardSet,
    MobCard,
    Region,
    SupportCard,
)
from .options import PodmobsOptions

#: The standard deviation of the log of the factor on a whole set's health, attack or defence...
SET_SPREAD = 0.15
#: ...and on one number of one card.
MOB_SPREAD, EFFECT_SPREAD = 0.12, 0.3
#: The chance that a card is aimed anew, gets another roll, or borrows another card's effects.
REDESIGN = 0.2
FRIENDLY, HOSTILE = ("ally", "allies"), ("enemy", "enemies")


def vary(options: PodmobsOptions, rng: Generator) -> PodmobsOptions:
    cards = options.card_set
    factors = {name: rng.lognormal(0, SET_SPREAD) for name in MOB_NUMBERS}
    donors = (*cards.abilities, *cards.items)
    varied = CardSet(
        tuple(_mob(mob, factors, rng) for mob in cards.mobs),
        tuple(_support(card, donors, rng) for card in cards.abilities),
        tuple(_support(card, donors, rng) for card in cards.items),
    )
    return options.model_copy(update={"cards": varied})


def _near(value: float, spread: float, low: int, high: int, rng: Generator) -> int:
    return min(max(round(value * rng.lognormal(0, spread) + rng.normal(0, 0.4)), low), high)


def _mob(mob: MobCard, factors: Mapping[str, float], rng: Generator) -> MobCard:
    numbers = {
        name: _near(getattr(mob, name) * factors[name], MOB_SPREAD, *limits, rng)
        for name, limits in MOB_NUMBERS.items()
    }
    region = Region(int(rng.integers(len(Region)))).name.lower()
    return MobCard(name=mob.name, region=region, text=mob.text, **numbers)


def _support(card: SupportCard, donors: tuple[SupportCard, ...], rng: Generator) -> SupportCard:
    numbers = {name: getattr(card, name) for name in SUPPORT_NUMBERS}
    aims = next((aims for aims in (FRIENDLY, HOSTILE) if card.target in aims), ())
    if aims and rng.random() < REDESIGN:
        alike = [donor for donor in donors if donor.target in aims]
        donor = alike[rng.integers(len(alike))]
        numbers |= {name: numbers[name] or getattr(donor, name) for name in MOB_EFFECTS}
        numbers["turns"] = max(card.turns, donor.turns)
    for name in ("cost", *MOB_EFFECTS):
        if value := numbers[name]:  # An effect keeps its sign and never vanishes.
            size = _near(abs(value), EFFECT_SPREAD, 1, SUPPORT_NUMBERS[name][1], rng)
            numbers[name] = size if value > 0 else -size
    if any(numbers[name] for name in TIMED_EFFECTS):
        numbers["turns"] = _near(numbers["turns"], EFFECT_SPREAD, 2, 4, rng)
    if rng.random() < REDESIGN:
        numbers["roll"] = int(rng.choice([0, 0, 2, 3, 4, 5]))
    target = aims[rng.integers(2)] if aims and rng.random() < REDESIGN else card.target
    return replace(card, target=target, **numbers)
