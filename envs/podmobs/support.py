"""Abilities and items: dealing, drawing and playing them."""

from ..contract import Log, below, emit, roll, rule, whisper
from .cards import Target
from .mobs import affect, can_cast
from .state import ABILITIES, FIELD, NO_CARD, NOBODY, SUPPORT, Happening, Phase, Pile, State
from .table import Effects, Table


@rule
def deal_abilities(state: State, table: Table) -> None:
    """Fill each blank ability slot with one that nobody has."""
    taken = 0
    for seat in range(table.players):
        for slot in range(ABILITIES):
            if state.support[seat, slot] != NO_CARD:
                taken |= 1 << state.support[seat, slot]
    for seat in range(table.players):
        for slot in range(ABILITIES):
            while state.support[seat, slot] == NO_CARD:
                card = below(state, table.ability_count)
                if not taken >> card & 1:
                    taken |= 1 << card
                    state.support[seat, slot] = card


@rule
def draw_shuffled(state: State, seat: int, count: int) -> int:
    """Move one of the `count` shuffled cards to the hand, and return its slot."""
    position = below(state, count)
    for slot in range(SUPPORT):
        position -= state.pile[seat, slot] == Pile.SHUFFLED
        if position < 0:
            state.pile[seat, slot] = Pile.HAND
            break
    return slot


@rule
def draw_up_to(state: State, seat: int, hand: int, log: Log) -> None:
    while state.held[seat] < hand and state.shuffled[seat] + state.under_count[seat] > 0:
        state.held[seat] += 1
        if state.shuffled[seat]:
            slot = draw_shuffled(state, seat, state.shuffled[seat])
            state.shuffled[seat] -= 1
            emit(log, Happening.DREW_UNSEEN, seat)
            whisper(log, Happening.DREW, seat, state.support[seat, slot])
        else:
            slot = state.under[seat, 0]
            for position in range(1, ABILITIES):
                state.under[seat, position - 1] = state.under[seat, position]
            state.under[seat, ABILITIES - 1] = 0
            state.under_count[seat] -= 1
            state.pile[seat, slot] = Pile.HAND
            emit(log, Happening.DREW, seat, state.support[seat, slot])


@rule
def card_in_play(state: State, table: Table) -> Effects:
    return table.support[state.support[state.active, state.slot]]


@rule
def can_play(state: State, table: Table, slot: int, has_enemy: bool) -> bool:
    if state.pile[state.active, slot] != Pile.HAND:
        return False
    card = table.support[state.support[state.active, slot]]
    has_caster = slot >= ABILITIES
    for place in range(FIELD):
        has_caster |= can_cast(state.mobs[state.active, place], card)
    return has_caster and (has_enemy or card.target not in (Target.ENEMY, Target.ENEMIES))


@rule
def announce(state: State, slot: int, log: Log) -> None:
    seat = state.active
    emit(log, Happening.PLAYED, seat, state.support[seat, slot])
    state.slot, state.pile[seat, slot], state.played[seat, slot] = slot, Pile.IN_PLAY, True
    state.held[seat] -= 1


@rule
def pay(state: State, table: Table, place: int, log: Log) -> None:
    caster, cost = state.mobs[state.active, place], card_in_play(state, table).cost
    emit(log, Happening.CAST, state.active, caster.card, cost)
    caster.mana -= cost
    state.actor = place


@rule
def reaches(target: int, side: int, place: int, chosen_side: int, chosen_place: int) -> bool:
    """Whether a card's effects fall on a place. A caster counts as chosen."""
    if target == Target.ALLIES:
        return side == 0
    if target == Target.ENEMIES:
        return side > 0
    if target == Target.EVERYONE:
        return True
    return target != Target.NONE and side == chosen_side and place == chosen_place


@rule
def resolve(state: State, table: Table, chosen_side: int, chosen_place: int, log: Log) -> None:
    seat, card = state.active, card_in_play(state, table)
    works = True
    if card.roll > 1:
        die = roll(state)
        emit(log, Happening.ROLLED, seat, die, card.roll)
        works = die >= card.roll
    if works:
        for side in range(table.players):
            owner = table.seat_at[seat, side]
            for place in range(FIELD):
                mob = state.mobs[owner, place]
                if mob.health and reaches(card.target, side, place, chosen_side, chosen_place):
                    bonus = 0
                    if state.actor != NOBODY:
                        caster = state.mobs[seat, state.actor]
                        bonus = table.ability_bonus[table.matchup[caster.card, mob.card]]
                    affect(table, mob, owner, card, bonus, log)
        if card.ap:
            state.ap += card.ap
            emit(log, Happening.GAINED_AP, seat, card.ap)
    if state.slot < ABILITIES:
        state.pile[seat, state.slot] = Pile.UNDER_DECK
        state.under[seat, state.under_count[seat]] = state.slot
        state.under_count[seat] += 1
    else:
        state.pile[seat, state.slot] = Pile.GONE
    state.phase = Phase.ACTING
