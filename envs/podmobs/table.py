"""The charts and the card set, as the rules read them."""

import numpy as np
from numpy.typing import NDArray

from ..contract import Array, Bool, GameTable, Int, Record, Records
from .cards import (
    MAX_ABILITIES,
    MAX_ITEMS,
    MAX_MOBS,
    MAX_STAT,
    MOB_NUMBERS,
    SUPPORT_NUMBERS,
    Region,
    Target,
)
from .observation.features import (
    CARD_COLUMNS,
    OFFERED_MOB_COLUMNS,
    card_row,
    offered_mob_row,
    units,
)
from .options import PodmobsOptions
from .state import SEATS

NEUTRAL, ADVANTAGE, DISADVANTAGE = range(3)
MISS = -1

#: For each attacker, the regions against which it has the advantage and the disadvantage.
CHART = {
    Region.FIRE: (Region.GRASS, Region.ICE),
    Region.ICE: (Region.SAND, Region.FIRE),
    Region.GRASS: (Region.SAND, Region.VOID),
    Region.SAND: (Region.VOID, Region.GRASS),
    Region.VOID: (Region.FIRE, Region.ICE),
}
# These three go by match-up, and then by die.
ATTACK_BONUS = [[MISS, MISS, 0, 0, 1, 2], [MISS, 0, 0, 1, 2, 2], [MISS, MISS, MISS, 0, 0, 1]]
HALVES_TAKEN = [[2, 2, 2, 2, 2, 2], [4, 2, 2, 2, 2, 1], [2, 2, 2, 2, 1, 0]]
ABILITY_BONUS = [0, 1, -1]
#: Attack minus defence, timed changes included, is never further from zero.
MAX_MARGIN = 2 * MAX_STAT


class MobStats(Record):
    # Indices are unsigned where they can be, which spares compiled code a check for negatives.
    region = Int(np.uint8)
    attack = Int()
    defence = Int()
    health = Int()
    mana = Int()


class Effects(Record):
    target = Int()
    cost = Int()
    roll = Int()
    damage = Int()
    heal = Int()
    mana = Int()
    shield = Int()
    attack = Int()
    defence = Int()
    turns = Int()
    stun = Int()
    ap = Int()


class Table(GameTable):
    one_attack_per_mob = Bool()
    mob_count = Int()
    ability_count = Int()
    item_count = Int()
    mobs = Records(MobStats, MAX_MOBS)
    support = Records(Effects, MAX_ABILITIES + MAX_ITEMS)
    #: The seat that a seat calls each side.
    seat_at = Array(np.uint8, SEATS, SEATS)
    #: By the attacking and the defending mob's card.
    matchup = Array(np.uint8, MAX_MOBS, MAX_MOBS)
    attack_bonus = Array(np.int8, 3, 6)
    halves_taken = Array(np.int8, 3, 6)
    ability_bonus = Array(np.int8, 3)
    #: By match-up, and by `MAX_MARGIN` + attack - defence.
    mean_damage = Array(np.float32, 3, 2 * MAX_MARGIN + 1)
    # Rows that the observation copies.
    card_rows = Array(np.float32, MAX_ABILITIES + MAX_ITEMS, len(CARD_COLUMNS))
    offered_mobs = Array(np.float32, MAX_MOBS * len(OFFERED_MOB_COLUMNS))
    offered_items = Array(np.float32, MAX_ITEMS * len(CARD_COLUMNS))


def mean_damage() -> NDArray[np.float64]:
    """An attack's expected damage, if the defender rolls whenever that lowers it."""
    bonus = np.array(ATTACK_BONUS)[:, None, :]
    margin = np.arange(-MAX_MARGIN, MAX_MARGIN + 1)[:, None]
    hit = np.where(bonus == MISS, 0, np.maximum(margin + bonus, 1))
    rolled = (hit[..., None] * np.array(HALVES_TAKEN)[:, None, None, :] + 1) // 2
    return np.asarray(np.minimum(hit, rolled.mean(axis=-1)).mean(axis=-1))


def build_table(options: PodmobsOptions) -> Table:
    table, cards = Table.blank(), options.card_set
    table.one_attack_per_mob = options.one_attack_per_mob
    table.mob_count, table.item_count = len(cards.mobs), len(cards.items)
    table.ability_count = len(cards.abilities)
    table.seat_at[:] = np.add.outer(range(SEATS), range(SEATS)) % options.players
    table.attack_bonus[:], table.halves_taken[:] = ATTACK_BONUS, HALVES_TAKEN
    table.ability_bonus[:], table.mean_damage[:] = ABILITY_BONUS, mean_damage()

    regions = [Region[mob.region.upper()] for mob in cards.mobs]
    for number, (mob, region) in enumerate(zip(cards.mobs, regions, strict=True)):
        table.mobs[number].region = region
        for name in MOB_NUMBERS:
            setattr(table.mobs[number], name, getattr(mob, name))
        row = dict(zip(CHART[region], (ADVANTAGE, DISADVANTAGE), strict=True))
        table.matchup[number, : len(regions)] = [row.get(other, NEUTRAL) for other in regions]
    for number, card in (*enumerate(cards.abilities), *enumerate(cards.items, MAX_ABILITIES)):
        table.support[number].target = Target[card.target.upper()]
        for name in SUPPORT_NUMBERS:
            setattr(table.support[number], name, getattr(card, name))
        table.card_rows[number] = card_row(card)

    for offer, rows, columns in (
        (table.offered_mobs, list(map(offered_mob_row, cards.mobs)), OFFERED_MOB_COLUMNS),
        (table.offered_items, list(map(card_row, cards.items)), CARD_COLUMNS),
    ):
        scaled = np.divide(rows, units(columns)).ravel()
        offer[: len(scaled)] = scaled
    return table
