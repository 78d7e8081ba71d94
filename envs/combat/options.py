"""Combat's options, and the table that the rules read them from."""

from typing import Literal

from pydantic import Field

from ..contract import Bool, GameTable, Int, Options

MAX_HITS = 9
MAX_HAND = 10


class CombatOptions(Options):
    hits_to_lose: int = Field(default=3, ge=1, le=MAX_HITS, description="Hits that lose the game")
    hand_size: int = Field(default=5, ge=1, le=MAX_HAND, description="Cards dealt in each round")
    lead: Literal["first", "alternate"] = Field(
        default="first",
        description="Whether `player_0` leads every round, or the lead changes with every deal",
    )


class Table(GameTable):
    hits_to_lose = Int()
    hand_size = Int()
    alternate_lead = Bool()


def build_table(options: CombatOptions) -> Table:
    table = Table.blank()
    table.hits_to_lose = options.hits_to_lose
    table.hand_size = options.hand_size
    table.alternate_lead = options.lead == "alternate"
    return table
