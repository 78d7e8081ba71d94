"""What many stored games cost: `python benchmarks/store/size.py [--against CHECKOUT]`.

Servers with an empty store, with a large one, and from another checkout take turns. Each ratio is
a mean over those turns, with its 95% interval.
"""

import argparse
import asyncio
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parent.parent))
from server import measure


@contextmanager
def started(words: list[str], checkout: Path | None = None) -> Iterator[tuple[int, float]]:
    """A server's port, and the seconds until its first reply."""
    environment = os.environ | ({"PYTHONPATH": str(checkout / "src")} if checkout else {})
    command, began = [sys.executable, "-m", "cardclash", "serve", "--port=0"], time.perf_counter()
    with subprocess.Popen([*command, *words], stdout=subprocess.PIPE, env=environment) as server:
        try:
            port = int(re.search(rb":(\d+)/", server.stdout.readline())[1])
            httpx.get(f"http://127.0.0.1:{port}/", timeout=60).raise_for_status()
            yield port, time.perf_counter() - began
        finally:
            server.terminate()


def fill(store: Path, count: int) -> None:
    """With copies of some whole games of Podmobs."""
    with started([f"--store={store}"]) as (port, _):
        asyncio.run(measure(port, "podmobs", 10, 1))
    with closing(sqlite3.connect(store)) as db, db:
        games = db.execute("SELECT digest, used, record FROM games").fetchall()
        copies = ((secrets.token_hex(8), *games[n % len(games)]) for n in range(len(games), count))
        db.executemany("INSERT INTO games VALUES (?, ?, ?, ?)", copies)


def report(what: str, figures: dict[str, list[float]]) -> None:
    print(
        f"{what}: " + ", ".join(f"{name} {np.median(each):.2f}" for name, each in figures.items())
    )
    for name in figures.keys() - {"large"}:
        logs = np.log(np.divide(figures["large"], figures[name]))
        low, high = np.exp(stats.ttest_1samp(logs, 0).confidence_interval())
        print(f"  large / {name}: {np.exp(logs.mean()):.2f} [{low:.2f}, {high:.2f}]", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=["combat", "podmobs"])
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--turns", type=int, default=8)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        fill(Path(folder, "large"), arguments.games)
        print(f"{arguments.games:,} games take {Path(folder, 'large').stat().st_size / 1e6:.0f} MB")
        servers = {name: ([f"--store={folder}/{name}"], None) for name in ("large", "empty")}
        servers |= {"other checkout": ([], arguments.against)} if arguments.against else {}
        seconds = defaultdict(list)
        for name in [*servers] * arguments.turns:
            with started(*servers[name]) as (_, taken):
                seconds[name].append(taken)
        report("seconds to start", seconds)
        ports = {name: running.enter_context(started(*how))[0] for name, how in servers.items()}
        for game in arguments.ids:
            medians = defaultdict(list)
            for name in [*servers] * arguments.turns:
                medians[name].append(asyncio.run(measure(ports[name], game, 50, 1))["median_ms"])
            report(f"{game}, median ms of a reply to 50 clients", medians)


if __name__ == "__main__":
    main()
