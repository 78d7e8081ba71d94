"""The bodies of requests and replies, which the OpenAPI page shows."""

from typing import Annotated, Any

from pydantic import (
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from ...envs.contract.scene import Scene
from ...envs.contract.state import MAX_PLAYERS
from ...envs.engine.rendering import Sentence
from ...envs.engine.seeds import SEED_MASK
from ..beats import Beat
from ..record import Conclusion

Name = Annotated[str, Field(max_length=200)]


def _either_kind(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Pydantic would speak only of the first kind that it tried."""
    try:
        return validate(given)
    except ValidationError:
        raise ValueError("an action is a name or a whole number") from None


Action = Annotated[Name | StrictInt, WrapValidator(_either_kind)]
Seed = Annotated[int, Field(ge=0, le=SEED_MASK)]
STORY = "Include the log from this line on as a table would play it out"
HAND = ["Strike", "Strike", "Block", "Dodge", "Run"]
POSITION: Any = {
    "format_version": 1,
    "seat": 1,
    "round": 1,
    "hits": [0, 0],
    "hand": HAND,
    "moves": ["strike"],
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Refusal(Body):
    detail: str


class NumberInfo(Body):
    least: int
    most: int
    may_be_empty: bool
    """Whether it may be null, as a limit that does not apply is."""


class OptionInfo(Body):
    name: str
    value: bool | int | str | None
    choices: list[bool | int | str]
    number: NumberInfo | None = None
    """In place of the choices, for a whole number that has too many."""
    description: str


class FileOptionInfo(Body):
    name: str
    label: str
    usual: str
    """What is played with if none is given."""
    per_seat: bool
    deals: bool
    """Whether one seat's may be null while the other's is given."""
    presets: list[str]
    """Names that may stand in place of a file."""
    given: Any
    """The value that the server began with, if any."""


class GameInfo(Body):
    name: str
    id: str
    title: str
    colour: str
    """Of the game's tile, for CSS."""
    emblem: str
    """The name of the picture on that tile."""
    pays_amounts: bool
    """Whether rewards are amounts, such as chips, and not just wins and losses."""
    rolls_for_seats: bool
    reviews: bool
    """Whether it has a champion or a solver, which a review needs."""
    summary: str
    players: int
    how_to_play: list[str]
    actions: list[str]
    """The name of each action id."""
    agents: list[str]
    opponents: dict[str, str]
    """The same, the gentle ones first, each with a sentence. `skill` stands for `skill@N`."""
    preferred_agent: str
    options: list[OptionInfo]
    """The switches, choices and whole numbers."""
    file_options: list[FileOptionInfo]


class Catalogue(Body):
    games: list[GameInfo]
    featured: str | None
    shared_origin: str | None
    """Where others reach the server, if the request named it as only this machine can."""


class ProposedSetup(Body):
    game: Name
    options: dict[str, Any] = {}
    files: dict[Name, Base64Bytes] = {}
    """By name, the files that the options name, in Base64."""
    players: list[Name] = Field(default=[], max_length=MAX_PLAYERS)


class CheckedSetup(Body):
    options: dict[str, Any]
    """With the files' cards in place of their names, as a new game takes them."""
    players: int
    how_to_play: list[str]
    notes: list[str]
    """What was skipped or assumed in the files."""
    unavailable: dict[str, str]
    """Those of the players that cannot play with these options, and why."""
    opponents: list[str]
    """Those of the catalogue's that can."""


class NewGame(Body):
    # With this seed, the example of a move is legal.
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"game": "combat", "players": ["human", "champion"], "seed": 2}]
        }
    )

    game: Name
    players: list[Name] = Field(max_length=MAX_PLAYERS)
    """By seat: `human`, an agent from the catalogue, or a version such as `champion-v0`."""
    options: dict[str, Any] = {}
    """The game's options. Cards and decks are given themselves, never as files. A seat's team or
    deck may be null, and is then dealt."""
    seed: Seed | None = None
    """Whoever knows it can work out every hidden card. Without it, the seed is secret."""
    paced: bool = False
    """Agents then move only on `advance`, as they always do in a game without people."""
    invited: list[StrictInt] = Field(default=[], max_length=MAX_PLAYERS)
    """The places in `players` of people who get an invitation, and only then a token."""
    roll_for_seats: bool = False
    """Dice then decide who sits where, and `players` only says who plays."""
    take_backs: bool = False
    """A half-made move then stays private to its seat, which may take it back."""


class Opened(Body):
    id: str
    tokens: list[str | None]
    """By seat. Agents' seats have one only in a game without people, for watching."""
    invitations: list[str | None]
    """By seat."""


class Join(Body):
    invitation: Name


class Joined(Body):
    seat: int
    token: str


class Rematch(Body):
    id: str
    seats: list[int]
    """By seat of the old game, that player's new one. Tokens and invitations stay good."""


class Presence(Body):
    present: bool = True


class Away(Body):
    away: list[int]
    """The seats of people who have joined, but have not lately said that they are present."""
    rematch: Rematch | None


class TakeBack(Body):
    move_number: StrictInt


class Play(Body):
    action: Action = Field(examples=["strike"])
    """A name or an id."""
    move_number: StrictInt = Field(examples=[0])
    """As last read. A repeated or stale move is refused."""


class Wanted(BaseModel):
    view: bool = Field(default=True, description="Include the seat's view")
    table: bool = Field(default=False, description="Include the cards to draw and click")
    log_from: int | None = Field(
        default=None, ge=0, le=10**9, description="Include the log from this line on"
    )
    story_from: int | None = Field(default=None, ge=0, le=10**9, description=STORY)


class Story(Body):
    """In its sentences a number stands for a seat."""

    beats: list[Beat]
    standing: Sentence
    how_to_play: list[str] | None
    """Only from line 0."""


class Standing(Body):
    game: str
    players: list[str]
    to_move: int | None
    standing: str
    """Who is to move or how the game ended, in words."""
    ending: Conclusion | None
    gave_up: list[Conclusion]
    """Who has conceded or forfeited, whether or not that ended the game."""
    rewards: list[float]
    """By seat: 0 until it leaves the game."""
    log: list[str] | None = None
    log_length: int
    table: Scene | None = None
    story: Story | None = None


class SeatPosition(Standing):
    seat: int
    move_number: int
    """The moves that this seat has made or taken back."""
    may_take_back: bool
    awaited: list[int]
    """The seats of invited people who have not come yet."""
    seat_rolls: list[list[int]]
    """By seat, the dice that won it, if the seats were rolled for."""
    agent_to_move: bool
    """Whether `advance` would do something."""
    out: bool
    legal_actions: list[str]
    openly_forced: bool | None
    """With `table`: whether the seat has one move, and the other people can tell that it has."""
    rematch: Rematch | None
    view: dict[str, Any] | None = None
    """As `View.to_json` gives it."""


class ReplayPosition(Standing):
    step: int
    last_step: int


class PostedView(Body):
    """A `position`, or a whole view as `View.to_json` and the server's games give it."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"game": "combat", "position": POSITION}]}
    )

    format_version: int = Field(default=1, ge=1, le=1)
    game: Name
    options: dict[str, Any] = {}
    position: dict[str, Any] | None = None
    """What the seat knows, in its game's format."""
    seat: int = Field(default=0, ge=0, lt=MAX_PLAYERS)
    """Whose view it is."""
    state: dict[str, Any] | None = None
    """A view's `state`, with every field."""
    observation: dict[str, Any] | None = None
    """A view has this too. It is worked out again from the `state`."""
    phase: Name | None = None
    """A WebAssembly package's view has this too. It is not read."""
    cards: list[dict[str, Any]] | None = None
    """Nor is this."""
    legal_actions: list[Action] = Field(default=[], max_length=10_000)
    """If it is given, the move is one of these."""


class Advice(Body):
    action: str
    action_id: int
    probabilities: dict[str, float]
    """For each legal action. An agent that cannot say gives its own move 1."""
    words: str
    """The move as the game would say it."""
    cards: list[str]
    """The names of the cards in the move, such as an attacker and then its target."""
    win_chance: float | None
    """The seat's chance of winning, by the game's solver or its champion's value network."""
    expected_return: float | None
    """The same as a payoff. A game that pays amounts has only this."""
    ratings: dict[str, float] | None = None
    """From a judge: the chance of winning, or the return, after each move. The best is first."""
