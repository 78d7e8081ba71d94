"""A game's options."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field


class Options(BaseModel):
    """What users may set for a game, as a Pydantic model. Subclass this, and add fields.

    Validators read any files, so that the model holds cards and never paths.

    Attributes:
        max_steps: Actions of all players after which the game is cut short as a draw.

    Example:
        >>> from pydantic import Field
        >>> from cardclash.envs.contract import Options
        >>> class PokerOptions(Options):
        ...     ante: int = Field(default=1, ge=1, le=9, description="Chips that each stakes")
        >>> PokerOptions(ante=2).max_steps
        10000
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    max_steps: int = Field(
        default=10_000,
        ge=1,
        le=1_000_000_000,
        description="Actions of all players after which the game is cut short as a draw",
    )

    def shipped_cards_in_use(self) -> Any:
        """Name the cards that a later release may rebalance, so that a replay can store them.

        Returns:
            A value for the option `cards`, or None.
        """
        return None

    def in_game(self, state: Any) -> Self:
        """Write out what one game has drawn for itself, such as a card set of its own.

        Text, scenes, positions and replays are made with the result. It must give the same game
        from the same seed.

        Args:
            state: That game, or what a seat knows of it.

        Returns:
            Its options. By default they are the same in every game.
        """
        return self


@dataclass(frozen=True)
class FromFile:
    """Marks an option that takes a file, in `Annotated`, so that the browser's lobby offers it.

    Attributes:
        label: What the file holds.
        usual: What is played with if none is given.
        per_seat: Whether the option takes one for each of two seats.
        presets: Gives the names that may stand in place of a file.
        deal: `deal(rng, other)` gives a random one for a seat that plays against `other`.

    Example:
        >>> from typing import Annotated
        >>> from cardclash.envs.contract import FromFile, Options
        >>> class PokerOptions(Options):
        ...     deck: Annotated[tuple[str, ...] | None, FromFile("Deck", "52 cards")] = None
    """

    label: str
    usual: str
    per_seat: bool = False
    presets: Callable[[], Iterable[str]] = tuple
    deal: Callable[[Random, Any], Any] | None = None
