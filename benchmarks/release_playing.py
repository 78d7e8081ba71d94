"""The tournaments and single moves that `against_release.py` measures."""

import subprocess
import sys
import time
from functools import partial
from statistics import median

from against_release import Measurement

NETWORKS = ["champion", "medium"]
MOVES = 1000
FIRST_TOURNAMENT = "import cardclash; cardclash.evaluate('podmobs', ['search', 'champion'], 2)"


def tournament(game: str, games: int, repeat: int) -> dict[str, float]:
    import cardclash

    cardclash.evaluate(game, NETWORKS, 10, exact=False)  # Compiles.
    start = time.perf_counter()
    cardclash.evaluate(game, NETWORKS, games, repeat, exact=False)
    title = f"A tournament of {games:,} games between two networks, `{game}`"
    return {title: games / (time.perf_counter() - start)}


def one_move(game: str, seed: int) -> float:
    """The median microseconds in the course of real games, of the moves that offer a choice."""
    import cardclash

    env, agent = cardclash.make(game), cardclash.load_agent("champion", game, seed)
    env.reset(seed=seed)
    times: list[float] = []
    while len(times) < MOVES:
        has_choice = env.view().action_mask.sum() > 1
        start = time.perf_counter()
        action = agent.act(env.view())
        if has_choice:
            times.append(time.perf_counter() - start)
        env.step(action)
        if any(env.terminations.values()) or any(env.truncations.values()):
            env.reset()
    return median(times) * 1e6


def moves(repeat: int) -> dict[str, float]:
    import cardclash

    return {
        f"One move with its view, `{game}`": one_move(game, repeat) for game in cardclash.games()
    }


def first_tournament(repeat: int) -> dict[str, float]:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_TOURNAMENT], check=True)
    title = "A first `podmobs` tournament with `search`, from an empty cache"
    return {title: time.perf_counter() - start}


MEASUREMENTS = [
    Measurement("podmobs", partial(tournament, "podmobs", 10_000), "games/s", more_is_better=True),
    Measurement("combat", partial(tournament, "combat", 200_000), "games/s", more_is_better=True),
    Measurement("move", moves, "µs"),
    Measurement("first-use", first_tournament, "s", repeats=1, cold=True),
]
