"""Podmobs' cards and events by name. Here the support cards are numbered after the mobs."""

from dataclasses import replace
from enum import IntEnum
from typing import Any

from ...contract import Legend, Log, emit, rule
from ...contract.legend import UNOWNED
from ..cards import MAX_ABILITIES, MAX_ITEMS, MAX_MOBS, MOB_NUMBERS, CardSet
from ..effects import Trigger
from ..generator.sets import NAMES, mob_name, support_name
from ..language import effects_of
from ..options import PodmobsOptions
from ..state import NO_CARD, SUPPORT, TEAM, DrawingState, Happening, Phase, Pile, State
from ..table import Table, cards_of
from .text import places_fielded
from .wording import mob_lines, sentence

FIRST_ITEM = MAX_MOBS + MAX_ABILITIES
MOB, CARD = range(MAX_MOBS), range(MAX_MOBS, FIRST_ITEM + MAX_ITEMS)


class Area(IntEnum):
    """A card's place is the number in the actions that name it. The first are those of `Pile`."""

    UNKNOWN = Pile.UNKNOWN
    DECK = Pile.SHUFFLED
    HAND = Pile.HAND
    UNDER_DECK = Pile.UNDER_DECK
    IN_PLAY = Pile.IN_PLAY
    USED = Pile.GONE
    OFFER = 6
    FIELD = 7
    RESERVE = 8


EVENTS: dict[Happening, dict[str, Any]] = {
    Happening.DRAFTED: {"mob": MOB},
    Happening.DEALT: {"card": CARD},
    Happening.PICKED: {"card": CARD},
    Happening.FIELDED: {"mob": MOB},
    Happening.TURN_BEGINS: {"round": int},
    Happening.DREW_UNSEEN: {},
    Happening.DREW: {"card": CARD},
    Happening.LUCKY_DRAW: {"die": int},
    Happening.ATTACKED: {
        "mob": MOB,
        "target": MOB,
        "die": int,
        "matchup": ("neutral", "advantage", "disadvantage"),
    },
    Happening.HIT: {"damage": int},
    Happening.DEFENDED: {"die": int, "damage": int},
    Happening.SUMMONED: {"mob": MOB},
    Happening.SWAPPED: {"leaves": MOB, "enters": MOB},
    Happening.PLAYED: {"card": CARD},
    Happening.CAST: {"mob": MOB, "mana": int},
    Happening.ROLLED: {"die": int, "needed": int},
    Happening.DAMAGED: {"mob": MOB, "damage": int, "absorbed": int, "health": int},
    Happening.HEALED: {"mob": MOB, "gain": int, "health": int},
    Happening.MANA_CHANGED: {"mob": MOB, "change": int, "mana": int},
    Happening.SHIELDED: {"mob": MOB, "shield": int, "turns": int},
    Happening.ATTACK_CHANGED: {"mob": MOB, "change": int, "turns": int},
    Happening.DEFENCE_CHANGED: {"mob": MOB, "change": int, "turns": int},
    Happening.STUNNED: {"mob": MOB, "turns": int},
    Happening.GAINED_AP: {"ap": int},
    Happening.ENDED_TURN: {"ap_unused": int},
    Happening.PUT_OUT: {},
    Happening.TIME_UP: {"health": int},
    Happening.SET_OFF: {"mob": MOB, "trigger": Trigger},
    Happening.ROLLED_AMOUNT: {"total": int, "dice": int, "sides": int},
    Happening.SINGLED_OUT: {"mob": MOB},
    Happening.POISONED: {"mob": MOB, "damage": int, "turns": int},
    Happening.SICKENED: {"mob": MOB},
    # `NO_CARD` picks the last.
    Happening.REVIVED: {"mob": [*MOB, None], "health": int},
    Happening.AP_PROMISED: {"ap": int},
    Happening.DISCARDED: {"card": CARD},
}


@rule
def locate(state: State, table: Table, seat: int, log: Log) -> None:
    cards = cards_of(state, table)
    for mob in range(cards.mob_count):
        if state.phase == Phase.DRAFTING and not state.drafted >> mob & 1:
            emit(log, Area.OFFER, UNOWNED, mob, mob)
    for item in range(cards.item_count):
        if state.phase == Phase.PICKING_ITEMS and not state.picked >> item & 1:
            emit(log, Area.OFFER, UNOWNED, FIRST_ITEM + item, item)
    for owner in range(table.players):
        fielded = places_fielded(state, owner)
        for place in range(TEAM):
            if state.mobs[owner, place].health:
                zone = Area.FIELD if place < fielded else Area.RESERVE
                emit(log, zone, owner, state.mobs[owner, place].card, place)
        for slot in range(SUPPORT):
            if state.support[owner, slot] != NO_CARD:
                card = MAX_MOBS + state.support[owner, slot]
                emit(log, state.pile[owner, slot], owner, card, slot)


@rule
def drawn_name(state: DrawingState, table: Table, card: int) -> int:
    if card < MAX_MOBS:
        return mob_name(state.drawn, card)
    return support_name(state.drawn, card - MAX_MOBS)


def _printed(cards: CardSet) -> dict[int, tuple[str, dict[str, Any]]]:
    """By number: the name, and the rest."""
    found = {}
    for number, mob in enumerate(cards.mobs):
        numbers = {key: getattr(mob, key) for key in ("region", *MOB_NUMBERS)}
        found[number] = mob.name, numbers | {"effects": "; ".join(mob_lines(mob))}
    for first, kind in ((MAX_MOBS, cards.abilities), (FIRST_ITEM, cards.items)):
        for number, card in enumerate(kind, first):
            does = sentence(effects_of(card))
            found[number] = card.name, {"cost": card.cost, "roll": card.roll, "effects": does}
    return found


def legend(options: PodmobsOptions) -> Legend:
    common = Legend(zones=Area, locate=locate, phase=Phase, events=EVENTS)
    if options.card_seeds is not None:
        return replace(common, cards=NAMES, rename=drawn_name)
    known = _printed(options.card_set)
    names, printed = zip(*(known.get(card, ("", {})) for card in range(CARD.stop)), strict=True)
    return replace(common, cards=names, printed=printed)
