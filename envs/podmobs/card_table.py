"""A card set as the rules read it."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from ..contract import Array, Bool, Int, Record, Records, rule
from .cards import (
    MAX_ABILITIES,
    MAX_ITEMS,
    MAX_MOBS,
    MOB_NUMBERS,
    SUPPORT_NUMBERS,
    CardSet,
    SupportCard,
)
from .effects import (
    ANY_REGION,
    FOR_GOOD,
    MAX_MOB_SENTENCES,
    MAX_SENTENCES,
    MAX_TURNS,
    TIMED,
    VERBS,
    Effect,
    Region,
    Target,
    Trigger,
    Verb,
)
from .language import effects_of
from .worth import USUAL_DAMAGE, mean_amount, rough_worth


class CardColumn(IntEnum):
    """The numbers in which the observation describes a support card."""

    ON_CASTER = 0
    ON_ALLIES = 1
    ON_ENEMIES = 2
    ON_ALL = 3
    COST = 4
    ROLL = 5
    DAMAGE = 6
    HEAL = 7
    MANA = 8
    SHIELD = 9
    ATTACK = 10
    DEFENCE = 11
    TURNS = 12
    STUN = 13
    AP = 14


COLUMNS = [column.name.lower() for column in CardColumn]
#: By verb. Poison counts as damage there, and the last two have no column.
COLUMN_OF = (0, *(COLUMNS.index(usage.column or "damage") for usage in VERBS.values()))
MOST_OF = (0, *(usage.most for usage in VERBS.values()))
MAX_EFFECTS = sum(bool(usage.column) for usage in VERBS.values()) + MAX_SENTENCES
#: The turns of a poison that count as its damage.
TELLING_TURNS = 3
#: The most cards of each kind in a generated set.
DRAWN_MOBS, DRAWN_ABILITIES, DRAWN_ITEMS = 26, 20, 12


class EffectRow(Record):
    """An `Effect`."""

    trigger = Int()
    verb = Int(np.uint8)
    amount = Int()
    sides = Int()
    target = Int()
    region = Int()
    turns = Int()
    #: Whether its card's `columns` say all of it.
    in_columns = Bool()


class MobRow(Record):
    # Indices are unsigned where they can be, which spares compiled code a check for negatives.
    region = Int(np.uint8)
    attack = Int()
    defence = Int()
    health = Int()
    mana = Int()
    effect_count = Int()
    #: By trigger: what its effects are roughly worth, in tenths of a point of health.
    tenths = Array(np.int16, len(Trigger) - 1)
    effects = Records(EffectRow, MAX_MOB_SENTENCES)


class SupportFacts(Record):
    cost = Int()
    roll = Int()
    effect_count = Int()
    # `summarise` works out the rest.
    needs_caster = Bool()
    needs_enemy = Bool()
    picks_ally = Bool()
    picks_enemy = Bool()
    #: Whether its columns say all of it.
    is_plain = Bool()
    #: The target of its first effect on a mob, which `columns` are about.
    aim = Int()
    columns = Array(np.int8, len(COLUMNS))
    #: The worth of the effects that `columns` leave out, but for a revival, as for a mob.
    tenths = Int(np.int16)


class SupportRow(SupportFacts):
    effects = Records(EffectRow, MAX_EFFECTS)


class DrawnSupportRow(SupportFacts):
    effects = Records(EffectRow, MAX_SENTENCES)


class SetFacts(Record):
    mob_count = Int()
    ability_count = Int()
    item_count = Int()
    #: Whether the columns say all that its cards do, so that `podmobs` can describe them.
    is_plain = Bool()


class CardTable(SetFacts):
    """Any set. Its items follow its abilities at once, so read those with `support_of`."""

    mobs = Records(MobRow, MAX_MOBS)
    support = Records(SupportRow, MAX_ABILITIES + MAX_ITEMS)


class DrawnCards(SetFacts):
    """A generated set. Rules read it as a `CardTable`, but it is small, as each game holds one."""

    seed = Int(np.int64)
    generator = Int(np.uint64)
    mobs = Records(MobRow, DRAWN_MOBS)
    support = Records(DrawnSupportRow, DRAWN_ABILITIES + DRAWN_ITEMS)


@rule
def support_of(cards: CardTable, card: int) -> SupportRow:
    """By the number that states and events give it."""
    return cards.support[
        card if card < MAX_ABILITIES else card - MAX_ABILITIES + cards.ability_count
    ]


@rule
def tenths_of(effect: EffectRow) -> int:
    return int(10 * rough_worth(effect, USUAL_DAMAGE))


@rule
def summarise_mob(mob: MobRow) -> None:
    for number in range(mob.effect_count):
        mob.tenths[mob.effects[number].trigger - Trigger.HIT] += tenths_of(mob.effects[number])


@rule
def summarise(card: SupportRow | DrawnSupportRow, is_ability: bool) -> None:
    """Work out what a card asks for, and its columns."""
    card.needs_caster, card.is_plain = is_ability, True
    card.columns[CardColumn.COST], card.columns[CardColumn.ROLL] = card.cost, card.roll
    for number in range(card.effect_count):
        effect = card.effects[number]
        card.needs_caster |= effect.target == Target.CASTER
        card.needs_enemy |= effect.target in (Target.ENEMY, Target.ENEMIES)
        card.picks_ally |= effect.target == Target.ALLY
        card.picks_enemy |= effect.target == Target.ENEMY
        is_first = effect.verb < Verb.AP and card.aim == Target.NONE
        if is_first:
            card.aim = effect.target
        is_own_ap = effect.verb == Verb.AP and effect.target == Target.NONE and effect.amount > 0
        is_on_aim = effect.verb < Verb.AP and effect.target == card.aim
        if is_own_ap or (is_on_aim and effect.region == ANY_REGION):
            is_usual = is_ability or effect.target != Target.CASTER
            # Columns deal their damage first.
            effect.in_columns = is_usual and (is_first or effect.verb != Verb.DEAL)
            effect.in_columns &= add_to_columns(card, effect)
        elif effect.verb != Verb.REVIVE:
            card.tenths += tenths_of(effect)
        card.is_plain &= effect.in_columns
    aim = card.aim
    card.columns[CardColumn.ON_CASTER] = aim == Target.CASTER
    card.columns[CardColumn.ON_ALLIES] = aim in (Target.ALLY, Target.ALLIES, Target.EVERYONE)
    card.columns[CardColumn.ON_ENEMIES] = aim in (Target.ENEMY, Target.ENEMIES, Target.EVERYONE)
    card.columns[CardColumn.ON_ALL] = aim >= Target.ALLIES


@rule
def add_to_columns(card: SupportFacts, effect: EffectRow) -> bool:
    """Returns whether they now say it exactly. If not, they say the nearest thing."""
    column, most = COLUMN_OF[effect.verb], MOST_OF[effect.verb]
    is_exact = not (effect.sides or card.columns[column])
    amount = int(mean_amount(effect))
    if effect.verb == Verb.POISON:
        amount, most, is_exact = (
            amount * min(effect.turns, TELLING_TURNS),
            MOST_OF[Verb.DEAL],
            False,
        )
    elif effect.verb in TIMED:
        if not card.columns[CardColumn.TURNS]:
            card.columns[CardColumn.TURNS] = min(effect.turns, MAX_TURNS)
        is_exact &= effect.turns != FOR_GOOD and effect.turns == card.columns[CardColumn.TURNS]
    card.columns[column] = min(max(card.columns[column] + amount, -most), most)
    return is_exact


def _fill_effects(row: MobRow | SupportRow, effects: tuple[Effect, ...]) -> None:
    row.effect_count = len(effects)
    for number, effect in enumerate(effects):
        stored = row.effects[number]
        for name, value in effect._asdict().items():
            if value:
                setattr(stored, name, value)


def effects_in(row: MobRow | SupportRow) -> list[Effect]:
    return [
        Effect(
            Verb(each.verb),
            each.amount,
            Target(each.target),
            each.turns,
            each.sides,
            each.region,
            Trigger(each.trigger),
        )
        for each in list(row.effects)[: row.effect_count]
    ]


@lru_cache(maxsize=1024)
def support_row(card: SupportCard, is_ability: bool) -> SupportRow:
    row = SupportRow.blank()
    row.cost, row.roll = card.cost, card.roll
    _fill_effects(row, effects_of(card))
    summarise(row, is_ability)
    return row


def as_columns(row: SupportRow, name: str) -> SupportCard:
    """The card that a row's columns describe."""
    numbers = {key: row.columns[COLUMNS.index(key)] for key in SUPPORT_NUMBERS}
    return SupportCard(name, Target(row.aim).name.lower(), **numbers)


def beyond_columns(cards: CardSet) -> list[str]:
    """The names of the cards that do what columns cannot say."""
    support = (
        card
        for kind in (cards.abilities, cards.items)
        for card in kind
        if card.effects and not support_row(card, kind is cards.abilities).is_plain
    )
    return [mob.name for mob in cards.mobs if mob.effects] + [card.name for card in support]


def fill_cards(table: CardTable, cards: CardSet) -> None:
    """`cards` has a card for each copy."""
    table.mob_count, table.item_count = len(cards.mobs), len(cards.items)
    table.ability_count, table.is_plain = len(cards.abilities), not beyond_columns(cards)
    for number, mob in enumerate(cards.mobs):
        row = table.mobs[number]
        row.region = Region[mob.region.upper()]
        for name in MOB_NUMBERS:
            setattr(row, name, getattr(mob, name))
        _fill_effects(row, effects_of(mob))
        summarise_mob(row)
    for number, card in enumerate((*cards.abilities, *cards.items)):
        table.support[number] = support_row(card, number < len(cards.abilities))
