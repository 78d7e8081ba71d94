"""What health is worth."""

from ....envs.contract import rule
from ....envs.podmobs.card_table import MobRow
from ....envs.podmobs.effects import Trigger
from ....envs.podmobs.rules.mobs import expected_damage, health_left, stamina
from ....envs.podmobs.state import FIELD, MobState, State
from ....envs.podmobs.table import Table, cards_of
from ....envs.podmobs.worth import FUTURE_TURNS

WORST = -1e9
HIT_CHANCE = 2 / 3
#: Knocking a mob out is worth its health and this many of its attacks.
THREAT_WEIGHT = 7.0
#: The weight of damage in attacks still to come, whose victim is not yet known.
FUTURE_WEIGHT = 1.25


@rule
def trigger_worth(mob: MobRow, trigger: int) -> float:
    worth: float = mob.tenths[trigger - Trigger.HIT] / 10
    return worth


@rule
def threat(state: State, table: Table, owner: int, mob: MobState) -> float:
    """The most damage that a mob of `owner` can expect from an attack on the mover or by them."""
    seat, most = state.active, 0.0
    first, last = (1, table.players) if owner == seat else (0, 1)
    for side in range(first, last):
        for place in range(FIELD):
            victim = state.mobs[table.seat_at[seat, side], place]
            if victim.health:
                most = max(most, expected_damage(table, cards_of(state, table), mob, victim))
    return most


@rule
def health_weight(state: State, table: Table, owner: int, mob: MobState) -> float:
    each_turn = trigger_worth(cards_of(state, table).mobs[mob.card], Trigger.EACH_TURN)
    at_stake = THREAT_WEIGHT * threat(state, table, owner, mob) + FUTURE_TURNS * each_turn
    weight = 1 + max(at_stake, 0.0) / stamina(mob)
    if table.players > 2 and owner != state.active:
        # Hurting one opponent helps the others too, so hurt the one who is ahead.
        weight *= min(health_left(state, owner) / health_left(state, state.active), 2.0)
    return weight


@rule
def strongest(state: State, table: Table, owner: int, without: int) -> float:
    """The threat of a side's best fielded attacker, with one place left out."""
    most = 0.0
    for place in range(FIELD):
        mob = state.mobs[owner, place]
        if mob.health and not mob.stun_turns and place != without:
            most = max(most, threat(state, table, owner, mob))
    return most
