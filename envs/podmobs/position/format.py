"""The fields of a written position of Podmobs."""

from typing import Annotated, Literal

from pydantic import Field

from ...contract import Part, Position
from ...contract.position import Name, Seat
from ..cards import MAX_HEALTH, MAX_STAT, MAX_TURNS
from ..observation.features import MAX_HIT
from ..observation.observe import MAX_AP
from ..state import (
    ABILITIES,
    FIELD,
    ITEMS,
    LAST_ROUND,
    SEATS,
    SUPPORT,
    TEAM,
)

Place = Annotated[int, Field(ge=0, lt=FIELD)]


class Effect(Part):
    """Something that lasts for some of the owner's turns."""

    amount: int = Field(ge=-MAX_STAT, le=MAX_HEALTH)
    turns: int = Field(ge=1, le=MAX_TURNS)
    """How many more of its owner's turns end before it does."""


class Mob(Part):
    """A mob that stands. Only one on the field has effects."""

    name: Name
    health: int = Field(ge=1, le=MAX_HEALTH)
    mana: int = Field(ge=0, le=MAX_STAT)
    has_attacked: bool = False
    """Whether it has attacked in the present turn."""
    lucky_health: int = Field(default=0, ge=0, le=3)
    """Temporary health from a Lucky Draw."""
    shield: Effect | None = None
    """Temporary health from a card."""
    attack_change: Effect | None = None
    defence_change: Effect | None = None
    stun_turns: int = Field(default=0, ge=0, le=MAX_TURNS)


class Support(Part):
    """An ability or an item."""

    name: Name
    where: Literal["deck", "hand", "under_deck", "in_play", "used", "unknown"]
    """`deck` is the shuffled part. `unknown` is for an opponent's item that is not yet used, and
    for all cards until their owner has fielded three mobs."""
    depth: Annotated[int, Field(ge=1, le=ABILITIES)] | None = None
    """Only under the deck: 1 for the ability that comes back first."""
    came_back: bool = False
    """Only in the hand: whether this ability was played before, so that everyone knows of it."""


class Player(Part):
    """One player's side."""

    field: list[Mob | None] = Field(max_length=FIELD)
    """By place. In the battle an empty place is null."""
    reserve: list[Mob | None] = Field(max_length=TEAM)
    """By place. Before the battle it has all the mobs that are not yet fielded."""
    abilities: list[Support | None] = Field(max_length=ABILITIES)
    """Three, for `play_0` to `play_2`, or none in the draft. An opponent's is null until played."""
    items: list[Support] = Field(max_length=ITEMS)
    """In the order picked, for `play_3` and `play_4`."""
    cards_in_hand: Annotated[int, Field(ge=0, le=SUPPORT)] | None = None
    """Only for an opponent who has fielded three mobs: how many cards they hold."""


class Hit(Part):
    """A hit that waits for the defender's choice."""

    attacker: Place
    """The place of the attacking mob."""
    seat: Seat
    """The defender."""
    target: Place
    """The place of the mob that is hit."""
    damage: int = Field(ge=1, le=MAX_HIT)


class Turn(Part):
    """The turn that is under way."""

    round: int = Field(ge=1, le=LAST_ROUND)
    seat: Seat
    """Whose turn it is."""
    ap: int = Field(ge=0, le=MAX_AP)
    """The action points that are left, after paying for any move that is under way."""
    may_draw_lucky: bool
    """Whether the Lucky Draw is still open."""
    caster: Place | None = None
    """The place of the mob that has paid for the ability in play."""
    hit: Hit | None = None
    lucky_roll: Literal[2, 5, 6] | None = None
    """The roll of a Lucky Draw that waits for its target."""


class Written(Position):
    turn: Turn | None
    """Null until the battle begins."""
    players: list[Player] = Field(min_length=2, max_length=SEATS)
    """By seat."""
