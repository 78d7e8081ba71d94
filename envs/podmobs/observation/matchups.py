"""The part of the observation that says what attacks would do: slow to learn from stats."""

from typing import Any

from ...contract import rule
from ..rules.mobs import attack_of, defence_of, stamina
from ..state import FIELD, TEAM, State
from ..table import MAX_MARGIN, Table, cards_of
from .features import DAMAGE, ENDURANCE, OFFERED_MOB_COLUMNS, MobColumn

OFFERED_MOB_WIDTH, DAMAGE_UNIT = len(OFFERED_MOB_COLUMNS), DAMAGE.unit
MAX_ENDURANCE, ENDURANCE_UNIT = ENDURANCE.high, ENDURANCE.unit


@rule
def endurance(health: int, all_taken: float, attackers: int) -> float:
    """`all_taken` is the expected damage of one attack by each."""
    return min(health * attackers / max(all_taken, 1e-3), MAX_ENDURANCE)


@rule
def observe_attacks(state: State, table: Table, seat: int, out: Any) -> None:
    """Own mobs are measured against all opposing ones, and those against the own."""
    allies = enemies = 0
    for own in range(TEAM):
        allies += state.mobs[seat, own].health > 0
    for side in range(1, len(out.seat)):
        for place in range(TEAM):
            if state.mobs[table.seat_at[seat, side], place].health:
                enemies += 1
                observe_enemy(state, table, seat, side, place, allies, out)
    for own in range(TEAM):
        out.mobs[0, own, MobColumn.MEAN_DEALT] /= max(enemies, 1)
        all_taken = out.mobs[0, own, MobColumn.ENDURANCE]  # Summed here until now.
        lasts = endurance(stamina(state.mobs[seat, own]), all_taken, enemies)
        out.mobs[0, own, MobColumn.ENDURANCE] = lasts
        out.endurance[0] += lasts
    for side in range(len(out.seat)):
        for place in range(FIELD):
            ready = out.mobs[side, place, MobColumn.STUN_TURNS] == 0
            threat = out.mobs[side, place, MobColumn.THREAT] * ready
            out.best_attack[side] = max(out.best_attack[side], threat)


@rule
def observe_enemy(
    state: State, table: Table, seat: int, side: int, place: int, allies: int, out: Any
) -> None:
    """Written without a branch on empty places, which a batch would often mispredict."""
    enemy = state.mobs[table.seat_at[seat, side], place]
    cards = cards_of(state, table)
    attack, defence = attack_of(cards, enemy), defence_of(cards, enemy)
    rival = cards.mobs[enemy.card].region
    all_dealt = all_taken = most_dealt = most_taken = 0.0
    for own in range(TEAM):
        ally = state.mobs[seat, own]
        lives, region = ally.health > 0, cards.mobs[ally.card].region
        ours, theirs = table.matchup[region, rival], table.matchup[rival, region]
        dealt = table.mean_damage[ours, MAX_MARGIN + attack_of(cards, ally) - defence] * lives
        taken = table.mean_damage[theirs, MAX_MARGIN + attack - defence_of(cards, ally)] * lives
        all_dealt, all_taken = all_dealt + dealt, all_taken + taken
        out.mobs[0, own, MobColumn.MEAN_DEALT] += dealt
        out.mobs[0, own, MobColumn.ENDURANCE] += taken
        if own < FIELD:
            most_dealt, most_taken = max(most_dealt, dealt), max(most_taken, taken)
        if place < FIELD:
            out.mobs[0, own, MobColumn.THREAT] = max(out.mobs[0, own, MobColumn.THREAT], dealt)
            out.mobs[0, own, MobColumn.DANGER] = max(out.mobs[0, own, MobColumn.DANGER], taken)
        if own < FIELD and place < FIELD:
            out.matchup[side - 1, place, own] = table.lean[ours] * lives
            out.damage_dealt[side - 1, place, own] = dealt
            out.damage_taken[side - 1, place, own] = taken
    out.mobs[side, place, MobColumn.MEAN_DEALT] = all_taken / max(allies, 1)
    lasts = endurance(stamina(enemy), all_dealt, allies)
    out.mobs[side, place, MobColumn.ENDURANCE] = lasts
    out.endurance[side] += lasts
    out.mobs[side, place, MobColumn.THREAT] = most_taken
    out.mobs[side, place, MobColumn.DANGER] = most_dealt


@rule
def observe_offered_trades(state: State, table: Table, seat: int, card: int, out: Any) -> None:
    """How a mob on offer would fare against those that the opponents have drafted."""
    cards = cards_of(state, table)
    mob, enemies, dealt, taken = cards.mobs[card], 0, 0.0, 0.0
    for side in range(1, len(out.seat)):
        for place in range(TEAM):
            enemy = state.mobs[table.seat_at[seat, side], place]
            if not enemy.health:
                break
            rival = cards.mobs[enemy.card]
            ours = table.matchup[mob.region, rival.region]
            theirs = table.matchup[rival.region, mob.region]
            dealt += table.mean_damage[ours, MAX_MARGIN + mob.attack - rival.defence]
            taken += table.mean_damage[theirs, MAX_MARGIN + rival.attack - mob.defence]
            enemies += 1
    row = card * OFFERED_MOB_WIDTH
    out.offer[row + MobColumn.MEAN_DEALT] = dealt / (DAMAGE_UNIT * max(enemies, 1))
    out.offer[row + MobColumn.ENDURANCE] = endurance(mob.health, taken, enemies) / ENDURANCE_UNIT
