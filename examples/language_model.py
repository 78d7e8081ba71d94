"""A language model behind an OpenAI-compatible endpoint, such as Ollama's, vLLM's or llama.cpp's.

    python examples/language_model.py BASE_URL MODEL [GAME] [GAMES]

`BASE_URL` usually ends in `/v1`. If the endpoint wants a key, put it in `OPENAI_API_KEY`.
"""

import argparse
import json
import os
from urllib.request import Request, urlopen

import cardclash

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("base_url")
parser.add_argument("model")
parser.add_argument("game", nargs="?", default="combat")
parser.add_argument("games", nargs="?", type=int, default=40)
arguments = parser.parse_args()


def ask(prompt: str) -> str:
    body = {"model": arguments.model, "messages": [{"role": "user", "content": prompt}]}
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("OPENAI_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    address = f"{arguments.base_url.rstrip('/')}/chat/completions"
    with urlopen(Request(address, json.dumps(body).encode(), headers), timeout=120) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]


agent = cardclash.TextAgent(ask, in_flight=8)
agents = {arguments.model: agent, "heuristic": "heuristic"}
# Its games are slow, so take the luck out of them, and see where it goes wrong.
print(cardclash.evaluate(arguments.game, agents, arguments.games, adjust_luck=True, review=True))
print(dict(agent.counts))
