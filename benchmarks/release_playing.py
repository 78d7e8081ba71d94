"""The tournaments, moves, steps and commands that `against_release.py` measures."""

import os
import subprocess
import sys
import time
from functools import partial
from statistics import median

from against_release import HERE, Measurement

MOVES = 1000


def released(game: str, level: str = "champion") -> str:
    """The file of the `-v0` weights, as a bare name means other weights in each checkout."""
    return str(HERE.parent / "checkpoints" / game / f"{level}.safetensors")


def tournament(game: str, games: int, repeat: int) -> dict[str, float]:
    import cardclash

    networks = [released(game), released(game, "medium")]
    cardclash.evaluate(game, networks, 10, exact=False)  # Compiles.
    start = time.perf_counter()
    cardclash.evaluate(game, networks, games, repeat, exact=False)
    title = f"A tournament of {games:,} games between two networks, `{game}`"
    return {title: games / (time.perf_counter() - start)}


def one_move(game: str, seed: int) -> float:
    """The median microseconds in the course of real games, of the moves that offer a choice."""
    import cardclash

    env, agent = cardclash.make(game), cardclash.load_agent(released(game), game, seed)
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


def steps(repeat: int) -> dict[str, float]:
    """On one core, to show what a change costs the rules themselves."""
    os.environ["CARDCLASH_THREADS"] = "1"
    from cardclash.envs.registry import set_up
    from cardclash.speed import batch_work, measure

    return {
        f"A batch of 4,096 games on one core, `{game}`": measure(
            batch_work(set_up(game), 4096), 2.0
        ).per_second
        for game in ("combat", "podmobs")
    }


def seconds_to_run(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def help_text(repeat: int) -> dict[str, float]:
    return {"`cardclash --help`": seconds_to_run("-m", "cardclash", "--help")}


def first_tournament(repeat: int) -> dict[str, float]:
    title = "A first `podmobs` tournament with `search`, from an empty cache"
    agents = ["search", released("podmobs")]
    program = f"import cardclash; cardclash.evaluate('podmobs', {agents}, 2)"
    return {title: seconds_to_run("-c", program)}


MEASUREMENTS = [
    Measurement("podmobs", partial(tournament, "podmobs", 10_000), "games/s", more_is_better=True),
    Measurement("combat", partial(tournament, "combat", 200_000), "games/s", more_is_better=True),
    Measurement("move", moves, "µs"),
    Measurement("first-use", first_tournament, "s", cold=True),
    Measurement("steps", steps, "decisions/s", more_is_better=True, repeats=7),
    Measurement("help", help_text, "s", repeats=7),
]
