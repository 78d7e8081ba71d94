"""A game's options, and one-line errors for wrong ones."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from ..errors import CardclashError, joined, unknown

Model = TypeVar("Model", bound=BaseModel)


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


@dataclass(frozen=True)
class FromFile:
    """Marks an option that takes a file, in `Annotated`, so that the browser's lobby offers it.

    Attributes:
        label: What the file holds.
        usual: What is played with if none is given.
        per_seat: Whether the option takes one for each of two seats.
        presets: Gives the names that may stand in place of a file.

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


def bounds_of(field: FieldInfo) -> tuple[Any, Any] | None:
    """The least and the most that a field may be, if it has both."""
    bounds = {
        name: getattr(constraint, name)
        for constraint in field.metadata
        for name in ("ge", "le")
        if hasattr(constraint, name)
    }
    return (bounds["ge"], bounds["le"]) if len(bounds) == 2 else None


def allowed_values(field: FieldInfo) -> str | None:
    """The range or the choices of a field, in words."""
    if field.annotation is bool:
        return "true or false"
    if get_origin(field.annotation) is Literal:
        return joined(map(str, get_args(field.annotation)), "or")
    if bounds := bounds_of(field):
        kind = "a whole number" if field.annotation is int else "a number"
        return f"{kind} from {bounds[0]:,} to {bounds[1]:,}"
    return None


def validate(model: type[Model], values: Mapping[str, Any], kind: str) -> Model:
    """Build `model`, or raise a one-line error about the first wrong `kind` of value."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as invalid:
        problem = invalid.errors()[0]
    except UnicodeError:
        raise CardclashError(f"{kind} values hold text that is not valid Unicode") from None
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, CardclashError):
        raise cause
    path = problem["loc"]
    if len(path) == 1 and problem["type"] == "extra_forbidden":
        raise unknown(kind, path[0], model.model_fields)
    where = f"{kind} {'.'.join(map(str, path))}".strip()
    if problem["type"] == "missing":
        raise CardclashError(f"{where} is missing")
    if len(path) == 1 and (allowed := allowed_values(model.model_fields[str(path[0])])):
        raise CardclashError(f"{where} must be {allowed}, not {reprlib.repr(problem['input'])}")
    raise CardclashError(f"{where}: {cause or problem['msg']}")
