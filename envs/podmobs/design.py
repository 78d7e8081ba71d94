"""Changing one card, for balance studies."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Edit, Trial
from ..errors import unknown
from ..userfiles.names import NameIndex
from ..userfiles.place import Place
from .cards import MOB_NUMBERS, SUPPORT_NUMBERS, CardSet
from .checks import components
from .files.reading import PLURALS, shipped_cards
from .language import effects_of, parse, sentences
from .options import PodmobsOptions


def _with_card(cards: CardSet, kind: str, place: int, card: Any) -> CardSet:
    listed = getattr(cards, PLURALS[kind])
    changed: dict[str, Any] = {PLURALS[kind]: (*listed[:place], card, *listed[place + 1 :])}
    return replace(cards, **changed)


def trials(options: PodmobsOptions) -> dict[str, list[Trial]]:
    """Every card of a kind takes the last one's place in turn, so all meet the very same games.

    The stand-in is a shipped card, which stays the same when the last one is swept.
    """
    found: dict[str, list[Trial]] = {}
    if options.card_seeds:
        return found
    for kind, plural in PLURALS.items():
        holders = partial(_holds_the_last, options, kind)
        without = _in_last_place(options, kind, getattr(shipped_cards(), plural)[-1])
        found[kind] = [
            Trial(card.name, _in_last_place(options, kind, card), without, holders)
            for card in getattr(options.written_cards, plural)
        ]
    return found


def _in_last_place(options: PodmobsOptions, kind: str, card: Any) -> PodmobsOptions:
    listed = getattr(options.card_set, PLURALS[kind])
    cards = _with_card(
        options.card_set, kind, len(listed) - 1, replace(card, name=listed[-1].name, copies=1)
    )
    return options.model_copy(update={"cards": cards})


def _holds_the_last(options: PodmobsOptions, kind: str, states: Any) -> NDArray[np.bool_]:
    apart = options.model_copy(update={"cards": options.card_set})
    return components(states, apart)[kind][1][..., -1]


def edit_card(options: PodmobsOptions, name: str, number: str, value: int) -> Edit:
    cards = options.written_cards
    places = (
        (card.name, (kind, place, card))
        for kind, plural in PLURALS.items()
        for place, card in enumerate(getattr(cards, plural))
    )
    kind, place, card = NameIndex("card", places).find(name, Place("sweep"))
    said = list(parse(card.effects, kind == "mob", Place(card.name)))
    amounts = [f"effect{count + 1}" for count in range(len(said))]
    numbers = [*(MOB_NUMBERS if kind == "mob" else SUPPORT_NUMBERS), "copies", *amounts]
    if kind != "mob" and len(said) == len(effects_of(card)):  # Its columns have no target.
        numbers = ["cost", "roll", "ap", "copies", *amounts]
    if number not in numbers:
        raise unknown(f"number of {card.name}", number, numbers)
    change: dict[str, Any] = {number: value}
    if number in amounts:
        said[amounts.index(number)] = said[amounts.index(number)]._replace(amount=value)
        change = {"effects": sentences(said)}
    changed = _with_card(cards, kind, place, replace(card, **change))
    return Edit(kind, card.name, {"cards": changed})
