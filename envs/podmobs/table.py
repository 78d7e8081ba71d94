"""The charts, the house rules and the card set, as the rules read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Array, Bool, GameTable, Int, Nested, below
from ..numba_internals import compile_as
from .card_table import CardTable, fill_cards
from .effects import MAX_STAT, Region
from .generator.drawing import draw_set
from .generator.seeds import MAX_RUNS, seed_runs
from .observation.features import HOUSE_RULES, house_rule_row
from .options import PodmobsOptions
from .state import SEATS, DrawingState, State

NEUTRAL, ADVANTAGE, DISADVANTAGE = range(3)
MISS = -1

#: For each attacker, the regions against which it has the advantage and the disadvantage.
CHART = {
    Region.FIRE: (Region.GRASS, Region.ICE),
    Region.ICE: (Region.SAND, Region.FIRE),
    Region.GRASS: (Region.SAND, Region.VOID),
    Region.SAND: (Region.VOID, Region.GRASS),
    Region.VOID: (Region.FIRE, Region.ICE),
}
# These three go by match-up, and the first two then by die.
ATTACK_BONUS = [[MISS, MISS, 0, 0, 1, 2], [MISS, 0, 0, 1, 2, 2], [MISS, MISS, MISS, 0, 0, 1]]
HALVES_TAKEN = [[2, 2, 2, 2, 2, 2], [4, 2, 2, 2, 2, 1], [2, 2, 2, 2, 1, 0]]
LEAN = [0, 1, -1]
#: Attack minus defence, timed changes included, is never further from zero.
MAX_MARGIN = 2 * MAX_STAT


class Table(GameTable):
    snake_draft = Bool()
    ap_per_turn = Int()
    opening_ap = Int()
    hand_size = Int()
    mana_per_turn = Int()
    mana_in_reserve = Bool()
    one_attack_per_mob = Bool()
    abilities_once = Bool()
    lucky_draw = Bool()
    lucky_damage_to_allies = Bool()
    lucky_damage_to_enemies = Bool()
    lucky_leftovers = Bool()
    max_rounds = Int()
    #: The observation copies this.
    house_rules = Array(np.float32, len(HOUSE_RULES))

    #: The seat that a seat calls each side.
    seat_at = Array(np.uint8, SEATS, SEATS)
    #: By the attacking and the defending mob's region.
    matchup = Array(np.uint8, len(Region), len(Region))
    attack_bonus = Array(np.int8, 3, 6)
    halves_taken = Array(np.int8, 3, 6)
    lean = Array(np.int8, 3)
    ability_bonus = Array(np.int8, 3)
    #: By match-up, and by `MAX_MARGIN` + attack - defence.
    mean_damage = Array(np.float32, 3, 2 * MAX_MARGIN + 1)

    #: Read them through `cards_of`, as they are blank where each game draws its own.
    cards = Nested(CardTable)
    draws_all_effects = Bool()
    #: `card_seeds`: how many there are, and the first seed and the length of each run of them.
    seed_count = Int(np.int64)
    run_starts = Array(np.int64, MAX_RUNS)
    run_lengths = Array(np.int64, MAX_RUNS)


def mean_damage() -> NDArray[np.float64]:
    """An attack's expected damage, if the defender rolls whenever that lowers it."""
    bonus = np.array(ATTACK_BONUS)[:, None, :]
    margin = np.arange(-MAX_MARGIN, MAX_MARGIN + 1)[:, None]
    hit = np.where(bonus == MISS, 0, np.maximum(margin + bonus, 1))
    rolled = (hit[..., None] * np.array(HALVES_TAKEN)[:, None, None, :] + 1) // 2
    return np.asarray(np.minimum(hit, rolled.mean(axis=-1)).mean(axis=-1))


def leans(chart_column: str) -> NDArray[np.int64]:
    """By attacking and defending region: 1 with the advantage, and -1 at a disadvantage."""
    own = np.zeros((len(Region), len(Region)), np.int64)
    for region, (good, bad) in CHART.items():
        own[region, good], own[region, bad] = 1, -1
    by_column = {"attacker": own, "defender": -own.T, "both": np.sign(own - own.T)}
    return np.asarray(by_column[chart_column])


def build_table(options: PodmobsOptions) -> Table:
    table = Table.blank()
    for name in Table.slots.keys() & type(options).model_fields.keys() - {"cards"}:
        setattr(table, name, getattr(options, name))
    table.opening_ap, table.house_rules[:] = options.opening_ap, house_rule_row(options)
    table.lucky_damage_to_allies = options.lucky_damage_to != "enemy"
    table.lucky_damage_to_enemies = options.lucky_damage_to != "ally"
    table.lucky_leftovers = options.lucky_card_from == "leftovers"

    table.seat_at[:] = np.add.outer(range(SEATS), range(SEATS)) % options.players
    table.matchup[:] = np.array([DISADVANTAGE, NEUTRAL, ADVANTAGE])[1 + leans(options.chart_column)]
    table.attack_bonus[:], table.halves_taken[:] = ATTACK_BONUS, HALVES_TAKEN
    table.lean[:], table.mean_damage[:] = LEAN, mean_damage()
    table.ability_bonus[:] = LEAN if options.ability_matchups else 0

    if options.card_seeds is None:
        fill_cards(table.cards, options.card_set)
        return table
    table.draws_all_effects = options.draws_all_effects
    for place, run in enumerate(seed_runs(options.card_seeds)):
        table.run_starts[place], table.run_lengths[place] = run.start, len(run)
        table.seed_count += len(run)
    return table


def state_of(options: PodmobsOptions) -> type[State]:
    return State if options.card_seeds is None else DrawingState


# Rules are compiled apart for the two kinds of state, so these choices cost nothing in play.


def cards_of(state: State, table: Table) -> CardTable:
    """The set that a game is played with."""
    cards: CardTable = (_own_cards if hasattr(state, "drawn") else _shared_cards)(state, table)
    return cards


def draw_cards(state: State, table: Table) -> None:
    """Give a new game its own set, if it is to have one."""
    (_draw_own if hasattr(state, "drawn") else _draw_none)(state, table)


def _own_cards(state: Any, table: Table) -> Any:
    return state.drawn


def _shared_cards(state: Any, table: Table) -> Any:
    return table.cards


def _draw_own(state: Any, table: Table) -> None:
    place, run = below(state, table.seed_count), 0
    while place >= table.run_lengths[run]:
        place -= table.run_lengths[run]
        run += 1
    draw_set(state.drawn, table.run_starts[run] + place, table.draws_all_effects)


def _draw_none(state: Any, table: Table) -> None:
    pass


compile_as(cards_of, lambda state, table: _own_cards if "drawn" in state.fields else _shared_cards)
compile_as(draw_cards, lambda state, table: _draw_own if "drawn" in state.fields else _draw_none)
