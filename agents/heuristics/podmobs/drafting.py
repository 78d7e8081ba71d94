"""Choosing mobs by how long they would last in an exchange of attacks, and items by a guess."""

import math

import numpy as np

from ....envs.contract import Array, Cells, Record, rule
from ....envs.engine.setup import Setup
from ....envs.podmobs import actions
from ....envs.podmobs.card_table import CardTable, MobRow, support_of
from ....envs.podmobs.cards import MAX_ABILITIES
from ....envs.podmobs.effects import MAX_HEALTH, Trigger
from ....envs.podmobs.state import TEAM, Phase, State
from ....envs.podmobs.table import MAX_MARGIN, Table, cards_of
from ....envs.podmobs.worth import USUAL_DAMAGE, rough_worth
from .weights import WORST, trigger_worth

#: The turns on the field that a point of health buys.
TURNS_A_POINT = 0.3


class Notes(Record):
    """Logarithms. They do not depend on the cards, as each game may have its own."""

    damage = Array(np.float64, 3, 2 * MAX_MARGIN + 1)
    health = Array(np.float64, MAX_HEALTH + 1)


def prepare(setup: Setup) -> Notes:
    notes = Notes.blank()
    notes.damage[:] = np.log(setup.tables[0]["mean_damage"].astype(np.float64))
    notes.health[1:] = np.log(np.arange(1, MAX_HEALTH + 1))
    return notes


@rule
def choose_in_set_up(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    cards, best, most = cards_of(state, table), 0, WORST
    damage = usual_damage(table, cards) if state.phase == Phase.PICKING_ITEMS else 0.0
    for action in range(actions.LUCKY_DRAW):
        if not mask[action]:
            continue
        if state.phase == Phase.PICKING_ITEMS:
            worth = item_worth(cards, action - actions.PICK_ITEM, damage)
        elif state.phase == Phase.DRAFTING:
            mob = cards.mobs[action - actions.DRAFT]
            worth = mob_worth(state, table, notes, mob) + effects_worth(mob, 0.7)
        else:  # A mob that starts on the field is not summoned.
            mob = cards.mobs[state.mobs[state.player, action - actions.FIELD_MOB].card]
            worth = mob_worth(state, table, notes, mob) + effects_worth(mob, -1.0)
        if worth > most:
            best, most = action, worth
    return best


@rule
def edge(table: Table, notes: Notes, one: MobRow, other: MobRow) -> float:
    """The log of how much longer one mob would last than the other, trading attacks."""
    ours, theirs = table.matchup[one.region, other.region], table.matchup[other.region, one.region]
    dealt: float = notes.damage[ours, MAX_MARGIN + one.attack - other.defence]
    taken: float = notes.damage[theirs, MAX_MARGIN + other.attack - one.defence]
    return float(dealt - taken + notes.health[one.health] - notes.health[other.health])


@rule
def mob_worth(state: State, table: Table, notes: Notes, mob: MobRow) -> float:
    """Against the whole set, and against the opposing teams."""
    cards, total = cards_of(state, table), 0.0
    for other in range(cards.mob_count):
        total += edge(table, notes, mob, cards.mobs[other])
    worth = total / cards.mob_count + 0.03 * mob.mana
    for side in range(1, table.players):
        for place in range(TEAM):
            enemy = state.mobs[table.seat_at[state.player, side], place]
            if enemy.health:
                lead = edge(table, notes, mob, cards.mobs[enemy.card])
                worth += lead / (TEAM * (table.players - 1))
    return worth


@rule
def effects_worth(mob: MobRow, summons: float) -> float:
    """Its effects count as so much more health."""
    if not mob.effect_count:
        return 0.0
    points = summons * trigger_worth(mob, Trigger.SUMMONED) + trigger_worth(mob, Trigger.FALLS)
    share = trigger_worth(mob, Trigger.HIT) / (1.5 * USUAL_DAMAGE) + points / mob.health
    share += TURNS_A_POINT * trigger_worth(mob, Trigger.EACH_TURN)
    return math.log(max(1 + share, 0.1))


@rule
def usual_damage(table: Table, cards: CardTable) -> float:
    total = 0.0
    for one in range(cards.mob_count):
        for other in range(cards.mob_count):
            attacker, defender = cards.mobs[one], cards.mobs[other]
            matchup = table.matchup[attacker.region, defender.region]
            total += table.mean_damage[matchup, MAX_MARGIN + attacker.attack - defender.defence]
    return total / cards.mob_count**2


@rule
def item_worth(cards: CardTable, item: int, damage: float) -> float:
    card, worth = support_of(cards, MAX_ABILITIES + item), 0.0
    for number in range(card.effect_count):
        worth += rough_worth(card.effects[number], damage)
    return worth * (7 - max(card.roll, 1)) / 6
