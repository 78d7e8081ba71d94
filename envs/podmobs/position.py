"""A position of Podmobs, written down. `position_reading` turns it back into a state."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from ..contract import Part, Position
from ..contract.position import Name, Seat
from .cards import MAX_HEALTH, MAX_STAT, MAX_TURNS, CardSet
from .display.text import places_fielded
from .features import CARD_COLUMNS, MAX_HIT, OFFERED_MOB_COLUMNS, units
from .observation import MAX_AP
from .options import PodmobsOptions
from .position_reading import LUCKY_PHASES, PILES, Reading
from .state import (
    ABILITIES,
    FIELD,
    ITEMS,
    LAST_ROUND,
    NO_CARD,
    NOBODY,
    SEATS,
    SUPPORT,
    TEAM,
    Phase,
    Pile,
    State,
)
from .table import ADVANTAGE, ATTACK_BONUS, CHART, DISADVANTAGE, HALVES_TAKEN, MISS, NEUTRAL, Table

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


class PodmobsPosition(Position):
    """Before the battle, the phase and whose pick it is follow from the cards taken."""

    formulas = Path(__file__).with_name("formulas.toml")

    turn: Turn | None
    """Null until the battle begins."""
    players: list[Player] = Field(min_length=2, max_length=SEATS)
    """By seat."""

    @classmethod
    def of(cls, state: State, table: Table, options: PodmobsOptions, **common: Any) -> Self:
        owners, cards = range(options.players), options.card_set
        players = [_player(state, cards, owner, owner == common["seat"]) for owner in owners]
        return cls(turn=_turn(state) if state.rounds else None, players=players, **common)

    def fill(self, state: State, table: Table, options: PodmobsOptions) -> None:
        Reading(self, state, table, options).fill()

    @classmethod
    def constants(cls, table: Table, options: PodmobsOptions) -> dict[str, Any]:
        leans = DISADVANTAGE, NEUTRAL, ADVANTAGE
        return {
            "cards": asdict(options.card_set),
            "chart": {
                region.name.lower(): {
                    "advantage": good.name.lower(),
                    "disadvantage": bad.name.lower(),
                }
                for region, (good, bad) in CHART.items()
            },
            "attack_bonus": [
                [None if by == MISS else by for by in ATTACK_BONUS[at]] for at in leans
            ],
            "halves_taken": [HALVES_TAKEN[at] for at in leans],
            "offered_mob_units": units(OFFERED_MOB_COLUMNS),
            "card_units": units(CARD_COLUMNS),
        }


def _turn(state: State) -> Turn:
    hit = None
    if state.phase == Phase.DEFENDING:
        hit = Hit(attacker=state.actor, seat=state.player, target=state.struck, damage=state.damage)
    rolls: dict[int, Any] = {phase: roll for roll, phase in LUCKY_PHASES.items()}
    return Turn(
        round=state.rounds,
        seat=state.active,
        ap=state.ap,
        may_draw_lucky=bool(state.may_draw_lucky),
        caster=None if hit or state.actor == NOBODY else state.actor,
        hit=hit,
        lucky_roll=rolls.get(state.phase),
    )


def _player(state: State, cards: CardSet, owner: int, is_own: bool) -> Player:
    mobs, fielded = (
        [_mob(state.mobs[owner, at], cards) for at in range(TEAM)],
        places_fielded(state, owner),
    )
    support = [_support(state, cards, owner, slot) for slot in range(SUPPORT)]
    return Player(
        field=mobs[:fielded],
        reserve=[each for each in mobs[fielded:] if each or state.rounds],
        abilities=[] if state.phase == Phase.DRAFTING else support[:ABILITIES],
        items=list(filter(None, support[ABILITIES:])),
        cards_in_hand=state.held[owner] if fielded == FIELD and not is_own else None,
    )


def _mob(mob: Any, cards: CardSet) -> Mob | None:
    def effect(amount: int, turns: int) -> Effect | None:
        return Effect(amount=amount, turns=turns) if turns else None

    if not mob.health:
        return None
    return Mob(
        name=cards.mobs[mob.card].name,
        health=mob.health,
        mana=mob.mana,
        has_attacked=bool(mob.has_attacked),
        lucky_health=mob.lucky_health,
        shield=effect(mob.shield, mob.shield_turns),
        attack_change=effect(mob.attack_change, mob.attack_turns),
        defence_change=effect(mob.defence_change, mob.defence_turns),
        stun_turns=mob.stun_turns,
    )


def _support(state: State, cards: CardSet, owner: int, slot: int) -> Support | None:
    card, pile = state.support[owner, slot], state.pile[owner, slot]
    if card == NO_CARD:
        return None
    names: dict[int, Any] = {number: name for name, number in PILES.items()}
    return Support(
        name=cards.support(card).name,
        where=names[pile],
        depth=state.under[owner].tolist().index(slot) + 1 if pile == Pile.UNDER_DECK else None,
        came_back=pile == Pile.HAND and bool(state.played[owner, slot]),
    )
