"""A position as a person would write it down, for programs that run their own copy of a game."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from ..errors import CardclashError
from ..userfiles.names import NameIndex
from ..userfiles.place import Place
from .state import MAX_PLAYERS, GameState, Status

Seat = Annotated[int, Field(ge=0, lt=MAX_PLAYERS)]
Name = Annotated[str, Field(max_length=200)]


class Part(BaseModel):
    """An object inside a `Position`. The docstring under each field goes into the JSON Schema.

    Example:
        >>> from cardclash.envs.contract import Part
        >>> class Pot(Part):
        ...     chips: int
        >>> Pot(chips=3).chips
        3
    """

    model_config = ConfigDict(
        extra="forbid", strict=True, defer_build=True, use_attribute_docstrings=True
    )


class Ending(Part):
    """How the game ended."""

    losers: list[Seat] = Field(max_length=MAX_PLAYERS)
    """The seats that lost."""
    cut_short: bool = False
    """Whether `max_steps` ended it."""


class Position(Part):
    """What one seat knows, with cards by name, and nothing that follows from the rest.

    A game's subclass adds its fields, and writes `of` and `fill`.

    Attributes:
        format_version: The version of the format.
        seat: Whose knowledge this is.
        ending: How the game ended, or None while it goes on.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> env.view().position()["hits"]
        [0, 0]
    """

    format_version: Literal[1]
    """The version of this format."""
    seat: Seat
    """Whose knowledge this is, from 0."""
    ending: Ending | None = None
    """Only once the game is over."""

    @classmethod
    def of(cls, state: Any, table: Any, options: Any, **common: Any) -> Self:
        """Write a position down.

        Args:
            state: The game, redacted for the seat.
            table: Its constants.
            options: Its options.
            **common: The fields that every position has, `seat` among them.

        Returns:
            The position.
        """
        raise NotImplementedError

    def fill(self, state: Any, table: Any, options: Any) -> None:
        """Undo `of`, or raise an error that names the field which cannot be so.

        Args:
            state: A blank state, which becomes the redacted one. The engine adds the ending.
            table: The game's constants.
            options: Its options.
        """
        raise NotImplementedError


def ending_of(state: GameState, players: int) -> Ending | None:
    if state.status == Status.PLAYING:
        return None
    losers = [seat for seat in range(players) if state.losers >> seat & 1]
    return Ending(losers=losers, cut_short=state.status == Status.TRUNCATED)


def require(condition: Any, field: str, problem: str) -> None:
    if not condition:
        raise CardclashError(f"position.{field}: {problem}")


def number_of(name: str, names: Iterable[str], kind: str, field: str) -> int:
    """The place of a card among `names`, in any spelling."""
    listed: Sequence[str] = list(names)
    if name in listed:
        return listed.index(name)
    index = NameIndex(kind, ((each, place) for place, each in enumerate(listed)))
    return index.find(name, Place(f"position.{field}"))
