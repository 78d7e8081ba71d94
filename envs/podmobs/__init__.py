"""Podmobs: a drafted skirmish for two to four players. The last player with mobs wins."""

from ... import checkpoints
from ..contract import Game
from . import actions, checks, design, rules, training
from .cardfiles import read_cards, shipped_cards, write_cards
from .cards import CardSet, MobCard, SupportCard
from .display import guide, scene, staging, text
from .observation import observe as observation
from .observation.wiring import value_wiring, wiring
from .options import PodmobsOptions
from .position.writing import PodmobsPosition
from .state import State
from .table import build_table
from .variation import vary

__all__ = ["PODMOBS", "CardSet", "MobCard", "SupportCard", "read_cards", "shipped_cards"]


def players(options: PodmobsOptions) -> int:
    return options.players


def master(options: PodmobsOptions) -> str:
    """With 192 simulations its slowest moves take about 50 ms."""
    return "guide+search@192" if options.players == 2 else "champion+search@192"


PODMOBS = Game(
    name="podmobs",
    summary="Draft five mobs and fight with dice, abilities and items; two to four players",
    colour="#38792b",
    emblem="creature-22",
    actions=actions.NAMES,
    options=PodmobsOptions,
    players=players,
    table=build_table,
    state=State,
    observation=observation.observation_of,
    reset=rules.reset,
    legal=rules.legal,
    apply=rules.apply,
    observe=observation.observe,
    redact=observation.redact,
    redeal=observation.redeal,
    withdraw=rules.withdraw,
    render=text.render,
    narrate=text.narrate,
    scene=scene.scene,
    stage=staging.stage,
    half_made=checks.half_made,
    rolls_for_seats=True,
    how_to_play=guide.how_to_play,
    position=PodmobsPosition,
    heuristic="cardclash.agents.heuristics.podmobs:HEURISTIC",
    checkpoints=checkpoints.FOLDER / "podmobs",
    training=training.SETTINGS,
    master=master,
    value_wiring=value_wiring,
    wiring=wiring,
    vary=vary,
    components=checks.components,
    drafting=checks.drafting,
    mid_move=checks.mid_move,
    write_cards=write_cards,
    trials=design.trials,
    edit_card=design.edit_card,
    drafted=("mob", "item"),
    phases=checks.phases,
    hidden=("support", "pile"),
    cards=checks.cards,
    audit=checks.audit,
)
