"""OpenSpiel's tools on our games, and our search beside its. Needs the `openspiel` extra.

python benchmarks/openspiel.py
"""

import argparse
import random
import sys
import time
from pathlib import Path

import numpy as np
import pyspiel
import results
import tables
from open_spiel.python.algorithms import ismcts, mcts
from scipy.stats import ttest_1samp

import cardclash

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))

from leduc import LEDUC

CFR_ITERATIONS, SIMULATIONS = 300, 1000
#: OpenSpiel's exploration constant is in the game's own units. Its search gets the best of these.
EXPLORATIONS = (2.0, 5.0, 13.0)


def facts(game) -> dict[str, str]:
    uniform, solver = pyspiel.UniformRandomPolicy(game), pyspiel.CFRPlusSolver(game)
    for _ in range(CFR_ITERATIONS):
        solver.evaluate_and_update_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]
    return {
        "Information states": f"{len(uniform.policy_table()):,}",
        "NashConv of uniform play": f"{pyspiel.nash_conv(game, uniform):.9f}",
        f"The first player's value after {CFR_ITERATIONS} rounds of CFR+": f"{value:.6f}",
    }


def against_random(play_game, games: int) -> tuple[np.ndarray, float]:
    """The searcher's returns, and its seconds for each move."""
    played = [play_game(number) for number in range(games)]
    returns, seconds, moves = zip(*played, strict=True)
    return np.array(returns), sum(seconds) / sum(moves)


def their_search(exploration: float):
    game, luck = pyspiel.load_game("leduc_poker"), random.Random(0)
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = pyspiel.ISMCTSBot(0, evaluator, exploration, SIMULATIONS, -1, final)

    def play_game(number: int) -> tuple[float, float, int]:
        state, seat, seconds, moves = game.new_initial_state(), number % 2, 0.0, 0
        while not state.is_terminal():
            start, searches = time.perf_counter(), state.current_player() == seat
            action = bot.step(state) if searches else luck.choice(state.legal_actions())
            seconds, moves = seconds + searches * (time.perf_counter() - start), moves + searches
            state.apply_action(action)
        return state.returns()[seat], seconds, moves

    play_game.evaluator = evaluator  # The bot does not keep it alive.
    return play_game


def our_search():
    env, luck = cardclash.make(LEDUC), random.Random(0)
    agent = cardclash.load_agent(f"search@{SIMULATIONS}", LEDUC, seed=0)

    def play_game(number: int) -> tuple[float, float, int]:
        env.reset(seed=number)
        seat, seconds, moves = number % 2, 0.0, 0
        while not any(env.terminations.values()):
            start, view = time.perf_counter(), env.view()
            searches = view.seat == seat
            action = agent.act(view) if searches else luck.choice(view.legal_actions)
            seconds, moves = seconds + searches * (time.perf_counter() - start), moves + searches
            env.step(action)
        return env.rewards[f"player_{seat}"], seconds, moves

    play_game(0)  # Compiles.
    return play_game


def search_figures(returns: np.ndarray, seconds: float) -> dict[str, str]:
    bounds = ttest_1samp(returns, 0).confidence_interval()
    chips = tables.estimate({"mean": returns.mean(), "ci95": bounds}, "mean", 2)
    return {
        f"Search with {SIMULATIONS:,} simulations: ms a move on one core": f"{seconds * 1000:.2f}",
        "Its chips a game against random play": chips,
    }


def ismcts_at_combat(games: int) -> dict[str, str]:
    luck, game = np.random.RandomState(0), cardclash.to_openspiel("combat")
    final = ismcts.ISMCTSFinalPolicyType.MAX_VALUE
    evaluator = mcts.RandomRolloutEvaluator(1, luck)
    bot = ismcts.ISMCTSBot(game, evaluator, 2.0, 40, final_policy_type=final, random_state=luck)
    agents = [cardclash.from_openspiel(bot), "random"]
    pair = cardclash.evaluate("combat", agents, games, exact=False).pairs[0]
    assert not pair["forfeits"]
    what = f"OpenSpiel's ISMCTS with 40 simulations against `random` at Combat, {games:,} games"
    return {"Figure": what, "Cardclash": tables.estimate(pair, "score"), "OpenSpiel's own": "-"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="of Leduc, for each search")
    parser.add_argument("--combat-games", type=int, default=300)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    ours, theirs = facts(cardclash.to_openspiel(LEDUC)), facts(pyspiel.load_game("leduc_poker"))
    ours |= search_figures(*against_random(our_search(), arguments.games))
    tried = [against_random(their_search(each), arguments.games) for each in EXPLORATIONS]
    theirs |= search_figures(*max(tried, key=lambda found: found[0].value))
    rows = [
        {"Figure": name, "Cardclash": ours[name], "OpenSpiel's own": theirs[name]} for name in ours
    ]
    rows.append(ismcts_at_combat(arguments.combat_games))
    print(tables.figures(rows))
    results.save_timings("openspiel", arguments.save, rows)


if __name__ == "__main__":
    main()
