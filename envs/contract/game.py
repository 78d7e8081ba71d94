"""The contract: all that a game gives the engine."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .events import Event, Log
from .observation import Observation
from .options import Options
from .records import Cells
from .scene import Scene, Sight
from .state import GameState, GameTable
from .wiring import Where, Wiring

Components = Mapping[str, tuple[Sequence[str], NDArray[np.bool_]]]


def action_names(actions: type[IntEnum]) -> tuple[str, ...]:
    return tuple(action.name.lower() for action in sorted(actions))


def two_players(options: Options) -> int:
    return 2


def no_components(states: NDArray[np.void], options: Options) -> Components:
    return {}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game:
    """A game's declarations and functions. Use module-level functions, so that it pickles."""

    name: str
    version: int = 0
    summary: str

    actions: Sequence[str]
    options: type[Options]
    #: Option values that make this id differ from another with the same rules.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    players: Callable[[Any], int] = two_players
    table: Callable[[Any], GameTable]
    state: type[GameState]
    #: The class, or a function from the options to it when the number of players changes it.
    observation: type[Observation] | Callable[[Any], type[Observation]]

    # The six compiled functions, each marked with `@rule`.
    #: `(state, table, log)`: set up a game in a state that is all zeros but for its generator.
    reset: Callable[[Any, Any, Log], None]
    #: `(state, table, mask)`: set the entries of the mover's legal actions to 1.
    legal: Callable[[Any, Any, Cells], None]
    #: `(state, table, action, log)`: make a legal move, and go on to the next decision.
    apply: Callable[[Any, Any, int, Log], None]
    #: `(state, table, seat, out)`: fill in the observation, own side first.
    observe: Callable[[Any, Any, int, Any], None]
    #: `(state, table, seat)`: blank what the seat cannot know. The engine blanks the generator.
    redact: Callable[[Any, Any, int], None]
    #: `(state, table, seat)`: fill those blanks at random, true to all that the seat has seen.
    redeal: Callable[[Any, Any, int], None]

    # Plain Python, for people.
    #: `(state, options, seat)`: the table as text. The state is redacted unless `seat` is None.
    render: Callable[[Any, Any, int | None], str]
    #: `(event, options)`: one sentence.
    narrate: Callable[[Event, Any], str]
    #: `(state, options, sight)`: cards to draw and click. Without it, pictures show the text.
    scene: Callable[[Any, Any, Sight], Scene] | None = None
    #: The rules for a person at the table, in paragraphs.
    how_to_play: Sequence[str] = ()

    #: `(where)`: how a network shares weights across cards. Without it only an MLP can train.
    wiring: Callable[[Where], Wiring] | None = None
    #: `(options, generator)`: the options with their cards edited at random, for training.
    vary: Callable[[Any, np.random.Generator], Any] | None = None
    #: `(final_states, options)`: for each kind of thing that a designer balances, its names and
    #: which seat had which, as flags by game, seat and name.
    components: Callable[[Any, Any], Components] = no_components
    #: `(folder)`: write the shipped cards there as files to edit, and return their paths.
    write_cards: Callable[[Path], list[Path]] | None = None
    #: `(states)`: flags for the states in which components are being picked. Balance studies make
    #: those moves at random.
    drafting: Callable[[Any], NDArray[np.bool_]] | None = None

    # Plain Python, for the conformance suite.
    #: The state fields that hold secrets. Each must vary when a view is redealt.
    hidden: Sequence[str]
    #: `(state, table)`: a count of the cards in all places, which no move or redeal changes.
    cards: Callable[[Any, Any], Counter[Any]]
    #: `(state, table)`: each way in which a full state contradicts the rules or its own history.
    audit: Callable[[Any, Any], Iterable[str]]

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    def __repr__(self) -> str:
        return f"Game({self.id})"
