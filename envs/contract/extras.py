"""The optional fields of a `Game`, grouped by what they buy. All are given to `Game` itself."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .events import Event
from .legend import Legend
from .options import Options
from .position import Position
from .scene import Scene, Sight
from .state import GameState, seat_name
from .wiring import Where, Wiring


def list_fields(state: GameState, options: Options, seat: int | None) -> str:
    own = [name for name in state.slots if name not in GameState.slots]
    return "\n".join(f"{name}: {getattr(state, name)}" for name in own)


def list_numbers(event: Event, options: Options) -> str:
    return f"{seat_name(event.seat)}: event {event.kind} {event.a, event.b, event.c, event.d}"


def no_cards(state: Any, table: Any) -> Counter[Any]:
    return Counter()


def no_audit(state: Any, table: Any) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ForDrawing:
    """The fields of a `Game` that show it to people and language models.

    Attributes:
        summary: One line for lists of games.
        title: The name as people write it. By default it is made from `name`.
        colour: The game's tile in the browser, as a hex CSS colour dark enough for white text.
        emblem: The picture on that tile, such as `"sword"`, `"star"` or `"creature-22"`.
        how_to_play: The rules for a person or a language model, in paragraphs, or a function from
            the options to those.
        render: `(state, options, seat)`: the position as text. The state is redacted unless `seat`
            is None. By default the state's fields are listed.
        narrate: `(event, options)`: one sentence about an event that a rule has recorded. By
            default its numbers are listed.
        scene: `(state, options, sight)`: the cards to draw and click. Without it, pictures and the
            browser show `render`'s text.
        stage: `(scene, event, options, after)`: the scene as one event of a move leaves it, so that
            the browser can play the move out. `after` is the scene once the whole move is made.
            None means that the event is no news, such as a draw.
        half_made: `(states)`: flags for the states in which the mover has begun a move that has
            not yet changed or revealed anything. A person may take it back.
        rolls_for_seats: Whether people roll dice for who takes which seat.

    Example:
        >>> cardclash.make("combat").setup.game.title
        'Combat'
    """

    summary: str = ""
    title: str = ""
    colour: str = "#56607a"
    emblem: str = "star"
    how_to_play: Sequence[str] | Callable[[Any], Sequence[str]] = ()
    render: Callable[[Any, Any, int | None], str] = list_fields
    narrate: Callable[[Event, Any], str] = list_numbers
    scene: Callable[[Any, Any, Sight], Scene] | None = None
    stage: Callable[[Scene, Event, Any, Scene], Scene | None] | None = None
    half_made: Callable[[Any], NDArray[np.bool_]] | None = None
    rolls_for_seats: bool = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ForPositions:
    """The fields of a `Game` with which positions are written down, read and checked.

    Attributes:
        position: The `Position` subclass in which other programs write a position down.
        legend: `(options)`: a `Legend`, with which a WebAssembly module names cards and events.
        cards: `(state, table)`: a `Counter` of the cards in all places. The suite checks that no
            move or redeal changes it.
        audit: `(state, table)`: a sentence for each way in which a state contradicts the rules or
            its own history. The suite checks that there is none.

    Example:
        >>> cardclash.make("combat").setup.game.position.__name__
        'CombatPosition'
    """

    position: type[Position] | None = None
    legend: Callable[[Any], Legend] | None = None
    cards: Callable[[Any, Any], Counter[Any]] = no_cards
    audit: Callable[[Any, Any], Iterable[str]] = no_audit


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ForSearch:
    """The fields of a `Game` that give it opponents, and help those that look ahead.

    `heuristic` and `solver` may be import paths such as `"my_package.bots:HEURISTIC"`, which are
    imported only when they are first needed.

    Attributes:
        heuristic: A `cardclash.agents.heuristics.Heuristic`. It plays as `heuristic`, guides
            `search`, and is a baseline in training.
        solver: `(setup)`: a `cardclash.agents.solvers.Solver`, which gives `optimal`, and exact
            figures where the tree does not fit. It raises `CardclashError` for options too large.
        checkpoints: A folder of trained opponents. `champion.safetensors` plays as `champion-v0`,
            `champion-v1.safetensors` as `champion-v1`, and the newest of them as `champion`.
        champion: `(options)`: who plays soundly under options that the newest champion was not
            trained on, the best first. The first that can play is then `champion`, or else the
            heuristic. Name shipped networks such as `champion-v1`, those of an id with the same
            state and observation as in `warriors_tactical/champion-v1`, `optimal`, `heuristic`, or
            a `master` that is a rule. A network may have `+autodraft`. Without this function,
            `champion` is always the newest network.
        master: The strongest way to use those, which plays as `master` where `optimal` cannot.
            Where a rule is stronger than any of them, it is a `Heuristic` or its `module:name`.
            It may also be a function from the options to either. A network that is shipped only
            for this is left out of the lists of opponents.
        drafting: `(states)`: flags for the states in which components are being picked. Balance
            studies make those moves at random, and search plays a draft to its end.
        mid_move: `(states)`: flags for the states in the middle of a move, such as a card that
            awaits its target. Lookahead plays these out before it values a position.
        reshuffle: Rule `(state, table)`, for a game that keeps decks in an order: shuffle again
            whatever order nobody knows. Luck adjustment needs it to see the luck of a draw.
        phases: `(states, actions)`: by name, flags for the moves that belong to each phase of the
            game. Reviews give the losses in each. A move counts for the first that flags it.

    Example:
        >>> cardclash.make("combat").setup.game.master
        'champion+search'
    """

    # The types of the first two belong to `agents`, which this layer may not import.
    heuristic: Any = None
    solver: Callable[[Any], Any] | str | None = None
    checkpoints: Path | str | None = None
    champion: Callable[[Any], Sequence[str]] | None = None
    master: Any = "champion+search"
    drafting: Callable[[Any], NDArray[np.bool_]] | None = None
    mid_move: Callable[[Any], NDArray[np.bool_]] | None = None
    reshuffle: Callable[[Any, Any], None] | None = None
    phases: Callable[[Any, Any], Mapping[str, NDArray[np.bool_]]] | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ForTraining:
    """The fields of a `Game` that make its networks learn better.

    Attributes:
        training: Training settings that suit this game better than the general defaults.
        wiring: `(where)`: how a network shares weights across cards. Without it only an MLP trains.
        value_wiring: The same for a value network, if it should read other numbers. It takes a
            kind of card with two piles to be one's own and the opponents'.

    Example:
        >>> cardclash.make("combat").setup.game.value_wiring is None
        True
    """

    training: Mapping[str, Any] = field(default_factory=dict)
    wiring: Callable[[Where], Wiring] | None = None
    value_wiring: Callable[[Where], Wiring] | None = None
