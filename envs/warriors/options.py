"""The options of Warriors."""

from typing import Literal

from pydantic import Field

from ..contract import Options

BATTLES = 7


class WarriorsOptions(Options):
    hand_size: int = Field(
        default=1,
        ge=1,
        le=BATTLES,
        description="Cards of each suit that a player holds; 3 in `warriors_tactical`",
    )
    spell_multiplies: Literal["one", "all"] = Field(
        default="one",
        description="How many of the cards that share the highest number a spell multiplies",
    )
    shift_to_used: bool = Field(
        default=True, description="Whether a Shape Shifter may become a card that is set aside"
    )
    tie_break: Literal["none", "highest_card", "spell_dice"] = Field(
        default="none",
        description="What wins a tied battle: nothing, the highest card, or holding the Spell Dice",
    )
    game_tie_break: Literal["none", "spell_dice"] = Field(
        default="none",
        description="What wins a game with equal discs: nothing, or holding the Spell Dice",
    )
    first_spell_dice: Literal["nobody", "silver", "bronze"] = Field(
        default="nobody", description="Who holds the Spell Dice in the first battle"
    )

    @property
    def spell_on_all(self) -> bool:
        return self.spell_multiplies == "all"


class RiggedWarriorsOptions(WarriorsOptions):
    """For a balance study: the suit and number of a card that one seat is sure to draw first."""

    tried: tuple[int, int]
