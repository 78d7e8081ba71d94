"""Warriors: seven battles, each between two hidden line-ups of four cards."""

from dataclasses import replace

from ... import checkpoints
from ..contract import Game
from . import checks, design, guide, legend, observation, rules, scene, text, training
from .options import WarriorsOptions
from .position import WarriorsPosition
from .state import ACTION_NAMES, State
from .table import build_table


def champion(options: WarriorsOptions) -> list[str]:
    """Only the tactical network has learned to choose a line-up."""
    plain = ["warriors/champion-v1"] if options.hand_size == 1 else []
    return [*plain, "warriors_tactical/champion-v1"]


WARRIORS = Game(
    name="warriors",
    summary="Seven battles of four hidden cards, with Shape Shifters and the Spell Dice",
    colour="#6847a3",
    emblem="helm",
    actions=ACTION_NAMES,
    options=WarriorsOptions,
    table=build_table,
    state=State,
    observation=observation.WarriorsObservation,
    reset=rules.reset,
    legal=rules.legal,
    apply=rules.apply,
    observe=observation.observe,
    redact=observation.redact,
    redeal=observation.redeal,
    render=text.render,
    narrate=text.narrate,
    scene=scene.scene,
    stage=scene.stage,
    half_made=checks.half_made,
    how_to_play=guide.how_to_play,
    position=WarriorsPosition,
    legend=legend.legend,
    heuristic="cardclash.agents.heuristics.warriors:HEURISTIC",
    checkpoints=checkpoints.FOLDER / "warriors",
    champion=champion,
    training=training.SETTINGS,
    wiring=training.wiring,
    components=design.components,
    plays=design.plays,
    trials=design.trials,
    designs=design.designs,
    phases=checks.phases,
    hidden=("hand", "pile"),
    cards=checks.cards,
    audit=checks.audit,
)

WARRIORS_TACTICAL = replace(
    WARRIORS,
    name="warriors_tactical",
    summary="Warriors, choosing each line-up from three cards of every suit",
    title="Warriors tactical",
    defaults={"hand_size": 3},
    checkpoints=checkpoints.FOLDER / "warriors_tactical",
    training=training.TACTICAL_SETTINGS,
)
