"""Which actions are legal in Podmobs, and where each one leads."""

from ...contract import Cells, Log, emit, has_lost, is_over, rule
from .. import actions
from ..actions import attack_action, swap_action, target_action
from ..effects import Trigger
from ..state import FIELD, NO_CARD, NOBODY, SEATS, SUPPORT, TEAM, Happening, Phase, State
from ..table import Table, cards_of, draw_cards
from .battle import (
    attack,
    begin_turn,
    bestow_luck,
    defend,
    lucky_draw,
    pass_turn,
    put_out_the_fallen,
)
from .interpreter import set_off
from .mobs import can_attack, can_cast, change_places, fielded, first_empty_place, knock_out
from .preparation import draft, field, pick_item
from .support import announce, asks_for_enemy, can_play, card_in_play, pay, resolve


@rule
def reset(state: State, table: Table, log: Log) -> None:
    draw_cards(state, table)
    state.slot = state.actor = NOBODY
    for seat in range(SEATS):
        for slot in range(SUPPORT):
            state.support[seat, slot] = NO_CARD


@rule
def legal(state: State, table: Table, mask: Cells) -> None:
    if state.phase == Phase.ACTING:
        legal_in_turn(state, table, mask)
    elif state.phase == Phase.DEFENDING:
        mask[actions.ROLL_DEFENCE] = mask[actions.TAKE_HIT] = True
    elif state.phase == Phase.DRAFTING:
        for card in range(cards_of(state, table).mob_count):
            mask[actions.DRAFT + card] = not state.drafted >> card & 1
    elif state.phase == Phase.PICKING_ITEMS:
        for item in range(cards_of(state, table).item_count):
            mask[actions.PICK_ITEM + item] = not state.picked >> item & 1
    elif state.phase == Phase.FIELDING:
        for place in range(state.picks % FIELD, TEAM):
            mask[actions.FIELD_MOB + place] = True
    elif state.phase == Phase.CHOOSING_CASTER:
        for place in range(FIELD):
            caster = state.mobs[state.active, place]
            mask[actions.CAST_WITH + place] = can_cast(caster, card_in_play(state, table))
    else:
        legal_targets(state, table, mask)


@rule
def legal_in_turn(state: State, table: Table, mask: Cells) -> None:
    seat = state.active
    on_field = fielded(state, seat)
    for reserve in range(FIELD, TEAM):
        waits = state.mobs[seat, reserve].health > 0
        mask[actions.SUMMON + reserve - FIELD] = waits & (on_field < FIELD)
        for place in range(FIELD):
            mask[swap_action(place, reserve)] = waits & (state.mobs[seat, place].health > 0)
    if not on_field:
        return
    mask[actions.END_TURN] = True
    mask[actions.LUCKY_DRAW] = state.may_draw_lucky
    has_enemy = False
    for side in range(1, table.players):
        for place in range(FIELD):
            stands = state.mobs[table.seat_at[seat, side], place].health > 0
            has_enemy |= stands
            for own in range(FIELD):
                ready = can_attack(table, state.mobs[seat, own])
                mask[attack_action(side, place, own)] = stands & ready
    for slot in range(SUPPORT):
        mask[actions.PLAY + slot] = can_play(state, table, slot, has_enemy)


@rule
def legal_targets(state: State, table: Table, mask: Cells) -> None:
    allies, enemies = True, state.phase != Phase.LUCKY_HEALTH
    if state.phase == Phase.CHOOSING_TARGET:
        enemies = asks_for_enemy(state, card_in_play(state, table))
        allies = not enemies
    elif state.phase == Phase.LUCKY_DAMAGE:
        allies, enemies = table.lucky_damage_to_allies, table.lucky_damage_to_enemies
    for side in range(0 if allies else 1, table.players if enemies else 1):
        for place in range(FIELD):
            mob = state.mobs[table.seat_at[state.active, side], place]
            mask[target_action(side, place)] = mob.health > 0


@rule
def apply(state: State, table: Table, action: int, log: Log) -> None:
    turn_is_due = False
    if state.phase == Phase.DRAFTING:
        draft(state, table, action - actions.DRAFT, log)
    elif state.phase == Phase.PICKING_ITEMS:
        pick_item(state, table, action - actions.PICK_ITEM, log)
    elif state.phase == Phase.FIELDING:
        turn_is_due = field(state, table, action - actions.FIELD_MOB, log)
        state.rounds += turn_is_due
    else:
        if state.phase == Phase.ACTING:
            act(state, table, action, log)
        elif state.phase == Phase.DEFENDING:
            defend(state, table, action == actions.ROLL_DEFENCE, log)
        elif state.slot == NOBODY:
            side, place = divmod(action - actions.TARGET, FIELD)
            bestow_luck(state, table, table.seat_at[state.active, side], place, log)
        if state.slot != NOBODY:
            go_on_with_card(state, table, action, log)
        if state.phase == Phase.ACTING:
            turn_is_due = finish_move(state, table, log)
    if turn_is_due:
        hand_over(state, table, log)


@rule
def hand_over(state: State, table: Table, log: Log) -> None:
    """Begin the next turn. What happens as it begins may put players out, its own too."""
    turn_is_due = True
    while turn_is_due:
        begin_turn(state, table, log)
        turn_is_due = not cards_of(state, table).is_plain and finish_move(state, table, log)


@rule
def act(state: State, table: Table, action: int, log: Log) -> None:
    seat = state.active
    if action == actions.END_TURN:
        emit(log, Happening.ENDED_TURN, seat, state.ap)
        state.ap = 0
        return
    state.ap -= 1
    state.may_draw_lucky &= fielded(state, seat) == 0  # Only a forced summon keeps the chance.
    if action == actions.LUCKY_DRAW:
        lucky_draw(state, table, log)
    elif action < actions.SUMMON:
        target, own = divmod(action - actions.ATTACK, FIELD)
        attack(state, table, own, table.seat_at[seat, 1 + target // FIELD], target % FIELD, log)
    elif action < actions.PLAY:
        if action < actions.SWAP:
            reserve, place = action - actions.SUMMON, first_empty_place(state, seat)
        else:
            reserve, place = divmod(action - actions.SWAP, FIELD)
        summon(state, table, FIELD + reserve, place, log)
    else:
        announce(state, action - actions.PLAY, log)


@rule
def summon(state: State, table: Table, reserve: int, place: int, log: Log) -> None:
    """A reserve mob takes a place on the field. If a mob stands there, it is a swap."""
    seat = state.active
    leaving, entering = state.mobs[seat, place], state.mobs[seat, reserve]
    card = entering.card
    if leaving.health:
        emit(log, Happening.SWAPPED, seat, leaving.card, card)
    else:
        emit(log, Happening.SUMMONED, seat, card)
    change_places(leaving, entering)
    set_off(state, table, Trigger.SUMMONED, seat, card, NO_CARD, log)


@rule
def go_on_with_card(state: State, table: Table, action: int, log: Log) -> None:
    """Ask for the caster and then the targets, where the card has them, and then resolve it."""
    card, ally = card_in_play(state, table), NO_CARD
    if state.phase == Phase.ACTING and card.needs_caster:
        state.phase = Phase.CHOOSING_CASTER
        return
    if state.phase == Phase.CHOOSING_CASTER:
        pay(state, table, action - actions.CAST_WITH, log)
    elif state.phase == Phase.CHOOSING_TARGET:
        side, place = divmod(action - actions.TARGET, FIELD)
        chosen = int(state.mobs[table.seat_at[state.active, side], place].card)
        if side:
            state.aimed = chosen + 1
        else:
            ally = chosen
    if asks_for_enemy(state, card) or (card.picks_ally and ally == NO_CARD):
        state.phase = Phase.CHOOSING_TARGET
    else:
        resolve(state, table, ally, log)


@rule
def finish_move(state: State, table: Table, log: Log) -> bool:
    """Returns whether another player's turn is due."""
    state.slot = state.actor = NOBODY
    state.struck = state.damage = state.aimed = 0
    put_out_the_fallen(state, table, log)
    if is_over(state) or (state.ap > 0 and not has_lost(state, state.active)):
        return False
    return pass_turn(state, table, log)


def withdraw(state: State, table: Table, seat: int, log: Log) -> bool:
    """A player who has given up leaves with all their mobs, between two moves of the battle."""
    if state.phase != Phase.ACTING:
        return False
    for place in range(TEAM):
        knock_out(state.mobs[seat, place])
    if finish_move(state, table, log):
        hand_over(state, table, log)
    return True
