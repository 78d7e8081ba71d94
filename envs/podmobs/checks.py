"""What must hold in every state of Podmobs, and who had which card at the end."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Components, has_lost, is_over, rule
from .cards import MAX_ABILITIES, MAX_ITEMS
from .effects import MAX_STAT, Region
from .generator.sets import drawn_cards
from .options import PodmobsOptions
from .rules.mobs import health_left
from .state import ABILITIES, FIELD, NO_CARD, TEAM, DrawingState, Phase, Pile, State
from .table import Table, cards_of


def cards(state: State, table: Table) -> Counter[Any]:
    drafting, counts = state.phase == Phase.DRAFTING, cards_of(state, table)
    teams = list(state.mobs)[: table.players * TEAM]
    mobs = [mob.card for mob in teams if mob.health or not drafting]
    mobs += [card for card in range(counts.mob_count) if not state.drafted >> card & 1]
    support = [card for slots in state.support for card in slots if card != NO_CARD]
    support += [card for card in range(MAX_ABILITIES + MAX_ITEMS) if state.discarded >> card & 1]
    items = (
        MAX_ABILITIES + item for item in range(counts.item_count) if not state.picked >> item & 1
    )
    support += [card for card in (*range(counts.ability_count), *items) if card not in support]
    return Counter(("mob", card) for card in mobs) + Counter(("support", card) for card in support)


def audit(state: State, table: Table) -> Iterator[str]:
    if isinstance(state, DrawingState):
        its_seeds = drawn_cards(state.drawn.seed, table.draws_all_effects)
        if state.drawn.to_array() != its_seeds.to_array():
            yield "the cards are not those that their seed gives"
    for seat in range(table.players):
        yield from _audit_support(state, table, seat)
        for place in range(TEAM):
            mob = state.mobs[seat, place]
            stats = cards_of(state, table).mobs[mob.card]
            if not (0 <= mob.health <= stats.health and 0 <= mob.mana <= stats.mana):
                yield "a mob's health or mana is out of range"
            for stat, gain in ((stats.attack, mob.attack_gain), (stats.defence, mob.defence_gain)):
                if not 0 <= stat + gain <= MAX_STAT or (gain and not mob.health):
                    yield "a change for good is out of range, or outlasts its mob"
            timers = (mob.shield_turns, mob.attack_turns, mob.defence_turns, mob.poison_turns)
            amounts = (mob.shield, mob.attack_change, mob.defence_change, mob.poison)
            if list(map(bool, timers)) != list(map(bool, amounts)):
                yield "an effect and its timer disagree"
            affected = any((*timers, mob.stun_turns, mob.lucky_health))
            if affected and (place >= FIELD or not mob.health):
                yield "an effect outlasts a mob's time on the field"
        in_battle = state.rounds and not is_over(state)
        if in_battle and has_lost(state, seat) != (health_left(state, seat) == 0):
            yield "a player is out with mobs, or in without any"
    if state.phase == Phase.ACTING and state.ap < 1 and not is_over(state):
        yield "a turn goes on without AP"


def _audit_support(state: State, table: Table, seat: int) -> Iterator[str]:
    piles = state.pile[seat].tolist()
    if (piles.count(Pile.HAND), piles.count(Pile.SHUFFLED)) != (
        state.held[seat],
        state.shuffled[seat],
    ):
        yield "a hand or a deck is not of the size that everyone sees"
    under = sorted(state.under[seat].tolist()[: state.under_count[seat]])
    if under != [slot for slot, pile in enumerate(piles) if pile == Pile.UNDER_DECK]:
        yield "the cards under a deck are not those that were put there"
    for slot, pile in enumerate(piles):
        played = state.played[seat, slot]
        if pile > Pile.HAND if not played else pile < Pile.HAND:
            yield "a card is somewhere that it cannot have got to"
        if played and pile == Pile.HAND and state.shuffled[seat] and not table.lucky_leftovers:
            yield "an ability came back before the cards above it"
        if state.phase != Phase.DRAFTING and slot < ABILITIES and state.support[seat, slot] < 0:
            yield "an ability is missing"


@rule
def drafting(states: Any) -> Any:
    """Of many states in NumPy, or of one in compiled code."""
    return states["phase"] < Phase.FIELDING


def mid_move(states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.asarray(states["phase"] > Phase.ACTING)


def half_made(states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.isin(states["phase"], (Phase.CHOOSING_CASTER, Phase.CHOOSING_TARGET))


def components(states: NDArray[np.void], options: PodmobsOptions) -> Components:
    seats = slice(options.players)
    mobs, support = states["mobs"][:, seats], states["support"][:, seats]
    # A game that was cut short in the draft has places that no mob ever took.
    drafted = (mobs["health"] > 0) | (states["phase"] != Phase.DRAFTING)[:, None, None]
    teams = np.where(drafted, mobs["card"].astype(int), NO_CARD)

    regions = [region.name.title() for region in Region]
    if options.card_seeds:  # No card is in more than a few games.
        homes = np.take_along_axis(states["drawn"]["mobs"]["region"][:, None], teams, axis=2)
        has_region = ((homes[..., None] == np.arange(len(Region))) & drafted[..., None]).any(axis=2)
        nothing: Any = [], has_region[..., :0]
        return {"mob": nothing, "region": (regions, has_region), "item": nothing}

    def had(held: Any, named: Any, first: int = 0) -> tuple[list[str], NDArray[np.bool_]]:
        """Any copy counts."""
        copied = np.arange(len(named)).repeat([card.copies for card in named])
        copies = (held[..., None] == first + np.arange(len(copied))).any(axis=2)
        flags = np.logical_or.reduceat(copies, np.unique(copied, return_index=True)[1], axis=2)
        return [card.name for card in named], flags

    card_set = options.written_cards
    by_mob = had(teams, card_set.mobs)
    homes = np.array([[mob.region.title() == each for each in regions] for mob in card_set.mobs])
    return {
        "mob": by_mob,
        "region": (regions, by_mob[1] @ homes),
        "ability": had(support, card_set.abilities),
        "item": had(support, card_set.items, MAX_ABILITIES),
    }


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    phase = states["phase"]
    return {
        "draft": phase < Phase.FIELDING,
        "fielding": phase == Phase.FIELDING,
        "turn": phase == Phase.ACTING,
        "defence": phase == Phase.DEFENDING,
        "caster and target": phase > Phase.ACTING,
    }
