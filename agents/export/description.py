"""The JSON beside an ONNX model: its inputs, and test vectors."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.engine.view import View, as_plain
from ..network import NetworkAgent
from ..stochastic import RandomAgent

DESCRIPTION_FORMAT = 2
OWN_KEYS = {"format_version", "how_to_read", "columns", "test_vectors"}
#: Test vectors are picked from this many games, and are this many.
GAMES, VECTORS = 24, 150
HOW_TO_READ = [
    "Feed the model `observation` and `action_mask`, which is 1 for each legal action id. Draw a "
    "move from `probabilities`.",
    "A module from `cardclash export --wasm`, with the same game and options, makes both inputs "
    "from a game or a view: `observe` in JavaScript, or `observe` and `take_view` in other hosts.",
    "A column's entry in `observation` is its natural number divided by its `unit`. Side 0 is "
    "one's own seat, and the other sides follow in turn order.",
    "Expect to match a test vector's `observation` and `probabilities` to 1e-5.",
]


def columns_of(setup: Setup) -> Iterator[dict[str, Any]]:
    layout = setup.layout
    for name, feature in layout.features.items():
        for index, place in enumerate(np.ndindex(feature.shape), layout.slices[name].start):
            label = name + "".join(f"[{at}]" for at in place)
            yield {"index": index, "name": label, "unit": layout.units.item(index)}


def _vectors(agent: NetworkAgent, setup: Setup) -> list[dict[str, Any]]:
    """Positions that between them use as many columns as random games do, and then any others."""
    games, chooser, found = Games(setup, GAMES), RandomAgent(0), []
    games.start(games.rows, games.rows)
    while len(rows := np.flatnonzero(games.states["status"] == 0)):
        views, waiting = View.of(games, rows), rows[:2]
        found += [views, View.of(games, waiting, (games.player[waiting] + 1) % setup.players)]
        games.advance(rows, chooser.choose(views))
    places = [(views, place) for views in found for place in range(len(views))]
    used = np.concatenate([np.hstack([views.observations, views.masks]) for views in found]) != 0
    chosen: list[int] = []
    while len(chosen) < VECTORS and used.any():
        chosen.append(int(used.sum(axis=1).argmax()))
        used &= ~used[chosen[-1]]
    chosen += np.random.default_rng(0).permutation(len(places))[: VECTORS - len(chosen)].tolist()
    return [_vector(agent, places[each][0].single(places[each][1])) for each in chosen]


def _vector(agent: NetworkAgent, view: View) -> dict[str, Any]:
    return {
        "position": view.position() if view.setup.game.position else None,
        "view": {"seat": view.seat, "state": as_plain(view.states[0])},
        "observation": view.observation.astype(float).round(7).tolist(),
        "action_mask": view.action_mask.tolist(),
        "probabilities": agent.probabilities(view).round(7).tolist(),
    }


def describe_model(agent: NetworkAgent, setup: Setup, precision: str, outputs: list[str]) -> str:
    """The JSON, with a line for each column and test vector."""
    position, layout = setup.game.position, setup.layout
    actions = len(setup.action_names)
    description = {
        "format_version": DESCRIPTION_FORMAT,
        "version": version("cardclash"),
        "game": setup.game.id,
        "options": setup.options_json,
        "how_to_read": HOW_TO_READ,
        "inputs": {
            "observation": {"type": "float32", "shape": ["batch", layout.size]},
            "action_mask": {"type": "int8", "shape": ["batch", actions]},
        },
        "outputs": outputs,
        "sums_in": precision,
        "actions": setup.action_names,
        "position_schema": position.model_json_schema() if position else None,
        "fields": {name: feature.doc for name, feature in layout.features.items()},
        "columns": list(columns_of(setup)),
        "test_vectors": _vectors(agent, setup),
    }
    return _in_lines(description, depth=2) + "\n"


def is_description(path: Path) -> bool:
    """Whether an export wrote this file."""
    try:
        return path.is_file() and json.loads(path.read_bytes()).keys() >= OWN_KEYS
    except (OSError, ValueError, AttributeError, RecursionError):
        return False


def _in_lines(value: Any, depth: int) -> str:
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return "[\n" + ",\n".join(_in_lines(each, depth - 1) for each in value) + "\n]"
    lines = (f"{json.dumps(key)}: {_in_lines(each, depth - 1)}" for key, each in value.items())
    return "{\n" + ",\n".join(lines) + "\n}"
