"""What a lobby needs to know about the games on offer."""

from typing import Any

from ...agents.spec import SKILL, has_dial
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, collected_notes
from ...envs.validation import choices_of
from ..dealing import file_options, left_to_chance, without_dealt
from ..match import HUMAN
from ..roster import Roster
from .schemas import ProposedSetup

MOST_CHOICES = 20
#: The gentle ones first.
AGENTS = {
    SKILL: "As strong as you like, from 0, which plays at random, to 100, which is the champion.",
    "random": "Plays any legal move.",
    "easy": "A network that has only begun to learn.",
    "medium": "A network that has had a short training.",
    "heuristic": "Follows sound rules of thumb.",
    "search": "Tries out many games in its head before each move.",
    "champion": "The best trained network, or another player where the options do not suit it.",
    "champion+search": "The champion, which also thinks ahead.",
    "master": "The strongest there is.",
    "optimal": "Perfect play.",
}


def _simple_options(setup: Setup) -> list[dict[str, Any]]:
    listed = []
    for name, field in type(setup.options).model_fields.items():
        if name == "max_steps" or not (choices := choices_of(field)):
            continue
        about = {"name": name, "value": getattr(setup.options, name)}
        about["description"], may_be_empty = field.description or "", field.default is None
        if isinstance(choices, range) and (len(choices) > MOST_CHOICES or may_be_empty):
            number = {"least": choices[0], "most": choices[-1], "may_be_empty": may_be_empty}
            listed.append(about | {"choices": [], "number": number})
        else:
            listed.append(about | {"choices": list(choices)})
    return listed


def _file_options(roster: Roster, setup: Setup) -> list[dict[str, Any]]:
    """A file that the server began with is offered for every id that has the same options."""
    featured, kind = roster.usual.get(roster.featured or "", setup), type(setup.options)
    given = (featured if type(featured.options) is kind else setup).options_json
    return [
        {
            "name": name,
            "label": mark.label,
            "usual": mark.usual,
            "per_seat": mark.per_seat,
            "deals": mark.deal is not None,
            "presets": list(mark.presets()),
            "given": given[name] or None,
        }
        for name, mark in file_options(setup).items()
    ]


def _opponents(roster: Roster, setup: Setup) -> dict[str, str]:
    own = roster.own_for(setup.game)
    offered = [*roster.names(setup.game), *[SKILL] * has_dial(setup.game)]
    ordered = [*own, *(name for name in AGENTS if name in offered), *offered]
    return {name: AGENTS.get(name, "The server was started with this agent.") for name in ordered}


def describe_game(roster: Roster, setup: Setup) -> dict[str, Any]:
    game = setup.game
    return {
        "name": game.name,
        "id": game.id,
        "title": game.title,
        "colour": game.colour,
        "emblem": game.emblem,
        "pays_amounts": game.payoff is not None,
        "rolls_for_seats": game.rolls_for_seats,
        "reviews": "champion" in roster.names(game) or game.solver is not None,
        "summary": game.summary,
        "players": setup.players,
        "how_to_play": setup.rules,
        "actions": setup.action_names,
        "agents": roster.names(game),
        "opponents": _opponents(roster, setup),
        "preferred_agent": roster.preferred(game),
        "options": _simple_options(setup),
        "file_options": _file_options(roster, setup),
    }


def describe_setup(roster: Roster, proposed: ProposedSetup) -> dict[str, Any]:
    with collected_notes() as notes:
        setup = roster.uploaded(proposed.game, proposed.options, proposed.files)
    offered, usual = list(_opponents(roster, setup)), roster.usual[setup.game.name]
    # With the usual options all of them fit, and loading a solver would keep the lobby waiting.
    doubtful = [] if setup is usual else offered
    objections = {}
    for name in {*proposed.players, *doubtful} - {HUMAN}:
        try:
            roster.agent(f"{SKILL}@50" if name == SKILL else name, setup)
        except CardclashError as error:
            objections[name] = str(error)
    for name in proposed.players:
        if name not in objections and (player := roster.substitute(name, setup)):
            notes.append(f"With these options, {name} plays as {player}.")
    return {
        "options": without_dealt(setup.options_json, left_to_chance(usual, proposed.options)),
        "players": setup.players,
        "how_to_play": setup.rules,
        "notes": list(dict.fromkeys(notes)),
        "unavailable": {name: why for name, why in objections.items() if name in proposed.players},
        "opponents": [name for name in offered if name not in objections],
    }
