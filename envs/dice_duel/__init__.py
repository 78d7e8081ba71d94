"""Dice Duel: two trainers call a Pokémon each, and a die decides every attack."""

from dataclasses import replace

from ... import checkpoints
from ..contract import Game, action_names
from . import checks, design, guide, legend, observation, rules, scene, text, training
from .options import DiceDuelOptions
from .position import DiceDuelPosition
from .state import Action, State
from .table import build_table


def champion(options: DiceDuelOptions) -> list[str]:
    """The solver is quick under any options. The networks give up whenever they may."""
    if options.give_up or (options.duels > 1 and options.teams) or options.duels == 3:
        return ["optimal"]
    return ["optimal", f"dice_duel{'_tactical' if options.duels > 1 else ''}/champion-v1"]


DICE_DUEL = Game(
    name="dice_duel",
    summary="Call a Pokémon first or answer with a better match-up, then roll to hit",
    colour="#8f7200",
    emblem="bolt",
    actions=action_names(Action),
    options=DiceDuelOptions,
    table=build_table,
    state=State,
    observation=observation.DiceDuelObservation,
    reset=rules.reset,
    legal=rules.legal,
    apply=rules.apply,
    observe=observation.observe,
    render=text.render,
    narrate=text.narrate,
    scene=scene.scene,
    stage=scene.stage,
    how_to_play=guide.how_to_play,
    position=DiceDuelPosition,
    legend=legend.legend,
    heuristic="cardclash.agents.heuristics.dice_duel:HEURISTIC",
    solver="cardclash.agents.solvers.dice_duel:solver",
    checkpoints=checkpoints.FOLDER / "dice_duel",
    champion=champion,
    training=training.SETTINGS,
    wiring=training.wiring,
    components=design.components,
    plays=design.plays,
    trials=design.trials,
    designs=design.designs,
    phases=checks.phases,
    cards=checks.cards,
    audit=checks.audit,
)

DICE_DUEL_TACTICAL = replace(
    DICE_DUEL,
    name="dice_duel_tactical",
    summary="Dice Duel as a series of five, in which each Pokémon fights once",
    title="Dice Duel tactical",
    defaults={"duels": 5},
    checkpoints=checkpoints.FOLDER / "dice_duel_tactical",
    training=training.TACTICAL_SETTINGS,
)
