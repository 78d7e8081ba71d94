"""PokéWar's options."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from ..contract import FromFile, Options
from ..errors import CardclashError, note
from ..userfiles.text import two_sources
from .cards import Card, Deck
from .effects import with_printed_damage
from .files.catalog import Catalog, built_in_cards, theme_decks
from .files.deck_lists import read_deck
from .files.further_cards import read_further_cards

MAX_HAND = 5
MAX_RETREATS = 10
USUAL_QUIET_BOUTS, MAX_QUIET_BOUTS = 30, 100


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
        base_damage_only: Whether every attack does just its printed damage.
        shuffle_winners: Whether the Winner pile is shuffled, or turned over, to make the new deck.
        max_quiet_bouts: The bouts in a row without a card lost after which more cards win.
        lock_evolutions: Whether an evolution must wait for what it evolves from.
        max_retreats: How often a player may pay a retreat cost in one bout.
    """

    hand_size: int = Field(default=1, ge=1, le=MAX_HAND, description="Cards to choose from")
    decks: Annotated[tuple[Deck, Deck] | None, DECKS] = Field(
        default=None,
        description="Two theme deck names, lists or files; otherwise random theme decks",
    )
    cards: Annotated[tuple[Card, ...], FromFile("Further cards", "None")] = Field(
        default=(), description="Files of further cards: a card table or pokemon-tcg-data JSON"
    )
    base_damage_only: bool = Field(
        default=False,
        description="Whether attacks do just their printed damage, whatever coins or counters say",
    )
    shuffle_winners: bool = Field(
        default=True,
        description="Whether the Winner pile is shuffled to make the new deck, or keeps its order",
    )
    max_quiet_bouts: int = Field(
        default=USUAL_QUIET_BOUTS,
        ge=1,
        le=MAX_QUIET_BOUTS,
        description="Bouts in a row without a card lost, after which more cards win",
    )
    lock_evolutions: bool = Field(
        default=True,
        description="Whether an evolution may fight only once what it evolves from has been played",
    )
    max_retreats: int = Field(
        default=MAX_RETREATS,
        ge=0,
        le=MAX_RETREATS,
        description="How often in one bout a player may pay a locked card's retreat cost",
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

    @model_validator(mode="after")
    def _check_retreats(self) -> Self:
        if not self.lock_evolutions and self.max_retreats != MAX_RETREATS:
            raise CardclashError(
                "nobody retreats unless option lock_evolutions is on, so leave "
                f"option max_retreats at {MAX_RETREATS}"
            )
        return self

    @property
    def in_play(self) -> InPlay:
        """The decks that can be dealt, and every card in them as the house rules make it."""
        return _in_play(self.decks, self.cards, self.base_damage_only, self.lock_evolutions)

    @property
    def printed_cards(self) -> tuple[Card, ...]:
        """The same cards, untouched by house rules."""
        return _in_play(self.decks, self.cards, False, True).cards


def _with_printed_damage(card: Card) -> Card:
    attacks = tuple(
        each.model_copy(update={"effects": with_printed_damage(each.effects)})
        for each in card.attacks
    )
    return card.model_copy(update={"attacks": attacks})


@lru_cache(maxsize=32)
def _in_play(
    chosen: tuple[Deck, ...] | None,
    further: tuple[Card, ...],
    base_damage_only: bool,
    lock_evolutions: bool,
) -> InPlay:
    """These house rules rewrite the cards, so that fights, odds and faces all follow them."""
    decks = chosen or theme_decks()
    listed = {card_id for deck in decks for card_id, _ in deck.counts}
    known = built_in_cards() | {card.id: card for card in further}
    cards = [card for card in known.values() if card.id in listed]
    if base_damage_only:
        cards = [_with_printed_damage(card) for card in cards]
    if not lock_evolutions:
        cards = [card.model_copy(update={"evolves_from": ""}) for card in cards]
    return InPlay(decks, tuple(cards))
