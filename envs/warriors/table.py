"""The table that the rules read: the options, and what every line-up can be expected to score."""

from functools import cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Array, Bool, GameTable, Int
from .cards import DIE_FACES, NUMBERS, SHAPE_SHIFTER, SUITS, WHOLE_SUIT, has_caster, total_score
from .options import RiggedWarriorsOptions, WarriorsOptions
from .state import BRONZE, NOBODY, SILVER, TieBreak

LINE_UPS = (NUMBERS,) * SUITS
HOLDERS = {"nobody": NOBODY, "silver": SILVER, "bronze": BRONZE}


class Table(GameTable):
    hand_size = Int()
    spell_on_all = Bool()
    shift_to_used = Bool()
    tie_break = Int()
    spell_dice_breaks_draw = Bool()
    first_spell_holder = Int()
    is_rigged = Bool()
    tried_suit = Int()
    tried_number = Int()
    #: The lowest number in each set of cards.
    lowest = Array(np.int8, WHOLE_SUIT + 1)
    #: The mean total if any shift is allowed, without and with the Spell Dice, by the four cards.
    expected = Array(np.float32, 2, *LINE_UPS)


@cache
def totals_by_roll(spell_on_all: bool) -> NDArray[np.int16]:
    """Every line-up's total by the four numbers and the roll, casting a spell where one can."""
    totals = np.zeros((*LINE_UPS, DIE_FACES), np.int16)
    for numbers in combinations_with_replacement(range(1, NUMBERS), SUITS):
        plain = total_score(numbers, 1, spell_on_all)
        per_pip = total_score(numbers, 2, spell_on_all) - plain if has_caster(numbers) else 0
        totals[numbers] = [plain + pips * per_pip for pips in range(DIE_FACES)]
    in_rising_order = np.sort(np.indices(LINE_UPS), axis=0)
    in_any_order: NDArray[np.int16] = totals[tuple(in_rising_order)]
    return in_any_order


def with_best_shifts(values: NDArray[Any]) -> NDArray[np.float32]:
    """Give a Shape Shifter, on each of the last four axes, the value of its best number."""
    shifted = values.astype(np.float32)
    for axis in range(-SUITS, 0):
        by_card = np.moveaxis(shifted, axis, 0)
        by_card[SHAPE_SHIFTER] = by_card[SHAPE_SHIFTER + 1 :].max(axis=0)
    return shifted


@cache
def expected_totals(spell_on_all: bool) -> NDArray[np.float32]:
    totals = totals_by_roll(spell_on_all)
    return with_best_shifts(np.stack([totals[..., 0], totals.mean(axis=-1)]))


def build_table(options: WarriorsOptions) -> Table:
    table = Table.blank()
    table.hand_size = options.hand_size
    table.spell_on_all, table.shift_to_used = options.spell_on_all, options.shift_to_used
    table.tie_break = TieBreak[options.tie_break.upper()]
    table.spell_dice_breaks_draw = options.game_tie_break == "spell_dice"
    table.first_spell_holder = HOLDERS[options.first_spell_dice]
    if isinstance(options, RiggedWarriorsOptions):
        table.is_rigged, (table.tried_suit, table.tried_number) = True, options.tried
    sets = np.arange(1, WHOLE_SUIT + 1)
    table.lowest[1:] = np.bitwise_count((sets & -sets) - 1)
    table.expected[:] = expected_totals(options.spell_on_all)
    return table
