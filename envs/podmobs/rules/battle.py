"""Turns, attacks, the Lucky Draw, and the ways in which a game ends."""

from ...contract import Log, emit, end_game, has_lost, lose, open_stream, roll, rule
from ..effects import Trigger
from ..state import FIELD, NO_CARD, SEATS, TEAM, Happening, MobState, Phase, State
from ..table import MISS, NEUTRAL, Table, cards_of
from .deck import draw_leftover, draw_up_to
from .interpreter import set_off, set_off_falls
from .mobs import (
    age_effects,
    change_mana,
    damage_of_hit,
    has_fielded_enemy,
    health_left,
    hurt,
    matchup_of,
)
from .preparation import TURN_STREAM

LUCKY_DAMAGE, LUCKY_HEALTH, LUCKY_MANA = 3, 3, 2


@rule
def begin_turn(state: State, table: Table, log: Log) -> None:
    seat, cards = state.active, cards_of(state, table)
    open_stream(state, TURN_STREAM, state.rounds * SEATS + seat)
    emit(log, Happening.TURN_BEGINS, seat, state.rounds)
    state.player, state.phase = seat, Phase.ACTING
    ap = table.opening_ap if state.rounds == 1 and seat == 0 else table.ap_per_turn
    state.ap, state.may_draw_lucky = max(ap + state.next_ap[seat], 1), table.lucky_draw
    state.next_ap[seat] = state.ap_gained = 0
    for place in range(TEAM if table.mana_in_reserve else FIELD):
        mob = state.mobs[seat, place]
        mob.lucky_health = 0
        mob.mana = min(mob.mana + table.mana_per_turn * (mob.health > 0), cards.mobs[mob.card].mana)
    draw_up_to(state, seat, table.hand_size, log)
    if not cards.is_plain:
        stir_field(state, table, log)


@rule
def stir_field(state: State, table: Table, log: Log) -> None:
    """As a turn begins, poison acts, and then the effects that mobs have each turn."""
    seat, felled = state.active, 0
    for place in range(FIELD):
        mob = state.mobs[seat, place]
        if mob.poison:
            emit(log, Happening.SICKENED, seat, mob.card)
            felled |= hurt(mob, seat, mob.poison, log)
    set_off_falls(state, table, felled, NO_CARD, log)
    for place in range(FIELD):
        mob = state.mobs[seat, place]
        if mob.health:
            set_off(state, table, Trigger.EACH_TURN, seat, mob.card, NO_CARD, log)
    state.ap = max(state.ap, 1)


@rule
def pass_turn(state: State, table: Table, log: Log) -> bool:
    """Hand the turn to the next player who is not out. Returns False if time is up."""
    for place in range(TEAM):
        age_effects(state.mobs[state.active, place])
        state.mobs[state.active, place].has_attacked = False
    seat = table.seat_at[state.active, 1]
    while has_lost(state, seat):
        seat = table.seat_at[seat, 1]
    if seat < state.active:
        if state.rounds == table.max_rounds:
            call_time(state, table, log)
            return False
        state.rounds += 1
    state.active = seat
    return True


@rule
def call_time(state: State, table: Table, log: Log) -> None:
    most = 0
    for seat in range(table.players):
        most = max(most, health_left(state, seat))
    for seat in range(table.players):
        if not has_lost(state, seat):
            emit(log, Happening.TIME_UP, seat, health_left(state, seat))
            if health_left(state, seat) < most:
                lose(state, table, seat)
    end_game(state)


@rule
def put_out_the_fallen(state: State, table: Table, log: Log) -> None:
    survivors = 0
    for seat in range(table.players):
        survivors += health_left(state, seat) > 0
    for seat in range(table.players):
        if health_left(state, seat) == 0 and not has_lost(state, seat):
            emit(log, Happening.PUT_OUT, seat)
            if survivors:
                lose(state, table, seat)
    if not survivors:
        end_game(state)


@rule
def attack(state: State, table: Table, own: int, owner: int, place: int, log: Log) -> None:
    seat, cards = state.active, cards_of(state, table)
    attacker, defender = state.mobs[seat, own], state.mobs[owner, place]
    attacker.has_attacked = True
    matchup, die = matchup_of(table, cards, attacker.card, defender.card), roll(state)
    emit(log, Happening.ATTACKED, seat, attacker.card, defender.card, die, matchup)
    bonus = table.attack_bonus[matchup, die - 1]
    damage = damage_of_hit(cards, attacker, defender, bonus)
    emit(log, Happening.HIT, seat, 0 if bonus == MISS else damage)
    if bonus == MISS:
        return
    if matchup == NEUTRAL:
        land_hit(state, table, attacker.card, defender, owner, damage, log)
    else:
        state.phase, state.player = Phase.DEFENDING, owner
        state.actor, state.struck, state.damage = own, place, damage


@rule
def defend(state: State, table: Table, rolls: bool, log: Log) -> None:
    owner, damage, die = state.player, state.damage, 0
    attacker, defender = state.mobs[state.active, state.actor].card, state.mobs[owner, state.struck]
    if rolls:
        die = roll(state)
        matchup = matchup_of(table, cards_of(state, table), attacker, defender.card)
        damage = (damage * table.halves_taken[matchup, die - 1] + 1) // 2
    emit(log, Happening.DEFENDED, owner, die, damage)
    if damage:
        land_hit(state, table, attacker, defender, owner, damage, log)
    state.phase, state.player = Phase.ACTING, state.active


@rule
def land_hit(
    state: State, table: Table, attacker: int, defender: MobState, owner: int, damage: int, log: Log
) -> None:
    felled = hurt(defender, owner, damage, log)
    if not cards_of(state, table).is_plain:
        set_off(state, table, Trigger.HIT, owner, defender.card, attacker, log)
        set_off_falls(state, table, felled, attacker, log)


@rule
def lucky_draw(state: State, table: Table, log: Log) -> None:
    seat, die = state.active, roll(state)
    emit(log, Happening.LUCKY_DRAW, seat, die)
    if die == 1:
        state.ap = max(state.ap - 1, 0)
    elif die == 2:
        if table.lucky_damage_to_allies or has_fielded_enemy(state, table, seat):
            state.phase = Phase.LUCKY_DAMAGE
    elif die == 3 and table.lucky_leftovers:
        draw_leftover(state, table, seat, log)
    elif die == 3:
        draw_up_to(state, seat, state.held[seat] + 1, log)
    elif die == 4:
        state.ap += 1
    elif die == 5:
        state.phase = Phase.LUCKY_HEALTH
    else:
        state.phase = Phase.LUCKY_MANA


@rule
def bestow_luck(state: State, table: Table, owner: int, place: int, log: Log) -> None:
    mob = state.mobs[owner, place]
    if state.phase == Phase.LUCKY_DAMAGE:
        set_off_falls(state, table, hurt(mob, owner, LUCKY_DAMAGE, log), NO_CARD, log)
    elif state.phase == Phase.LUCKY_HEALTH:
        mob.lucky_health = LUCKY_HEALTH
        emit(log, Happening.SHIELDED, owner, mob.card, mob.lucky_health)
    else:
        change_mana(cards_of(state, table), mob, owner, LUCKY_MANA, log)
    state.phase = Phase.ACTING
