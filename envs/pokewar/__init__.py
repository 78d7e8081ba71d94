"""PokéWar: War with Pokémon cards. Whoever runs out of Pokémon loses."""

from dataclasses import replace

from ... import checkpoints
from ..contract import Game, action_names
from . import checks, design, observation, piles, rules, training
from .display import guide, legend, scene, staging, text
from .options import PokeWarOptions
from .position import PokeWarPosition
from .state import Action, State
from .table import build_table

FORECASTER = "cardclash.agents.heuristics.pokewar_master:MASTER"
#: With a lower limit than this, the others gain nothing on the heuristic.
FEWEST_QUIET_BOUTS = 5


def champion(options: PokeWarOptions) -> list[str]:
    """With two fixed decks, a network or the master may go wrong in the same way in every game."""
    if options.decks or options.cards or options.max_quiet_bouts < FEWEST_QUIET_BOUTS:
        return []
    best = "pokewar/champion-v1" if options.hand_size == 1 else "master"
    return [best, "pokewar_tactical/champion-v1"]


def master(options: PokeWarOptions) -> str:
    return "champion+search" if options.hand_size == 1 else FORECASTER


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
    legend=legend.legend,
    heuristic="cardclash.agents.heuristics.pokewar:HEURISTIC",
    checkpoints=checkpoints.FOLDER / "pokewar",
    champion=champion,
    master=master,
    training=training.SETTINGS,
    wiring=training.wiring,
    components=checks.components,
    plays=design.plays,
    trials=design.trials,
    designs=design.designs,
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
    master=FORECASTER,
    training=training.TACTICAL_SETTINGS,
)
