"""PokéWar's cards and events by name."""

from enum import IntEnum
from typing import Any

from ...contract import Legend, Log, emit, rule
from ..effects import BlockKind, Condition, GuardKind
from ..options import PokeWarOptions
from ..piles import kind_count, line_of
from ..state import Coin, Happening, Harm, Phase, State
from ..stats import NONE
from ..table import Table


class Area(IntEnum):
    """The two piles are in the order of the deck list."""

    HAND = 0
    TABLE = 1
    WINNERS = 2
    LOSERS = 3


@rule
def locate(state: State, table: Table, seat: int, log: Log) -> None:
    for slot in range(state.held[seat]):
        emit(log, Area.HAND, seat, line_of(state, table, seat, state.hand[seat, slot]).card, slot)
    for owner in range(2):
        if state.active[owner] != NONE:
            emit(log, Area.TABLE, owner, line_of(state, table, owner, state.active[owner]).card)
        won = lost = 0
        for kind in range(kind_count(state, table, owner)):
            card = line_of(state, table, owner, kind).card
            for _ in range(state.tally[owner, kind].won):
                emit(log, Area.WINNERS, owner, card, won)
                won += 1
            for _ in range(state.tally[owner, kind].lost):
                emit(log, Area.LOSERS, owner, card, lost)
                lost += 1


def legend(options: PokeWarOptions) -> Legend:
    decks, cards = options.in_play
    card = range(len(cards))
    attacks = [[attack.name for attack in each.attacks] for each in cards]
    about_a_card: dict[Happening, Any] = {
        Happening.RETREATS: {"cost": int},
        Happening.WEAK: {"to": card},
        Happening.RESISTED: {"by": card},
        Happening.COIN: {"purpose": Coin, "heads": bool},
        Happening.TRANSFORMS: {"into": card},
        Happening.LOSES_ACTION: {"condition": Condition},
        Happening.USES_POWER: {"is_on": bool},
        Happening.ATTACKS: {"source": card, "attack": attacks, "is_copied": bool},
        Happening.SHIELDED: {"damage": int, "effects_too": bool},
        Happening.HARMED: {"harm": Harm, "damage": int, "total": int},
        Happening.HEALS: {"damage": int},
        Happening.AFFLICTED: {"condition": Condition, "poison": int},
        Happening.BLOCKED: {"block": BlockKind},
        Happening.GUARDS: {"guard": GuardKind, "amount": int},
        Happening.BOOSTS: {"damage": int},
        Happening.RECOVERS: {"condition": Condition},
    }
    events: dict[Happening, Any] = {
        Happening.DEALT: {"deck": [deck.name for deck in decks]},
        Happening.BOUT_BEGINS: {"bout": int},
        Happening.RESHUFFLES: {"deck_size": int},
        Happening.PLAYS_FACE_DOWN: {},
        Happening.OUT_OF_CARDS: {},
        Happening.STALEMATE: {"cards_of_0": int, "cards_of_1": int},
    }
    for kind in Happening:
        if kind >= Happening.DRAWS:
            events[kind] = {"card": card, **about_a_card.get(kind, {})}
    return Legend(
        cards=[each.name for each in cards],
        printed=[each.model_dump(mode="json", exclude={"name"}) for each in cards],
        zones=Area,
        locate=locate,
        phase=Phase,
        events=events,
    )
