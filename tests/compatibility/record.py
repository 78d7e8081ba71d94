"""Record what a release promises, for the tests here to hold all later code to.

In a checkout of the release, with it installed: `python tests/compatibility/record.py`. To record
an older checkout, install that one and name it: `python tests/compatibility/record.py CHECKOUT`.
This writes `releases/VERSION/`. Commit the folder, and never edit it. Programs are held to the
newest release alone, so the one before it loses its `interface.json` and `games.json`.
"""

import argparse
import ast
import base64
import gzip
import hashlib
import json
import re
import shutil
import sys
import zipfile
from contextlib import chdir, suppress
from pathlib import Path
from pkgutil import resolve_name

import promised
import tomli_w
from promised import command

import cardclash
from cardclash.play import Match
from cardclash.play.web import create_app

RELEASES = Path(__file__).parent / "releases"
SPECS = [
    *("random", "heuristic", "search", "search@10", "optimal", "master", "skill@35"),
    *("easy", "medium", "champion", "mine=champion", "champion@greedy"),
    *("champion+search", "champion+search@10", "champion+lookahead", "champion+lookahead@16"),
]
#: The agents that are no file of weights, and whose probabilities are recorded too.
UNVERSIONED = ("heuristic", "optimal", "skill@35", "master")
#: Options that choose other shipped weights, or give the observation another layout.
OTHER_TABLES = {"podmobs": [{"players": 3}, {"players": 4}]}

CONFIG = """\
format_version = 1
hidden = [4]
num_envs = 16
rollout = 4
batch_size = 32
score_games = 4

[warriors]
card_width = 4
imitation_steps = 0
value_hidden = [4]
"""
#: By the kind of network that the config gives them. A small hand keeps Combat quick to solve.
RUNS = {"mlp": ["combat", "--option=hand_size=2", "--opponent=heuristic"], "cards": ["warriors"]}
RUN_STEPS = 128
DIAL = [0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.92, 0.94, 0.96, 0.98, 1.0]

#: Files that people write. What the release read in them is recorded.
USER_FILES = {
    "red.txt": "# The red team\n1. Pikachu Lv. 25\n2. Onix 12\n3. Togetic, 30, Fairy/Flying\n",
    "blue.csv": "Species;Lv\nSquirtle;20\nNidoran M;9\nMr. Mime;31\n",
    "fire.txt": "format: 1\nPokémon (9)\n4 Charmander\n2x charmeleon\n3 Pikachu JU 60\nbase1-4\n",
    "sparks.csv": "count,name\n4,Sparkmouse\n4,Machop\n2,Machoke\n",
    "more-cards.csv": "name,hp,type,weakness,retreat,attack_1,damage_1,effects_1\n"
    "Sparkmouse,60,Lightning,Fighting,1,Zap,20,status paralyzed if heads\n",
}
USES_OF_FILES = [
    ("dice_duel", {"teams": ["red.txt", "blue.csv"], "duels": 3}),
    ("pokewar", {"decks": ["fire.txt", "sparks.csv"], "cards": "more-cards.csv"}),
    *(("podmobs", {"cards": f"podmobs.{suffix}"}) for suffix in ("csv", "toml", "json")),
]


def write_json(path, content, indent=1):
    Path(path).write_text(json.dumps(content, indent=indent) + "\n", encoding="utf-8")


def shown_code(checkout):
    """All the code in the user docs: the examples, and the pages' blocks and `spans`."""
    pages = [checkout / "README.md", *checkout.glob("docs/**/*.md")]
    code = [path.read_text(encoding="utf-8") for path in checkout.glob("examples/*.py")]
    for page in pages:
        found = re.findall(r"```\w*\n(.*?)```|`([^`]+)`", page.read_text("utf-8"), re.DOTALL)
        code += [block or span for block, span in found]
    return "\n".join(code)


def shown_names(code, is_shown):
    """What the code imports or spells out, and what it uses of those modules' `__all__`."""
    paths = {"cardclash", *re.findall(r"\bcardclash(?:\.\w+)+", code)}
    for line in re.findall(r"^from cardclash\S* import (?:\([^)]*\)|.*)", code, re.MULTILINE):
        statement = ast.parse(line).body[0]
        paths |= {f"{statement.module}.{alias.name}" for alias in statement.names}
    for path in paths:
        with suppress(ImportError, AttributeError):  # Not every dotted word is a name.
            exported = getattr(resolve_name(path), "__all__", ())
            yield path
            yield from (f"{path}.{name}" for name in exported if is_shown(name))


def shown_fields(route, is_shown):
    def is_told(field):
        return all(map(is_shown, re.findall(r"\w+", field)))

    takes = {field: needed for field, needed in route["takes"].items() if needed or is_told(field)}
    return route | {"takes": takes, "gives": list(filter(is_told, route["gives"]))}


def record_interface(checkout, run):
    """Every flag counts as shown, since the pages send their readers to `--help`."""
    code = shown_code(checkout)
    words, calls = re.findall(r"\w+", code), re.findall(r"\w+\(", code)
    # A word that is set alone, as in "`clone` copies games", may be a method.
    calls += [f"{word}(" for word in re.findall(r"^[a-z_]+$", code, re.MULTILINE)]
    is_shown = {*words, *calls}.__contains__
    names = sorted(set(shown_names(code, is_shown)))
    objects = promised.returned_objects(run)
    commands = {name: promised.describe_command(name) for name in promised.command_names()}
    routes = promised.describe_routes(create_app().openapi())
    return {
        "names": {
            path: promised.stub(path.rpartition(".")[2], resolve_name(path), is_shown)
            for path in names
        },
        "objects": {name: promised.stub(name, each, is_shown) for name, each in objects.items()},
        "commands": {"": promised.describe_command()} | commands,
        "routes": {name: shown_fields(route, is_shown) for name, route in routes.items()},
    }


def versioned_id(game):
    env = cardclash.make(game)
    env.reset(seed=0)
    return env.view().to_json()["game"]


def shipped_versions(game_id):
    """Such as `champion-v1`. A file's name leaves out `-v0`, and may end in a number of players."""
    files = Path(cardclash.make(game_id).setup.game.checkpoints).glob("*.safetensors")
    names = {re.sub(r"-\d-players", "", path.stem) for path in files}
    return sorted(name if "-v" in name else f"{name}-v0" for name in names)


def record_game(game_id, options):
    versions = shipped_versions(game_id)
    entries = promised.weights_played(versions, game_id, **options)
    specs = promised.loadable(SPECS, game_id)
    return {
        "id": game_id,
        "options": options,
        "rules": promised.describe_game(game_id, **options),
        "agents": specs,
        "weights": {entry["spec"]: entry["checkpoint_sha256"] for entry in entries},
        "probabilities": {
            spec: promised.opinion(spec, game_id, **options)
            for spec in [*versions, *(spec for spec in UNVERSIONED if spec in specs)]
        },
    }


def store_runs():
    Path("config.toml").write_text(CONFIG, encoding="utf-8")
    chances = {}
    for kind, (game, *words) in RUNS.items():
        out = f"run-{kind}"
        command("train", game, *words, "--config=config.toml", "--out", out, "--steps", RUN_STEPS)
        shutil.rmtree(f"{out}/tensorboard")  # Its files are named after the machine.
        Path(out, ".lock").unlink(missing_ok=True)
        options = json.loads(Path(out, "run.json").read_bytes())["options"]
        chances[out] = promised.opinion(out, game, **options)
    return chances


def store_dial():
    """A dial that is far from the usual one, beside a checkpoint."""
    Path("dial").mkdir()
    weights = Path(shutil.copy("run-mlp/policy.safetensors", "dial"))
    sha256 = hashlib.sha256(weights.read_bytes()).hexdigest()
    dial = {"format_version": 1, "sharpness": {sha256: DIAL}}
    Path("dial/dial.toml").write_text(tomli_w.dumps(dial), encoding="utf-8")
    return promised.opinion(f"{weights}+skill@15", "combat", hand_size=2)


def store_export():
    """The description is long and repetitive, so it is kept packed."""
    command("export", "run-mlp", "--onnx=export.onnx")
    description = Path("export.json")
    Path("export.json.gz").write_bytes(gzip.compress(description.read_bytes(), mtime=0))
    description.unlink()


def store_dataset():
    rollout = cardclash.Collector("combat", 2, seed=0, full_state=True).collect_games("random", 2)
    rollout.save("dataset.npz")


def store_games():
    """A replay of each game, and a view and a position from a choice in the middle of another."""
    moves = {}
    for game in cardclash.games():
        agents = ["--agent=heuristic", "--agent=random"]
        save = f"--save=replays/replay-{game}.json"
        command("play", game, "--terminal", "--watch", *agents, "--seed=1", save)
        env = cardclash.make(game)
        played = enumerate(promised.decisions(env, 0, {}))
        choices = [move for move, _ in played if len(env.view().legal_actions) > 1]
        moves[game] = choices[len(choices) // 2]
        view = promised.view_after(game, moves[game])
        write_json(f"views/view-{game}.json", view.to_json(), indent=None)
        write_json(f"positions/position-{game}.json", view.position(), indent=None)
    return moves


def store_concession():
    setup = cardclash.make("podmobs", players=4).setup
    agents = [cardclash.load_agent("random", setup, seed=0)] * 3
    match = Match(setup, [*agents, None], ["random"] * 3 + ["human"], seed=1)
    match.let_agents_move()
    match.give_up(3, "conceded")
    match.replay().write(Path("replays/replay-podmobs-conceded.json"))


def store_user_files():
    for name, text in USER_FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    command("games", "podmobs", "--write-cards=.")
    uses = [(versioned_id(game), options) for game, options in USES_OF_FILES]
    return [
        {
            "id": game_id,
            "options": options,
            "plays": promised.play(cardclash.make(game_id, **options), 0),
        }
        for game_id, options in uses
    ]


def contents(path):
    """A file's bytes, with an archive unpacked and the pickles inside it decoded."""
    if path.suffix == ".gz":
        return gzip.decompress(path.read_bytes())
    if path.suffix not in (".zip", ".npz"):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        unpacked = b"".join(map(archive.read, archive.namelist()))
    pickles = re.findall(rb'":serialized:": "([^"]*)"', unpacked)
    return unpacked + b"".join(map(base64.b64decode, pickles))


def check_no_local_paths(folder, checkout):
    local = [str(path).encode() for path in (folder, checkout, sys.prefix, sys.base_prefix)]
    for path in filter(Path.is_file, folder.rglob("*")):
        if any(each in contents(path) for each in local):
            sys.exit(f"{path} holds a path of this machine")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", type=Path, default=Path())
    checkout = parser.parse_args().checkout.resolve()
    if not Path(cardclash.__file__).resolve().is_relative_to(checkout):
        sys.exit(f"the installed Cardclash is not the one in {checkout}")
    folder = RELEASES.resolve() / cardclash.__version__
    if folder.exists():
        sys.exit(f"{folder} is recorded already")
    for kind in ("replays", "views", "positions"):
        (folder / "stored" / kind).mkdir(parents=True)
    with chdir(folder / "stored"):
        meanings = {"runs": store_runs(), "dial": store_dial(), "moves": store_games()}
        meanings["user_files"] = store_user_files()
        store_concession()
        store_export()
        store_dataset()
        for name, words in promised.RESULTS.items():
            command(*words.split(), f"--json={name}")
        run = cardclash.train("combat", "run-mlp", resume=True)
        Path("run-mlp/.lock").unlink(missing_ok=True)
    write_json(folder / "stored.json", meanings)
    write_json(folder / "interface.json", record_interface(checkout, run))
    games = [
        record_game(versioned_id(game), options)
        for game in cardclash.games()
        for options in [{}, *OTHER_TABLES.get(game, [])]
    ]
    write_json(folder / "games.json", games)
    check_no_local_paths(folder, checkout)


if __name__ == "__main__":
    main()
