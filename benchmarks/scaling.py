"""Time and memory per game as a batch grows: `python benchmarks/scaling.py [GAME...]`."""

import gc
import sys

import psutil

import cardclash
from cardclash.envs.registry import set_up
from cardclash.speed import batch_work, measure

SIZES = (4096, 65_536, 1_048_576)
DECISIONS_TO_MIX = 100


def main() -> None:
    process = psutil.Process()
    print(f"| Game | {' | '.join(f'ns at {size:,}' for size in SIZES)} | Bytes per game |")
    print("| --- |" + " ---: |" * (len(SIZES) + 1))
    for game in sys.argv[1:] or cardclash.games():
        setup, times, memory = set_up(game), [], []
        batch_work(setup, SIZES[0])()
        for size in SIZES:
            gc.collect()
            before = process.memory_info().rss
            work = batch_work(setup, size)
            for _ in range(DECISIONS_TO_MIX):
                work()
            memory.append((process.memory_info().rss - before) / size)
            times.append(1e9 / measure(work, 1.5).per_second)
            del work
        cells = " | ".join(f"{time:.0f}" for time in times)
        print(f"| `{game}` | {cells} | {memory[-1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
