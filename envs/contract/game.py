"""The contract: all that a game gives the engine."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..pickling import UnpickledOnce
from .events import Event, Log
from .observation import Observation
from .options import Options
from .position import Position
from .records import Cells
from .scene import Scene, Sight
from .state import GameState, GameTable
from .trials import Edit, Trial
from .wiring import Where, Wiring

#: For each kind of thing that a designer balances: its names, and flags by game, seat and name.
Components = Mapping[str, tuple[Sequence[str], NDArray[np.bool_]]]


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


def no_components(states: NDArray[np.void], options: Options) -> Components:
    return {}


def no_cards(state: Any, table: Any) -> Counter[Any]:
    return Counter()


def no_audit(state: Any, table: Any) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game(UnpickledOnce):
    """Everything about one game: its rules, its words and pictures, and the agents that it brings.

    Pass it wherever an id is taken, or `register` it to use it by name. A field that shows
    arguments, such as `(state, table, log)`, is a function. Those called *rules* are compiled, so
    they are marked with `@rule`. `heuristic` and `solver` may be given as an import path such as
    `"my_package.bots:HEURISTIC"`, which is imported only when it is first needed.

    Attributes:
        name: The id without its version, in a-z, 0-9 and `_`.
        version: Raise it when the observation, the actions or what a seed deals changes.
        summary: One line for lists of games.
        title: The name as people write it. By default it is made from `name`.
        colour: The game's tile in the browser, as a hex CSS colour dark enough for white text.
        emblem: The picture on that tile, such as `"sword"`, `"star"` or `"creature-22"`.
        actions: The name of each action id.
        options: The `Options` subclass that lists what users may set.
        defaults: Option values that make this id differ from another with the same rules.
        players: `(options)`: the number of seats, from 2 to 8. Two by default.
        table: `(options)`: the `GameTable`, which holds the options and cards for the rules.
        state: The `GameState` subclass that holds one game in progress.
        observation: The `Observation` subclass, or a function from the options to it.
        reset: Rule `(state, table, log)`: set up a game, in a state whose own fields are all 0.
        legal: Rule `(state, table, mask)`: set the entries of the mover's legal actions to 1.
        apply: Rule `(state, table, action, log)`: make a legal move, and go on to the next
            decision or end the game.
        observe: Rule `(state, table, seat, out)`: fill in what the seat sees, own side first.
        redact: Rule `(state, table, seat)`: blank what the seat cannot know.
        redeal: Rule `(state, table, seat)`: fill those blanks at random, true to all that the seat
            has seen.
        reshuffle: Rule `(state, table)`, for a game that keeps decks in an order: shuffle again
            whatever order nobody knows. Luck adjustment needs it to see the luck of a draw.
        withdraw: `(state, table, seat, log)`, for a game of three or more: put out a seat that has
            conceded or forfeited, so that the others play on. It returns False where that cannot be
            done yet, and is tried again after each move. Until then, or without it, a stand-in
            plays that seat at random, and cannot win.
        payoff: Rule `(state, table, seat)`, for a game that pays amounts such as chips: what a seat
            has won, asked once when it loses or the game ends. The amounts must sum to zero.
            Without it, the winner gets +1 and the losers share -1.
        payoff_range: With `payoff`, the worst and the best that a seat can get, or a function from
            the options to those two. An agent that forfeits gets the worst.
        render: `(state, options, seat)`: the position as text. The state is redacted unless `seat`
            is None.
        narrate: `(event, options)`: one sentence about an event that a rule has recorded.
        scene: `(state, options, sight)`: the cards to draw and click. Without it, pictures and the
            browser show `render`'s text.
        stage: `(scene, event, options, after)`: the scene as one event of a move leaves it, so that
            the browser can play the move out. `after` is the scene once the whole move is made.
            None means that the event is no news, such as a draw.
        half_made: `(states)`: flags for the states in which the mover has begun a move that has
            not yet changed or revealed anything. A person may take it back.
        rolls_for_seats: Whether people roll dice for who takes which seat.
        how_to_play: The rules for a person or a language model, in paragraphs, or a function from
            the options to those.
        position: The `Position` subclass in which other programs write a position down.
        heuristic: A `cardclash.agents.heuristics.Heuristic`. It plays as `heuristic`, guides
            `search`, and is a baseline in training.
        solver: `(setup)`: a `cardclash.agents.solvers.Solver`, which gives `optimal`, `cardclash
            solve` and exact figures. It raises `CardclashError` for options that it cannot solve.
        checkpoints: A folder of trained opponents. `champion.safetensors` plays as `champion-v0`,
            `champion-v1.safetensors` as `champion-v1`, and the newest of them as `champion`.
        master: The strongest way to use those, which plays as `master` where `optimal` cannot.
            Where a rule is stronger than any of them, it is a `Heuristic` or its `module:name`.
            It may also be a function from the options to either. A network that is shipped only
            for this is left out of the lists of opponents.
        training: Training settings that suit this game better than the general defaults.
        wiring: `(where)`: how a network shares weights across cards. Without it only an MLP trains.
        value_wiring: The same for a value network, if it should read other numbers. It takes a
            kind of card with two piles to be one's own and the opponents'.
        vary: `(options, generator)`: the options with their cards edited at random, for training.
        components: `(final_states, options)`: for each kind of thing that a designer balances, its
            names and which seat had which, as flags by game, seat and name.
        trials: `(options)`: for such kinds, a `Trial` for each card that can be changed alone.
            Balance studies then measure what the card causes, and not just who had it.
        edit_card: `(options, card, number, value)`: an `Edit` that sets one number of one card,
            both given by name. Balance studies sweep with it.
        drafted: The kinds that players pick, for which balance studies give pick rates.
        write_cards: `(folder)`: write the shipped cards there to be edited, and return the paths.
        drafting: `(states)`: flags for the states in which components are being picked. Balance
            studies make those moves at random, and search plays a draft to its end.
        mid_move: `(states)`: flags for the states in the middle of a move, such as a card that
            awaits its target. Lookahead plays these out before it values a position.
        phases: `(states, actions)`: by name, flags for the moves that belong to each phase of the
            game. Reviews give the losses in each. A move counts for the first that flags it.
        hidden: The state fields that hold secrets. The conformance suite checks that a redeal
            changes them, and that nothing a seat is shown depends on them.
        cards: `(state, table)`: a `Counter` of the cards in all places. The suite checks that no
            move or redeal changes it.
        audit: `(state, table)`: a sentence for each way in which a state contradicts the rules or
            its own history. The suite checks that there is none.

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
    summary: str
    title: str = ""
    colour: str = "#56607a"
    emblem: str = "star"

    actions: Sequence[str]
    options: type[Options] = Options
    defaults: Mapping[str, Any] = field(default_factory=dict)
    players: Callable[[Any], int] = two_players
    table: Callable[[Any], GameTable] = no_constants
    state: type[GameState]
    observation: type[Observation] | Callable[[Any], type[Observation]]

    reset: Callable[[Any, Any, Log], None]
    legal: Callable[[Any, Any, Cells], None]
    apply: Callable[[Any, Any, int, Log], None]
    observe: Callable[[Any, Any, int, Any], None]
    redact: Callable[[Any, Any, int], None]
    redeal: Callable[[Any, Any, int], None]
    reshuffle: Callable[[Any, Any], None] | None = None
    withdraw: Callable[[Any, Any, int, Log], bool] | None = None
    payoff: Callable[[Any, Any, int], float] | None = None
    payoff_range: tuple[float, float] | Callable[[Any], tuple[float, float]] | None = None

    render: Callable[[Any, Any, int | None], str]
    narrate: Callable[[Event, Any], str]
    scene: Callable[[Any, Any, Sight], Scene] | None = None
    stage: Callable[[Scene, Event, Any, Scene], Scene | None] | None = None
    half_made: Callable[[Any], NDArray[np.bool_]] | None = None
    rolls_for_seats: bool = False
    how_to_play: Sequence[str] | Callable[[Any], Sequence[str]] = ()
    position: type[Position] | None = None

    # The types of the first two belong to `agents`, which this layer may not import.
    heuristic: Any = None
    solver: Callable[[Any], Any] | str | None = None
    checkpoints: Path | str | None = None
    master: Any = "champion+search"
    training: Mapping[str, Any] = field(default_factory=dict)

    wiring: Callable[[Where], Wiring] | None = None
    value_wiring: Callable[[Where], Wiring] | None = None
    vary: Callable[[Any, np.random.Generator], Any] | None = None
    components: Callable[[Any, Any], Components] = no_components
    trials: Callable[[Any], Mapping[str, Sequence[Trial]]] | None = None
    edit_card: Callable[[Any, str, str, int], Edit] | None = None
    drafted: Sequence[str] = ()
    write_cards: Callable[[Path], list[Path]] | None = None
    drafting: Callable[[Any], NDArray[np.bool_]] | None = None
    mid_move: Callable[[Any], NDArray[np.bool_]] | None = None
    phases: Callable[[Any, Any], Mapping[str, NDArray[np.bool_]]] | None = None

    hidden: Sequence[str]
    cards: Callable[[Any, Any], Counter[Any]] = no_cards
    audit: Callable[[Any, Any], Iterable[str]] = no_audit

    def __post_init__(self) -> None:
        if not self.title:
            object.__setattr__(self, "title", self.name.replace("_", " ").title())

    @property
    def id(self) -> str:
        """The name with the version, such as `combat-v0`."""
        return f"{self.name}-v{self.version}"

    def __repr__(self) -> str:
        return f"Game({self.id})"
