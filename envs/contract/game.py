"""The contract: all that a game gives the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ..errors import CardclashError
from ..pickling import UnpickledOnce
from .balance import ForBalance
from .events import Log
from .extras import ForDrawing, ForPositions, ForSearch, ForTraining
from .observation import Observation
from .options import Options
from .records import Cells
from .rule import rule
from .state import GameState, GameTable


def action_names(actions: type[IntEnum]) -> tuple[str, ...]:
    """Name a game's actions after the members of an enum.

    Args:
        actions: An `IntEnum` whose values run from 0 without gaps.

    Returns:
        The members' names in lower case, in the order of their values.

    Example:
        >>> from enum import IntEnum
        >>> from cardclash.envs.contract import action_names
        >>> action_names(IntEnum("Action", ["FOLD", "CALL"], start=0))
        ('fold', 'call')
    """
    return tuple(action.name.lower() for action in sorted(actions))


def two_players(options: Options) -> int:
    return 2


def no_constants(options: Options) -> GameTable:
    return GameTable.blank()


@rule
def nothing_hidden(state: GameState, table: GameTable, seat: int) -> None:
    pass


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game(ForDrawing, ForPositions, ForSearch, ForTraining, ForBalance, UnpickledOnce):
    """Everything about one game: its rules, its words and pictures, and the agents that it brings.

    Pass it wherever an id is taken, or `register` it to use it by name. It needs `name`, `actions`,
    `state`, `observation`, `reset`, `legal`, `apply` and `observe`, and a game with secrets also
    `redact` and `redeal`. Beside the fields below it takes those of `ForDrawing`, `ForPositions`,
    `ForSearch`, `ForTraining` and `ForBalance` in `cardclash.envs.contract`, all optional.

    A field that shows arguments, such as `(state, table, log)`, is a function. Those called *rules*
    are compiled, so they are marked with `@rule`.

    Attributes:
        name: The id without its version, in a-z, 0-9 and `_`.
        version: Raise it when the observation, the actions or what a seed deals changes.
        actions: An `IntEnum` whose values run from 0 without gaps.
        options: The `Options` subclass that lists what users may set.
        defaults: Option values that make this id differ from another with the same rules.
        players: `(options)`: the number of seats, from 2 to 8. Two by default.
        table: `(options)`: the `GameTable`, which holds the options and cards for the rules.
        state: The `GameState` subclass that holds one game in progress, or a function from the
            options to it.
        observation: The `Observation` subclass, or a function from the options to it.
        reset: Rule `(state, table, log)`: set up a game, in a state whose own fields are all 0.
        legal: Rule `(state, table, mask)`: set the entries of the mover's legal actions to 1.
        apply: Rule `(state, table, action, log)`: make a legal move, and go on to the next
            decision or end the game.
        observe: Rule `(state, table, seat, out)`: fill in what the seat sees, own side first.
        redact: Rule `(state, table, seat)`: blank what the seat cannot know.
        redeal: Rule `(state, table, seat)`: fill those blanks at random, true to all that the seat
            has seen.
        hidden: The state fields that hold secrets. The conformance suite checks that a redeal
            changes them, and that nothing a seat is shown depends on them.
        withdraw: `(state, table, seat, log)`, for a game of three or more: put out a seat that has
            conceded or forfeited, so that the others play on. It returns False where that cannot be
            done yet, and is tried again after each move. Until then, or without it, a stand-in
            plays that seat at random, and cannot win.
        payoff: Rule `(state, table, seat)`, for a game that pays amounts such as chips: what a seat
            has won, asked once when it loses or the game ends. The amounts must sum to zero.
            Without it, the winner gets +1 and the losers share -1.
        payoff_range: With `payoff`, the worst and the best that a seat can get, or a function from
            the options to those two. An agent that forfeits gets the worst.

    Example:
        A variant keeps everything that it does not replace, its agents too.

        >>> from dataclasses import replace
        >>> from cardclash.envs.combat import COMBAT
        >>> long = replace(COMBAT, name="long", title="Long Combat", defaults={"hits_to_lose": 5})
        >>> cardclash.make(long).setup.options.hits_to_lose
        5
    """

    name: str
    version: int = 0
    actions: Sequence[str]
    options: type[Options] = Options
    defaults: Mapping[str, Any] = field(default_factory=dict)
    players: Callable[[Any], int] = two_players
    table: Callable[[Any], GameTable] = no_constants
    state: type[GameState] | Callable[[Any], type[GameState]]
    observation: type[Observation] | Callable[[Any], type[Observation]]

    reset: Callable[[Any, Any, Log], None]
    legal: Callable[[Any, Any, Cells], None]
    apply: Callable[[Any, Any, int, Log], None]
    observe: Callable[[Any, Any, int, Any], None]
    redact: Callable[[Any, Any, int], None] = nothing_hidden
    redeal: Callable[[Any, Any, int], None] = nothing_hidden
    hidden: Sequence[str] = ()
    withdraw: Callable[[Any, Any, int, Log], bool] | None = None
    payoff: Callable[[Any, Any, int], float] | None = None
    payoff_range: tuple[float, float] | Callable[[Any], tuple[float, float]] | None = None

    def __post_init__(self) -> None:
        if not self.title:
            object.__setattr__(self, "title", self.name.replace("_", " ").title())
        missing = [name for name in ("redact", "redeal") if getattr(self, name) is nothing_hidden]
        if missing and (self.hidden or len(missing) == 1):
            raise CardclashError(f"{self.name} has secrets, so it needs `{missing[0]}` too")

    @property
    def id(self) -> str:
        """The name with the version, such as `combat-v0`."""
        return f"{self.name}-v{self.version}"

    def __repr__(self) -> str:
        return f"Game({self.id})"
