"""All that a program needs to play an exported model without Cardclash, as one JSON file."""

import json
import re
import tomllib
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ..network import NetworkAgent
from ..stochastic import RandomAgent

DESCRIPTION_FORMAT = 1
OWN_KEYS = {"format_version", "how_to_read", "columns", "test_vectors"}
#: Test vectors are picked from this many games, and are this many.
GAMES, VECTORS = 24, 150
HOW_TO_READ = [
    "Feed the model `observation`, whose entry `index` is the value of that column's `formula` "
    "divided by its `unit`, and `action_mask`, which is 1 for each legal action id. Your program "
    "knows which moves are legal. Draw a move from `probabilities`.",
    "A formula is a Python expression. True counts as 1 and False as 0, None is JSON's null, and "
    "x.name is x['name']. None, 0 and an empty list count as false, a + b joins two lists, // "
    "rounds down, and a % b is never negative for a positive b. `in` compares by value, "
    "next(...) is the first match, and [x] * n repeats x.",
    "It may use `position`, in which fields that are left out have the defaults of "
    "`position_schema`; `options`; `actions`; each key of `constants`; and each of `terms`, which "
    "are functions of the arguments in their names. An argument hides a term of the same name.",
    "Side 0 is the position's own seat, and the other sides follow in turn order.",
    "A test vector's `observation` is already divided by the units. Expect to match it and "
    "`probabilities` to 1e-5. The vectors come from random games, so they miss rare branches of "
    "the formulas, such as a cap.",
]


def formulas_of(setup: Setup) -> dict[str, Any]:
    path = setup.game.position.formulas if setup.game.position else None
    return tomllib.loads(path.read_text(encoding="utf-8")) if path else {"terms": {}, "fields": {}}


def columns_of(setup: Setup) -> Iterator[dict[str, Any]]:
    """A game without formulas gets None for each."""
    fields, layout = formulas_of(setup)["fields"], setup.layout
    for name, feature in layout.features.items():
        about = fields.get(name, {})
        for offset, place in enumerate(np.ndindex(feature.shape)):
            label, formula, index = "", about.get("formula"), layout.slices[name].start + offset
            if "columns" in about:
                (column, formula), place = list(about["columns"].items())[place[-1]], place[:-1]
                label = f".{column}"
            if "only_if" in about:
                formula = f"({formula}) if {about['only_if']} else 0"
            for axis, at in zip(about.get("axes", ()), place, strict=False):
                formula = re.sub(rf"(?<![\w.']){axis}(?![\w('])", str(at), formula)
            label = name + "".join(f"[{at}]" for at in place) + label
            yield {
                "index": index,
                "name": label,
                "unit": layout.units.item(index),
                "formula": formula,
            }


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
        "observation": view.observation.astype(float).round(7).tolist(),
        "action_mask": view.action_mask.tolist(),
        "probabilities": agent.probabilities(view).round(7).tolist(),
    }


def describe_model(agent: NetworkAgent, setup: Setup, precision: str, outputs: list[str]) -> str:
    """The JSON, with a line for each column, term and test vector."""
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
        "constants": position.constants(setup.table, setup.options) if position else {},
        "terms": formulas_of(setup)["terms"],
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
