"""The fields of a written position of Podmobs."""

from typing import Annotated, Literal

from pydantic import Field

from ...contract import Part, Position
from ...contract.position import Name, Seat
from ..cards import MAX_ABILITIES, MAX_ITEMS
from ..effects import MAX_EXTRA_AP, MAX_HEALTH, MAX_STAT, MAX_TURNS
from ..generator.sets import LAST_SEED
from ..observation.features import MAX_HIT
from ..options import MOST_AP, MOST_ROUNDS
from ..state import ABILITIES, FIELD, ITEMS, MOST_AP_GAINED, SEATS, SUPPORT, TEAM

Place = Annotated[int, Field(ge=0, lt=FIELD)]


class Timed(Part):
    """Something that lasts for some of the owner's turns."""

    amount: int = Field(ge=-MAX_STAT, le=MAX_HEALTH)
    turns: Annotated[int, Field(ge=1, le=MAX_TURNS)] | None
    """How many more of its owner's turns end before it does. Null for a shield or poison that
    lasts for good."""


class Mob(Part):
    """A mob that stands. Only one on the field has effects, but for the gains."""

    name: Name
    health: int = Field(ge=1, le=MAX_HEALTH)
    mana: int = Field(ge=0, le=MAX_STAT)
    has_attacked: bool = False
    """Whether it has attacked in the present turn."""
    lucky_health: int = Field(default=0, ge=0, le=3)
    """Temporary health from a Lucky Draw."""
    shield: Timed | None = None
    """Temporary health from a card."""
    attack_change: Timed | None = None
    defence_change: Timed | None = None
    stun_turns: int = Field(default=0, ge=0, le=MAX_TURNS)
    poison: Timed | None = None
    attack_gain: int = Field(default=0, ge=-MAX_STAT, le=MAX_STAT)
    """The sum of the changes for good."""
    defence_gain: int = Field(default=0, ge=-MAX_STAT, le=MAX_STAT)


class Support(Part):
    """An ability or an item."""

    name: Name
    where: Literal["deck", "hand", "under_deck", "in_play", "used", "unknown"]
    """`deck` is the shuffled part. `unknown` is for an opponent's item that is not yet used, and
    for all cards until their owner has fielded three mobs."""
    depth: Annotated[int, Field(ge=1, le=ABILITIES)] | None = None
    """Only under the deck: 1 for the ability that comes back first."""
    came_back: bool = False
    """Only in the hand: whether everyone knows of it, as it was played before or drawn
    face up."""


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
    fallen: list[Name] = Field(default=[], max_length=TEAM)
    """The fallen mobs. Only sets that need `podmobs_open` need them."""
    next_ap: int = Field(default=0, ge=-MAX_EXTRA_AP, le=MAX_EXTRA_AP)
    """The AP that the player's next turn gains."""


class Hit(Part):
    """A hit that waits for the defender's choice."""

    attacker: Place
    """The place of the attacking mob."""
    seat: Seat
    """The defender."""
    target: Place
    """The place of the mob that is hit."""
    damage: int = Field(ge=1, le=MAX_HIT)


class TurnSoFar(Part):
    """The turn that is under way."""

    round: int = Field(ge=1, le=MOST_ROUNDS)
    seat: Seat
    """Whose turn it is."""
    ap: int = Field(ge=0, le=MOST_AP + MAX_EXTRA_AP + MOST_AP_GAINED)
    """The action points that are left, after paying for any move that is under way."""
    may_draw_lucky: bool
    """Whether the Lucky Draw is still open."""
    caster: Place | None = None
    """The place of the mob that has paid for the ability in play."""
    enemy: Name | None = None
    """The enemy that was picked for the card in play, if its ally is still to be picked."""
    ap_gained: int = Field(default=0, ge=0, le=MOST_AP_GAINED)
    """The AP that effects have given in this turn."""
    hit: Hit | None = None
    lucky_roll: Literal[2, 5, 6] | None = None
    """The roll of a Lucky Draw that waits for its target."""


class Written(Position):
    turn: TurnSoFar | None
    """Null until the battle begins."""
    players: list[Player] = Field(min_length=2, max_length=SEATS)
    """By seat."""
    discarded: list[Name] = Field(default=[], max_length=MAX_ABILITIES + MAX_ITEMS)
    """The support cards that gave way to those that nobody took."""
    card_seed: Annotated[int, Field(ge=0, le=LAST_SEED)] | None = None
    """Only with the option `card_seeds`: the seed of this game's set."""
