"""An agent's strategy for a whole tree, from asking it for its `probabilities` at every turn."""

import copy
import random
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.adapters.seating import ask
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ...envs.protocol import Agent, UserAgent
from ..policy import PolicyAgent, RecurrentPolicyAgent
from ..sb3.models import RecurrentAgent
from ..stochastic import normalised
from .game_tree import NONE, GameTree, in_parts
from .sequence_form import Plan

Chances = NDArray[np.float64]
#: Calls an agent's method with some arguments, as on a clock.
Call = Callable[..., Any]

#: Single precision rounds differently in batches of different sizes.
ROUNDING = 1e-3
#: How often an agent that remembers is asked to move, in the hope that it makes a certain move.
MOST_TRIES = 24
DISAGREES = "its moves are not drawn from its probabilities"


def checked_chances(answer: Any, views: View) -> Chances:
    """What an agent gave as its probabilities, by view and action."""
    chances = np.array(answer, np.float64)
    if chances.shape == views.masks.shape and (chances >= 0).all():
        legal: Chances = chances * views.masks
        if np.allclose(totals := legal.sum(axis=1, keepdims=True), 1, atol=1e-4):
            legal /= totals
            return legal
    raise CardclashError("its probabilities do not sum to 1 over the legal actions")


def plans_of(tree: GameTree, chances: Chances) -> list[Plan]:
    """By seat, from the chances by turn and action."""
    if np.abs(chances - chances[tree.turns.first_alike]).max() > ROUNDING:
        raise CardclashError(
            "it reads something in the state that the game's events and observations do not tell"
        )
    return [own.plan(chances[own.turns]) for own in tree.seats]


def _even_chances(tree: GameTree) -> Chances:
    return normalised(tree.turns.masks.astype(np.float64))


def ask_each_turn(tree: GameTree, agent: Any, with_history: bool, events: int = 0) -> Chances:
    """By turn and action, for an agent that goes by what it is shown."""
    chances = _even_chances(tree)
    for turns in in_parts(np.flatnonzero(tree.turns.masks.sum(axis=1) > 1)):
        views = tree.views(turns, with_history, events)
        # The agent gets copies, so that it cannot change the masks that it is held to.
        chances[turns] = checked_chances(agent.probabilities(views.select(views.rows)), views)
    return chances


def ask_along_histories(tree: GameTree, agent: Agent, call: Call) -> Chances:
    """The same for an agent that remembers, which must be ready for a new game in row 0.

    A copy of it plays its way to every turn that it can reach.
    """
    chances, shared = _even_chances(tree), _not_to_copy(agent)
    next_turns = defaultdict[tuple[int, int], list[int]](list)
    steps = zip(tree.turns.previous.tolist(), tree.turns.previous_actions.tolist(), strict=True)
    for turn, step in enumerate(steps):
        next_turns[step].append(turn)
    waiting = [(turn, agent) for turn in next_turns[NONE, NONE]]
    while waiting:
        turn, player = waiting.pop()
        view = tree.views(np.array([turn]), agent.needs_history, agent.needs_events)

        def twin(player: Agent = player) -> Any:
            return copy.deepcopy(player, dict(shared))

        if view.masks.sum() > 1:
            answer = call(twin().probabilities, view.select(view.rows))
            chances[turn] = checked_chances(answer, view)[0]
        wanted = {
            each for each in np.flatnonzero(chances[turn]).tolist() if (turn, each) in next_turns
        }
        for action, moved in _after_moves(twin, view, wanted, call).items():
            waiting += [(later, moved) for later in next_turns[turn, action]]
    return chances


def _after_moves(
    twin: Callable[[], Agent], view: View, wanted: set[int], call: Call
) -> dict[int, Agent]:
    """By action, a copy of the agent that has just played it, as it may remember its own moves.

    A move that it is slow to make by itself is shown to it as the only legal one.
    """
    if isinstance(player := twin(), RecurrentPolicyAgent):  # Its state does not go by its move.
        call(player.follow, view.select(view.rows))
        return dict.fromkeys(wanted, player)
    moved: dict[int, Agent] = {}
    for tries in range(MOST_TRIES * (1 + len(wanted))):
        if not (missing := wanted - moved.keys()):
            break
        player, shown = twin(), view.select(view.rows)
        if tries >= MOST_TRIES:
            shown.masks[0] = np.arange(shown.masks.shape[1]) == min(missing)
        actions, illegal = call(ask, player, shown)
        if not illegal and actions.item() in missing:
            moved[actions.item()] = player
    if wanted - moved.keys():
        raise CardclashError(DISAGREES)
    return moved


def _not_to_copy(agent: Agent) -> dict[int, Any]:
    """Its generators, or every copy would draw the same move, and a network that never changes."""
    own = agent.agent if isinstance(agent, UserAgent) else agent
    generators = (random.Random, np.random.Generator, np.random.RandomState)
    kept = [each for each in getattr(own, "__dict__", {}).values() if isinstance(each, generators)]
    if isinstance(agent, RecurrentAgent | PolicyAgent):
        kept.append(agent.policy)
    return {id(each): each for each in kept}
