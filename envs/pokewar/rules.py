"""The rules of PokéWar around the fight: playing cards, evolution and the end of the game."""

from ..contract import Cells, Log, below, emit, end_game, is_over, lose, open_stream, rule
from .fight import meet
from .odds import draw_coins
from .piles import (
    COIN_STREAM,
    DEAL_STREAM,
    cards_left,
    fill_hand,
    forget_retreat,
    kind_count,
    line_of,
    may_fight,
    note_retreat,
    play_from_hand,
    put_on_deck,
    put_on_pile,
    shuffle_deck,
    take_from_deck,
    take_from_table,
    turn_up,
)
from .state import Action, Happening, Phase, State
from .stats import NONE
from .table import Table


@rule
def reset(state: State, table: Table, log: Log) -> None:
    open_stream(state, DEAL_STREAM, 0)
    for seat in range(2):
        state.deck_list[seat] = below(state, table.deck_count) if table.random_decks else seat
        emit(log, Happening.DEALT, seat, state.deck_list[seat])
    for seat in range(2):
        state.unlocked[seat], state.active[seat] = table.decks[state.deck_list[seat]].basics, NONE
        for kind in range(kind_count(state, table, seat)):
            for _ in range(line_of(state, table, seat, kind).copies):
                put_on_deck(state, seat, kind)
        shuffle_deck(state, seat)
    begin_bout(state, table, log)


@rule
def begin_bout(state: State, table: Table, log: Log) -> None:
    state.player, state.phase, state.lost_this_bout = 0, Phase.CHOOSING, False
    state.bouts += 1
    emit(log, Happening.BOUT_BEGINS, 0, state.bouts)
    for seat in range(2):
        state.retreats[seat] = 0
        fill_hand(state, table, log, seat)


@rule
def active_card(state: State, table: Table, seat: int) -> int:
    return line_of(state, table, seat, state.active[seat]).card


@rule
def retreat_cost(state: State, table: Table, seat: int) -> int:
    return table.cards[active_card(state, table, seat)].retreat


@rule
def legal(state: State, table: Table, mask: Cells) -> None:
    seat = state.player
    if state.phase == Phase.SETTLING:
        mask[Action.DISCARD] = 1
        affordable = state.deck_size[seat] > retreat_cost(state, table, seat)
        mask[Action.PAY_RETREAT] = affordable and state.retreats[seat] < table.max_retreats
    else:
        for slot in range(Action.DISCARD):
            mask[slot] = slot < state.held[seat]


@rule
def apply(state: State, table: Table, action: int, log: Log) -> None:
    seat = state.player
    if state.phase == Phase.SETTLING:
        settle_evolution(state, table, log, seat, action == Action.PAY_RETREAT)
        return
    play_from_hand(state, seat, action)
    if state.phase == Phase.CHOOSING:
        emit(log, Happening.PLAYS_FACE_DOWN, seat, 0)
        if seat == 0:
            state.player = 1
            return
        turn_up(state, table, log, 0)
    turn_up(state, table, log, seat)
    for owner in range(2):
        if not may_fight(state, owner, state.active[owner]):
            state.player, state.phase = owner, Phase.SETTLING
            emit(log, Happening.LOCKED, owner, active_card(state, table, owner))
            return
    hold_bout(state, table, log)
    check_for_end(state, table, log)
    if not is_over(state):
        begin_bout(state, table, log)


@rule
def settle_evolution(state: State, table: Table, log: Log, seat: int, pays: bool) -> None:
    card, cost = active_card(state, table, seat), retreat_cost(state, table, seat)
    kind = take_from_table(state, seat)
    if pays:
        emit(log, Happening.RETREATS, seat, card, cost)
        state.retreats[seat] += 1
        for _ in range(cost):
            paid = take_from_deck(state, seat)
            state.tally[seat, paid].unseen -= 1
            forget_retreat(state, seat, paid)
            put_on_pile(state, table, seat, paid, True)
            emit(log, Happening.PAYS, seat, line_of(state, table, seat, paid).card)
        put_on_deck(state, seat, kind)
        note_retreat(state, seat, kind)
        shuffle_deck(state, seat)
    else:
        emit(log, Happening.DISCARDS, seat, card)
        put_on_pile(state, table, seat, kind, True)
    state.phase = Phase.REPLACING
    fill_hand(state, table, log, seat)
    if state.held[seat] == 0:
        emit(log, Happening.OUT_OF_CARDS, seat, 0)
        lose(state, table, seat)


@rule
def hold_bout(state: State, table: Table, log: Log) -> None:
    open_stream(state, COIN_STREAM, state.bouts)
    first, second = active_card(state, table, 0), active_card(state, table, 1)
    meet(state.arena, table.cards, log, first, second, draw_coins(state))
    state.player, state.phase = 0, Phase.CHOOSING
    for seat in range(2):
        fighter = state.arena.fighters[seat]
        fate = Happening.KNOCKED_OUT if fighter.out else Happening.SURVIVES
        emit(log, fate, seat, fighter.card)
        put_on_pile(state, table, seat, take_from_table(state, seat), fighter.out)
    state.quiet_bouts += not state.lost_this_bout


@rule
def check_for_end(state: State, table: Table, log: Log) -> None:
    """Whether somebody has no card or it is a stalemate, the one with more cards wins."""
    first, second = cards_left(state, table, 0), cards_left(state, table, 1)
    if state.quiet_bouts == table.max_quiet_bouts:
        emit(log, Happening.STALEMATE, 0, first, second)
    elif first > 0 and second > 0:
        return
    for seat in range(2):
        if cards_left(state, table, seat) == 0:
            emit(log, Happening.OUT_OF_CARDS, seat, 0)
    if first == second:
        end_game(state)
    else:
        lose(state, table, 0 if first < second else 1)
