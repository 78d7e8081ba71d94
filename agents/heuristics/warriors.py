"""Warriors: play for the best chance in this battle, but spend no more on it than it is worth."""

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Array, Cells, Record, rule
from ...envs.engine.setup import Setup
from ...envs.warriors.cards import NUMBERS, SHAPE_SHIFTER, highest_total
from ...envs.warriors.outlook import best_number
from ...envs.warriors.rules import action_naming, next_choice
from ...envs.warriors.state import FIGHT, FIGHT_WITH_SPELL, BattleStep, State
from ...envs.warriors.table import LINE_UPS, Table, totals_by_roll, with_best_shifts
from .agent import Heuristic

# What a card is worth in later battles, as a share of one battle.
PRICE_PER_NUMBER, SHAPE_SHIFTER_PRICE = 0.009, 0.3
# Where used cards are barred, a Shape Shifter has the price of its best shift, and this on top.
SHIFTER_SURCHARGE = 0.1
# Expecting only careful opponents would concede battles that any line-up might have won.
CARELESS_SHARE = 0.3


class Notes(Record):
    """Each line-up's value, without and with the Spell Dice."""

    chance = Array(np.float32, 2, *LINE_UPS)
    chance_less_price = Array(np.float32, 2, *LINE_UPS)


def chance_to_beat(opposing_totals: NDArray[np.int16], hand_size: int) -> NDArray[np.float64]:
    """By own total. A careful choice counts as the best of `hand_size`² random line-ups."""
    counts = np.bincount(opposing_totals.ravel(), minlength=highest_total(spell_on_all=True) + 1)
    beats_one: NDArray[np.float64] = (counts.cumsum() - counts / 2) / counts.sum()
    return CARELESS_SHARE * beats_one + (1 - CARELESS_SHARE) * beats_one ** (hand_size**2)


def prepare(setup: Setup) -> Notes:
    assert isinstance(setup.table, Table)
    totals, hand_size = totals_by_roll(setup.table.spell_on_all), setup.table.hand_size
    without_shifters = totals[1:, 1:, 1:, 1:]
    against_spell = chance_to_beat(without_shifters, hand_size)[totals[..., 0]]
    with_spell = chance_to_beat(without_shifters[..., 0], hand_size)[totals].mean(axis=-1)
    chance = with_best_shifts(np.stack([against_spell, with_spell]))
    prices = PRICE_PER_NUMBER * np.arange(NUMBERS)
    prices[SHAPE_SHIFTER] = SHAPE_SHIFTER_PRICE
    notes = Notes.blank()
    notes.chance[:] = chance
    notes.chance_less_price[:] = chance - prices[np.indices(LINE_UPS)].sum(axis=0)
    return notes


@rule
def choose(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    seat = state.player
    step, suit = next_choice(state, seat)
    if step == BattleStep.FIGHTING:
        return FIGHT_WITH_SPELL if mask[FIGHT_WITH_SPELL] else FIGHT
    holds_dice = int(state.spell_holder == seat)
    values = notes.chance_less_price if step == BattleStep.COMMITTING else notes.chance
    surcharge = 0.0 if table.shift_to_used else SHIFTER_SURCHARGE
    number = best_number(state, table, values[holds_dice], seat, step, suit, surcharge)
    return action_naming(step, number)


HEURISTIC = Heuristic(choose, prepare)
