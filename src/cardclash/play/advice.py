"""Advice on a move: what an agent would play, or how a judge rates each one."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..agents import Agent
from ..arena.judges import Judge, NetworkJudge
from ..arena.referee import Referee
from ..arena.stats.intervals import Floats
from ..arena.stats.stakes import Stakes
from ..envs.engine.games import Games
from ..envs.engine.rendering import scene_of
from ..envs.engine.seeds import checked_seed
from ..envs.engine.view import View
from ..envs.errors import CardclashError
from ..envs.runtime.clock import Clock

#: One game can afford more imagined deals than a tournament.
WORLDS = 32
#: What `RecordedGame.past` gives.
Past = Callable[[int], list[View]]


@dataclass(frozen=True, eq=False)
class _Coach(NetworkJudge):
    def move_shares(self, views: View, rng: np.random.Generator) -> Floats:
        rate = super().move_shares
        alone = (views.select([place]) for place in range(len(views)))
        return np.concatenate([rate(view, np.random.default_rng(0)) for view in alone])


def coach(judge: Judge) -> Judge:
    """The judge of hints and reviews. Its ratings depend on the view alone, so that they agree."""
    if not isinstance(judge, NetworkJudge):
        return judge
    return _Coach(judge.name, judge.network, WORLDS, doubtful=judge.doubtful)


def ratings(judge: Judge, view: View) -> dict[str, float]:
    """By legal move, the best first: the chance of winning after it, or the expected return."""
    shares = coach(judge).move_shares(view.select(slice(None)), np.random.default_rng(0))[0]
    best_first = sorted(np.flatnonzero(view.action_mask), key=lambda action: -shares[action])
    stakes, names = Stakes.of(view.setup), view.setup.action_names
    return {names[each]: stakes.figure(float(shares[each])) for each in best_first}


def advice(
    agent: Agent,
    view: View,
    seed: int | None = None,
    clock: Clock | None = None,
    past: Past | None = None,
) -> tuple[str, dict[str, float]]:
    """An agent's move and its chance of each legal one. One that cannot say is sure of its move."""
    player, names = Referee(agent, checked_seed(seed), 1, clock), view.setup.action_names
    if past and (player.needs_events or player.can_catch_up):
        *earlier, recalled = past(player.needs_events)
        view = copy.copy(view)
        view.events = recalled.events
        player.catch_up(earlier)
    legal, chances = np.flatnonzero(view.action_mask), None
    if not player.is_users and hasattr(player.agent, "probabilities"):  # So search runs only once.
        # A posted `legal_actions` may allow fewer moves than the state, which some agents go by.
        chances = player.agent.probabilities(view) * view.action_mask
        chances = chances / chances.sum() if chances.any() else view.action_mask / len(legal)
        action = np.random.default_rng(seed).choice(len(names), p=chances / chances.sum())
    else:
        chances = player.chances(view)  # First, as a move changes what an agent remembers.
        (action,) = player.choose(view)
        for failure in player.failures.values():
            raise CardclashError(f"the agent failed: {failure}")
    if chances is None:
        chances = np.arange(len(names)) == action
    return names[action], {names[each]: float(chances[each]) for each in legal}


def full_advice(
    agent: Agent,
    view: View,
    judge: Judge | None,
    seed: int | None,
    clock: Clock,
    past: Past | None = None,
) -> dict[str, Any]:
    return _described(view, judge, *advice(agent, view, seed, clock, past))


def hint(judge: Judge, view: View) -> dict[str, Any]:
    """The move that a review would call the best."""
    rated = ratings(judge, view)
    best = next(iter(rated))
    sure = {name: float(name == best) for name in view.legal_actions}
    return _described(view, judge, best, sure) | {"ratings": rated}


def _described(
    view: View, judge: Judge | None, action: str, chances: dict[str, float]
) -> dict[str, Any]:
    """With the move in the game's own words, and how the seat stands before it."""
    setup, legal = view.setup, np.flatnonzero(view.action_mask).tolist()
    scene = scene_of(Games.holding(setup, view.states), 0, view.seat, legal)
    share = judge.share_in_view(view) if judge else None
    move = next(each for each in scene.moves if each.action == setup.action_ids[action])
    titles, stakes = {face.id: face.title for face in scene.faces()}, Stakes.of(setup)
    return {
        "action": action,
        "action_id": move.action,
        "probabilities": chances,
        "words": move.label,
        "cards": [titles[each] for each in move.clicks],
        "win_chance": None if stakes.amounts else share,
        "expected_return": None if share is None else stakes.as_return(share),
    }
