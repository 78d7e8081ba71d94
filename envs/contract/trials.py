"""Changes to one card, for balance studies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .options import Options


@dataclass(frozen=True)
class Trial:
    """Two sets of options that differ in one card alone. A study plays both on the same deals.

    What stands in for a card matters little, as its effect is compared with the mean of its kind.
    But it must stay the same when `edit_card` changes the card, or a sweep would show nothing.

    Attributes:
        name: The card's name, as `components` gives it.
        with_card: Options in which the holder has the card.
        without: Options in which it has another in its place.
        holders: `(states)`: flags by game and seat for who holds that place once the cards are
            dealt or drafted. A study uses the deals with one holder.
        copies: How many copies a holder has on average. The effect is given for one.

    Example:
        >>> setup = cardclash.make("podmobs").setup
        >>> setup.game.trials(setup.options)["mob"][0].name
        'Cinderpup'
    """

    name: str
    with_card: Options
    without: Options
    holders: Callable[[NDArray[np.void]], NDArray[np.bool_]]
    copies: float = 1.0


@dataclass(frozen=True)
class Edit:
    """One number of one card, changed.

    Attributes:
        kind: The card's kind, as `trials` gives it.
        name: Its name there.
        options: The values of the options that make the change.

    Example:
        >>> setup = cardclash.make("podmobs").setup
        >>> edit = setup.game.edit_card(setup.options, "riftfang", "attack", 9)
        >>> edit.kind, edit.name
        ('mob', 'Riftfang')
    """

    kind: str
    name: str
    options: Mapping[str, Any]
