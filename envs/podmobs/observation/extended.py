"""What `podmobs_open` sees besides. All of it is 0 with plain cards and the usual rules."""

from functools import cache
from typing import Any

import numpy as np

from ...contract import Cells, Feature, Observation, rule
from ..card_table import EffectRow, MobRow, SupportRow, support_of
from ..cards import MAX_ABILITIES, MAX_ITEMS, MAX_MOBS
from ..effects import MAX_EXTRA_AP, MAX_MOB_SENTENCES, Verb
from ..options import PodmobsOptions
from ..rules.mobs import next_to_revive
from ..rules.support import card_in_play
from ..state import FIELD, MOST_AP_GAINED, NO_CARD, NOBODY, SUPPORT, TEAM, Phase, State
from ..table import Table, cards_of
from ..worth import mean_amount
from .features import (
    HOUSE_RULES,
    LASTING_COLUMNS,
    MOB_EFFECT_COLUMNS,
    MOB_GIST,
    REVIVED_COLUMNS,
    SUPPORT_EFFECT_COLUMNS,
    SUPPORT_GIST,
    GistColumn,
    LastingColumn,
    RevivedColumn,
    SupportColumn,
    units,
)
from .observe import observe as observe_plainly
from .observe import plain_observation, rows

MOB_WIDTH, CARD_WIDTH = len(MOB_EFFECT_COLUMNS), len(SUPPORT_EFFECT_COLUMNS)
MOB_GIST_WIDTH, CARD_GIST_WIDTH = len(MOB_GIST), len(SUPPORT_GIST)
MOB_SCALE = 1 / np.array(units(MOB_EFFECT_COLUMNS), np.float32)
CARD_SCALE = 1 / np.array(units(SUPPORT_EFFECT_COLUMNS), np.float32)


def observation_of(options: PodmobsOptions) -> type[Observation]:
    return _observation(options.players)


@cache
def _observation(sides: int) -> type[Observation]:
    base: Any = plain_observation(sides)
    offered = [*MOB_EFFECT_COLUMNS.values(), *SUPPORT_EFFECT_COLUMNS.values()]

    class OpenObservation(base):  # type: ignore[misc]
        house_rules = rows(columns=HOUSE_RULES, doc="Each house rule, less its default")
        ap_gained = Feature(high=MOST_AP_GAINED, unit=8, doc="AP that effects gave in this turn")
        next_ap = Feature(
            sides, low=-MAX_EXTRA_AP, high=MAX_EXTRA_AP, doc="AP that each side's next turn gains"
        )
        aimed = Feature(sides, FIELD, doc="The enemy that was picked, while the ally is not yet")
        next_revived = rows(
            sides, columns=REVIVED_COLUMNS, doc="The mob that each side would revive, if any"
        )
        lasting = rows(sides, TEAM, columns=LASTING_COLUMNS, doc="Poison, and changes for good")
        mob_effects = rows(sides, TEAM, columns=MOB_EFFECT_COLUMNS, doc="The effects of `mobs`")
        support_effects = rows(
            sides,
            SUPPORT,
            columns=SUPPORT_EFFECT_COLUMNS,
            doc="Those of `support` that its columns do not say exactly",
        )
        in_play_effects = rows(columns=SUPPORT_EFFECT_COLUMNS, doc="The same for `in_play`")
        offered_effects = Feature(
            max(MAX_MOBS * MOB_WIDTH, MAX_ITEMS * CARD_WIDTH),
            low=min(column.low / column.unit for column in offered),
            high=max(column.high / column.unit for column in offered),
            doc=f"The same for `offer`, and like it divided by the units: {MAX_MOBS} × {MOB_WIDTH} "
            f"in the draft, {MAX_ITEMS} × {CARD_WIDTH} in the item picks",
        )

    return OpenObservation


@rule
def observe(state: State, table: Table, seat: int, out: Any) -> None:
    observe_plainly(state, table, seat, out)
    for column in range(len(out.house_rules)):
        out.house_rules[column] = table.house_rules[column]
    cards = cards_of(state, table)
    if cards.is_plain:
        return
    out.ap_gained = state.ap_gained
    for side in range(len(out.seat)):
        observe_side(state, table, table.seat_at[seat, side], side, out)
    if state.slot != NOBODY:
        describe_support(card_in_play(state, table), out.in_play_effects, 0)
    if state.phase < Phase.FIELDING:
        observe_offer(state, table, out.offered_effects)


@rule
def observe_offer(state: State, table: Table, out: Cells) -> None:
    cards = cards_of(state, table)
    if state.phase == Phase.DRAFTING:
        for mob in range(cards.mob_count):
            if cards.mobs[mob].effect_count and not state.drafted >> mob & 1:
                describe_mob(cards.mobs[mob], out, mob * MOB_WIDTH)
                for column in range(MOB_WIDTH):
                    out[mob * MOB_WIDTH + column] *= MOB_SCALE[column]
        return
    for item in range(cards.item_count):
        if not state.picked >> item & 1:
            describe_support(support_of(cards, MAX_ABILITIES + item), out, item * CARD_WIDTH)
            for column in range(CARD_WIDTH):
                out[item * CARD_WIDTH + column] *= CARD_SCALE[column]


@rule
def observe_side(state: State, table: Table, owner: int, side: int, out: Any) -> None:
    cards = cards_of(state, table)
    out.next_ap[side] = state.next_ap[owner]
    for place in range(TEAM):
        mob = state.mobs[owner, place]
        out.lasting[side, place, LastingColumn.POISON] = mob.poison
        out.lasting[side, place, LastingColumn.POISON_TURNS] = mob.poison_turns
        out.lasting[side, place, LastingColumn.ATTACK_GAIN] = mob.attack_gain
        out.lasting[side, place, LastingColumn.DEFENCE_GAIN] = mob.defence_gain
        if (mob.health > 0) & (cards.mobs[mob.card].effect_count > 0):
            describe_mob(cards.mobs[mob.card], out.mob_effects[side, place], 0)
        if mob.card == state.aimed - 1 and mob.health:
            out.aimed[side, place] = 1
    for slot in range(SUPPORT):
        if out.support[side, slot, SupportColumn.AVAILABLE]:
            card = support_of(cards, state.support[owner, slot])
            if not card.is_plain:
                describe_support(card, out.support_effects[side, slot], 0)
    fallen = next_to_revive(state, cards, owner, NO_CARD) if state.rounds else TEAM
    if fallen < TEAM:
        stats = cards.mobs[state.mobs[owner, fallen].card]
        out.next_revived[side, RevivedColumn.ATTACK] = stats.attack
        out.next_revived[side, RevivedColumn.DEFENCE] = stats.defence
        out.next_revived[side, RevivedColumn.FULL_HEALTH] = stats.health


@rule
def describe_mob(mob: MobRow, out: Cells, first: int) -> None:
    for trigger in range(MOB_GIST_WIDTH):
        out[first + trigger] = mob.tenths[trigger] * 0.1
    for number in range(MAX_MOB_SENTENCES):
        encode(mob.effects[number], out, first + MOB_GIST_WIDTH + 2 * number)


@rule
def describe_support(card: SupportRow, out: Cells, first: int) -> None:
    out[first + GistColumn.OTHER_WORTH], column = card.tenths * 0.1, first + CARD_GIST_WIDTH
    for number in range(card.effect_count):
        effect = card.effects[number]
        if not effect.in_columns:
            out[first + GistColumn.REVIVE] += mean_amount(effect) * (effect.verb == Verb.REVIVE)
            out[first + GistColumn.POISON] += mean_amount(effect) * (effect.verb == Verb.POISON)
            encode(effect, out, column)
            column += 2


@rule
def encode(effect: EffectRow, out: Cells, column: int) -> None:
    out[column] = 1000 * effect.verb + 100 * effect.trigger + 10 * effect.target + effect.region
    size = 10_000 * abs(effect.amount) + 100 * effect.turns + effect.sides
    out[column + 1] = size if effect.amount > 0 else -size
