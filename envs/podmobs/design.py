"""Changing one card, for balance studies."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Edit, Trial
from ..errors import unknown
from ..userfiles import NameIndex, Place
from .cardfiles import PLURALS
from .cards import MOB_NUMBERS, SUPPORT_NUMBERS, CardSet
from .checks import components
from .options import PodmobsOptions


def _with_card(cards: CardSet, kind: str, place: int, card: Any) -> CardSet:
    listed = getattr(cards, PLURALS[kind])
    changed: dict[str, Any] = {PLURALS[kind]: (*listed[:place], card, *listed[place + 1 :])}
    return replace(cards, **changed)


def trials(options: PodmobsOptions) -> dict[str, list[Trial]]:
    """Every card of a kind takes the last one's place in turn, so all meet the very same games."""
    cards, found = options.card_set, {}
    for kind, plural in PLURALS.items():
        listed, holders = getattr(cards, plural), partial(_holds_the_last, options, kind)
        copies = (replace(card, name=listed[-1].name) for card in listed)
        sets = (_with_card(cards, kind, len(listed) - 1, copy) for copy in copies)
        found[kind] = [
            Trial(card.name, options.model_copy(update={"cards": changed}), options, holders)
            for card, changed in zip(listed, sets, strict=True)
        ]
    return found


def _holds_the_last(options: PodmobsOptions, kind: str, states: Any) -> NDArray[np.bool_]:
    return components(states, options)[kind][1][..., -1]


def edit_card(options: PodmobsOptions, name: str, number: str, value: int) -> Edit:
    cards = options.card_set
    places = (
        (card.name, (kind, place, card))
        for kind, plural in PLURALS.items()
        for place, card in enumerate(getattr(cards, plural))
    )
    kind, place, card = NameIndex("card", places).find(name, Place("sweep"))
    numbers = MOB_NUMBERS if kind == "mob" else SUPPORT_NUMBERS
    if number not in numbers:
        raise unknown(f"number of {card.name}", number, numbers)
    changed = _with_card(cards, kind, place, replace(card, **{number: value}))
    return Edit(kind, card.name, {"cards": changed})
