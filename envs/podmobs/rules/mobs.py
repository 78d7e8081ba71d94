"""What can be asked of a mob, and what can happen to one."""

from ...contract import Log, emit, rule
from ..card_table import CardTable, SupportRow
from ..cards import MAX_MOBS
from ..effects import FOR_GOOD
from ..state import FIELD, TEAM, Happening, MobState, State
from ..table import MAX_MARGIN, Table


@rule
def attack_of(cards: CardTable, mob: MobState) -> int:
    return max(cards.mobs[mob.card].attack + mob.attack_gain + mob.attack_change, 0)


@rule
def defence_of(cards: CardTable, mob: MobState) -> int:
    return max(cards.mobs[mob.card].defence + mob.defence_gain + mob.defence_change, 0)


@rule
def matchup_of(table: Table, cards: CardTable, attacker: int, defender: int) -> int:
    """The two mobs are given by their cards."""
    matchup: int = table.matchup[cards.mobs[attacker].region, cards.mobs[defender].region]
    return matchup


@rule
def damage_of_hit(cards: CardTable, attacker: MobState, defender: MobState, bonus: int) -> int:
    return max(attack_of(cards, attacker) + bonus - defence_of(cards, defender), 1)


@rule
def expected_damage(
    table: Table, cards: CardTable, attacker: MobState, defender: MobState
) -> float:
    margin = attack_of(cards, attacker) - defence_of(cards, defender)
    matchup = matchup_of(table, cards, attacker.card, defender.card)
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
def can_cast(mob: MobState, card: SupportRow) -> bool:
    return can_act(mob) & (mob.mana >= card.cost)


@rule
def fielded(state: State, seat: int) -> int:
    count = 0
    for place in range(FIELD):
        count += state.mobs[seat, place].health > 0
    return count


@rule
def has_fielded_enemy(state: State, table: Table, seat: int) -> bool:
    count = 0
    for side in range(1, table.players):
        count += fielded(state, table.seat_at[seat, side])
    return count > 0


@rule
def health_left(state: State, seat: int) -> int:
    health = 0
    for place in range(TEAM):
        health += state.mobs[seat, place].health
    return health


@rule
def first_empty_place(state: State, seat: int) -> int:
    """There must be one."""
    place = 0
    while state.mobs[seat, place].health:
        place += 1
    return place


@rule
def next_to_revive(state: State, cards: CardTable, seat: int, except_for: int) -> int:
    """The place of the fallen mob with the most full health, or `TEAM` if there is none."""
    best, highest = TEAM, 0
    for place in range(TEAM):
        mob = state.mobs[seat, place]
        # Of equals, the first in the set. Observing asks this, so it is written without branches.
        rank = (cards.mobs[mob.card].health + 1) * MAX_MOBS - mob.card
        rank *= (mob.health == 0) & (mob.card != except_for)
        best, highest = place if rank > highest else best, max(rank, highest)
    return best


@rule
def end_effects(mob: MobState) -> None:
    mob.lucky_health = mob.shield = mob.shield_turns = mob.stun_turns = 0
    mob.attack_change = mob.attack_turns = mob.defence_change = mob.defence_turns = 0
    mob.poison = mob.poison_turns = 0


@rule
def knock_out(mob: MobState) -> None:
    mob.health = mob.attack_gain = mob.defence_gain = 0
    end_effects(mob)


@rule
def change_places(leaving: MobState, entering: MobState) -> None:
    """Only the first of the two can be on the field."""
    end_effects(leaving)
    leaving.card, entering.card = entering.card, leaving.card
    leaving.health, entering.health = entering.health, leaving.health
    leaving.mana, entering.mana = entering.mana, leaving.mana
    leaving.has_attacked, entering.has_attacked = entering.has_attacked, leaving.has_attacked
    leaving.attack_gain, entering.attack_gain = entering.attack_gain, leaving.attack_gain
    leaving.defence_gain, entering.defence_gain = entering.defence_gain, leaving.defence_gain


@rule
def age_effects(mob: MobState) -> None:
    """One of the owner's turns has ended."""
    mob.stun_turns -= mob.stun_turns > 0
    mob.attack_turns -= mob.attack_turns > 0
    mob.defence_turns -= mob.defence_turns > 0
    mob.shield_turns -= (mob.shield_turns > 0) & (mob.shield_turns != FOR_GOOD)
    mob.poison_turns -= (mob.poison_turns > 0) & (mob.poison_turns != FOR_GOOD)
    mob.attack_change *= mob.attack_turns > 0
    mob.defence_change *= mob.defence_turns > 0
    mob.shield *= mob.shield_turns > 0
    mob.poison *= mob.poison_turns > 0


@rule
def hurt(mob: MobState, owner: int, damage: int, log: Log) -> int:
    """Returns the mob's card as a bit if it falls, and otherwise 0."""
    on_luck = min(damage, mob.lucky_health)
    on_shield = min(damage - on_luck, mob.shield)
    mob.lucky_health -= on_luck
    mob.shield -= on_shield
    mob.shield_turns *= mob.shield > 0
    mob.health = max(mob.health - (damage - on_luck - on_shield), 0)
    emit(log, Happening.DAMAGED, owner, mob.card, damage, on_luck + on_shield, mob.health)
    if mob.health:
        return 0
    knock_out(mob)
    return 1 << mob.card


@rule
def change_mana(cards: CardTable, mob: MobState, owner: int, amount: int, log: Log) -> None:
    mana = min(max(mob.mana + amount, 0), cards.mobs[mob.card].mana)
    emit(log, Happening.MANA_CHANGED, owner, mob.card, mana - mob.mana, mana)
    mob.mana = mana
