"""The cards and decks in play, with what can be worked out about them in advance."""

from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..contract import Array, Bool, GameTable, Int, Record, Records
from ..userfiles.names import fold
from .cards import MAX_DECK, TYPES, Card, Deck
from .effects import Does, attack_effects, power_effect
from .files.catalog import built_in_cards
from .odds import BOTH, ONLY_FIRST, ONLY_SECOND, bout_odds
from .options import InPlay, PokeWarOptions
from .stats import Stats, write_stats

MAX_IN_PLAY = 2 * MAX_DECK
MAX_DECKS = 9
# Enough for exact odds in nearly all bouts, and few enough for any deck to be ready at once.
ENUMERATED_COINS = 12


class Trait(IntEnum):
    """What the observation says about a card wherever it lies."""

    HP = 0
    TYPE = 1
    WEAKNESS = 2
    RESISTANCE = 3
    RETREAT = 4
    FIRST_DAMAGE = 5
    SECOND_DAMAGE = 6
    HINDERS = 7
    PROTECTS = 8
    RECOILS = 9


TRAITS = len(Trait)
HINDERING = {Does.STATUS, Does.BLOCK, Does.SUPPRESS, Does.RETALIATE, Does.BOND}
PROTECTING = {Does.GUARD, Does.IMMUNE, *(does for does in Does if does.name.startswith("HEAL"))}
RECOILING = {Does.RECOIL, Does.SELF_STATUS}


#: Survivors come back, so the best cards decide a game. Fitted to the results of real games.
CLOUT_OF_STRENGTH = 8


class Kind(Record):
    """One line of a deck list."""

    #: The kinds that evolve from this one, as bits.
    unlocks = Int(np.int64)
    #: Where its copies begin among the cards of the list.
    start = Int(np.uint8)
    card = Int(np.uint8)
    copies = Int()
    #: The cards in the list that this one evolves from.
    parents = Int()


class DeckList(Record):
    basics = Int(np.int64)
    total = Int()
    kind_count = Int()
    kinds = Records(Kind, MAX_DECK)
    # The same list card by card, which the observation can run through without a branch.
    kind_of = Array(np.uint8, MAX_DECK)
    copy_of = Array(np.int8, MAX_DECK)
    #: Built-in cards are numbered from 1 in the order of their table; further cards follow.
    number_of = Array(np.int16, MAX_DECK)


class Table(GameTable):
    hand_size = Int()
    random_decks = Bool()
    shuffle_winners = Bool()
    max_quiet_bouts = Int()
    max_retreats = Int()
    deck_count = Int()
    decks = Records(DeckList, MAX_DECKS)
    cards = Records(Stats, MAX_IN_PLAY)
    traits = Array(np.float32, MAX_IN_PLAY, TRAITS)
    #: By card and opposing card: the chance that the opposing one is knocked out, and its own.
    odds = Array(np.float32, MAX_IN_PLAY, MAX_IN_PLAY, 2)
    #: By card and opposing deck: the first of those chances less the second, on average.
    strength = Array(np.float32, MAX_IN_PLAY, MAX_DECKS)
    #: The same, on a scale on which a side's cards add up to how likely it is to win.
    clout = Array(np.float32, MAX_IN_PLAY, MAX_DECKS)


def _traits(card: Card) -> list[int]:
    types = [
        TYPES.index(each[0]) + 1 if each else 0
        for each in (card.types, card.weaknesses, card.resistances)
    ]
    attacks = card.attacks[: 1 if card.power else 2]
    damages = [0] * bool(card.power) + [attack.damage for attack in attacks] or [0]
    does = {effect.does for attack in attacks for effect in attack_effects(attack.effects)}
    does |= {power_effect(card.power.effect).does} if card.power else set()
    flags = [bool(does & group) for group in (HINDERING, PROTECTING, RECOILING)]
    return [card.hp, *types, card.retreat, damages[0], damages[-1], *flags]


def _write_list(written: DeckList, deck: Deck, cards: tuple[Card, ...]) -> None:
    places = {card.id: place for place, card in enumerate(cards)}
    numbers = {card_id: number for number, card_id in enumerate(built_in_cards() | places, 1)}
    lines = sorted((places[card_id], copies) for card_id, copies in deck.counts)
    names = [fold(cards[place].name) for place, _ in lines]
    written.kind_count, written.total = len(lines), sum(copies for _, copies in lines)
    start = 0
    for kind, (place, copies) in enumerate(lines):
        line, card = written.kinds[kind], cards[place]
        line.card, line.copies, line.start = place, copies, start
        span, start = slice(start, start + copies), start + copies
        written.kind_of[span], written.number_of[span] = kind, numbers[card.id]
        written.copy_of[span] = np.arange(copies)
        written.basics |= card.is_basic << kind
        evolves_from = None if card.is_basic else fold(card.evolves_from)
        for parent in (parent for parent, name in enumerate(names) if name == evolves_from):
            written.kinds[parent].unlocks |= 1 << kind
            line.parents += lines[parent][1]


@lru_cache(maxsize=16)
def _cards_and_decks(in_play: InPlay) -> NDArray[np.void]:
    decks, cards = in_play
    table, count = Table.blank(), len(cards)
    for place, card in enumerate(cards):
        write_stats(table.cards[place], card)
        table.traits[place] = _traits(card)
    odds = bout_odds(cards, ENUMERATED_COINS)
    table.odds[:count, :count] = odds[..., [ONLY_SECOND, ONLY_FIRST]] + odds[..., [BOTH]]
    edges = odds[..., ONLY_SECOND] - odds[..., ONLY_FIRST]
    table.deck_count = len(decks)
    for number, deck in enumerate(decks):
        _write_list(table.decks[number], deck, cards)
        counts = dict(deck.counts)
        copies = [counts.get(card.id, 0) for card in cards]
        table.strength[:count, number] = np.average(edges, axis=1, weights=copies)
    return table.to_array()


def build_table(options: PokeWarOptions) -> Table:
    table = Table(_cards_and_decks(options.in_play).copy()[0])
    table.hand_size, table.random_decks = options.hand_size, options.decks is None
    table.shuffle_winners, table.max_retreats = options.shuffle_winners, options.max_retreats
    table.max_quiet_bouts = options.max_quiet_bouts
    table.clout[:] = np.exp(CLOUT_OF_STRENGTH * np.asarray(table.strength))
    return table
