"""The module's export `act`, for each kind of agent that is compiled code from end to end."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ....envs.contract import rule
from ....envs.contract.chance import GOLDEN_GAMMA, scramble, uint64
from ....envs.contract.rule import is_rule
from ....envs.engine.actions import pick_legal
from ....envs.engine.compile.moves import NO_ACTION, Dynamics
from ....envs.engine.games import EventLog
from ....envs.engine.setup import Setup
from ....envs.errors import CardclashError
from ....envs.protocol import Agent
from ...autodraft import AutodraftAgent
from ...heuristics.agent import Heuristic, HeuristicAgent, NoNotes, find_heuristic, notes_for
from ...network import NetworkAgent
from ...networks.compiled.program import Forward, Program, run_steps
from ...search.guided import GuidedSearchAgent
from ...search.ismcts import SearchAgent, new_workspace, searching
from ...search.lookahead import LookaheadAgent
from ...skill import DilutedAgent
from ...stochastic import RandomAgent, sample_rows, softmax_rows
from .module import SEED, WasmModule
from .rules import ViewMemory

#: The rule `(view, parts, seed, weights)`, which adds to weights that are all 0, and its `parts`.
Weighing = tuple[Callable[..., None], tuple[Any, ...]]
SOLVER_REASON = "a solver's play is looked up by Python code"


def not_exportable(name: str, reason: str) -> CardclashError:
    return CardclashError(
        f"{name} cannot be exported: {reason}, and only rules compile. Export a network, skill@N, "
        "heuristic or search, or use `cardclash serve`"
    )


def require_exportable(agent: Agent, name: str) -> None:
    if isinstance(agent, AutodraftAgent) and not is_rule(agent.drafting):
        raise not_exportable(name, "its game's `drafting` is Python code")
    agent = agent.player if isinstance(agent, AutodraftAgent) else agent
    agent = agent.agent if type(agent) is DilutedAgent else agent
    if isinstance(agent, GuidedSearchAgent | LookaheadAgent):
        raise not_exportable(name, "a network's search and lookahead are written in NumPy")
    if type(agent).__module__.startswith("cardclash.agents.solvers"):
        raise not_exportable(name, SOLVER_REASON)
    is_users = isinstance(agent, NetworkAgent) and not isinstance(agent.network, Forward)
    if is_users or type(agent) not in (NetworkAgent, HeuristicAgent, SearchAgent, RandomAgent):
        raise not_exportable(name, "it is Python code")


@rule
def drawn_bits(seed: int, index: int) -> int:
    """63 bits from a stream of SplitMix64. Neighbouring seeds give unrelated streams."""
    start = scramble(uint64(seed))
    return int(
        np.int64(scramble(uint64(start + uint64(index + 1) * uint64(GOLDEN_GAMMA))) >> uint64(1))
    )


@rule
def weigh_evenly(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
    for action in range(weights.shape[1]):
        weights[0, action] = 1


@rule
def weigh_by_network(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
    steps, bounds, numbers, width, block, least_legal, memory, greedy = parts
    run_steps(
        steps,
        bounds,
        numbers,
        width,
        block,
        least_legal,
        memory,
        view.observations,
        view.masks,
        weights,
    )
    softmax_rows(weights, view.masks, greedy)


@cache
def _by_heuristic(heuristic: Heuristic) -> Callable[..., None]:
    choose = heuristic.choose

    @rule
    def weigh(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
        tables, notes = parts
        action = choose(view.states[0], tables[0], notes[0], view.masks[0])
        if 0 <= action < weights.shape[1]:
            weights[0, action] = 1

    return weigh


@cache
def _by_search(dynamics: Dynamics, heuristic: Heuristic | None) -> Callable[..., None]:
    search, redeal = searching(dynamics, heuristic), dynamics.redeal
    advise = _by_heuristic(heuristic) if heuristic else _at_random

    @rule
    def weigh(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
        tables, notes, logs, worlds, simulations, stake, work, actions = parts
        advise(view, (tables, notes), seed, weights)
        for action in range(weights.shape[1]):
            if weights[0, action]:
                actions[0], weights[0, action] = action, 0
        for world in range(worlds.shape[1]):
            worlds[0, world] = view.states[0]
            redeal(worlds[0, world], tables[0], view.states[0].player, drawn_bits(seed, 2 + world))
        search(worlds, tables, notes, logs, view.masks, actions, simulations, stake, work, actions)
        weights[0, actions[0]] = 1

    return weigh


@rule
def _at_random(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
    weights[0, pick_legal(view.masks[0], weights.shape[1], drawn_bits(seed, 1), 0)] = 1


@cache
def _diluted(weigh_own: Callable[..., None]) -> Callable[..., None]:
    @rule
    def weigh(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
        own_parts, random_share = parts
        weigh_own(view, own_parts, seed, weights)
        legal = view.masks[0].sum()
        for action in range(weights.shape[1]):
            weights[0, action] = (1 - random_share) * weights[0, action] + random_share / legal

    return weigh


@cache
def _by_phase(
    drafting: Any, weigh_picks: Callable[..., None], weigh_moves: Callable[..., None]
) -> Callable[..., None]:
    @rule
    def weigh(view: ViewMemory, parts: Any, seed: int, weights: Any) -> None:
        if drafting(view.states[0]):
            weigh_picks(view, parts[0], seed, weights)
        else:
            weigh_moves(view, parts[1], seed, weights)

    return weigh


def _weighing(agent: Agent, setup: Setup) -> Weighing:
    if isinstance(agent, AutodraftAgent):
        rules, parts = zip(
            *(_weighing(each, setup) for each in (agent.drafter, agent.player)), strict=True
        )
        return _by_phase(agent.drafting, *rules), parts
    if isinstance(agent, DilutedAgent):  # A rule's one move has the weight 1.
        weigh, parts = _weighing(agent.agent, setup)
        return _diluted(weigh), (parts, agent.random_share)
    if isinstance(agent, NetworkAgent) and isinstance(agent.network, Forward):
        program = Program(agent.network.plan(policy=True, value=False), np.float32, value=False)
        return weigh_by_network, (*program.for_one_game(), agent.greedy)
    if isinstance(agent, HeuristicAgent):
        return _by_heuristic(agent.heuristic), (setup.tables, notes_for(agent.heuristic, setup)[1])
    if isinstance(agent, SearchAgent):
        heuristic, work = find_heuristic(setup.game), new_workspace(setup, agent.simulations)
        notes = notes_for(heuristic, setup)[1] if heuristic else NoNotes.blank().to_array()
        work.visits[:] = work.totals[:] = 0  # Or what was in that memory would be exported.
        worlds, logs = np.zeros((1, agent.worlds), setup.state_type.dtype), EventLog(False).logs
        given = agent.simulations, setup.largest_stake, work, np.zeros(1, np.int64)
        return _by_search(setup.dynamics, heuristic), (setup.tables, notes, logs, worlds, *given)
    assert isinstance(agent, RandomAgent)
    return weigh_evenly, (0,)


def export_agent(module: WasmModule, agent: Agent, setup: Setup, view: ViewMemory) -> None:
    """Its kernel gets the view, and has no way to reach the game."""
    weigh, parts = _weighing(agent, setup)

    def act(view: ViewMemory, parts: Any, weights: Any, draw: Any, seed: int) -> int:
        mask, chances = view.masks[0], weights[0]
        legal, total = mask.sum(), 0.0
        for action in range(len(mask)):
            chances[action] = 0
        if not legal:
            return NO_ACTION
        if legal > 1:
            weigh(view, parts, seed, weights)
        for action in range(len(mask)):
            chances[action] *= mask[action]
            total += chances[action]
        # As over HTTP, for an agent whose move the host has taken out of the mask.
        for action in range(len(mask)):
            chances[action] = chances[action] / total if total else mask[action] / legal
        uniforms, actions, drawn_chances = draw
        uniforms[0] = drawn_bits(seed, 0) / 2.0**63
        sample_rows(weights, uniforms, actions, drawn_chances)
        return int(actions[0])

    weights = np.zeros(view.masks.shape, np.float32)
    draw = np.zeros(1, np.float64), np.zeros(1, np.int64), np.zeros(1, np.float32)
    module.share("probabilities", weights)
    # A game's own rules may never end on an impossible view. A network always does.
    module.export(
        "act",
        act,
        *(view, parts, weights, draw),
        takes=[SEED],
        may_hang=not isinstance(agent, NetworkAgent | RandomAgent),
        refuelled_by=["redeal", "simulate"] if hasattr(agent, "simulations") else [],
    )
