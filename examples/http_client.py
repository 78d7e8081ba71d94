"""The HTTP API with the standard library alone. Start `cardclash serve`, and then

python examples/http_client.py [http://127.0.0.1:8642]
"""

import json
import sys
from typing import Any
from urllib.request import Request, urlopen

SERVER = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8642"


def call(path: str, body: Any = None, token: str = "") -> Any:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    content = None if body is None else json.dumps(body).encode()
    with urlopen(Request(f"{SERVER}/api/{path}", content, headers)) as response:
        return json.load(response)


# A game on the server, in which we play the first legal move.
opened = call("games", {"game": "combat", "players": ["human", "champion"]})
game, token = f"games/{opened['id']}", opened["tokens"][0]
position = call(game, token=token)
while not position["ending"]:
    move = {"action": position["legal_actions"][0], "move_number": position["move_number"]}
    position = call(f"{game}/moves", move, token)
print(position["standing"])

# A position from a game of our own: we lead with two Strikes, a Power Blast, a Block and a Run.
hand = ["Strike", "Strike", "Power Blast", "Block", "Run"]
ours = {"format_version": 1, "seat": 0, "round": 1, "hits": [0, 0], "hand": hand, "moves": []}
print(call("move?agent=champion", {"game": "combat", "position": ours}))
