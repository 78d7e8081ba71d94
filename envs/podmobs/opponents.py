"""Where the shipped networks play soundly, as `benchmarks/house_rules/champions.py` found."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from .cards import SUPPORT_NUMBERS, CardSet, MobCard, SupportCard
from .files.reading import shipped_cards
from .options import PodmobsOptions

#: How far a number may lie beyond those of the shipped cards: of a mob, and of any other card.
MOB_SLACK, SUPPORT_SLACK = {"attack": 2, "defence": 2, "health": 4, "mana": 2}, 4
#: Of a mob's health with its attack and defence. In the shipped set it is -0.8.
MOST_CORRELATION = -0.5
#: The numbers that do nothing to a card's target.
TERMS = ("cost", "roll", "turns", "ap")
SIDES = {"caster": "allies", "ally": "allies", "enemy": "enemies"}


def champion(options: PodmobsOptions) -> list[str]:
    """They spend abilities freely, and take any card for one of the shipped kinds."""
    if options.abilities_once or options.card_seeds:
        return []
    if options.cards and not _is_familiar(options.cards):
        return []
    return ["podmobs/champion-v1", "podmobs/guide-v1"]


def master(options: PodmobsOptions) -> str:
    """With 192 simulations its slowest moves take about 50 ms."""
    is_guided = options.players == 2 and champion(options)
    return "guide+search@192" if is_guided else "champion+search@192"


@lru_cache(maxsize=64)
def _is_familiar(cards: CardSet) -> bool:
    """One card may have any numbers, as in a sweep."""
    support, shipped = _support(cards), shipped_cards()
    if any(mob.effects for mob in cards.mobs) or any(card.effects for card in support):
        return False
    if not all(_deeds(card) <= _shipped_deeds() for card in support):
        return False
    outliers = _outliers(cards.mobs, shipped.mobs, MOB_SLACK)
    outliers += _outliers(support, _support(shipped), dict.fromkeys(SUPPORT_NUMBERS, SUPPORT_SLACK))
    return outliers <= 1 and _pays_with_health(cards.mobs)


def _support(cards: CardSet) -> tuple[SupportCard, ...]:
    return cards.abilities + cards.items


def _outliers(cards: Sequence[object], known: Sequence[object], slacks: dict[str, int]) -> int:
    own, usual = (
        np.array([[getattr(card, name) for name in slacks] for card in each])
        for each in (cards, known)
    )
    slack = np.array(list(slacks.values()))
    beyond = (own < usual.min(axis=0) - slack) | (own > usual.max(axis=0) + slack)
    return int(beyond.any(axis=1).sum())


def _pays_with_health(mobs: Sequence[MobCard]) -> bool:
    """Where some mobs are simply better than others, the heuristic wins the draft."""
    might, health = np.array([(mob.attack + mob.defence, mob.health) for mob in mobs]).T
    covariance = np.mean(might * health) - might.mean() * health.mean()
    return bool(covariance < MOST_CORRELATION * might.std() * health.std())


def _deeds(card: SupportCard) -> set[tuple[str, str, bool]]:
    """What it does, to which side, and whether upwards."""
    numbers = {name: getattr(card, name) for name in SUPPORT_NUMBERS if name not in TERMS}
    side = SIDES.get(card.target, card.target)
    return {(name, side, number > 0) for name, number in numbers.items() if number}


@cache
def _shipped_deeds() -> set[tuple[str, str, bool]]:
    return {deed for card in _support(shipped_cards()) for deed in _deeds(card)}
