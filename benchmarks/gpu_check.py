"""Verify and measure the whole GPU path: `make gpu-check`. It needs a GPU, and no network.

Every id plays the same games on the GPU as on the CPU, to the last bit of every observation, and
trains there. Then its batch and its training are timed. Ids are verified side by side, and timed
one at a time. One that fails does not stop the others.
"""

import argparse
import multiprocessing
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import results
import tables
from training import steps_per_second

import cardclash
from cardclash.envs.cuda.device import open_device, simulating
from cardclash.envs.registry import set_up
from cardclash.speed import GPU_GAMES, batch_work, measure

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "integrations" / "gpu"))

from cuda_comparison import compare, compare_for_training, fullest
from cuda_training import collect, train_briefly

#: Games and steps to compare, and the batch to time. The simulator is only a rehearsal.
COMPARED, STEPS, TIMED = (2, 60, 2) if simulating() else (2048, 400, GPU_GAMES)
TRAINED, LAUNCHES = (2, 2) if simulating() else (32, 2000)
#: A GPU wants more games at once than the defaults have. Lookahead would time the CPU.
TRAINING = {"num_envs": 2 if simulating() else 32_768, "rollout": 4, "lookahead": 0}
TRAINING |= {"batch_size": TRAINING["num_envs"], "value_share": 0}


def verify(game: str) -> None:
    compare(game, COMPARED, STEPS, max_steps=STEPS - 5, **fullest(game))
    compare_for_training(game, COMPARED, STEPS, max_steps=STEPS - 5, **fullest(game))
    print(f"{game} plays the same games as on the CPU.", flush=True)
    train_briefly(game, TRAINED)
    collect(game, TRAINED)
    print(f"{game} trains, resumes and collects.", flush=True)


def launch_seconds(game: str) -> float:
    small = cardclash.make_batch(game, 128, device="cuda")
    small.reset()
    actions = small.sample_actions()
    small.step(actions)
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        small.step(actions)
    return (time.perf_counter() - start) / LAUNCHES


def timed(game: str, seconds: float) -> dict:
    speed = measure(batch_work(set_up(game), TIMED, "cuda"), seconds)
    row = {"game": game, "per_second": speed.per_second, "low": speed.low, "high": speed.high}
    row["call_us"] = launch_seconds(game) * 1e6
    row["training"] = steps_per_second(game, seconds, "cuda", **TRAINING)
    print(tables.gpu([row]).splitlines()[-1], flush=True)
    return row


def check(game: str, seconds: float, everyone, alone) -> dict | None:
    """The id's figures, or None after printing why it failed."""
    try:
        verify(game)
    except Exception:
        traceback.print_exc()
        return None
    finally:
        everyone.wait()
    with alone:
        return timed(game, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=cardclash.games())
    parser.add_argument("--seconds", type=float, default=2.0, help="time for each figure")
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
    if failed := [game for game, row in zip(games, rows, strict=True) if not row]:
        sys.exit(f"The check failed for {', '.join(failed)}.")
    print("", tables.gpu(rows), sep="\n")
    results.save_timings("gpu", arguments.save, rows)


if __name__ == "__main__":
    main()
