"""Descriptions of what the installed Cardclash offers.

`record.py` stores them for a release, and the tests take them again from today's code. So this
module uses only the public API, which every release has.
"""

import hashlib
import inspect
import io
import re
from contextlib import redirect_stdout, suppress
from pkgutil import resolve_name

import numpy as np

import cardclash
from cardclash.cli import main

SEEDS = (0, 1, 2**40 + 7)


def command(*words):
    """Run a `cardclash` command that must succeed, and return what it printed."""
    with redirect_stdout(io.StringIO()) as printed:
        try:
            main(arguments=[str(word) for word in words])
        except SystemExit as stopped:
            assert stopped.code == 0, words
    return printed.getvalue()


# Python names


def signature(function):
    """Such as `game, seed=, *, device=, **options`, where `=` marks an optional argument."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in parameters
        if each.name != "self"
    ]
    return str(inspect.Signature(bare))[1:-1].replace("=0", "=")


def _is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("cardclash")


def members(thing):
    """The public members of a class or an object, with signatures. Other libraries' are theirs."""
    kind = thing if inspect.isclass(thing) else type(thing)
    names = set(vars(thing)) if thing is not kind else set()
    for base in filter(_is_ours, kind.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
    found = {}
    for name in sorted(name for name in names if not name.startswith(("_", "model_"))):
        is_method = inspect.isroutine(inspect.getattr_static(kind, name, None))
        found[name] = signature(getattr(kind, name)) if is_method else None
    return found


def describe_name(path):
    """What a dotted path leads to: its `signature` if it has one, and a class's `members`."""
    thing = resolve_name(path)
    if not _is_ours(thing) or not (inspect.isclass(thing) or inspect.isroutine(thing)):
        return {}
    if hasattr(thing, "model_rebuild"):  # Until its first use, a Pydantic model shows `**data`.
        thing.model_rebuild()
    found = {"signature": signature(thing)}
    return found | {"members": members(thing)} if inspect.isclass(thing) else found


def returned_objects(run):
    """One of each thing that the public functions return, by the name that the docs use."""
    env, batch = cardclash.make("combat"), cardclash.make_batch("combat", 2, seed=0)
    env.reset(seed=0)
    return {
        "env": env,
        "view": env.view(),
        "batch": batch,
        "turn": batch.reset(),
        "single env": cardclash.make_single("combat"),
        "vector env": cardclash.make_vector("combat", 2),
        "sb3 env": cardclash.make_sb3_vec("combat", 2),
        "tournament": cardclash.evaluate("combat", ["heuristic", "random"], 2, exact=False),
        "balance": cardclash.balance("combat", "random", 2),
        "run": run,
    }


# The command line


def _section(text, title):
    """The first line of each entry under a heading of `--help`, and the entry in full."""
    section = re.search(rf"^{title}:\n((?:  .*\n)*)", text, re.MULTILINE)
    entries = re.split(r"^  (?=\S)", section[1], flags=re.MULTILINE)[1:] if section else []
    return [(re.split(r"  |\n", entry)[0], entry) for entry in entries]


def command_names():
    return [name for name, _ in _section(command("--help"), "Commands")]


def describe_command(*words):
    """Its arguments in order, its flags, and which flags take a value or must be given."""
    text, flags = command(*words, "--help"), {}
    for heading, entry in _section(text, "Options"):
        takes_value = not heading.split()[-1].startswith("-")
        for flag in re.findall(r"(?<!\S)--?[a-z][\w-]*", heading):
            flags[flag] = {"takes_value": takes_value, "required": "required]" in entry}
    arguments = [
        {"name": heading.split()[0], "required": "required]" in entry}
        for heading, entry in _section(text, "Arguments")
    ]
    return {"arguments": arguments, "flags": flags}


# HTTP


def _fields(schema, spec, prefix="", seen=()):
    """Each field of a JSON schema as a dotted path, and whether its parent requires it."""
    if reference := schema.get("$ref"):
        if reference in seen:
            return {}
        named = spec["components"]["schemas"][reference.rpartition("/")[2]]
        return _fields(named, spec, prefix, (*seen, reference))
    found = {}
    for part in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        found |= _fields(part, spec, prefix, seen) if part else {}
    for name, part in schema.get("properties", {}).items():
        found[prefix + name] = name in schema.get("required", ())
        found |= _fields(part, spec, f"{prefix}{name}.", seen)
    return found


def describe_routes(spec):
    """For each route of an OpenAPI spec, what it takes (true if required) and what it gives."""

    def body(message):
        content = message.get("content", {}).get("application/json", {})
        return _fields(content.get("schema", {}), spec)

    routes = {}
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            status = min(route["responses"])
            takes = {
                f"?{each['name']}": each.get("required", False)
                for each in route.get("parameters", ())
            }
            routes[f"{method.upper()} {path}"] = {
                "takes": takes | body(route.get("requestBody", {})),
                "status": status,
                "gives": list(body(route["responses"][status])),
            }
    return routes


# Games and agents


def digest(*arrays):
    """A short hash of some numbers, to three decimals."""
    numbers = np.concatenate([np.ravel(array).astype(np.float64) for array in arrays])
    return hashlib.sha256(np.rint(numbers * 1000).astype("<i8").tobytes()).hexdigest()[:16]


def play(env, seed):
    """One game of arbitrary but fixed moves, summed up by all that every seat observed."""
    env.reset(seed=seed)
    seen, rewards = [], {}
    for player in env.agent_iter():
        observed, rewards[player], terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
            continue
        seen.append(digest(env.state(), observed["action_mask"]))
        legal = np.flatnonzero(observed["action_mask"])
        env.step(legal[int(seen[-1], 16) % len(legal)])
    return {
        "deal": seen[0],
        "moves": len(seen),
        "game": hashlib.sha256("".join(seen).encode()).hexdigest()[:16],
        "rewards": [round(float(rewards[player]), 3) for player in env.possible_agents],
    }


def describe_game(game_id, **options):
    """Its action ids, its observation's layout, and the games that some seeds deal."""
    env = cardclash.make(game_id, **options)
    env.reset(seed=0)
    space = env.observation_space("player_0")["observation"]
    view = env.view()
    return {
        "actions": " ".join(env.action_names),
        "observation": {
            name: f"from {where.start}, shape {np.shape(view[name])}, "
            f"bounds {digest(space.low[where], space.high[where])}"
            for name, where in env.observation_fields.items()
        },
        "seeds": {str(seed): play(env, seed) for seed in SEEDS},
        "batch": digest(cardclash.make_batch(game_id, 8, seed=0, **options).reset().observation),
    }


def loadable(specs, game_id):
    """Those of some agent specs that a game has."""
    found = []
    for spec in specs:
        with suppress(cardclash.CardclashError):
            cardclash.load_agent(spec, game_id)
            found.append(spec)
    return found


def opinion(spec, game_id, **options):
    """A network's chance of each legal move in the first three positions that offer a choice."""
    env, agent = cardclash.make(game_id, **options), cardclash.load_agent(spec, game_id, **options)
    env.reset(seed=0)
    chances, positions = [], 0
    while positions < 3:
        view = env.view()
        legal = np.flatnonzero(view.action_mask)
        if len(legal) > 1:
            chances += [round(float(each), 5) for each in agent.probabilities(view)[legal]]
            positions += 1
        env.step(legal[-1])
        if any(env.terminations.values()):
            env.reset()
    return chances


def weights_played(specs, game_id, **options):
    """The entries of a short tournament, which give the sha256 of each network's file."""
    games = options.get("players", 2)
    result = cardclash.evaluate(game_id, specs, games, exact=False, **options)
    return result.to_dict()["agents"]
