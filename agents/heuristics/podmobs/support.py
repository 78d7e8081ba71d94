"""What an ability or an item is worth just now, with its best caster and targets."""

from ....envs.contract import rule
from ....envs.podmobs.actions import target_action
from ....envs.podmobs.card_table import SupportRow, support_of
from ....envs.podmobs.effects import FOR_GOOD, Target, Trigger, Verb
from ....envs.podmobs.rules.deck import deck_size
from ....envs.podmobs.rules.interpreter import reaches
from ....envs.podmobs.rules.mobs import can_cast, matchup_of, next_to_revive, stamina
from ....envs.podmobs.state import (
    ABILITIES,
    FIELD,
    MOST_AP_GAINED,
    NO_CARD,
    NOBODY,
    TEAM,
    Phase,
    State,
)
from ....envs.podmobs.table import Table, cards_of
from ....envs.podmobs.worth import DRAW_WORTH, FUTURE_TURNS, LATER, USUAL_DAMAGE, mean_amount
from .weights import (
    FUTURE_WEIGHT,
    HIT_CHANCE,
    WORST,
    health_weight,
    strongest,
    threat,
    trigger_worth,
)

MANA_WORTH = 0.4
#: The most that a point of healing or temporary health weighs.
CARE_WEIGHT = 2.2
#: The turns that a change for good counts as.
LONG = 5


@rule
def best_use(
    state: State, table: Table, slot: int, attack_worth: float
) -> tuple[float, int, int, int]:
    """What a card is worth at best, with the caster's place and the two targeting actions."""
    seat = state.active
    card = support_of(cards_of(state, table), state.support[seat, slot])
    to_players = worth_to_players(state, table, card, attack_worth)
    most, best_caster, best_ally, best_enemy = WORST, 0, 0, 0
    for caster in range(FIELD if card.needs_caster else 1):
        payer = state.mobs[seat, caster]
        if card.needs_caster and not (
            can_cast(payer, card) if state.actor == NOBODY else caster == state.actor
        ):
            continue
        worth, ally, enemy = worth_to_mobs(state, table, card, payer.card, slot < ABILITIES)
        worth = (worth + to_players) * (7 - max(card.roll, 1)) / 6
        # Other things being equal, the fullest pool pays.
        worth += 0.01 * payer.mana - MANA_WORTH * card.cost
        if worth > most:
            most, best_caster, best_ally, best_enemy = worth, caster, ally, enemy
    return most + DRAW_WORTH, best_caster, best_ally, best_enemy


@rule
def worth_to_players(state: State, table: Table, card: SupportRow, attack_worth: float) -> float:
    cards, seat, worth = cards_of(state, table), state.active, 0.0
    for number in range(card.effect_count):
        effect = card.effects[number]
        amount = mean_amount(effect)
        if effect.verb == Verb.AP and effect.target != Target.NONE:
            shares = table.players - 1 if effect.target == Target.OPPONENT else 1
            worth -= amount * max(attack_worth, 2 * USUAL_DAMAGE) / shares
        elif effect.verb == Verb.AP:
            worth += min(amount, MOST_AP_GAINED - state.ap_gained) * attack_worth
        elif effect.verb == Verb.DRAW:
            worth += DRAW_WORTH * min(amount, deck_size(state, seat))
        elif effect.verb == Verb.REVIVE:
            place = next_to_revive(state, cards, seat, NO_CARD)
            if place < TEAM:
                fallen = state.mobs[seat, place]
                worth += CARE_WEIGHT * min(amount, cards.mobs[fallen.card].health)
                worth += threat(state, table, seat, fallen)
    return worth


@rule
def worth_to_mobs(
    state: State, table: Table, card: SupportRow, caster: int, is_ability: bool
) -> tuple[float, int, int]:
    """With the best ally and enemy to pick, as actions."""
    cards, worth, ally, enemy = cards_of(state, table), 0.0, 0, 0
    for_ally = WORST if card.picks_ally else 0.0
    for_enemy = WORST if card.picks_enemy else 0.0
    for side in range(table.players):
        owner, sign = table.seat_at[state.active, side], -1 if side else 1
        for place in range(FIELD):
            mob = state.mobs[owner, place]
            if not mob.health:
                continue
            bonus = table.ability_bonus[matchup_of(table, cards, caster, mob.card)] * is_ability
            anyway = sign * benefit_to(state, table, side, place, card, caster, False, bonus)
            worth += anyway
            if card.picks_enemy if side else card.picks_ally:
                gain = sign * benefit_to(state, table, side, place, card, caster, True, bonus)
                if side and gain - anyway > for_enemy:
                    for_enemy, enemy = gain - anyway, target_action(side, place)
                elif not side and gain - anyway > for_ally:
                    for_ally, ally = gain - anyway, target_action(side, place)
    return worth + for_ally + for_enemy, ally, enemy


@rule
def benefit_to(
    state: State,
    table: Table,
    side: int,
    place: int,
    card: SupportRow,
    caster: int,
    is_picked: bool,
    bonus: int,
) -> float:
    """What a card's effects on one mob are worth to that mob's owner."""
    cards, owner = cards_of(state, table), table.seat_at[state.active, side]
    mob, is_reached, is_general = state.mobs[owner, place], False, False
    damage = healing = shielded = mana = attack = defence = stun = poison = 0.0
    attack_turns = defence_turns = 0
    for number in range(card.effect_count):
        effect, chosen = card.effects[number], NO_CARD
        if effect.target == Target.CASTER:
            chosen = caster
        elif is_picked and effect.target == (Target.ENEMY if side else Target.ALLY):
            chosen = int(mob.card)
        if effect.verb >= Verb.AP or not reaches(cards, effect, side, mob, chosen):
            continue
        amount, is_reached, turns = mean_amount(effect), True, int(effect.turns)
        if effect.verb == Verb.DEAL:
            damage += max(amount + bonus, 1.0)
        elif effect.verb == Verb.HEAL:
            healing += amount
        elif effect.verb == Verb.MANA:
            mana += amount
        elif effect.verb == Verb.SHIELD:
            shielded = LATER * (amount - mob.shield)
        elif effect.verb == Verb.POISON:
            poison = amount * bites(turns) - mob.poison * bites(mob.poison_turns)
        elif effect.verb == Verb.DEFENCE:
            # A timed change takes the place of the one that is there.
            defence = amount + mob.defence_change * (turns == FOR_GOOD)
            defence_turns = LONG if turns == FOR_GOOD else turns
        else:
            is_general = effect.target >= Target.ALLIES and not effect.region
            if effect.verb == Verb.STUN:
                stun = amount
            else:
                attack = amount + mob.attack_change * (turns == FOR_GOOD)
                attack_turns = LONG if turns == FOR_GOOD else turns
    if not is_reached:
        return 0.0

    stats, weight = cards.mobs[mob.card], health_weight(state, table, owner, mob)
    if damage >= stamina(mob):
        return -weight * stamina(mob) + trigger_worth(stats, Trigger.FALLS) * (side == 0)
    mended = min(healing, stats.health - mob.health)
    # A mob that is nearly down is dear to finish off but not worth propping up.
    worth = min(weight, CARE_WEIGHT) * (mended + shielded) - weight * damage
    worth += MANA_WORTH * min(max(mana, -mob.mana), stats.mana - mob.mana)
    worth -= min(weight, CARE_WEIGHT) * min(poison, stamina(mob) - damage)
    ap_left = state.ap - (state.phase == Phase.ACTING)
    if defence_turns:
        later_attacks = table.ap_per_turn * LATER * (defence_turns - 1)
        # Opponents can look elsewhere, so a guard counts for less than a breach.
        blows = 0.7 * (ap_left + later_attacks) if side else 0.5 * later_attacks
        change = max(defence, -stats.defence - mob.defence_gain) - mob.defence_change
        worth += min(weight, FUTURE_WEIGHT) * HIT_CHANCE * change * blows
    if (attack_turns or stun) and not mob.stun_turns:
        now = threat(state, table, owner, mob)
        after = now + HIT_CHANCE * (attack - mob.attack_change)
        others = strongest(state, table, owner, place)
        later_attacks = table.ap_per_turn * LATER * (attack_turns - 1)
        blows = (table.ap_per_turn if side else ap_left) + later_attacks
        if stun:
            after, blows = 0.0, table.ap_per_turn * (1 + LATER * (stun - 1))
        if is_general:
            # The whole side changes alike, so count it once, for the best attacker.
            others, blows = 0.0, blows if now > others or (now == others and not place) else 0.0
        worth += FUTURE_WEIGHT * (max(after, others) - max(now, others)) * blows
    return float(worth)


@rule
def bites(turns: int) -> float:
    """How often a poison that lasts this long is likely to act."""
    return min(1 + LATER * (turns - 1), FUTURE_TURNS)
