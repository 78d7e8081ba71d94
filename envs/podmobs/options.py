"""Podmobs' options."""

from dataclasses import asdict
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from ..contract import FromFile, Options
from ..errors import CardclashError
from .cardfiles import read_cards, shipped_cards
from .cards import CardSet
from .state import ABILITIES, ITEMS, SEATS, TEAM


class PodmobsOptions(Options):
    """The options of Podmobs. Any file is read at once, so the fields hold cards and no paths.

    Attributes:
        players: How many players there are.
        cards: The user's card set, or None for the shipped one.
        one_attack_per_mob: Whether each mob attacks at most once a turn.
    """

    players: int = Field(default=2, ge=2, le=SEATS, description="How many players there are")
    cards: Annotated[CardSet | None, FromFile("Card set", "The shipped cards")] = Field(
        default=None,
        description="A card set in place of the shipped one: a CSV, xlsx, TOML or JSON file, "
        "a mapping or a `CardSet`",
    )
    one_attack_per_mob: bool = Field(
        default=False,
        description="Whether each mob attacks at most once a turn, even if swapped out and back",
    )

    @property
    def card_set(self) -> CardSet:
        """The set that is played with: the user's, or else the shipped one."""
        return self.cards or shipped_cards()

    def shipped_cards_in_use(self) -> Any:
        return None if self.cards else asdict(shipped_cards())

    @field_validator("cards", mode="before")
    @classmethod
    def _read_cards(cls, source: Any) -> CardSet | None:
        """An unedited copy of the shipped set is the shipped set, to checkpoints too."""
        cards = None if source is None else read_cards(source)
        return None if cards is None or cards == shipped_cards() else cards

    @model_validator(mode="after")
    def _enough_cards(self) -> Self:
        if self.cards is not None:
            has = [len(kind) for kind in (self.cards.mobs, self.cards.abilities, self.cards.items)]
            needs = [each * self.players for each in (TEAM, ABILITIES, ITEMS)]
            if any(found < needed for found, needed in zip(has, needs, strict=True)):
                counts = "{} mobs, {} abilities and {} items".format
                raise CardclashError(
                    f"{self.players} players need {counts(*needs)}, "
                    f"and this card set has {counts(*has)}"
                )
        return self
