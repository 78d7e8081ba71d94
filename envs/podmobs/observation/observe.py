"""What a Podmobs player sees, and what they cannot."""

from functools import cache
from typing import Any

import numpy as np

from ...contract import Feature, Observation, rule
from ..card_table import support_of
from ..cards import MAX_ABILITIES, MAX_ITEMS, MAX_MOBS
from ..effects import FOR_GOOD, MAX_EXTRA_AP, MAX_HEALTH
from ..options import PodmobsOptions
from ..rules.deck import deal_abilities, draw_shuffled
from ..rules.mobs import attack_of, defence_of, health_left, matchup_of
from ..rules.support import card_in_play
from ..state import (
    ABILITIES,
    AP_PER_TURN,
    FIELD,
    LAST_ROUND,
    MOST_AP_GAINED,
    NO_CARD,
    NOBODY,
    SUPPORT,
    TEAM,
    Phase,
    Pile,
    State,
)
from ..table import Table, cards_of
from .features import (
    CARD_COLUMNS,
    ENDURANCE,
    MAX_HIT,
    MOB_COLUMNS,
    OFFERED_MOB_COLUMNS,
    SUPPORT_COLUMNS,
    Columns,
    MobColumn,
    SupportColumn,
    units,
)
from .matchups import observe_attacks, observe_offered_trades

CARD_WIDTH, OFFERED_MOB_WIDTH = len(CARD_COLUMNS), len(OFFERED_MOB_COLUMNS)
OFFER_SIZE = max(MAX_MOBS * OFFERED_MOB_WIDTH, MAX_ITEMS * CARD_WIDTH)
CARD_SCALE = 1 / np.array(units(CARD_COLUMNS), np.float32)
MOB_SCALE = 1 / np.array(units(OFFERED_MOB_COLUMNS), np.float32)


def rows(*shape: int, columns: Columns, doc: str, **more: Any) -> Feature:
    low, high, unit = zip(*columns.values(), strict=True)
    return Feature(*shape, len(columns), low=low, high=high, unit=unit, doc=doc, **more)


def _most_ap(options: PodmobsOptions) -> int:
    usual = max(options.ap_per_turn, options.opening_ap)
    return usual + MOST_AP_GAINED + MAX_EXTRA_AP * options.is_open


def _longest_shield(options: PodmobsOptions) -> list[int]:
    """By column of a mob."""
    longest = FOR_GOOD if options.is_open else 0
    return [longest if name == "shield_turns" else 0 for name in MOB_COLUMNS]


def observation_of(options: PodmobsOptions) -> type[Observation]:
    return plain_observation(options.players)


@cache
def plain_observation(sides: int) -> type[Observation]:
    pairs = (sides - 1, FIELD, FIELD)
    scaled = [*CARD_COLUMNS.values(), *OFFERED_MOB_COLUMNS.values()]

    class PodmobsObservation(Observation):
        phase = Feature(len(Phase), doc=f"One of: {', '.join(p.name.lower() for p in Phase)}")
        to_move = Feature(doc="1 if the decision is one's own")
        active = Feature(sides, doc="The side whose turn it is")
        seat = Feature(sides, doc="One's own place in the turn order")
        rounds = Feature(
            high=LAST_ROUND,
            reaches=lambda options: options.max_rounds,
            unit=16,
            doc="The round, or 0 before the battle",
        )
        ap = Feature(
            high=AP_PER_TURN + MOST_AP_GAINED, reaches=_most_ap, unit=2, doc="AP left in this turn"
        )
        may_draw_lucky = Feature(doc="1 while the Lucky Draw is still open")
        one_attack_per_mob = Feature(doc="The option")
        health = Feature(sides, high=TEAM * MAX_HEALTH, unit=64, doc="Each side's health in all")
        on_field = Feature(sides, high=FIELD, unit=2, doc="Mobs that each side has fielded")
        best_attack = Feature(
            sides,
            high=MAX_HIT,
            unit=2,
            doc="The greatest threat on each field, but for the stunned",
        )
        endurance = Feature(
            sides, high=TEAM * ENDURANCE.high, unit=16, doc="Each side's endurance in all"
        )
        held = Feature(sides, high=SUPPORT, unit=2, doc="Support cards in each hand")
        shuffled = Feature(sides, high=SUPPORT, unit=2, doc="Support cards never yet drawn")
        mobs = rows(
            sides,
            TEAM,
            columns=MOB_COLUMNS,
            reaches=_longest_shield,
            doc="Mobs by side and place; zeros if empty",
        )
        support = rows(
            sides,
            SUPPORT,
            columns=SUPPORT_COLUMNS,
            doc="Support cards by side and slot; zeros if unknown or used up",
        )
        matchup = Feature(
            *pairs,
            low=-1,
            doc="By opponent, target and own attacker: 1 with the advantage, −1 at a disadvantage",
        )
        damage_dealt = Feature(
            *pairs, high=MAX_HIT, unit=2, doc="For the same attacks, their expected damage"
        )
        damage_taken = Feature(
            *pairs, high=MAX_HIT, unit=2, doc="The same if the target attacked the own mob"
        )
        in_play = rows(columns=CARD_COLUMNS, doc="The card that awaits its caster or target")
        actor = Feature(FIELD, doc="The place of the active side's caster or attacker")
        struck = Feature(sides, FIELD, doc="The mob whose owner may roll in defence")
        hit = Feature(high=MAX_HIT, unit=4, doc="The damage that it faces")
        hit_matchup = Feature(low=-1, doc="1 if its attacker has the advantage, −1 if not")
        offer = Feature(
            OFFER_SIZE,
            low=min(column.low / column.unit for column in scaled),
            high=max(column.high / column.unit for column in scaled),
            doc=f"The cards left to choose, each column divided by its unit: {MAX_MOBS} × "
            f"{OFFERED_MOB_WIDTH} in the draft, {MAX_ITEMS} × {CARD_WIDTH} in the item picks",
        )

    return PodmobsObservation


@rule
def observe(state: State, table: Table, seat: int, out: Any) -> None:
    cards = cards_of(state, table)
    out.phase[state.phase] = out.seat[seat] = 1
    out.to_move = state.player == seat
    out.rounds, out.ap, out.may_draw_lucky = state.rounds, state.ap, state.may_draw_lucky
    out.one_attack_per_mob = table.one_attack_per_mob
    for side in range(len(out.seat)):
        owner = table.seat_at[seat, side]
        out.active[side] = owner == (state.active if state.rounds else state.player)
        out.health[side] = health_left(state, owner)
        out.held[side], out.shuffled[side] = state.held[owner], state.shuffled[owner]
        observe_mobs(state, table, owner, side, out)
        observe_support(state, table, owner, side, out)
        if state.phase == Phase.DEFENDING and owner == state.player:
            out.struck[side, state.struck], out.hit = 1, state.damage
            attacker = state.mobs[state.active, state.actor]
            struck = state.mobs[owner, state.struck]
            out.hit_matchup = table.lean[matchup_of(table, cards, attacker.card, struck.card)]
    observe_attacks(state, table, seat, out)
    if state.actor != NOBODY:
        out.actor[state.actor] = 1
    if state.slot != NOBODY:
        in_play = card_in_play(state, table)
        for column in range(CARD_WIDTH):
            out.in_play[column] = in_play.columns[column]
    if state.phase < Phase.FIELDING:
        observe_offer(state, table, seat, out)


@rule
def observe_offer(state: State, table: Table, seat: int, out: Any) -> None:
    cards = cards_of(state, table)
    if state.phase == Phase.DRAFTING:
        for card in range(cards.mob_count):
            if not state.drafted >> card & 1:
                mob, row = cards.mobs[card], card * OFFERED_MOB_WIDTH
                out.offer[row + mob.region] = 1
                out.offer[row + MobColumn.ATTACK] = mob.attack * MOB_SCALE[MobColumn.ATTACK]
                out.offer[row + MobColumn.DEFENCE] = mob.defence * MOB_SCALE[MobColumn.DEFENCE]
                out.offer[row + MobColumn.HEALTH] = mob.health * MOB_SCALE[MobColumn.HEALTH]
                out.offer[row + MobColumn.MANA] = mob.mana * MOB_SCALE[MobColumn.MANA]
                observe_offered_trades(state, table, seat, card, out)
        return
    for item in range(cards.item_count):
        if not state.picked >> item & 1:
            columns = support_of(cards, MAX_ABILITIES + item).columns
            for column in range(CARD_WIDTH):
                out.offer[item * CARD_WIDTH + column] = columns[column] * CARD_SCALE[column]


@rule
def observe_mobs(state: State, table: Table, owner: int, side: int, out: Any) -> None:
    cards = cards_of(state, table)
    places_filled = FIELD if state.rounds else 0
    if state.phase == Phase.FIELDING:
        places_filled = min(state.picks - FIELD * owner, FIELD)
    for place in range(TEAM):
        mob = state.mobs[owner, place]
        if mob.health == 0:
            continue
        out.on_field[side] += place < places_filled
        stats = cards.mobs[mob.card]
        out.mobs[side, place, stats.region] = 1
        out.mobs[side, place, MobColumn.ATTACK] = attack_of(cards, mob)
        out.mobs[side, place, MobColumn.DEFENCE] = defence_of(cards, mob)
        out.mobs[side, place, MobColumn.HEALTH] = mob.health
        out.mobs[side, place, MobColumn.MANA] = mob.mana
        out.mobs[side, place, MobColumn.FULL_HEALTH] = stats.health
        out.mobs[side, place, MobColumn.MANA_POOL] = stats.mana
        out.mobs[side, place, MobColumn.HAS_ATTACKED] = mob.has_attacked
        if place < FIELD:
            out.mobs[side, place, MobColumn.LUCKY_HEALTH] = mob.lucky_health
            out.mobs[side, place, MobColumn.SHIELD] = mob.shield
            out.mobs[side, place, MobColumn.SHIELD_TURNS] = mob.shield_turns
            out.mobs[side, place, MobColumn.ATTACK_CHANGE] = mob.attack_change
            out.mobs[side, place, MobColumn.ATTACK_TURNS] = mob.attack_turns
            out.mobs[side, place, MobColumn.DEFENCE_CHANGE] = mob.defence_change
            out.mobs[side, place, MobColumn.DEFENCE_TURNS] = mob.defence_turns
            out.mobs[side, place, MobColumn.STUN_TURNS] = mob.stun_turns


@rule
def is_shown(state: State, owner: int, side: int, slot: int) -> bool:
    """Whether a support card is known, and is not used up."""
    is_known = side == 0 or slot >= ABILITIES or state.played[owner, slot] != 0
    is_there = state.support[owner, slot] != NO_CARD and state.pile[owner, slot] != Pile.GONE
    return bool(is_known and is_there)


@rule
def observe_support(state: State, table: Table, owner: int, side: int, out: Any) -> None:
    for slot in range(SUPPORT):
        if not is_shown(state, owner, side, slot):
            continue
        card, pile = (
            support_of(cards_of(state, table), state.support[owner, slot]),
            state.pile[owner, slot],
        )
        followed = side == 0 or state.played[owner, slot] != 0
        for column in range(CARD_WIDTH):
            out.support[side, slot, column] = card.columns[column]
        out.support[side, slot, SupportColumn.AVAILABLE] = 1
        out.support[side, slot, SupportColumn.IN_HAND] = followed & (pile == Pile.HAND)
        out.support[side, slot, SupportColumn.PLAYED] = state.played[owner, slot]
    for position in range(state.under_count[owner]):
        out.support[side, state.under[owner, position], SupportColumn.UNDER_DECK] = position + 1


@rule
def redact(state: State, table: Table, seat: int) -> None:
    for owner in range(table.players):
        for slot in range(SUPPORT):
            if owner != seat and not state.played[owner, slot]:
                state.pile[owner, slot] = Pile.UNKNOWN
                if slot < ABILITIES:
                    state.support[owner, slot] = NO_CARD


@rule
def redeal(state: State, table: Table, seat: int) -> None:
    """No rule forces a card to be played, so any of those not yet played may be in the hand."""
    if state.phase == Phase.DRAFTING:
        return
    deal_abilities(state, table)
    for owner in range(table.players):
        has_deck = state.phase > Phase.FIELDING or (
            state.phase == Phase.FIELDING and owner < state.player
        )
        if owner == seat or not has_deck:
            continue
        unplayed = 0
        for slot in range(SUPPORT):
            if not state.played[owner, slot]:
                state.pile[owner, slot] = Pile.SHUFFLED
                unplayed += 1
        for count in range(unplayed, state.shuffled[owner], -1):
            draw_shuffled(state, owner, count)
