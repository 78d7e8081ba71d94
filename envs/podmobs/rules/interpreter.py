"""Carrying out effects, those of support cards and of mobs alike.

Mobs are named by their cards here, as a revival may give a place to another.
"""

from typing import Any

from ...contract import Log, below, emit, has_lost, rule
from ..card_table import CardTable, EffectRow
from ..effects import ANY_REGION, FOR_GOOD, MAX_EXTRA_AP, MAX_STAT, Target, Trigger, Verb
from ..state import ABILITIES, FIELD, MOST_AP_GAINED, NO_CARD, TEAM, Happening, MobState, State
from ..table import Table, cards_of
from .deck import draw_up_to, random_bit
from .mobs import change_mana, change_places, first_empty_place, hurt, matchup_of, next_to_revive


@rule
def carry_out(
    state: State,
    table: Table,
    card: Any,
    trigger: int,
    seat: int,
    source: int,
    ally: int,
    enemy: int,
    log: Log,
) -> int:
    """Do what a card of `seat`'s says for one trigger. Returns the mobs that fell, as bits.

    `source` is the caster, or the mob whose effects these are. `ally` and `enemy` are those that
    were picked, and for a mob's effects `enemy` is its attacker.
    """
    cards, felled, stop = cards_of(state, table), 0, 0
    is_played = trigger == Trigger.PLAYED
    while stop < card.effect_count:
        effect, first, stop = card.effects[stop], stop, stop + 1
        if effect.trigger != trigger:
            continue
        amount = amount_of(state, effect, seat, log)
        if effect.verb >= Verb.AP:
            affect_player(state, table, effect, amount, seat, NO_CARD if is_played else source, log)
            continue
        chosen = ally if effect.target == Target.ALLY else enemy
        if effect.target == Target.CASTER:
            chosen = source
        elif effect.target in (Target.ALLY, Target.ENEMY) and not is_played:
            chosen = random_mob(state, table, effect, seat, log)
        # What a card does to the same mobs is told mob by mob.
        while is_played and stop < card.effect_count:
            if card.effects[stop].target != effect.target or card.effects[stop].sides:
                break
            stop += 1
        for side in range(table.players):
            owner = table.seat_at[seat, side]
            for place in range(FIELD):
                mob = state.mobs[owner, place]
                for number in range(first, stop):
                    each = card.effects[number]
                    if reaches(cards, each, side, mob, chosen):
                        size = amount if number == first else each.amount
                        if each.verb == Verb.DEAL and is_played and state.slot < ABILITIES:
                            bonus = table.ability_bonus[matchup_of(table, cards, source, mob.card)]
                            size = max(size + bonus, 1)
                        felled |= affect_mob(cards, mob, owner, each, size, log)
    return felled


@rule
def set_off(
    state: State, table: Table, trigger: int, seat: int, mob: int, attacker: int, log: Log
) -> None:
    """A mob's own effects. What they do sets off no others."""
    card = cards_of(state, table).mobs[mob]
    for number in range(card.effect_count):
        if card.effects[number].trigger == trigger:
            emit(log, Happening.SET_OFF, seat, mob, trigger)
            carry_out(state, table, card, trigger, seat, mob, NO_CARD, attacker, log)
            return


@rule
def set_off_falls(state: State, table: Table, felled: int, attacker: int, log: Log) -> None:
    """In turn order from the active player, and within a team in the order of the set."""
    if not felled or cards_of(state, table).is_plain:
        return
    for side in range(table.players):
        seat, team = table.seat_at[state.active, side], 0
        for place in range(TEAM):
            team |= 1 << state.mobs[seat, place].card
        for mob in range(cards_of(state, table).mob_count):
            if (felled & team) >> mob & 1:
                set_off(state, table, Trigger.FALLS, seat, mob, attacker, log)


@rule
def amount_of(state: State, effect: EffectRow, seat: int, log: Log) -> int:
    """Dice are rolled once, for all targets."""
    if not effect.sides:
        return int(effect.amount)
    total = 0
    for _ in range(abs(effect.amount)):
        total += 1 + below(state, effect.sides)
    emit(log, Happening.ROLLED_AMOUNT, seat, total, abs(effect.amount), effect.sides)
    return total if effect.amount > 0 else -total


@rule
def is_of_region(cards: CardTable, effect: EffectRow, mob: MobState) -> bool:
    return effect.region == ANY_REGION or effect.region == 1 + cards.mobs[mob.card].region


@rule
def reaches(cards: CardTable, effect: EffectRow, side: int, mob: MobState, chosen: int) -> bool:
    """Whether an effect falls on a fielded mob. `chosen` is its target, if that is one mob."""
    if not (mob.health and is_of_region(cards, effect, mob)):
        return False
    if effect.target == Target.ALLIES:
        return side == 0
    if effect.target == Target.ENEMIES:
        return side > 0
    return effect.target == Target.EVERYONE or mob.card == chosen


@rule
def random_mob(state: State, table: Table, effect: EffectRow, seat: int, log: Log) -> int:
    """One of those that an effect could fall on, or `NO_CARD`."""
    candidates = 0
    for side in range(table.players):
        if (side == 0) == (effect.target == Target.ALLY):
            for place in range(FIELD):
                mob = state.mobs[table.seat_at[seat, side], place]
                if mob.health and is_of_region(cards_of(state, table), effect, mob):
                    candidates |= 1 << mob.card
    if not candidates:
        return NO_CARD
    chosen = random_bit(state, candidates)
    emit(log, Happening.SINGLED_OUT, seat, chosen)
    return chosen


@rule
def affect_mob(
    cards: CardTable, mob: MobState, owner: int, effect: EffectRow, amount: int, log: Log
) -> int:
    """Returns the mob's bit if it falls."""
    verb, turns, stats = effect.verb, effect.turns, cards.mobs[mob.card]
    if verb == Verb.DEAL:
        return hurt(mob, owner, amount, log)
    if verb == Verb.HEAL:
        health = min(mob.health + amount, stats.health)
        emit(log, Happening.HEALED, owner, mob.card, health - mob.health, health)
        mob.health = health
    elif verb == Verb.MANA:
        change_mana(cards, mob, owner, amount, log)
    elif verb == Verb.SHIELD:
        mob.shield, mob.shield_turns = amount, turns
        emit(log, Happening.SHIELDED, owner, mob.card, amount, turns)
    elif verb == Verb.POISON:
        mob.poison, mob.poison_turns = amount, turns
        emit(log, Happening.POISONED, owner, mob.card, amount, turns)
    elif verb == Verb.STUN:
        mob.stun_turns = max(mob.stun_turns, amount)
        emit(log, Happening.STUNNED, owner, mob.card, mob.stun_turns)
    elif verb == Verb.ATTACK:
        if turns == FOR_GOOD:
            amount = room_for(stats.attack + mob.attack_gain, amount)
            mob.attack_gain += amount
        else:
            mob.attack_change, mob.attack_turns = amount, turns
        emit(log, Happening.ATTACK_CHANGED, owner, mob.card, amount, turns)
    else:
        if turns == FOR_GOOD:
            amount = room_for(stats.defence + mob.defence_gain, amount)
            mob.defence_gain += amount
        else:
            mob.defence_change, mob.defence_turns = amount, turns
        emit(log, Happening.DEFENCE_CHANGED, owner, mob.card, amount, turns)
    return 0


@rule
def room_for(stat: int, change: int) -> int:
    """As much of a change as leaves a number that a card could have."""
    return min(max(stat + change, 0), MAX_STAT) - stat


@rule
def affect_player(
    state: State, table: Table, effect: EffectRow, amount: int, seat: int, source: int, log: Log
) -> None:
    """`source` is the mob whose effect it is, if any."""
    if effect.verb == Verb.DRAW:
        draw_up_to(state, seat, state.held[seat] + amount, log)
    elif effect.verb == Verb.REVIVE:
        revive(state, cards_of(state, table), seat, amount, source, log)
    elif effect.target == Target.NONE:
        change_ap(state, seat, amount, log)
    else:
        for side in range(1, table.players):
            if not has_lost(state, table.seat_at[seat, side]):
                change_ap(state, table.seat_at[seat, side], amount, log)
                if effect.target == Target.OPPONENT:
                    break


@rule
def change_ap(state: State, seat: int, amount: int, log: Log) -> None:
    """In the player's own turn it counts at once. What cannot, counts in their next."""
    later = amount
    if seat == state.active:
        now = min(max(amount, -state.ap), MOST_AP_GAINED - state.ap_gained)
        later = min(amount - now, 0)
        state.ap += now
        state.ap_gained += max(now, 0)
        if now or not later:
            emit(log, Happening.GAINED_AP, seat, now)
    if later:
        state.next_ap[seat] = min(max(state.next_ap[seat] + later, -MAX_EXTRA_AP), MAX_EXTRA_AP)
        emit(log, Happening.AP_PROMISED, seat, state.next_ap[seat])


@rule
def revive(state: State, cards: CardTable, seat: int, health: int, source: int, log: Log) -> None:
    fallen = next_to_revive(state, cards, seat, source)
    if fallen == TEAM:
        emit(log, Happening.REVIVED, seat, NO_CARD)
        return
    mob = state.mobs[seat, first_empty_place(state, seat)]
    change_places(mob, state.mobs[seat, fallen])
    mob.health, mob.mana, mob.has_attacked = min(health, cards.mobs[mob.card].health), 0, False
    emit(log, Happening.REVIVED, seat, mob.card, mob.health)
