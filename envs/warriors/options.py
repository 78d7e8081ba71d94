"""The options of Warriors."""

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
