"""Descriptions of what the installed Cardclash offers.

`record.py` stores them for a release, and the tests take them again from today's code. So this
module uses only the public API, which every release has.
"""

import hashlib
import inspect
import io
import re
from contextlib import redirect_stdout, suppress
from itertools import islice

import numpy as np

import cardclash
from cardclash.cli import main
from cardclash.play import Match

SEEDS = (0, 1, 2**40 + 7)
#: The commands that write each stored result, in the folder of a release's stored files.
RESULTS = {
    "tournament.json": "evaluate combat heuristic random --games=20 --no-exact",
    "tournament-judged.json": "evaluate combat champion heuristic random --games=20 --no-exact "
    "--adjust-luck --review",
    "balance.json": "balance combat --agent=random --games=20",
    "balance-compared.json": "balance warriors --agent=random --games=20 --compare=hand_size=3",
    "review.json": "review replays/replay-combat.json",
}


def command(*words):
    """Run a `cardclash` command that must succeed, and return what it printed."""
    with redirect_stdout(io.StringIO()) as printed:
        try:
            main(arguments=[str(word) for word in words])
        except SystemExit as stopped:
            assert stopped.code == 0, words
    return printed.getvalue()


# Python names


def _is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("cardclash")


def _function_stub(name, function, is_shown):
    """Without annotations, the values of defaults, or the keywords that are not shown."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
        and (each.kind != each.KEYWORD_ONLY or each.default is each.empty or is_shown(each.name))
    ]
    return f"def {name}{inspect.Signature(parameters)}: ...".replace("=0", "=...")


def _member_stubs(thing, is_shown):
    """The public members of a class or an object. Other libraries' are theirs."""
    kind = thing if inspect.isclass(thing) else type(thing)
    names = set(vars(thing)) if thing is not kind else set()
    fields = set()
    for base in filter(_is_ours, kind.__mro__):
        names |= set(vars(base))
        fields |= set(inspect.get_annotations(base))
    for name in sorted(names | fields):
        if name.startswith(("_", "model_")):
            continue
        if name not in fields and inspect.isroutine(inspect.getattr_static(kind, name, None)):
            if is_shown(f"{name}("):
                yield _function_stub(name, getattr(kind, name), is_shown)
        elif is_shown(name):
            yield f"{name}: ..."


def stub(name, thing, is_shown=lambda word: True):
    """A function, a class or an object as the lines of a stub file, which griffe can compare.

    `is_shown` picks the attributes and keywords by `name`, and what is called by `name(`.
    """
    if inspect.isroutine(thing):
        return [_function_stub(name, thing, is_shown)]
    if inspect.ismodule(thing) or not _is_ours(thing):
        return [f"{name}: ..."]
    members = list(_member_stubs(thing, is_shown))
    if inspect.isclass(thing) and is_shown(f"{name}(") and not issubclass(thing, Exception):
        if hasattr(thing, "model_rebuild"):  # Until its first use, a Pydantic model shows `**data`.
            thing.model_rebuild()
        members.insert(0, _function_stub("__init__", thing, is_shown))
    return [f"class {name}:", *(f"    {line}" for line in members or ["..."])]


def returned_objects(run):
    """One of each thing that the public functions return, by the name that the docs use."""
    env, batch = cardclash.make("combat"), cardclash.make_batch("combat", 2, seed=0)
    env.reset(seed=0)
    game = Match(env.setup, [cardclash.load_agent("random", env.setup)] * 2, ["A", "B"], seed=0)
    game.let_agents_move()
    return {
        "env": env,
        "view": env.view(),
        "batch": batch,
        "turn": batch.reset(),
        "outcomes": batch.outcomes(batch.sample_actions()),
        "single_env": cardclash.make_single("combat"),
        "vector_env": cardclash.make_vector("combat", 2),
        "sb3_env": cardclash.make_sb3_vec("combat", 2),
        "tournament": cardclash.evaluate("combat", ["heuristic", "random"], 2, exact=False),
        "balance": cardclash.balance("combat", "random", 2),
        "review": cardclash.review(game.replay()),
        "run": run,
        "save": run.best,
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


def decisions(env, seed, rewards):
    """Play arbitrary but fixed moves. Before each, yield a digest of all that the seats observe."""
    env.reset(seed=seed)
    for player in env.agent_iter():
        observed, rewards[player], terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
            continue
        seen = digest(env.state(), observed["action_mask"])
        yield seen
        legal = np.flatnonzero(observed["action_mask"])
        env.step(legal[int(seen, 16) % len(legal)])


def play(env, seed):
    """One whole game, summed up."""
    rewards = {}
    seen = list(decisions(env, seed, rewards))
    return {
        "deal": seen[0],
        "moves": len(seen),
        "game": hashlib.sha256("".join(seen).encode()).hexdigest()[:16],
        "rewards": [round(float(rewards[player]), 3) for player in env.possible_agents],
    }


def view_after(game_id, moves):
    """The mover's view, so far into the game that `play` plays from seed 0."""
    env = cardclash.make(game_id)
    next(islice(decisions(env, 0, {}), moves, None))
    return env.view()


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
    """An agent's chance of each legal move in the first three positions that offer a choice."""
    env = cardclash.make(game_id, **options)
    agent = cardclash.load_agent(spec, game_id, seed=0, **options)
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
