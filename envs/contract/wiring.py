"""How a network may share weights across a game's cards."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]
#: For each observation field, the positions of its numbers in the vector, in the field's shape.
Where = Mapping[str, Positions]
#: In place of a position: the number 0.
BLANK = -1


def _no_actions() -> Positions:
    return np.empty((0, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Wiring:
    #: The numbers that describe the game as a whole.
    context: Positions
    #: For each kind of card: by pile, card and column. A pile's order does not matter.
    piles: tuple[Positions, ...] = ()
    #: By action and column: the numbers of the cards that the action names.
    named: Positions = field(default_factory=_no_actions)
    #: By action and column: fixed numbers that tell one kind of action from another.
    traits: NDArray[Any] = field(default_factory=_no_actions)
    #: By action, other card and column: how the card that it names matches up with each other one.
    pairs: Positions | None = None
    #: Whether other ids of the game only add columns at the end of `context`, `piles` and `named`.
    #: A network then plays all those ids, and takes columns that it does not share as 0.
    extensible: bool = False


def other_fields(where: Where, *left_out: str) -> Positions:
    return np.concatenate([found.ravel() for name, found in where.items() if name not in left_out])


def one_hot(kinds: Any) -> NDArray[np.bool_]:
    """A column for each distinct value."""
    flags: NDArray[np.bool_] = np.asarray(kinds)[:, None] == np.unique(kinds)
    return flags
