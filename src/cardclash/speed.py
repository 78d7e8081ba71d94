"""Measuring decisions per second under random legal play.

Every decision includes the mover's observation and mask, and the sampling of the action.
"""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from .envs.engine.actions import sample_legal
from .envs.engine.setup import Setup
from .factories import make, make_batch, make_single, make_vector

#: The fewest timings whose range holds the median of such timings at least 95% of the time.
REPEATS = 6
CPU_GAMES, GPU_GAMES, VECTOR_GAMES = 32_768, 1_048_576, 1024
#: Long enough for the games of a batch to drift apart into all their phases.
WARM_UP_STEPS, WARM_UP_SECONDS = 200, 2.0
#: What each path counts.
UNITS = {
    "batch": "decisions",
    "aec": "decisions",
    "vector": "learner steps",
    "single": "learner steps",
}

#: Does a little work and returns how many decisions that was.
Work = Callable[[], int]


@dataclass(frozen=True)
class Speed:
    """The median of several timings, their range, and the cores that were busy on average."""

    per_second: float
    low: float
    high: float
    cores: float


def measure(work: Work, seconds: float) -> Speed:
    work()  # Compiles.
    deadline = time.perf_counter() + WARM_UP_SECONDS
    for _ in range(WARM_UP_STEPS):
        if time.perf_counter() < deadline:
            work()
    rates, first_clock, first_cpu = [], time.perf_counter(), time.process_time()
    for _ in range(REPEATS):
        start, decisions = time.perf_counter(), work()
        while time.perf_counter() - start < seconds / REPEATS:
            decisions += work()
        rates.append(decisions / (time.perf_counter() - start))
    cores = (time.process_time() - first_cpu) / (time.perf_counter() - first_clock)
    return Speed(median(rates), min(rates), max(rates), cores)


def batch_work(setup: Setup, games: int, device: str = "cpu") -> Work:
    batch = make_batch(setup, games, seed=0, device=device)
    batch.reset()
    steps = 1 if device == "cpu" else 20

    def work() -> int:
        for _ in range(steps):
            turn = batch.step(batch.sample_actions())
        turn.player[0].item()  # Waits for the GPU.
        return games * steps

    return work


def aec_work(env: Any) -> Work:
    """One game of any PettingZoo env, so that peers are timed by the same loop."""
    choose = random.Random(0).choice
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(seen["action_mask"].nonzero()[0].tolist()))
                decisions += 1
        return decisions

    return work


def single_work(setup: Setup) -> Work:
    env, choose = make_single(setup), random.Random(0).choice
    env.reset(seed=0)

    def work() -> int:
        (_, info), steps, over = env.reset(), 0, False
        while not over:
            _, _, terminated, truncated, info = env.step(choose(info["action_mask"].nonzero()[0]))
            steps, over = steps + 1, terminated or truncated
        return steps

    return work


def vector_work(setup: Setup, games: int) -> Work:
    env = make_vector(setup, games, autoreset_mode="SameStep")
    rng = np.random.default_rng(0)
    env.reset(seed=0)

    def work() -> int:
        env.step(sample_legal(env.action_masks().view(np.int8), rng))
        return games

    return work


def prepare(setup: Setup, path: str, games: int | None, device: str) -> Work:
    """`games` is the size of a batch or a vector, and only a batch has a `device`."""
    if path == "batch":
        return batch_work(setup, games or default_games(device), device)
    if path == "vector":
        return vector_work(setup, games or VECTOR_GAMES)
    return aec_work(make(setup)) if path == "aec" else single_work(setup)


def default_games(device: str) -> int:
    return CPU_GAMES if device == "cpu" else GPU_GAMES
