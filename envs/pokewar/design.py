"""PokéWar's cards, for balance studies: trying one alone, its numbers, and writing them out."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import CardDesign, CardNumber, Edit, Plays, Trial
from ..errors import CardclashError, unknown
from ..storage import write_new_files
from ..userfiles.names import NameIndex
from ..userfiles.place import Place
from ..userfiles.pokemon_names import refuse_absent_pokemon
from .cards import MAX_DECK, MAX_RETREAT, TYPES, Attack, Card, Deck, make_card
from .display.scene import face_of
from .effects import COUNTER, MAX_COINS, MAX_POINTS, attack_effects, power_effect
from .files.catalog import built_in_cards, packaged, theme_decks
from .options import PokeWarOptions
from .state import Action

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

AMOUNT = re.compile(r"(?<![^\s_+])-?\d+\b")
#: The words before an amount of which more makes a card weaker.
DRAWBACKS = ("recoil", "guard from", "status self poisoned")
#: Tuning makes a number at most this many times as large.
MOST_GROWTH = 10


def title(card: Card) -> str:
    return f"{card.name} ({card.id})"


def _with_cards(options: PokeWarOptions, changed: Iterable[Card]) -> PokeWarOptions:
    cards = {card.id: card for card in (*options.cards, *changed)}
    return options.model_copy(update={"cards": tuple(cards.values())})


@lru_cache(maxsize=256)
def _holders(*holding: bool) -> Callable[[NDArray[np.void]], NDArray[np.bool_]]:
    """Cards of the same decks get the same function, and so share their games."""
    return lambda states: np.array(holding)[states["deck_list"]]


def plays(states: NDArray[np.void], options: PokeWarOptions) -> Plays:
    decks, cards = options.in_play
    mover = np.arange(len(states)), states["player"]
    lines = np.zeros((len(decks), MAX_DECK), np.int64)
    for listed, deck in zip(lines, decks, strict=True):
        copies = dict(deck.counts)
        listed[: len(copies)] = [place for place, card in enumerate(cards) if card.id in copies]
    hand = states["hand"][mover][:, : Action.DISCARD].clip(0)  # An empty slot has no legal move.
    return {"card": (range(Action.DISCARD), lines[states["deck_list"][mover][:, None], hand])}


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
        holders = _holders(*map(bool, copies))
        without = _with_cards(changed, [stand_in])
        yield Trial(title(card), options, without, holders, mean(filter(None, copies)))


def _type_trials(options: PokeWarOptions) -> Iterator[Trial]:
    """The cards of one type become Colorless."""
    decks, cards = options.in_play
    for name in TYPES:
        if typed := {card.id: card for card in cards if name in card.types}:
            holding = [not typed.keys().isdisjoint(dict(deck.counts)) for deck in decks]
            changed = (card.model_copy(update={"types": TYPES[:1]}) for card in typed.values())
            yield Trial(name, options, _with_cards(options, changed), _holders(*holding))


def designs(options: PokeWarOptions) -> list[CardDesign]:
    return [
        CardDesign("card", title(card), face_of(card), _numbers(card), _merits(card), _family(card))
        for card in options.printed_cards
    ]


def _points(value: int, least: int = COUNTER, helps: bool = True) -> CardNumber:
    """In tens, as cards print them, unless this number is not."""
    sign, step = -1 if value < 0 else 1, 1 if value % COUNTER else COUNTER
    most = min(MOST_GROWTH * max(abs(value), COUNTER), MAX_POINTS)
    values = range(sign * min(least, step, abs(value)), sign * (most + 1), sign * step)
    return CardNumber(value, values if helps == (sign > 0) else values[::-1])


def _texts(card: Card) -> dict[str, str]:
    """Its effects, by their columns in a card table."""
    texts = {f"effects_{place}": each.effects for place, each in enumerate(card.attacks, 1)}
    return texts | ({"power_effect": card.power.effect} if card.power else {})


def _in_effects(card: Card) -> dict[str, tuple[str, re.Match[str]]]:
    """The numbers in its effects, by names such as `effects_2_1`, each with its column."""
    return {
        f"{column}_{count}": (column, found)
        for column, text in _texts(card).items()
        for count, found in enumerate(AMOUNT.finditer(text), 1)
    }


def _numbers(card: Card) -> dict[str, CardNumber]:
    found = {
        "hp": _points(card.hp),
        "retreat": CardNumber(card.retreat, range(MAX_RETREAT, -1, -1)),
    }
    for place, attack in enumerate(card.attacks, 1):
        if attack.damage:
            found[f"damage_{place}"] = _points(attack.damage)
    for name, (_, amount) in _in_effects(card).items():
        words = " ".join(amount.string[: amount.start()].casefold().replace("_", " ").split())
        if words.endswith("coins"):
            found[name] = CardNumber(int(amount[0]), range(1, MAX_COINS + 1))
        else:
            found[name] = _points(int(amount[0]), helps=not words.endswith(DRAWBACKS))
    return {name: number for name, number in found.items() if number.value in number.values}


def _merits(card: Card) -> dict[Any, float]:
    damages = {f"damage_{place}": attack.damage for place, attack in enumerate(card.attacks)}
    return {"hp": card.hp, "retreat": -card.retreat, **damages}


def _family(card: Card) -> Hashable:
    """Types and effects cannot be ranked, so they must be the same."""
    effects = tuple(attack_effects(attack.effects) for attack in card.attacks)
    power = card.power and power_effect(card.power.effect)
    return card.types, card.weaknesses, card.resistances, card.evolves_from, effects, power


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
    elif number in (amounts := _in_effects(card)):
        column, amount = amounts[number]
        text = f"{amount.string[: amount.start()]}{value}{amount.string[amount.end() :]}"
        if column == "power_effect":
            fields["power"]["effect"] = text
        else:
            fields["attacks"][int(column[-1]) - 1]["effects"] = text
    else:
        raise unknown(f"number of {card.name}", number, ["hp", "retreat", *damages, *amounts])
    changed = _with_cards(options, [make_card(fields, Place("sweep"))])
    return Edit("card", title(card), {"cards": changed.cards})


def write_cards(folder: Path) -> list[Path]:
    """The built-in cards as a card table, and each theme deck as a list."""
    files = {"pokewar.csv": packaged("cards.csv").encode("utf-8-sig")}
    for deck in theme_decks():
        lines = (f"{copies} {built_in_cards()[key].name} {key}\n" for key, copies in deck.counts)
        files[re.sub(r"\W+", "-", deck.name.lower()).strip("-") + ".txt"] = "".join(lines).encode()
    return write_new_files(folder, files)
