"""Combat: hidden hands of attacks and defences. The first to take three hits loses."""

from ... import checkpoints
from ..contract import Game, action_names
from . import checks, guide, legend, observation, rules, scene, text, training
from .options import CombatOptions, build_table
from .position import CombatPosition
from .state import Action, State


def champion(options: CombatOptions) -> list[str]:
    """Solving other options takes seconds, so that is left to `master`."""
    return ["combat/champion-v1"] if options.must_attack and not options.pursuit_hits else []


COMBAT = Game(
    name="combat",
    summary="Strike, block and dodge from a hidden hand; three hits lose",
    colour="#b5382f",
    emblem="sword",
    actions=action_names(Action),
    options=CombatOptions,
    table=build_table,
    state=State,
    observation=observation.CombatObservation,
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
    how_to_play=guide.how_to_play,
    position=CombatPosition,
    legend=legend.legend,
    heuristic="cardclash.agents.heuristics.combat:HEURISTIC",
    solver="cardclash.agents.solvers.combat:solver",
    checkpoints=checkpoints.FOLDER / "combat",
    champion=champion,
    training=training.SETTINGS,
    phases=checks.phases,
    hidden=("hand", "stock"),
    cards=checks.cards,
    audit=checks.audit,
)
