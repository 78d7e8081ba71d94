"""Podmobs: price every move in points of health, and make the one that is worth most.

A point of a mob's health counts for more the harder that mob hits and the less it has left. That
one weight focuses fire, and tells heals and shields where to go.
"""

from ....envs.contract import Cells, rule
from ....envs.podmobs import actions
from ....envs.podmobs.actions import attack_action, swap_action, target_action
from ....envs.podmobs.effects import Trigger
from ....envs.podmobs.rules.mobs import can_attack, expected_damage, matchup_of, stamina
from ....envs.podmobs.rules.support import asks_for_enemy, card_in_play
from ....envs.podmobs.state import FIELD, NOBODY, SUPPORT, TEAM, Phase, State
from ....envs.podmobs.table import ADVANTAGE, Table, cards_of
from ....envs.podmobs.worth import FUTURE_TURNS
from ..agent import Heuristic
from .drafting import Notes, choose_in_set_up, prepare
from .support import best_use
from .weights import (
    FUTURE_WEIGHT,
    HIT_CHANCE,
    WORST,
    health_weight,
    strongest,
    threat,
    trigger_worth,
)

#: An attack keeps this much of its worth whatever it sets off, as nobody wins without any.
LEAST_SHARE = 0.25
#: A fuller field has more casters and more match-ups to choose from.
SUMMON_WORTH = 1.0
#: What a Lucky Draw gives on average, in weighted points of health.
LUCKY_WORTH = 2.5
#: The attacks that a mob may expect to make in later turns once it is on the field.
FUTURE_ATTACKS = 4.0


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
            worth, caster, ally, enemy = best_use(state, table, slot, attack_worth)
            if state.phase == Phase.CHOOSING_CASTER:
                return actions.CAST_WITH + caster
            if state.phase == Phase.CHOOSING_TARGET:
                return enemy if asks_for_enemy(state, card_in_play(state, table)) else ally
            if worth > most:
                best, most = actions.PLAY + slot, worth
    if mask[actions.LUCKY_DRAW] and most < LUCKY_WORTH:
        best, most = actions.LUCKY_DRAW, LUCKY_WORTH
    entrance, worth = best_entrance(state, table, mask)
    return entrance if worth > most or not mask[actions.END_TURN] else best


@rule
def should_roll(state: State, table: Table) -> bool:
    """Against the advantage a roll adds damage on average: only a doomed mob gains by it."""
    defender = state.mobs[state.player, state.struck]
    attacker = state.mobs[state.active, state.actor]
    matchup = matchup_of(table, cards_of(state, table), attacker.card, defender.card)
    return bool(matchup != ADVANTAGE or state.damage >= stamina(defender))


@rule
def best_attack(state: State, table: Table) -> tuple[int, float]:
    cards, best, most = cards_of(state, table), actions.END_TURN, 0.0
    for side in range(1, table.players):
        owner = table.seat_at[state.active, side]
        for place in range(FIELD):
            enemy = state.mobs[owner, place]
            if not enemy.health:
                continue
            weight = health_weight(state, table, owner, enemy)
            # What a hit sets off. Its fall comes sooner or later, so that hardly counts.
            reply = HIT_CHANCE * trigger_worth(cards.mobs[enemy.card], Trigger.HIT)
            for own in range(FIELD):
                ally = state.mobs[state.active, own]
                if can_attack(table, ally):
                    damage = expected_damage(table, cards, ally, enemy)
                    # Damage beyond a knock-out is wasted, but for making it surer.
                    useful = min(damage, HIT_CHANCE * stamina(enemy) + 0.05 * damage)
                    worth = max(weight * useful - reply, LEAST_SHARE * weight * useful)
                    if worth > most:
                        best, most = attack_action(side, place, own), worth
    return best, most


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
            card = cards_of(state, table).mobs[mob.card]
            gain = threat(state, table, seat, mob) - now
            worth = FUTURE_WEIGHT * gain * (state.ap - 1 + FUTURE_ATTACKS)
            action = actions.SUMMON + reserve - FIELD
            if mask[action]:
                worth = max(worth, 0.01 * worth) + SUMMON_WORTH
                worth += FUTURE_TURNS * trigger_worth(card, Trigger.EACH_TURN)
            else:
                action = swap_action(leaving, reserve)
            worth += trigger_worth(card, Trigger.SUMMONED)
            if worth > most:
                best, most = action, worth
    return best, most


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
                    worth = 1 + min(cards_of(state, table).mobs[mob.card].mana - mob.mana, 2)
                elif state.phase == Phase.LUCKY_DAMAGE:
                    worth *= -min(stamina(mob), 3)
                worth *= -1 if side else 1
                if worth > most:
                    best, most = target_action(side, place), worth
    return best


HEURISTIC = Heuristic(choose, prepare)
