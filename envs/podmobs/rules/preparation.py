"""Before the battle: the draft, the abilities, the item picks and the fielding."""

from ...contract import Log, emit, open_stream, rule, whisper
from ..cards import MAX_ABILITIES
from ..state import ABILITIES, FIELD, ITEMS, SUPPORT, TEAM, Happening, Phase, Pile, State
from ..table import Table, cards_of
from .deck import deal_abilities, draw_up_to
from .mobs import change_places

ABILITY_STREAM, HAND_STREAM, TURN_STREAM = range(3)


@rule
def draft(state: State, table: Table, card: int, log: Log) -> None:
    seat = state.player
    mob = state.mobs[seat, state.picks // table.players]
    stats = cards_of(state, table).mobs[card]
    mob.card, mob.health, mob.mana = card, stats.health, stats.mana
    emit(log, Happening.DRAFTED, seat, mob.card)
    state.drafted |= 1 << card
    state.picks += 1
    lap, position = state.picks // table.players, state.picks % table.players
    state.player = table.players - 1 - position if lap % 2 and table.snake_draft else position
    if lap == TEAM:
        open_stream(state, ABILITY_STREAM, 0)
        deal_abilities(state, table)
        for owner in range(table.players):
            for slot in range(ABILITIES):
                whisper(log, Happening.DEALT, owner, state.support[owner, slot])
        state.phase, state.picks, state.player = Phase.PICKING_ITEMS, 0, 0


@rule
def pick_item(state: State, table: Table, item: int, log: Log) -> None:
    seat, slot = state.player, ABILITIES + state.picks // table.players
    state.support[seat, slot] = MAX_ABILITIES + item
    emit(log, Happening.PICKED, seat, state.support[seat, slot])
    state.picked |= 1 << item
    state.picks += 1
    state.player = state.picks % table.players
    if state.picks == ITEMS * table.players:
        state.phase, state.picks = Phase.FIELDING, 0


@rule
def field(state: State, table: Table, place: int, log: Log) -> bool:
    """The chosen mob trades places with the first that is not yet fielded.

    Returns whether the battle is due.
    """
    seat = state.player
    emit(log, Happening.FIELDED, seat, state.mobs[seat, place].card)
    change_places(state.mobs[seat, state.picks % FIELD], state.mobs[seat, place])
    state.picks += 1
    if state.picks % FIELD == 0:
        for slot in range(SUPPORT):
            state.pile[seat, slot] = Pile.SHUFFLED
        state.shuffled[seat] = SUPPORT
        open_stream(state, HAND_STREAM, seat)
        draw_up_to(state, seat, table.hand_size, log)
        state.player = table.seat_at[seat, 1]
    return state.picks == FIELD * table.players
