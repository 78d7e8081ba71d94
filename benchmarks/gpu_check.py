"""Verify and measure the whole GPU path: `make gpu-check`. It needs a GPU, and no network.

Every id plays the same games on the GPU as on the CPU, to the last bit of every observation. Then
its batch and its training are timed. Ids compile side by side, and are timed one at a time.
"""

import argparse
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import results
import tables
from training import steps_per_second

import cardclash
from cardclash.envs.cuda.device import open_device, simulating
from cardclash.envs.registry import set_up
from cardclash.speed import GPU_GAMES, batch_work, measure

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "integrations"))

from cuda_comparison import compare, compare_for_training

#: Games and steps to compare, and the batch to time. The simulator is only a rehearsal.
COMPARED, STEPS, TIMED = (2, 60, 2) if simulating() else (2048, 400, GPU_GAMES)
LAUNCHES = 2 if simulating() else 2000
#: A GPU wants more games at once than the defaults have.
TRAINING = {"num_envs": 2, "rollout": 2} if simulating() else {"num_envs": 32_768}
TRAINING["batch_size"] = TRAINING["num_envs"]


def check(game: str, seconds: float, everyone, alone) -> dict:
    try:
        compare(game, COMPARED, STEPS, max_steps=STEPS - 5)
        compare_for_training(game, COMPARED, STEPS, max_steps=STEPS - 5)
        work = batch_work(set_up(game), TIMED, "cuda")
        work()
    finally:
        everyone.wait()
    with alone:
        speed, small = measure(work, seconds), cardclash.make_batch(game, 128, device="cuda")
        small.reset()
        actions, start = small.sample_actions(), time.perf_counter()
        for _ in range(LAUNCHES):
            small.step(actions)
        call = (time.perf_counter() - start) / LAUNCHES
        training = steps_per_second(game, seconds, "cuda", **TRAINING)
    figures = {"per_second": speed.per_second, "call_us": call * 1e6, "training": training}
    return {"game": game, **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=cardclash.games())
    parser.add_argument("--seconds", type=float, default=2.0, help="time for each id")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    try:
        open_device("cuda")
    except cardclash.CardclashError as error:
        sys.exit(str(error))
    games, spawn = arguments.games, multiprocessing.get_context("spawn")
    with spawn.Manager() as shared, ProcessPoolExecutor(len(games), spawn) as pool:
        turns = shared.Barrier(len(games)), shared.Lock()
        checks = [pool.submit(check, game, arguments.seconds, *turns) for game in games]
        rows = [each.result() for each in checks]
    print(
        f"The GPU played the same games as the CPU in {', '.join(games)}.",
        tables.gpu(rows),
        sep="\n\n",
    )
    results.save_timings("gpu", arguments.save, rows)


if __name__ == "__main__":
    main()
