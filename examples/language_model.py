"""A language model behind an OpenAI-compatible endpoint, such as Ollama's, vLLM's or llama.cpp's.

    python examples/language_model.py BASE_URL MODEL [GAME] [GAMES]

It needs `pip install openai`. `BASE_URL` usually ends in `/v1`. If the endpoint wants a key, put it
in `OPENAI_API_KEY`.
"""

import argparse
import os
import sys

import openai

import cardclash

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("base_url")
parser.add_argument("model")
parser.add_argument("game", nargs="?", default="combat")
parser.add_argument("games", nargs="?", type=int, default=40)
arguments = parser.parse_args()

# After a 429, a 5xx or a timeout, the client waits as long as the server asks, and tries again.
key = os.environ.get("OPENAI_API_KEY") or "none"
client = openai.OpenAI(base_url=arguments.base_url, api_key=key, max_retries=6)


def ask(prompt: str) -> object:
    messages = [{"role": "user", "content": prompt}]
    try:
        reply = client.chat.completions.create(model=arguments.model, messages=messages)
    except openai.APIError as error:
        raise cardclash.ServiceError(f"{arguments.base_url}: {error}") from error
    if not reply.choices or reply.choices[0].finish_reason == "error":  # Some gateways answer so.
        raise RuntimeError(reply.to_json(indent=None))
    # A reply that was cut off has not reached its move. An empty one is asked for again.
    choice = reply.choices[0]
    return "" if choice.finish_reason in ("length", "content_filter") else choice.message


agent = cardclash.TextAgent(ask, in_flight=8)
agents = {arguments.model: agent, "heuristic": "heuristic"}
try:
    # Its games are slow, so take the luck out of them, and see where it goes wrong.
    result = cardclash.evaluate(
        arguments.game, agents, arguments.games, adjust_luck=True, review=True
    )
except cardclash.ServiceError as error:
    print(getattr(error, "partial_result", "No game was finished."))
    sys.exit(f"Stopped: {error}")
print(result)
print(dict(agent.counts))
