"""The server's reply times: `python benchmarks/server.py [GAME...]`.

Each client plays whole games against `champion-v0` on a connection of its own, and sends every move
as soon as it has the last reply. So a reply waits behind those of all the other clients.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np
import results
import tables

import cardclash


class Client:
    """Bare HTTP/1.1, as a full client library would be slower than the server that it measures."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer, self.milliseconds = reader, writer, []

    async def call(self, path: str, body: Any = None, token: str = "") -> Any:
        content, start = "" if body is None else json.dumps(body), time.perf_counter()
        self.writer.write(
            f"{'POST' if content else 'GET'} /api/{path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        reply = await self.reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        self.milliseconds.append(1000 * (time.perf_counter() - start))
        if not head.startswith("HTTP/1.1 2"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]} {reply!r}")
        return json.loads(reply)


async def play(port: int, game: str, seed: int) -> list[float]:
    client, luck = Client(*await asyncio.open_connection("127.0.0.1", port)), random.Random(seed)
    players = luck.sample(["human", "champion-v0"], 2)
    opened = await client.call("games", {"game": game, "players": players, "seed": seed})
    path, token = f"games/{opened['id']}", opened["tokens"][players.index("human")]
    position = await client.call(path, token=token)
    while not position["ending"]:
        action = luck.choice(position["legal_actions"])
        move = {"action": action, "move_number": position["move_number"]}
        position = await client.call(f"{path}/moves", move, token)
    client.writer.close()
    return client.milliseconds


async def measure(port: int, game: str, at_once: int, rounds: int) -> dict:
    await play(port, game, 0)  # Compiles.
    by_round, start = [], time.perf_counter()
    for first in range(0, rounds * at_once, at_once):
        games = await asyncio.gather(*(play(port, game, first + n) for n in range(at_once)))
        by_round.append(np.concatenate(games))
    times, tails = np.concatenate(by_round), [np.percentile(each, 95) for each in by_round]
    return {
        "game": game,
        "replies": len(times),
        "per_second": len(times) / (time.perf_counter() - start),
        "median_ms": np.median(times),
        "p95_ms": np.percentile(times, 95),
        "p95_range_ms": [min(tails), max(tails)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--at-once", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    folder = tempfile.TemporaryDirectory()
    command = [sys.executable, "-m", "cardclash", "serve", "--port=0", f"--store={folder.name}/g"]
    with folder, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            rows = [
                asyncio.run(measure(port, game, arguments.at_once, arguments.rounds))
                for game in arguments.ids
            ]
        finally:
            server.terminate()
    print(tables.server(rows))
    results.save_timings("server", arguments.save, rows)


if __name__ == "__main__":
    main()
