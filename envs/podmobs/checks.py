"""What must hold in every state of Podmobs, and who had which card at the end."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Components, has_lost, is_over
from .cards import MAX_ABILITIES, Region
from .mobs import health_left
from .options import PodmobsOptions
from .state import ABILITIES, FIELD, NO_CARD, TEAM, Phase, Pile, State
from .table import Table


def cards(state: State, table: Table) -> Counter[Any]:
    drafting = state.phase == Phase.DRAFTING
    teams = list(state.mobs)[: table.players * TEAM]
    mobs = [mob.card for mob in teams if mob.health or not drafting]
    mobs += [card for card in range(table.mob_count) if not state.drafted >> card & 1]
    support = [card for slots in state.support for card in slots if card != NO_CARD]
    support += [card for card in range(table.ability_count) if card not in support]
    support += [MAX_ABILITIES + i for i in range(table.item_count) if not state.picked >> i & 1]
    return Counter(("mob", card) for card in mobs) + Counter(("support", card) for card in support)


def audit(state: State, table: Table) -> Iterator[str]:
    for seat in range(table.players):
        yield from _audit_support(state, seat)
        for place in range(TEAM):
            mob = state.mobs[seat, place]
            stats = table.mobs[mob.card]
            if not (0 <= mob.health <= stats.health and 0 <= mob.mana <= stats.mana):
                yield "a mob's health or mana is out of range"
            timers = (mob.shield_turns, mob.attack_turns, mob.defence_turns)
            amounts = (mob.shield, mob.attack_change, mob.defence_change)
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


def _audit_support(state: State, seat: int) -> Iterator[str]:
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
        if played and pile == Pile.HAND and state.shuffled[seat]:
            yield "an ability came back before the cards above it"
        if state.phase != Phase.DRAFTING and slot < ABILITIES and state.support[seat, slot] < 0:
            yield "an ability is missing"


def drafting(states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.asarray(states["phase"] < Phase.FIELDING)


def mid_move(states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.asarray(states["phase"] > Phase.ACTING)


def half_made(states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.isin(states["phase"], (Phase.CHOOSING_CASTER, Phase.CHOOSING_TARGET))


def components(states: NDArray[np.void], options: PodmobsOptions) -> Components:
    card_set, seats = options.card_set, slice(options.players)
    mobs, support = states["mobs"][:, seats], states["support"][:, seats]
    # A game that was cut short in the draft has places that no mob ever took.
    drafted = (mobs["health"] > 0) | (states["phase"] != Phase.DRAFTING)[:, None, None]
    teams = np.where(drafted, mobs["card"].astype(int), NO_CARD)

    def had(held: Any, named: Any, first: int = 0) -> tuple[list[str], NDArray[np.bool_]]:
        numbers = first + np.arange(len(named))
        return [card.name for card in named], (held[..., None] == numbers).any(axis=2)

    by_mob = had(teams, card_set.mobs)
    regions = [region.name.lower() for region in Region]
    homes = np.array([[mob.region == region for region in regions] for mob in card_set.mobs])
    return {
        "mob": by_mob,
        "region": ([region.title() for region in regions], by_mob[1] @ homes),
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
