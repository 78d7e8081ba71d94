"""What can be asked of a mob, and what can happen to one."""

from ..contract import Log, emit, rule
from .state import FIELD, TEAM, Happening, MobState, State
from .table import MAX_MARGIN, Effects, Table


@rule
def attack_of(table: Table, mob: MobState) -> int:
    return max(table.mobs[mob.card].attack + mob.attack_change, 0)


@rule
def defence_of(table: Table, mob: MobState) -> int:
    return max(table.mobs[mob.card].defence + mob.defence_change, 0)


@rule
def damage_of_hit(table: Table, attacker: MobState, defender: MobState, bonus: int) -> int:
    return max(attack_of(table, attacker) + bonus - defence_of(table, defender), 1)


@rule
def expected_damage(table: Table, attacker: MobState, defender: MobState) -> float:
    margin = attack_of(table, attacker) - defence_of(table, defender)
    matchup = table.matchup[attacker.card, defender.card]
    damage: float = table.mean_damage[matchup, MAX_MARGIN + margin]
    return damage


@rule
def stamina(mob: MobState) -> int:
    return mob.health + mob.shield + mob.lucky_health


@rule
def can_act(mob: MobState) -> bool:
    return (mob.health > 0) & (mob.stun_turns == 0)


@rule
def can_attack(table: Table, mob: MobState) -> bool:
    return can_act(mob) & (not (table.one_attack_per_mob & mob.has_attacked))


@rule
def can_cast(mob: MobState, card: Effects) -> bool:
    return can_act(mob) & (mob.mana >= card.cost)


@rule
def fielded(state: State, seat: int) -> int:
    count = 0
    for place in range(FIELD):
        count += state.mobs[seat, place].health > 0
    return count


@rule
def health_left(state: State, seat: int) -> int:
    health = 0
    for place in range(TEAM):
        health += state.mobs[seat, place].health
    return health


@rule
def end_effects(mob: MobState) -> None:
    mob.lucky_health = mob.shield = mob.shield_turns = mob.stun_turns = 0
    mob.attack_change = mob.attack_turns = mob.defence_change = mob.defence_turns = 0


@rule
def change_places(leaving: MobState, entering: MobState) -> None:
    """Only the first of the two can be on the field."""
    end_effects(leaving)
    leaving.card, entering.card = entering.card, leaving.card
    leaving.health, entering.health = entering.health, leaving.health
    leaving.mana, entering.mana = entering.mana, leaving.mana
    leaving.has_attacked, entering.has_attacked = entering.has_attacked, leaving.has_attacked


@rule
def age_effects(mob: MobState) -> None:
    """One of the owner's turns has ended."""
    mob.stun_turns -= mob.stun_turns > 0
    mob.shield_turns -= mob.shield_turns > 0
    mob.attack_turns -= mob.attack_turns > 0
    mob.defence_turns -= mob.defence_turns > 0
    mob.shield *= mob.shield_turns > 0
    mob.attack_change *= mob.attack_turns > 0
    mob.defence_change *= mob.defence_turns > 0


@rule
def hurt(mob: MobState, owner: int, damage: int, log: Log) -> None:
    on_luck = min(damage, mob.lucky_health)
    on_shield = min(damage - on_luck, mob.shield)
    mob.lucky_health -= on_luck
    mob.shield -= on_shield
    mob.shield_turns *= mob.shield > 0
    mob.health = max(mob.health - (damage - on_luck - on_shield), 0)
    emit(log, Happening.DAMAGED, owner, mob.card, damage, on_luck + on_shield, mob.health)
    if mob.health == 0:
        end_effects(mob)


@rule
def change_mana(table: Table, mob: MobState, owner: int, amount: int, log: Log) -> None:
    mana = min(max(mob.mana + amount, 0), table.mobs[mob.card].mana)
    emit(log, Happening.MANA_CHANGED, owner, mob.card, mana - mob.mana, mana)
    mob.mana = mana


@rule
def affect(table: Table, mob: MobState, owner: int, card: Effects, bonus: int, log: Log) -> None:
    """Do to one mob all that a support card says, damage first."""
    if card.damage:
        hurt(mob, owner, max(card.damage + bonus, 1), log)
        if mob.health == 0:
            return
    if card.heal:
        health = min(mob.health + card.heal, table.mobs[mob.card].health)
        emit(log, Happening.HEALED, owner, mob.card, health - mob.health, health)
        mob.health = health
    if card.mana:
        change_mana(table, mob, owner, card.mana, log)
    if card.shield:
        mob.shield, mob.shield_turns = card.shield, card.turns
        emit(log, Happening.SHIELDED, owner, mob.card, card.shield, card.turns)
    if card.attack:
        mob.attack_change, mob.attack_turns = card.attack, card.turns
        emit(log, Happening.ATTACK_CHANGED, owner, mob.card, card.attack, card.turns)
    if card.defence:
        mob.defence_change, mob.defence_turns = card.defence, card.turns
        emit(log, Happening.DEFENCE_CHANGED, owner, mob.card, card.defence, card.turns)
    if card.stun:
        mob.stun_turns = max(mob.stun_turns, card.stun)
        emit(log, Happening.STUNNED, owner, mob.card, mob.stun_turns)
