"""Combat solved: an equilibrium, and the exact best response to any agent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

from ...envs.combat import COMBAT
from ...envs.combat.options import CombatOptions
from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ..stochastic import StochasticAgent, Weights
from . import Solver, require_rules_of
from .combat_tree import Choices, Plan, Round, information_keys, round_of

LARGEST_HAND = 5
TOLERANCE = 1e-9
MAX_ITERATIONS = 50
# Chances of single deals are too small for the solver's absolute tolerances.
PAYOFF_SCALE = 1e5

Stage = tuple[int, int, int]  # Each seat's hits, and who leads.
#: From a stage and what each of a round's endings is worth to its leader, to both roles' plans.
StagePlayer = Callable[[Stage, NDArray[np.float64]], tuple[Plan, Plan]]


def solver(setup: Setup) -> Solver:
    _solvable_options(setup)
    return Solver(OptimalAgent, describe, exploitability=exploitability)


def _solvable_options(setup: Setup) -> CombatOptions:
    require_rules_of(COMBAT, setup)
    options = cast(CombatOptions, setup.options)
    if options.hand_size > LARGEST_HAND:
        raise CardclashError(
            f"Combat is solved up to hand_size={LARGEST_HAND}; {options.hand_size} is too large"
        )
    if options.max_rounds or not options.must_attack:
        raise CardclashError("Combat's solver does not cover max_rounds, or must_attack=false")
    # The values of stages are well defined only if either player may be dealt a certain hit.
    if not options.power_blasts or options.blocks + options.runs < options.hand_size:
        raise CardclashError(
            "Combat's solver needs a deck with a Power Blast, and a hand's worth of Blocks and Runs"
        )
    return options


@dataclass(frozen=True)
class MatchPlans:
    """A way to play every stage, and `player_0`'s chance of winning the match from each."""

    plans: dict[Stage, tuple[Plan, Plan]]
    values: dict[Stage, float]


def _play_match(options: CombatOptions, play_stage: StagePlayer) -> MatchPlans:
    """Work back from the last hit.

    A round without a hit leads back to the same score, so each score's values are a fixed point.
    Newton's method finds it: choose plans for the current guess, then value those plans exactly.
    """
    tree, limit = round_of(options), options.hits_to_lose
    leaders = (0, 1) if options.lead == "alternate" else (0,)
    match, share = MatchPlans({}, {}), np.full(len(leaders), 0.5)

    def value(hits_0: int, hits_1: int, leader: int) -> float:
        return (
            float(hits_1 == limit)
            if limit in (hits_0, hits_1)
            else match.values[hits_0, hits_1, leader]
        )

    for hits_0, hits_1 in product(reversed(range(limit)), repeat=2):
        # By leader: `player_0`'s value after each seat is hit, with the next round's leader.
        after_hit = np.array(
            [(value(hits_0 + 1, hits_1, then), value(hits_0, hits_1 + 1, then)) for then in leaders]
        )[::-1]
        low, span = after_hit[:, 0], after_hit[:, 1] - after_hit[:, 0]
        values = low + share * span
        for _ in range(MAX_ITERATIONS):
            chances = np.zeros((len(leaders), 3))
            for leader in leaders:
                worth = np.array([*after_hit[leader], values[::-1][leader]])
                by_role = [leader, 1 - leader, 2]
                stage = (hits_0, hits_1, leader)
                match.plans[stage] = play_stage(stage, worth[by_role] * (1 - 2 * leader))
                chances[leader] = tree.chances(*match.plans[stage])[by_role]
            stays = np.eye(len(leaders)) - np.diag(chances[:, 2])[:, ::-1]
            guess, values = values, np.linalg.solve(stays, (chances[:, :2] * after_hit).sum(axis=1))
            if np.abs(values - guess).max() < TOLERANCE:
                break
        else:
            raise ArithmeticError("the values of Combat's stages do not converge")
        share = np.divide(values - low, span, out=share, where=span > TOLERANCE)
        match.values.update({(hits_0, hits_1, leader): values[leader] for leader in leaders})
    return match


def _solve_round(tree: Round, stand_off: float) -> tuple[Plan, Plan]:
    """The sequence-form linear program, with a hit landed worth 1 and a hit taken 0."""
    payoffs = tree.payoffs(np.array([0, 1, stand_off])) * PAYOFF_SCALE
    own, other = (role.constraints() for role in tree.roles)
    plans, prices = own.shape[1], other.shape[0]
    solution = linprog(
        -np.eye(1, plans + prices, plans)[0],
        A_ub=sparse.hstack([-payoffs.T, other.T]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], prices))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, None)] * plans + [(None, None)] * prices,
    )
    if not solution.success:
        raise ArithmeticError(f"Combat's linear program failed: {solution.message}")
    return solution.x[:plans], -solution.ineqlin.marginals


@cache
def _equilibrium(options: CombatOptions) -> MatchPlans:
    tree = round_of(options)
    solved: dict[float, tuple[Plan, Plan]] = {}

    def play_stage(stage: Stage, worth: NDArray[np.float64]) -> tuple[Plan, Plan]:
        # Up to scale, stages differ only in what a stand-off is worth, and often not even in that.
        stand_off = float((worth[2] - worth[0]) / (worth[1] - worth[0]))
        stand_off = next((near for near in solved if abs(near - stand_off) < 1e-8), stand_off)
        if stand_off not in solved:
            solved[stand_off] = _solve_round(tree, stand_off)
        return solved[stand_off]

    return _play_match(options, play_stage)


def equilibrium(setup: Setup) -> MatchPlans:
    return _equilibrium(_solvable_options(setup))


def _views_at(setup: Setup, choices: Choices, stage: Stage) -> View:
    """A role's information sets as an agent would meet them at this stage of a match."""
    *hits, leader = stage
    states = choices.states.copy()
    if leader:
        for name in ("hand", "played", "lacks"):
            states[name] = states[name][:, ::-1]
        states["player"] ^= 1
    states["hits"], states["leader"] = hits, leader
    states["rounds"] = sum(hits) + 1
    if _solvable_options(setup).lead == "alternate":
        states["rounds"] += (sum(hits) + leader) % 2
    games = Games.holding(setup, states)
    return View.of(games)


def best_response_wins(setup: Setup, agent: Any, seat: int) -> float:
    """The chance that the best possible player in `seat` beats `agent`."""
    options = _solvable_options(setup)
    tree = round_of(options)

    @cache
    def agent_plan(stage: Stage) -> Plan:
        choices = tree.roles[1 - seat ^ stage[2]]
        views = _views_at(setup, choices, stage)
        chances = np.asarray(agent.probabilities(views) if len(views) else views.masks, np.float64)
        legal = choices.sequences > 0
        fits = chances.shape == legal.shape and (chances >= 0).all()
        if not (fits and np.allclose((chances * legal).sum(axis=1), 1, atol=1e-4)):
            raise CardclashError("its probabilities do not sum to 1 over the legal actions")
        return choices.plan(chances / (chances * legal).sum(axis=1, keepdims=True))

    def play_stage(stage: Stage, worth: NDArray[np.float64]) -> tuple[Plan, Plan]:
        fixed = agent_plan(stage)
        if seat == stage[2]:
            return tree.roles[0].best_plan(tree.payoffs(worth) @ fixed), fixed
        return fixed, tree.roles[1].best_plan(-fixed @ tree.payoffs(worth))

    first_seat_wins = float(_play_match(options, play_stage).values[0, 0, 0])
    return 1 - first_seat_wins if seat else first_seat_wins


def exploitability(setup: Setup, agent: Any) -> float:
    return max(sum(best_response_wins(setup, agent, seat) for seat in range(2)) - 1, 0.0)


def describe(setup: Setup) -> dict[str, float]:
    match, tree = equilibrium(setup), round_of(_solvable_options(setup))
    leader_hit, follower_hit, _ = tree.chances(*match.plans[0, 0, 0])
    return {
        "player_0 wins": float(match.values[0, 0, 0]),
        "player_0 lands the first round's hit, if any": follower_hit / (leader_hit + follower_hit),
        "information sets of a round's leader": tree.roles[0].information_sets,
        "information sets of the other player": tree.roles[1].information_sets,
        "exploitability of optimal": exploitability(setup, OptimalAgent(setup)),
    }


class OptimalAgent(StochasticAgent):
    """Plays the equilibrium. It never loses on average, but does not exploit mistakes."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._options = setup.options
        roles = round_of(_solvable_options(setup)).roles
        keys = np.concatenate([information_keys(role.states) for role in roles])
        order = keys.argsort()
        self._keys = keys[order]
        self._policies: dict[Stage, NDArray[np.float64]] = {}
        shared: dict[int, NDArray[np.float64]] = {}
        for stage, plans in equilibrium(setup).plans.items():
            if id(plans) not in shared:
                by_role = [
                    role.probabilities(plan) for role, plan in zip(roles, plans, strict=True)
                ]
                shared[id(plans)] = np.concatenate(by_role)[order]
            self._policies[stage] = shared[id(plans)]

    def weigh(self, views: View) -> Weights:
        asked = views.setup.options.model_copy(update={"max_steps": self._options.max_steps})
        if asked != self._options:
            raise CardclashError("optimal was solved for other options: pass them to load_agent")
        weights = views.masks.astype(np.float64)
        free = np.flatnonzero(weights.sum(axis=1) > 1)
        states = views.states.take(free)
        found = np.searchsorted(self._keys, information_keys(states))
        stages = np.column_stack([states["hits"], states["leader"]])
        for stage, policy in self._policies.items():
            here = (stages == stage).all(axis=1)
            weights[free[here]] = policy[found[here]]
        return weights
