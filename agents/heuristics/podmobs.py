"""Podmobs: price every move in points of health, and make the one that is worth most.

A point of a mob's health counts for more the harder that mob hits and the less it has left. That
one weight focuses fire, and tells heals and shields where to go.
"""

import numpy as np

from ...envs.contract import Array, Cells, Record, rule
from ...envs.engine.setup import Setup
from ...envs.podmobs import actions
from ...envs.podmobs.actions import attack_action, swap_action, target_action
from ...envs.podmobs.cards import MAX_ABILITIES, MAX_ITEMS, MAX_MOBS, Target
from ...envs.podmobs.mobs import can_attack, can_cast, expected_damage, health_left, stamina
from ...envs.podmobs.state import (
    ABILITIES,
    AP_PER_TURN,
    FIELD,
    NOBODY,
    SUPPORT,
    TEAM,
    MobState,
    Phase,
    State,
)
from ...envs.podmobs.support import reaches
from ...envs.podmobs.table import ADVANTAGE, MAX_MARGIN, Effects, Table
from .agent import Heuristic

WORST = -1e9
HIT_CHANCE = 2 / 3
#: Knocking a mob out is worth its health and this many of its attacks.
THREAT_WEIGHT = 7.0
#: The weight of damage in attacks still to come, whose victim is not yet known.
FUTURE_WEIGHT = 1.25
#: How much of an effect is likely to be felt in each later turn.
LATER = 0.6
MANA_WORTH = 0.4
#: Playing a card makes room in the hand for the next.
DRAW_WORTH = 1.0
#: A fuller field has more casters and more match-ups to choose from.
SUMMON_WORTH = 1.0
#: The most that a point of healing or temporary health weighs.
CARE_WEIGHT = 2.2
#: What a Lucky Draw gives on average, in weighted points of health.
LUCKY_WORTH = 2.5
#: The attacks that a mob may expect to make in later turns once it is on the field.
FUTURE_ATTACKS = 4.0


class Notes(Record):
    #: The log of how much longer the first mob would last than the second, trading attacks.
    edge = Array(np.float32, MAX_MOBS, MAX_MOBS)
    mob_worth = Array(np.float32, MAX_MOBS)
    item_worth = Array(np.float32, MAX_ITEMS)


def prepare(setup: Setup) -> Notes:
    table, notes = setup.tables[0], Notes.blank()
    count = int(table["mob_count"])
    mobs = table["mobs"][:count]
    margin = np.subtract.outer(mobs["attack"].astype(int), mobs["defence"])
    damage = table["mean_damage"][table["matchup"][:count, :count], MAX_MARGIN + margin]
    share = np.log(damage / mobs["health"])
    notes.edge[:count, :count] = edge = share - share.T
    notes.mob_worth[:count] = edge.mean(axis=1) + 0.03 * mobs["mana"]

    items = table["support"][MAX_ABILITIES:]
    amount = {name: items[name].astype(float) for name in items.dtype.names}
    lasting = 1 + LATER * np.maximum(amount["turns"] - 1, 0)
    harm = amount["damage"] + 2 * np.sqrt(amount["stun"])
    boost = 0.95 * amount["heal"] + 0.8 * amount["shield"] + 0.05 * amount["mana"]
    boost += (1.2 * amount["attack"] + 0.7 * amount["defence"]) * lasting
    # How many own mobs an item reaches, less the opposing ones, for each `Target`.
    reach = np.array([0, 1, 1, -1.25, 1.6, -1.8, -0.6])[items["target"]]
    chance = (7 - np.maximum(amount["roll"], 1)) / 6
    notes.item_worth[:] = chance * (reach * (boost - harm) + 1.4 * damage.mean() * amount["ap"])
    return notes


@rule
def choose(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    if state.phase == Phase.DEFENDING:
        return actions.ROLL_DEFENCE if should_roll(state, table) else actions.TAKE_HIT
    if state.phase <= Phase.FIELDING:
        return choose_in_set_up(state, table, notes, mask)
    if state.phase >= Phase.LUCKY_DAMAGE:
        return choose_lucky_target(state, table, mask)
    best, attack_worth = best_attack(state, table)
    most = attack_worth if state.phase == Phase.ACTING else WORST
    for slot in range(SUPPORT):
        if mask[actions.PLAY + slot] or slot == state.slot:
            worth, caster, target = best_use(state, table, slot, attack_worth)
            if state.phase == Phase.CHOOSING_CASTER:
                return actions.CAST_WITH + caster
            if state.phase == Phase.CHOOSING_TARGET:
                return target
            if worth > most:
                best, most = actions.PLAY + slot, worth
    if mask[actions.LUCKY_DRAW] and most < LUCKY_WORTH:
        best, most = actions.LUCKY_DRAW, LUCKY_WORTH
    entrance, worth = best_entrance(state, table, mask)
    return entrance if worth > most or not mask[actions.END_TURN] else best


@rule
def choose_in_set_up(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    best, most = 0, WORST
    for action in range(actions.LUCKY_DRAW):
        if not mask[action]:
            continue
        if state.phase == Phase.PICKING_ITEMS:
            worth = notes.item_worth[action - actions.PICK_ITEM]
        else:
            card = action - actions.DRAFT
            if state.phase == Phase.FIELDING:
                card = state.mobs[state.player, action - actions.FIELD_MOB].card
            worth = notes.mob_worth[card]
            for side in range(1, table.players):
                for place in range(TEAM):
                    enemy = state.mobs[table.seat_at[state.player, side], place]
                    if enemy.health:
                        worth += notes.edge[card, enemy.card] / (TEAM * (table.players - 1))
        if worth > most:
            best, most = action, worth
    return best


@rule
def should_roll(state: State, table: Table) -> bool:
    """Against the advantage a roll adds damage on average: only a doomed mob gains by it."""
    defender = state.mobs[state.player, state.struck]
    matchup = table.matchup[state.mobs[state.active, state.actor].card, defender.card]
    return bool(matchup != ADVANTAGE or state.damage >= stamina(defender))


@rule
def threat(state: State, table: Table, owner: int, mob: MobState) -> float:
    """The most damage that a mob of `owner` can expect from an attack on the mover or by them."""
    seat, most = state.active, 0.0
    first, last = (1, table.players) if owner == seat else (0, 1)
    for side in range(first, last):
        for place in range(FIELD):
            victim = state.mobs[table.seat_at[seat, side], place]
            if victim.health:
                most = max(most, expected_damage(table, mob, victim))
    return most


@rule
def health_weight(state: State, table: Table, owner: int, mob: MobState) -> float:
    weight = 1 + THREAT_WEIGHT * threat(state, table, owner, mob) / stamina(mob)
    if table.players > 2 and owner != state.active:
        # Hurting one opponent helps the others too, so hurt the one who is ahead.
        weight *= min(health_left(state, owner) / health_left(state, state.active), 2.0)
    return weight


@rule
def best_attack(state: State, table: Table) -> tuple[int, float]:
    best, most = actions.END_TURN, 0.0
    for side in range(1, table.players):
        owner = table.seat_at[state.active, side]
        for place in range(FIELD):
            enemy = state.mobs[owner, place]
            if not enemy.health:
                continue
            weight = health_weight(state, table, owner, enemy)
            for own in range(FIELD):
                ally = state.mobs[state.active, own]
                if can_attack(table, ally):
                    damage = expected_damage(table, ally, enemy)
                    # Damage beyond a knock-out is wasted, but for making it surer.
                    useful = min(damage, HIT_CHANCE * stamina(enemy) + 0.05 * damage)
                    if weight * useful > most:
                        best, most = attack_action(side, place, own), weight * useful
    return best, most


@rule
def strongest(state: State, table: Table, owner: int, without: int) -> float:
    """The threat of a side's best fielded attacker, with one place left out."""
    most = 0.0
    for place in range(FIELD):
        mob = state.mobs[owner, place]
        if mob.health and not mob.stun_turns and place != without:
            most = max(most, threat(state, table, owner, mob))
    return most


@rule
def best_entrance(state: State, table: Table, mask: Cells) -> tuple[int, float]:
    """A summon or swap, which is worth what it adds to the attacks that follow."""
    seat, best, most = state.active, actions.END_TURN, WORST
    if not state.mobs[seat, FIELD].health and not state.mobs[seat, FIELD + 1].health:
        return best, most
    leaving = 0
    for place in range(1, FIELD):
        if state.mobs[seat, place].health < state.mobs[seat, leaving].health:
            leaving = place
    now = strongest(state, table, seat, NOBODY)
    for reserve in range(FIELD, TEAM):
        mob = state.mobs[seat, reserve]
        if mob.health:
            gain = threat(state, table, seat, mob) - now
            worth = FUTURE_WEIGHT * gain * (state.ap - 1 + FUTURE_ATTACKS)
            action = actions.SUMMON + reserve - FIELD
            if mask[action]:
                worth = max(worth, 0.01 * worth) + SUMMON_WORTH
            else:
                action = swap_action(leaving, reserve)
            if worth > most:
                best, most = action, worth
    return best, most


@rule
def best_use(state: State, table: Table, slot: int, attack_worth: float) -> tuple[float, int, int]:
    """What a card is worth at best, with the caster's place and the targeting action for that."""
    seat = state.active
    card = table.support[state.support[seat, slot]]
    one_target = card.target in (Target.ALLY, Target.ENEMY)
    most, best_caster, best_target = WORST, 0, 0
    for caster in range(FIELD if slot < ABILITIES else 1):
        payer = state.mobs[seat, caster]
        if slot < ABILITIES and not (
            can_cast(payer, card) if state.actor == NOBODY else caster == state.actor
        ):
            continue
        worth, target = WORST if one_target else 0.0, 0
        for side in range(table.players):
            owner = table.seat_at[seat, side]
            for place in range(FIELD):
                mob = state.mobs[owner, place]
                reached = reaches(card.target, side, place, 0, caster)
                if one_target:
                    reached = (side == 0) == (card.target == Target.ALLY)
                if not (mob.health and reached):
                    continue
                bonus = table.ability_bonus[table.matchup[payer.card, mob.card]]
                benefit = benefit_to(state, table, owner, place, card, bonus * (slot < ABILITIES))
                gain = -benefit if side else benefit
                if not one_target:
                    worth += gain
                elif gain > worth:
                    worth, target = gain, target_action(side, place)
        worth = (worth + card.ap * attack_worth) * (7 - max(card.roll, 1)) / 6
        # Other things being equal, the fullest pool pays.
        worth += 0.01 * payer.mana - MANA_WORTH * card.cost
        if worth > most:
            most, best_caster, best_target = worth, caster, target
    return most + DRAW_WORTH, best_caster, best_target


@rule
def benefit_to(
    state: State, table: Table, owner: int, place: int, card: Effects, bonus: int
) -> float:
    """What a card's effects on one mob are worth to that mob's owner."""
    mob, own = state.mobs[owner, place], owner == state.active
    stats, weight = table.mobs[mob.card], health_weight(state, table, owner, mob)
    damage = min(max(card.damage + bonus, 1), stamina(mob)) if card.damage else 0
    if damage == stamina(mob):
        return -weight * damage
    mended = min(card.heal, stats.health - mob.health)
    shielded = LATER * (card.shield - mob.shield) if card.shield else 0.0
    # A mob that is nearly down is dear to finish off but not worth propping up.
    worth = min(weight, CARE_WEIGHT) * (mended + shielded) - weight * damage
    worth += MANA_WORTH * min(max(card.mana, -mob.mana), stats.mana - mob.mana)

    ap_left = state.ap - (state.phase == Phase.ACTING)
    later_attacks = AP_PER_TURN * LATER * (card.turns - 1)
    if card.defence:
        # Opponents can look elsewhere, so a guard counts for less than a breach.
        blows = 0.5 * later_attacks if own else 0.7 * (ap_left + later_attacks)
        change = max(card.defence, -stats.defence) - mob.defence_change
        worth += min(weight, FUTURE_WEIGHT) * HIT_CHANCE * change * blows
    if card.attack or card.stun:
        now = threat(state, table, owner, mob)
        after = now + HIT_CHANCE * (card.attack - mob.attack_change)
        others = strongest(state, table, owner, place)
        blows = (ap_left if own else AP_PER_TURN) + later_attacks
        if card.stun:
            after, blows = 0.0, AP_PER_TURN * (1 + LATER * (card.stun - 1))
        if card.target >= Target.ALLIES:
            # The whole side changes alike, so count it once, for the best attacker.
            others, blows = 0.0, blows if now > others or (now == others and not place) else 0.0
        if not mob.stun_turns:
            worth += FUTURE_WEIGHT * (max(after, others) - max(now, others)) * blows
    return float(worth)


@rule
def choose_lucky_target(state: State, table: Table, mask: Cells) -> int:
    best, most = 0, WORST
    for side in range(table.players):
        owner = table.seat_at[state.active, side]
        for place in range(FIELD):
            if mask[target_action(side, place)]:
                mob = state.mobs[owner, place]
                worth = health_weight(state, table, owner, mob)
                if state.phase == Phase.LUCKY_MANA:
                    worth = 1 + min(table.mobs[mob.card].mana - mob.mana, 2)
                elif state.phase == Phase.LUCKY_DAMAGE:
                    worth *= -min(stamina(mob), 3)
                worth *= -1 if side else 1
                if worth > most:
                    best, most = target_action(side, place), worth
    return best


HEURISTIC = Heuristic(choose, prepare)
