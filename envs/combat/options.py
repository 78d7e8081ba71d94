"""Combat's options, and the table that the rules read them from."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..contract import Array, Bool, GameTable, Int, Options

MAX_HITS = 9
MAX_HAND = 10
MAX_COPIES = 25


class CombatOptions(Options):
    hits_to_lose: int = Field(default=3, ge=1, le=MAX_HITS, description="Hits that lose the game")
    hand_size: int = Field(default=5, ge=1, le=MAX_HAND, description="Cards dealt in each round")
    lead: Literal["first", "alternate"] = Field(
        default="first",
        description="Whether the first player leads every round, or the lead changes each deal",
    )
    max_rounds: int | None = Field(
        default=None,
        ge=1,
        le=1000,
        description="Rounds after which fewer hits win, and equal hits draw",
    )
    strikes: int = Field(default=10, ge=0, le=MAX_COPIES, description="Strikes in the deck")
    power_blasts: int = Field(
        default=10, ge=0, le=MAX_COPIES, description="Power Blasts in the deck"
    )
    blocks: int = Field(default=10, ge=0, le=MAX_COPIES, description="Blocks in the deck")
    dodges: int = Field(default=10, ge=0, le=MAX_COPIES, description="Dodges in the deck")
    runs: int = Field(default=10, ge=0, le=MAX_COPIES, description="Runs in the deck")
    pursuit_hits: bool = Field(
        default=False, description="Whether a pursuit hits outright, with no defence"
    )
    must_attack: bool = Field(
        default=True, description="Whether a player who holds an attack must play one"
    )

    @property
    def deck(self) -> tuple[int, ...]:
        """The count of each kind of card."""
        return self.strikes, self.power_blasts, self.blocks, self.dodges, self.runs

    @model_validator(mode="after")
    def _deck_is_playable(self) -> Self:
        if sum(self.deck) < 2 * self.hand_size:
            raise ValueError(
                f"a deck of {sum(self.deck)} cards is too small for two hands of {self.hand_size}"
            )
        if not self.strikes + self.power_blasts:
            raise ValueError("the deck needs some strikes or power_blasts, or nobody can be hit")
        return self


class Table(GameTable):
    hits_to_lose = Int()
    hand_size = Int()
    alternate_lead = Bool()
    max_rounds = Int(np.int16)  # 0 for no limit.
    deck = Array(np.int8, 5)  # By `Card`.
    deck_size = Int()
    pursuit_hits = Bool()
    must_attack = Bool()


def build_table(options: CombatOptions) -> Table:
    table = Table.blank()
    table.hits_to_lose = options.hits_to_lose
    table.hand_size = options.hand_size
    table.alternate_lead = options.lead == "alternate"
    table.max_rounds = options.max_rounds or 0
    table.deck[:], table.deck_size = options.deck, sum(options.deck)
    table.pursuit_hits, table.must_attack = options.pursuit_hits, options.must_attack
    return table
