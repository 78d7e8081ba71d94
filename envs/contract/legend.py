"""What a game's numbers stand for, as data, for programs that cannot call its Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from .events import Log
from .rule import rule
from .state import GameState, GameTable

#: As a card's seat: it is nobody's.
UNOWNED = -1


@rule
def no_cards_in_sight(state: GameState, table: GameTable, seat: int, log: Log) -> None:
    pass


@rule
def same_number(state: GameState, table: GameTable, card: int) -> int:
    return card


@dataclass(frozen=True, kw_only=True)
class Legend:
    """The names in a WebAssembly module's views and events. A `Game`'s `legend` returns one.

    Attributes:
        cards: Each card's name, by its number.
        printed: For each of those, what is printed on it, as a dict of plain JSON.
        zones: The names of the zones where cards can lie, or an `IntEnum` of them.
        locate: Rule `(state, table, seat, log)`: for each card that the seat knows in its redacted
            state, call `emit(log, zone, owner, card, place)`. An owner of -1 is nobody.
        rename: Rule `(state, table, card)`, for a game that draws its own cards: the place in
            `cards` of the name that this number has in this game.
        phase: The names of the values of the state's field `phase`, or an `IntEnum` of them.
        events: For each member of the game's enum of events, a dict that names its `a` to `d` in
            turn, and says what each is: `int`, `bool`, an `IntEnum`, or a list that it is an index
            of. Such a list holds text, None, cards' numbers, or lists. With lists, the number
            before it picks the list.

    Example:
        >>> from enum import IntEnum
        >>> from cardclash.envs.contract import Legend
        >>> Happening = IntEnum("Happening", ["DEALT", "BETS"], start=0)
        >>> details = {Happening.DEALT: {"card": range(3)}, Happening.BETS: {"chips": int}}
        >>> legend = Legend(cards=["Jack", "Queen", "King"], events=details)
    """

    cards: Sequence[str] = ()
    printed: Sequence[Mapping[str, Any]] = ()
    zones: Sequence[str] | type[IntEnum] = ()
    locate: Callable[[Any, Any, int, Log], None] = no_cards_in_sight
    rename: Callable[[Any, Any, int], int] = same_number
    phase: Sequence[str] | type[IntEnum] = ()
    events: Mapping[Any, Mapping[str, Any]] = field(default_factory=dict)
