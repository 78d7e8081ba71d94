"""Turns, attacks, the Lucky Draw, and the ways in which a game ends."""

from ..contract import Log, emit, end_game, has_lost, lose, open_stream, roll, rule
from .mobs import age_effects, change_mana, damage_of_hit, health_left, hurt
from .preparation import TURN_STREAM
from .state import AP_PER_TURN, FIELD, HAND, LAST_ROUND, SEATS, TEAM, Happening, Phase, State
from .support import draw_up_to
from .table import MISS, NEUTRAL, Table

LUCKY_DAMAGE, LUCKY_HEALTH, LUCKY_MANA = 3, 3, 2


@rule
def begin_turn(state: State, table: Table, log: Log) -> None:
    seat = state.active
    open_stream(state, TURN_STREAM, state.rounds * SEATS + seat)
    emit(log, Happening.TURN_BEGINS, seat, state.rounds)
    state.player, state.phase = seat, Phase.ACTING
    state.ap, state.may_draw_lucky = AP_PER_TURN, True
    for place in range(FIELD):
        mob = state.mobs[seat, place]
        mob.lucky_health = 0
        mob.mana += (mob.health > 0) & (mob.mana < table.mobs[mob.card].mana)
    draw_up_to(state, seat, HAND, log)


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
        if state.rounds == LAST_ROUND:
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
    seat = state.active
    attacker, defender = state.mobs[seat, own], state.mobs[owner, place]
    attacker.has_attacked = True
    matchup, die = table.matchup[attacker.card, defender.card], roll(state)
    emit(log, Happening.ATTACKED, seat, attacker.card, defender.card, die, matchup)
    bonus = table.attack_bonus[matchup, die - 1]
    damage = damage_of_hit(table, attacker, defender, bonus)
    emit(log, Happening.HIT, seat, 0 if bonus == MISS else damage)
    if bonus == MISS:
        return
    if matchup == NEUTRAL:
        hurt(defender, owner, damage, log)
    else:
        state.phase, state.player = Phase.DEFENDING, owner
        state.actor, state.struck, state.damage = own, place, damage


@rule
def defend(state: State, table: Table, rolls: bool, log: Log) -> None:
    owner, damage, die = state.player, state.damage, 0
    defender = state.mobs[owner, state.struck]
    if rolls:
        die = roll(state)
        matchup = table.matchup[state.mobs[state.active, state.actor].card, defender.card]
        damage = (damage * table.halves_taken[matchup, die - 1] + 1) // 2
    emit(log, Happening.DEFENDED, owner, die, damage)
    if damage:
        hurt(defender, owner, damage, log)
    state.phase, state.player = Phase.ACTING, state.active


@rule
def lucky_draw(state: State, log: Log) -> None:
    seat, die = state.active, roll(state)
    emit(log, Happening.LUCKY_DRAW, seat, die)
    if die == 1:
        state.ap -= 1
    elif die == 2:
        state.phase = Phase.LUCKY_DAMAGE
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
        hurt(mob, owner, LUCKY_DAMAGE, log)
    elif state.phase == Phase.LUCKY_HEALTH:
        mob.lucky_health = LUCKY_HEALTH
        emit(log, Happening.SHIELDED, owner, mob.card, mob.lucky_health)
    else:
        change_mana(table, mob, owner, LUCKY_MANA, log)
    state.phase = Phase.ACTING
