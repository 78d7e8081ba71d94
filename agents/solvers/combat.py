"""Combat without `max_rounds`: an equilibrium, and the exact best response to an agent.

Such a game has no finite tree, as a round may end without a hit. But a round passes on nothing
except the score and the lead. So one round's tree serves for every *stage*, with the values of the
stages that may follow as its payoffs. Its seats are roles: 0 leads the round and 1 follows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, prod
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...envs.combat import COMBAT
from ...envs.combat.options import CombatOptions
from ...envs.combat.state import KINDS
from ...envs.engine.chance import Branches, hashes_of
from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ..stochastic import StochasticAgent, Weights
from . import Solver, require_rules_of
from .game_tree import GameTree, Hashes, build_tree
from .sequence_form import Plan, Sequences
from .size import MOST_HISTORIES
from .strategies import checked_chances

LARGEST_HAND = 5
TOLERANCE = 1e-9
MAX_ITERATIONS = 50
# Chances of single deals are too small for the solver's absolute tolerances.
PAYOFF_SCALE = 1e5
#: The greatest chance of being cut short by `max_steps` that an exact figure may leave aside.
NEGLIGIBLE = 1e-6
#: A round's endings, which are its leader's payoff plus 1.
LEADER_HIT, STAND_OFF, FOLLOWER_HIT = range(3)

Stage = tuple[int, int, int]  # Each seat's hits, and who leads.
#: From a stage and what each ending is worth to the round's leader, to both roles' plans.
StagePlayer = Callable[[Stage, NDArray[np.float64]], tuple[Plan, Plan]]


def solver(setup: Setup) -> Solver:
    _solvable_options(setup)
    return Solver(OptimalAgent, describe, exploitability=exploitability)


def _solvable_options(setup: Setup) -> CombatOptions:
    require_rules_of(COMBAT, setup)
    options = cast(CombatOptions, setup.options)
    if options.max_rounds:
        raise CardclashError(
            "Combat with max_rounds has no optimal; where its tree fits, use `cardclash solve`"
        )
    if options.hand_size > LARGEST_HAND:
        raise CardclashError(
            f"Combat is solved up to hand_size={LARGEST_HAND}; {options.hand_size} is too large"
        )
    # The values of stages are well defined only if either player may be dealt a certain hit.
    has_certain_hit = options.power_blasts and options.blocks + options.runs >= options.hand_size
    if not (has_certain_hit and options.must_attack):
        raise CardclashError(
            "Combat without max_rounds is solved only with must_attack, and with a deck that has a "
            "Power Blast and a hand's worth of Blocks and Runs"
        )
    return options


def _round_of(options: CombatOptions) -> GameTree:
    in_a_round = options.model_dump(exclude={"hits_to_lose", "lead", "max_steps", "max_rounds"})
    return _round_tree(CombatOptions(**in_a_round, max_rounds=1))


@lru_cache(maxsize=4)
def _round_tree(options: CombatOptions) -> GameTree:
    setup = Setup(COMBAT, options)
    return build_tree(setup, MOST_HISTORIES, _deals(setup, options))


def _deals(setup: Setup, options: CombatOptions) -> Branches:
    """Counting the ways to each pair of hands saves the seconds that playing them out takes."""
    hands = [
        np.bincount(cards, minlength=KINDS).tolist()
        for cards in combinations_with_replacement(range(KINDS), options.hand_size)
    ]
    deals, deck = list(product(hands, hands)), options.deck
    ways = np.array(
        [
            prod(comb(n, a) * comb(max(n - a, 0), b) for n, a, b in zip(deck, *deal, strict=True))
            for deal in deals
        ],
        np.float64,
    )
    games = Games(setup, int(np.count_nonzero(ways)))
    games.start(games.rows, games.rows)
    games.states["hand"] = np.array(deals)[ways > 0]
    games.states["stock"] = deck - games.states["hand"].sum(axis=1)
    first = np.zeros_like(games.rows)
    return Branches(games.states, first, ways[ways > 0] / ways.sum(), first, [()], 0)


def _endings(tree: GameTree) -> NDArray[np.int64]:
    """By leaf."""
    return tree.leaves.payoffs.astype(np.int64) + 1


def _chances_of_endings(tree: GameTree, leader: Plan, follower: Plan) -> NDArray[np.float64]:
    (first, second), chances, _ = tree.leaves
    return np.bincount(_endings(tree), chances * leader[first] * follower[second], 3).astype(float)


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
    tree, limit = _round_of(options), options.hits_to_lose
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
        low, high = after_hit.T
        values = low + share * (high - low)
        for _ in range(MAX_ITERATIONS):
            # By leader: the chances that `player_0` is hit, that nobody is, and that `player_1` is.
            chances = np.zeros((len(leaders), 3))
            for leader in leaders:
                stage, sign = (hits_0, hits_1, leader), 1 - 2 * leader
                worth = np.array([low[leader], values[::-1][leader], high[leader]])
                match.plans[stage] = play_stage(stage, sign * worth[::sign])
                chances[leader] = _chances_of_endings(tree, *match.plans[stage])[::sign]
            stays = np.eye(len(leaders)) - np.diag(chances[:, STAND_OFF])[:, ::-1]
            hit = np.delete(chances, STAND_OFF, axis=1)
            guess, values = values, np.linalg.solve(stays, (hit * after_hit).sum(axis=1))
            if np.abs(values - guess).max() < TOLERANCE:
                break
        else:
            raise ArithmeticError("the values of Combat's stages do not converge")
        share = np.divide(values - low, high - low, out=share, where=high - low > TOLERANCE)
        match.values.update({(hits_0, hits_1, leader): values[leader] for leader in leaders})
    return match


def _solve_round(tree: GameTree, stand_off: float) -> tuple[Plan, Plan]:
    """The sequence-form linear program, with a hit landed worth 1 and a hit taken 0.

    The values of the stages need an exact solution, which CFR+ only comes near.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    def constraints(role: Sequences) -> Any:
        """The matrix with `matrix @ plan == [1, 0, 0, ...]` for every plan."""
        rows = np.r_[0, role.sets + 1, np.arange(len(role.parents)) + 1]
        signs = np.repeat([1.0, -1.0], [role.size, len(role.parents)])
        return sparse.csr_array((signs, (rows, np.r_[: role.size, role.parents])))

    own, other = map(constraints, tree.seats)
    plans, prices = own.shape[1], other.shape[0]
    amounts = tree.leaves.chances * np.array([0, stand_off, 1])[_endings(tree)] * PAYOFF_SCALE
    payoffs = sparse.csr_array((amounts, tuple(tree.leaves.sequences)), (plans, other.shape[1]))
    payoffs.eliminate_zeros()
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


@lru_cache(maxsize=16)
def _equilibrium(options: CombatOptions) -> MatchPlans:
    tree = _round_of(options)
    solved: dict[float, tuple[Plan, Plan]] = {}

    def play_stage(stage: Stage, worth: NDArray[np.float64]) -> tuple[Plan, Plan]:
        # Up to scale, stages differ only in what a stand-off is worth, and often not even in that.
        gains = worth - worth[LEADER_HIT]
        stand_off = float(gains[STAND_OFF] / gains[FOLLOWER_HIT]) if gains[FOLLOWER_HIT] else 0.5
        stand_off = next((near for near in solved if abs(near - stand_off) < 1e-8), stand_off)
        if stand_off not in solved:
            solved[stand_off] = _solve_round(tree, stand_off)
        return solved[stand_off]

    return _play_match(options, play_stage)


def _views_at(setup: Setup, tree: GameTree, role: int, stage: Stage) -> View:
    """A role's information sets as an agent would meet them at this stage of a match."""
    *hits, leader = stage
    states = tree.turns.states.take(tree.seats[role].turns)
    if leader:
        for name in ("hand", "played", "lacks"):
            states[name] = states[name][:, ::-1]
        states["player"] ^= 1
    states["hits"], states["leader"] = hits, leader
    states["rounds"] = sum(hits) + 1
    if _solvable_options(setup).lead == "alternate":
        states["rounds"] += (sum(hits) + leader) % 2
    return View.of(Games.holding(setup, states))


def _respond(setup: Setup, agent: Any, seat: int) -> tuple[float, float]:
    """The best possible player in `seat`: its chance to win, and the most that it could stall."""
    options = _solvable_options(setup)
    tree, plans, stalling = _round_of(options), dict[Stage, Plan](), [0.0]
    endings = _endings(tree)

    def play_stage(stage: Stage, worth: NDArray[np.float64]) -> tuple[Plan, Plan]:
        role = seat ^ stage[2]
        own, other = tree.seats[role], tree.seats[1 - role]
        if stage not in plans:
            views = _views_at(setup, tree, 1 - role, stage)
            answer = agent.probabilities(views) if len(views) else views.masks
            plans[stage] = other.plan(checked_chances(answer, views))
            stand_offs = (endings == STAND_OFF) * (1.0 - 2 * role)
            stalling.append(own.best_response(tree.gains(role, plans[stage], stand_offs))[1])
        best = own.best_response(tree.gains(role, plans[stage], worth[endings]))[0]
        return (plans[stage], best) if role else (best, plans[stage])

    first_seat_wins = float(_play_match(options, play_stage).values[0, 0, 0])
    return 1 - first_seat_wins if seat else first_seat_wins, max(stalling)


def best_response_wins(setup: Setup, agent: Any, seat: int) -> float:
    """The chance that the best possible player in `seat` beats `agent`."""
    return _respond(setup, agent, seat)[0]


def exploitability(setup: Setup, agent: Any) -> float:
    from scipy.special import bdtr

    wins, stalling = zip(*(_respond(setup, agent, seat) for seat in range(2)), strict=True)
    # A game is cut short only if the rounds that surely fit bring too few hits to end it.
    options = _solvable_options(setup)
    rounds = options.max_steps // (4 * options.hand_size + 2)
    if bdtr(min(2 * options.hits_to_lose - 2, rounds), rounds, 1 - max(stalling)) > NEGLIGIBLE:
        raise CardclashError("max_steps may cut games short, which Combat's solver cannot count")
    return float(max(sum(wins) - 1, 0.0))


def describe(setup: Setup) -> dict[str, float]:
    options = _solvable_options(setup)
    match, tree = _equilibrium(options), _round_of(options)
    leader_hit, _, follower_hit = _chances_of_endings(tree, *match.plans[0, 0, 0])
    agent = OptimalAgent(setup)
    wins = sum(best_response_wins(setup, agent, seat) for seat in range(2))
    return {
        "player_0 wins": float(match.values[0, 0, 0]),
        "player_0 lands the first round's hit, if any": follower_hit / (leader_hit + follower_hit),
        "information sets of a round's leader": tree.information_sets(0),
        "information sets of the other player": tree.information_sets(1),
        "exploitability of optimal": max(wins - 1, 0.0),
    }


def _round_keys(states: NDArray[np.void]) -> Hashes:
    """A hash of what the mover knows of the round: their hand and its history."""
    hands = states["hand"][np.arange(len(states)), states["player"]]
    known = np.column_stack([hands, states["history"], states["history_length"]])
    return hashes_of(known.astype(np.int32))


class OptimalAgent(StochasticAgent):
    """Plays the equilibrium. It never loses on average, but does not exploit mistakes."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._options = options = _solvable_options(setup)
        tree, actions = _round_of(options), len(setup.action_names)
        turns = np.concatenate([role.turns for role in tree.seats])
        keys = _round_keys(tree.turns.states.take(turns))
        order = keys.argsort()
        self._keys = keys[order]
        self._policies: dict[Stage, NDArray[np.float64]] = {}
        shared: dict[int, NDArray[np.float64]] = {}
        for stage, plans in _equilibrium(options).plans.items():
            if id(plans) not in shared:
                by_role = map(Sequences.chances, tree.seats, plans, [actions] * 2)
                shared[id(plans)] = np.concatenate(list(by_role))[order]
            self._policies[stage] = shared[id(plans)]

    def weigh(self, views: View) -> Weights:
        asked = views.setup.options.model_copy(update={"max_steps": self._options.max_steps})
        if asked != self._options:
            raise CardclashError("optimal was solved for other options: pass them to load_agent")
        weights = views.masks.astype(np.float64)
        free = np.flatnonzero(weights.sum(axis=1) > 1)
        states = views.states.take(free)
        found = np.searchsorted(self._keys, _round_keys(states))
        stages = np.column_stack([states["hits"], states["leader"]])
        for stage, policy in self._policies.items():
            here = (stages == stage).all(axis=1)
            weights[free[here]] = policy[found[here]]
        return weights
