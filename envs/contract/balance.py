"""What a game tells `cardclash balance` about its cards."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .options import Options
from .scene import Face

#: For each kind of thing that a designer balances: its names, and flags by game, seat and name.
Components = Mapping[str, tuple[Sequence[str], NDArray[np.bool_]]]
#: For each such kind: some action ids, and by game the card that each of them would play. A card is
#: its place among the kind's names, or -1 for none.
Plays = Mapping[str, tuple[Sequence[int], NDArray[np.integer]]]


def no_components(states: NDArray[np.void], options: Options) -> Components:
    return {}


def no_plays(states: NDArray[np.void], options: Options) -> Plays:
    return {}


def no_designs(options: Options) -> Sequence["CardDesign"]:
    return ()


def held_by_turns(states: NDArray[np.void]) -> NDArray[np.bool_]:
    """The `holders` of a trial for two, whose rules deal its card to the seat `state.seed & 1`."""
    return np.asarray(states["seed"][:, None] & 1 == np.arange(2))


@dataclass(frozen=True)
class Trial:
    """Two sets of options that differ in one card alone. A study plays both on the same deals.

    What stands in for a card matters little, as its effect is compared with the mean of its kind.
    But it must stay the same when `edit_card` changes the card, or a sweep would show nothing.
    Trials that have the very same `holders` and options share those games.

    Attributes:
        name: The card's name, as `components` gives it.
        with_card: Options in which the holder has the card.
        without: Options in which it has another in its place.
        holders: `(states)`: flags by game and seat for who holds that place once the cards are
            dealt or drafted. A study uses the deals with one holder.
        copies: How many copies a holder has on average. The effect is given for one.
        stand_in_is_average: Whether the effect is given as it is, and not less the mean of its
            kind. That suits a few cards, of which one may be all that matters.
        blank: For a card that nobody has to play: options in which the holder has one in its
            place that cannot be played at all. All of a kind share one.
        moves: For such a card, `(states)`: flags by game and action for the moves that play it
            or carry it out. The states are redacted for the mover.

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
    stand_in_is_average: bool = False
    blank: Options | None = None
    moves: Callable[[NDArray[np.void]], NDArray[np.bool_]] | None = None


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


@dataclass(frozen=True)
class CardNumber:
    """A number on a card, which `--tune` may change.

    Attributes:
        value: What it is now.
        values: What it may become, from that which makes the card weakest to the strongest.

    Example:
        >>> from cardclash.envs.contract import CardNumber
        >>> cost = CardNumber(3, range(20, -1, -1))
        >>> cost.values[-1]
        0
    """

    value: int
    values: range


@dataclass(frozen=True)
class CardDesign:
    """What is printed on a card.

    Attributes:
        kind: The card's kind, as `trials` gives it.
        name: Its name there.
        face: How it is drawn.
        numbers: By the names that `edit_card` takes.
        merits: All that it offers, as amounts of which more is better. One that is left out is 0.
            A card beats another if it has more of one, and no less of any.
        family: Only cards of one family are compared in that way, such as mobs of one region.

    Example:
        >>> setup = cardclash.make("podmobs").setup
        >>> setup.game.designs(setup.options)[0].numbers["attack"].value
        6
    """

    kind: str
    name: str
    face: Face
    numbers: Mapping[str, CardNumber] = field(default_factory=dict)
    merits: Mapping[Hashable, float] = field(default_factory=dict)
    family: Hashable = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ForBalance:
    """The fields of a `Game` that let `cardclash balance` measure its cards.

    Attributes:
        components: `(final_states, options)`: for each kind of thing that a designer balances, its
            names and which seat had which, as flags by game, seat and name.
        plays: `(states, options)`: for such kinds, some action ids, and by game the card that each
            of them would play, as its place among the names or -1. Studies count how often each
            card could be played, and was.
        trials: `(options)`: for such kinds, a `Trial` for each card that can be changed alone.
            Balance studies then measure what the card causes, and not just who had it.
        designs: `(options)`: a `CardDesign` for each card, which the report draws and compares.
        edit_card: `(options, card, number, value)`: an `Edit` that sets one number of one card,
            both given by name. Balance studies sweep and tune with it.
        drafted: The kinds that players pick, for which balance studies give pick rates.
        write_cards: `(folder)`: write the shipped cards there to be edited, and return the paths.
            If it takes keywords too, it gets the options that the user gives. The option `cards`
            must read those files, for `--tune`.

    Example:
        >>> cardclash.make("podmobs").setup.game.drafted
        ('mob', 'item')
    """

    components: Callable[[Any, Any], Components] = no_components
    plays: Callable[[Any, Any], Plays] = no_plays
    trials: Callable[[Any], Mapping[str, Sequence[Trial]]] | None = None
    designs: Callable[[Any], Sequence[CardDesign]] = no_designs
    edit_card: Callable[[Any, str, str, int], Edit] | None = None
    drafted: Sequence[str] = ()
    write_cards: Callable[..., list[Path]] | None = None
