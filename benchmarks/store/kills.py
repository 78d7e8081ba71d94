"""Kill the server in the middle of Podmobs: `python benchmarks/store/kills.py`.

A client moves as fast as it can, and the server gets SIGKILL at a random moment. The next server
must have every move that was answered, and each finished game's replay exactly the moves made.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field

import httpx

from cardclash.play import Replay

PLAYERS = ["human", "champion"]


@dataclass
class Player:
    rng: random.Random
    path: str = ""
    token: str = ""
    #: The moves of this game that the server has, and one that it may not have answered.
    made: list[str] = field(default_factory=list)
    pending: str | None = None
    answered: int = 0
    games: int = 0

    def call(self, client: httpx.Client, path: str = "", body: dict | None = None) -> dict:
        headers = {"authorization": f"Bearer {self.token}"}
        method = "GET" if body is None else "POST"
        reply = client.request(method, self.path + path, json=body, headers=headers)
        return reply.raise_for_status().json()

    def look(self, client: httpx.Client) -> dict:
        if not self.path:
            opened = client.post("/api/games", json={"game": "podmobs", "players": PLAYERS}).json()
            self.path, self.token = f"/api/games/{opened['id']}", opened["tokens"][0]
        position = self.call(client)
        if self.pending and position["move_number"] == len(self.made) + 1:
            self.made.append(self.pending)
        self.pending = None
        if position["move_number"] != len(self.made):
            sys.exit(f"{len(self.made)} moves were answered, but {position['move_number']} kept")
        return position

    def play_on(self, client: httpx.Client) -> None:
        position = self.look(client)
        while not position["ending"]:
            self.pending = self.rng.choice(position["legal_actions"])
            move = {"action": self.pending, "move_number": len(self.made)}
            position = self.call(client, "/moves", move)
            self.made, self.pending = [*self.made, self.pending], None
            self.answered += 1
        replay = Replay.from_json(self.call(client, "/replay"))
        movers = [game.mover for game in replay.positions()]
        if [
            each for each, seat in zip(replay.actions, movers, strict=False) if seat == 0
        ] != self.made:
            sys.exit("the replay has other moves than were made")
        self.path, self.made, self.games = "", [], self.games + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills, player = parser.parse_args().kills, Player(random.Random(0))
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "cardclash", "serve", "--port=0", f"--store={folder}/g"]
        for killed in range(kills + 1):
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
                client = httpx.Client(base_url=address, timeout=300)
                try:
                    player.look(client)
                    if killed < kills:
                        threading.Timer(player.rng.uniform(0, 0.15), server.kill).start()
                    player.play_on(client)
                    while killed < kills:
                        player.play_on(client)
                except httpx.TransportError:
                    if killed == kills:
                        raise
                finally:
                    server.kill()
    print(f"{kills} kills, {player.games} games, {player.answered} answered moves, none lost")


if __name__ == "__main__":
    main()
