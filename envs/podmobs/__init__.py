"""Podmobs: a drafted skirmish for two to four players. The last player with mobs wins."""

from dataclasses import replace
from functools import partial

from ... import checkpoints
from ..contract import Game
from . import actions, checks, design, training
from .cards import CardSet, MobCard, SupportCard
from .display import guide, legend, scene, staging, text
from .files.reading import read_cards, shipped_cards
from .files.writing import write_cards
from .generator.sets import generate_cards
from .observation import extended
from .observation import observe as observation
from .observation.wiring import value_wiring, wiring
from .opponents import MASTER, champion
from .options import OpenOptions, PodmobsOptions
from .position.writing import PodmobsPosition
from .rules import moves
from .table import build_table, state_of

__all__ = [
    "PODMOBS",
    "PODMOBS_OPEN",
    "CardSet",
    "MobCard",
    "SupportCard",
    "generate_cards",
    "read_cards",
    "shipped_cards",
]


def players(options: PodmobsOptions) -> int:
    return options.players


PODMOBS = Game(
    name="podmobs",
    summary="Draft five mobs and fight with dice, abilities and items; two to four players",
    colour="#38792b",
    emblem="creature-22",
    actions=actions.NAMES,
    options=PodmobsOptions,
    players=players,
    table=build_table,
    state=state_of,
    observation=observation.observation_of,
    reset=moves.reset,
    legal=moves.legal,
    apply=moves.apply,
    observe=observation.observe,
    redact=observation.redact,
    redeal=observation.redeal,
    withdraw=moves.withdraw,
    render=text.render,
    narrate=text.narrate,
    scene=scene.scene,
    stage=staging.stage,
    half_made=checks.half_made,
    rolls_for_seats=True,
    how_to_play=guide.how_to_play,
    position=PodmobsPosition,
    legend=legend.legend,
    heuristic="cardclash.agents.heuristics.podmobs:HEURISTIC",
    checkpoints=checkpoints.FOLDER / "podmobs",
    training=training.SETTINGS,
    champion=champion,
    master=MASTER,
    value_wiring=value_wiring,
    wiring=wiring,
    components=checks.components,
    drafting=checks.drafting,
    mid_move=checks.mid_move,
    write_cards=partial(write_cards, PodmobsOptions),
    plays=design.plays,
    trials=design.trials,
    designs=design.designs,
    edit_card=design.edit_card,
    drafted=("mob", "item"),
    phases=checks.phases,
    hidden=("support", "pile"),
    cards=checks.cards,
    audit=checks.audit,
)
PODMOBS_OPEN = replace(
    PODMOBS,
    name="podmobs_open",
    title="Podmobs Open",
    summary="Podmobs with any cards: poison, revivals, and mobs with effects of their own",
    options=OpenOptions,
    observation=extended.observation_of,
    observe=extended.observe,
    training=training.OPEN_SETTINGS,
    write_cards=partial(write_cards, OpenOptions),
)
