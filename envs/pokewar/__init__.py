"""PokéWar: War with Pokémon cards. Whoever runs out of Pokémon loses."""

from dataclasses import replace

from ... import checkpoints
from ..contract import Game, action_names
from . import checks, design, observation, piles, rules, training
from .display import guide, scene, staging, text
from .options import PokeWarOptions
from .position import PokeWarPosition
from .state import Action, State
from .table import build_table

POKEWAR = Game(
    name="pokewar",
    summary="War with Pokémon cards: flip, fight, and outlast the other deck",
    title="PokéWar",
    colour="#2766b0",
    emblem="drop",
    actions=action_names(Action),
    options=PokeWarOptions,
    table=build_table,
    state=State,
    observation=observation.PokeWarObservation,
    reset=rules.reset,
    legal=rules.legal,
    apply=rules.apply,
    observe=observation.observe,
    redact=observation.redact,
    redeal=observation.redeal,
    reshuffle=piles.reshuffle_decks,
    render=text.render,
    narrate=text.narrate,
    scene=scene.scene,
    stage=staging.stage,
    how_to_play=guide.how_to_play,
    position=PokeWarPosition,
    heuristic="cardclash.agents.heuristics.pokewar:HEURISTIC",
    checkpoints=checkpoints.FOLDER / "pokewar",
    training=training.SETTINGS,
    wiring=training.wiring,
    components=checks.components,
    trials=design.trials,
    edit_card=design.edit_card,
    write_cards=design.write_cards,
    phases=checks.phases,
    hidden=("deck", "hand"),
    cards=checks.cards,
    audit=checks.audit,
)

POKEWAR_TACTICAL = replace(
    POKEWAR,
    name="pokewar_tactical",
    summary="PokéWar with a hidden hand of three to choose from",
    title="PokéWar tactical",
    defaults={"hand_size": 3},
    checkpoints=checkpoints.FOLDER / "pokewar_tactical",
    master="cardclash.agents.heuristics.pokewar_master:MASTER",
    training=training.TACTICAL_SETTINGS,
)
