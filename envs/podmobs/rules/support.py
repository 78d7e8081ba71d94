"""Playing an ability or an item."""

from ...contract import Log, emit, roll, rule
from ..card_table import SupportRow, support_of
from ..effects import Trigger
from ..state import ABILITIES, FIELD, NO_CARD, NOBODY, Happening, Phase, Pile, State
from ..table import Table, cards_of
from .interpreter import carry_out, set_off_falls
from .mobs import can_cast


@rule
def card_in_play(state: State, table: Table) -> SupportRow:
    return support_of(cards_of(state, table), state.support[state.active, state.slot])


@rule
def can_play(state: State, table: Table, slot: int, has_enemy: bool) -> bool:
    if state.pile[state.active, slot] != Pile.HAND:
        return False
    card = support_of(cards_of(state, table), state.support[state.active, slot])
    has_caster = not card.needs_caster
    for place in range(FIELD):
        has_caster |= can_cast(state.mobs[state.active, place], card)
    return has_caster and (has_enemy or not card.needs_enemy)


@rule
def asks_for_enemy(state: State, card: SupportRow) -> bool:
    """A card that picks an enemy and an ally asks for the enemy first."""
    return card.picks_enemy and not state.aimed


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
def resolve(state: State, table: Table, ally: int, log: Log) -> None:
    """`ally` is the card of the own mob that was picked, if any."""
    seat, card = state.active, card_in_play(state, table)
    works = True
    if card.roll > 1:
        die = roll(state)
        emit(log, Happening.ROLLED, seat, die, card.roll)
        works = die >= card.roll
    if works:
        caster = NO_CARD if state.actor == NOBODY else int(state.mobs[seat, state.actor].card)
        felled = carry_out(
            state, table, card, Trigger.PLAYED, seat, caster, ally, state.aimed - 1, log
        )
        set_off_falls(state, table, felled, NO_CARD, log)
    if state.slot < ABILITIES and not table.abilities_once:
        state.pile[seat, state.slot] = Pile.UNDER_DECK
        state.under[seat, state.under_count[seat]] = state.slot
        state.under_count[seat] += 1
    else:
        state.pile[seat, state.slot] = Pile.GONE
    state.phase = Phase.ACTING
