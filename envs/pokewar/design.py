"""Changing one card, for balance studies, and writing the cards out to be edited."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from ..contract import Edit, Trial
from ..errors import CardclashError, unknown
from ..storage import write_new_files
from ..userfiles.names import NameIndex
from ..userfiles.place import Place
from ..userfiles.pokemon_names import refuse_absent_pokemon
from .cards import TYPES, Attack, Card, Deck, make_card
from .files.catalog import built_in_cards, packaged, theme_decks
from .options import PokeWarOptions

#: A middling card, which takes the place of one that is being tried. It has every number that
#: can be swept, or a sweep would change both sides of the trial.
PLAIN = {
    "hp": 50,
    "retreat": 1,
    "attacks": (Attack(name="Tackle", damage=20),),
    "types": TYPES[:1],
    "weaknesses": (),
    "resistances": (),
    "power": None,
}


def title(card: Card) -> str:
    return f"{card.name} ({card.id})"


def _with_cards(options: PokeWarOptions, changed: Iterable[Card]) -> PokeWarOptions:
    cards = {card.id: card for card in (*options.cards, *changed)}
    return options.model_copy(update={"cards": tuple(cards.values())})


def _holders(holding: list[bool], states: NDArray[np.void]) -> NDArray[np.bool_]:
    flags: NDArray[np.bool_] = np.array(holding)[states["deck_list"]]
    return flags


def trials(options: PokeWarOptions) -> dict[str, list[Trial]]:
    return {"card": list(_card_trials(options)), "type": list(_type_trials(options))}


def _card_trials(options: PokeWarOptions) -> Iterator[Trial]:
    """The stand-in keeps the name, so that the same cards evolve from it."""
    decks, cards = options.in_play
    for card in cards:
        copies = [dict(deck.counts).get(card.id, 0) for deck in decks]
        stand_in, changed = card.model_copy(update=PLAIN), options
        if options.decks and all(copies):  # Changed for both players, it would change nothing.
            stand_in = stand_in.model_copy(update={"id": f"plain {card.id}"})
            copies = [copies[0], 0]
            counts = ((stand_in.id if key == card.id else key, n) for key, n in decks[0].counts)
            first = Deck(name=decks[0].name, counts=tuple(counts))
            changed = options.model_copy(update={"decks": (first, decks[1])})
        holders = partial(_holders, list(map(bool, copies)))
        without = _with_cards(changed, [stand_in])
        yield Trial(title(card), options, without, holders, mean(filter(None, copies)))


def _type_trials(options: PokeWarOptions) -> Iterator[Trial]:
    """The cards of one type become Colorless."""
    decks, cards = options.in_play
    for name in TYPES:
        if typed := {card.id: card for card in cards if name in card.types}:
            holding = [not typed.keys().isdisjoint(dict(deck.counts)) for deck in decks]
            changed = (card.model_copy(update={"types": TYPES[:1]}) for card in typed.values())
            yield Trial(name, options, _with_cards(options, changed), partial(_holders, holding))


def edit_card(options: PokeWarOptions, name: str, number: str, value: int) -> Edit:
    cards = options.printed_cards
    index = NameIndex("card in play", ((key, c) for c in cards for key in (c.name, c.id, title(c))))
    if name not in index:
        advice = "no deck in play has it; add it with the options decks and cards"
        refuse_absent_pokemon(name, (), Place("sweep"), advice)
    card = index.find(name, Place("sweep"))
    if len(namesakes := index.matches(name)) > 1 and len(set(namesakes)) > 1:
        ids = ", ".join(each.id for each in namesakes)
        raise CardclashError(f"several cards are called {card.name}; give one of the ids {ids}")
    fields = card.model_dump()
    damages = {f"damage_{place}": each for place, each in enumerate(fields["attacks"], 1)}
    if number in damages:
        damages[number]["damage"] = value
    elif number in ("hp", "retreat"):
        fields[number] = value
    else:
        raise unknown(f"number of {card.name}", number, ["hp", "retreat", *damages])
    changed = _with_cards(options, [make_card(fields, Place("sweep"))])
    return Edit("card", title(card), {"cards": changed.cards})


def write_cards(folder: Path) -> list[Path]:
    """The built-in cards as a card table, and each theme deck as a list."""
    files = {"pokewar.csv": packaged("cards.csv").encode("utf-8-sig")}
    for deck in theme_decks():
        lines = (f"{copies} {built_in_cards()[key].name} {key}\n" for key, copies in deck.counts)
        files[re.sub(r"\W+", "-", deck.name.lower()).strip("-") + ".txt"] = "".join(lines).encode()
    return write_new_files(folder, files)
