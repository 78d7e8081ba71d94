"""PokéWar's options."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field, model_validator

from ..contract import FromFile, Options
from ..errors import note
from ..userfiles.text import two_sources
from .cards import Card, Deck
from .files.catalog import Catalog, built_in_cards, theme_decks
from .files.deck_lists import read_deck
from .files.further_cards import read_further_cards

MAX_HAND = 5


def _theme_names() -> list[str]:
    return [deck.name for deck in theme_decks()]


DECKS = FromFile(
    "Deck", "A random theme deck", True, _theme_names, lambda rng, _: rng.choice(_theme_names())
)


class InPlay(NamedTuple):
    """The decks that can be dealt and their cards. Tables and events number both in this order."""

    decks: tuple[Deck, ...]
    cards: tuple[Card, ...]


class PokeWarOptions(Options):
    """The options of PokéWar. Any files are read at once, so the fields hold cards and no paths.

    Attributes:
        hand_size: How many cards a player chooses from.
        decks: The two players' decks, or None to deal random theme decks.
        cards: Those of the user's further cards that some deck holds.
    """

    hand_size: int = Field(default=1, ge=1, le=MAX_HAND, description="Cards to choose from")
    decks: Annotated[tuple[Deck, Deck] | None, DECKS] = Field(
        default=None,
        description="Two theme deck names, lists or files; otherwise random theme decks",
    )
    cards: Annotated[tuple[Card, ...], FromFile("Further cards", "None")] = Field(
        default=(), description="Files of further cards: a card table or pokemon-tcg-data JSON"
    )

    @model_validator(mode="before")
    @classmethod
    def _read_files(cls, given: Any) -> Any:
        """Of the further cards only those in play are kept, so that stored options stay small."""
        if not isinstance(given, Mapping):
            return given
        further, decks = read_further_cards(given.get("cards")), None
        if given.get("decks") is not None:
            catalog, sources = Catalog(further), two_sources(given["decks"], "decks")
            decks = [read_deck(each, f"deck {n}", catalog) for n, each in enumerate(sources, 1)]
        listed = {card_id for deck in decks or theme_decks() for card_id, _ in deck.counts}
        used = sorted((each for each in further if each.id in listed), key=lambda each: each.id)
        if further and not used:
            note("no deck holds any of the further cards; name them in option decks")
        for each in used:
            if each.caveats:
                note(f"{each.name} ({each.id}) is not fully modelled: {'; '.join(each.caveats)}")
        edited = [each.card for each in used if each.card != built_in_cards().get(each.id)]
        return {**given, "decks": decks, "cards": edited}

    @property
    def in_play(self) -> InPlay:
        """The decks that can be dealt, and every card in them."""
        return _in_play(self.decks, self.cards)


@lru_cache(maxsize=32)
def _in_play(chosen: tuple[Deck, ...] | None, further: tuple[Card, ...]) -> InPlay:
    decks = chosen or theme_decks()
    listed = {card_id for deck in decks for card_id, _ in deck.counts}
    known = built_in_cards() | {card.id: card for card in further}
    return InPlay(decks, tuple(card for card in known.values() if card.id in listed))
