"""Record what a release promises, for the tests here to hold all later code to.

In a checkout of the release, with it installed: `python tests/compatibility/record.py`. To record
an older checkout, install that one and name it: `python tests/compatibility/record.py CHECKOUT`.
This writes `releases/VERSION/`. Commit the folder, and never edit it.
"""

import argparse
import ast
import base64
import json
import re
import shutil
import sys
import zipfile
from contextlib import chdir, suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import promised
from promised import command

import cardclash
from cardclash.play.web import create_app

RELEASES = Path(__file__).parent / "releases"
LEVELS = ("easy", "medium", "champion")
SPECS = [
    *("random", "heuristic", "search", "search@10", "optimal", "master", "skill@35", *LEVELS),
    *("champion@greedy", "champion+search", "champion+search@10", "mine=champion"),
]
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
"""
#: By the kind of network that the config gives them. A small hand keeps Combat quick to solve.
RUNS = {"mlp": ["combat", "--option=hand_size=2"], "cards": ["warriors"]}
RUN_STEPS = 64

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


def exported_names():
    """Every name in an `__all__`."""
    package = Path(cardclash.__file__).parent
    folders = {"cardclash": package} | {
        f"cardclash.{name}": Path(import_module(f"cardclash.{name}").__file__).parent
        for name in ("envs", "agents")
    }
    for root, folder in folders.items():
        for path in folder.rglob("*.py"):
            if re.search(r"^__all__", path.read_text(encoding="utf-8"), re.MULTILINE):
                parts = [root, *path.relative_to(folder).with_suffix("").parts]
                module = ".".join(parts).removesuffix(".__init__")
                yield from (f"{module}.{name}" for name in import_module(module).__all__)


def mentioned_names(checkout):
    """Every name that the README, the docs or the examples import or spell out."""
    pages = [checkout / "README.md", *checkout.glob("docs/**/*.md")]
    for path in [*pages, *checkout.glob("examples/*.py")]:
        text = path.read_text(encoding="utf-8")
        names = re.findall(r"\bcardclash(?:\.\w+)+", text)
        for line in re.findall(r"^from cardclash\S* import (?:\([^)]*\)|.*)", text, re.MULTILINE):
            statement = ast.parse(line).body[0]
            names += [f"{statement.module}.{alias.name}" for alias in statement.names]
        for name in names:
            with suppress(ImportError, AttributeError):  # Not every dotted word is a name.
                resolve_name(name)
                yield name


def record_interface(checkout, run):
    names = sorted({*exported_names(), *mentioned_names(checkout), "cardclash.__version__"})
    objects = promised.returned_objects(run)
    commands = {name: promised.describe_command(name) for name in promised.command_names()}
    return {
        "names": {name: promised.describe_name(name) for name in names},
        "objects": {name: promised.members(thing) for name, thing in objects.items()},
        "commands": {"": promised.describe_command()} | commands,
        "routes": promised.describe_routes(create_app().openapi()),
    }


def versioned_id(game):
    env = cardclash.make(game)
    env.reset(seed=0)
    return env.view().to_json()["game"]


def record_game(game_id, options):
    weights = {}
    for entry in promised.weights_played(list(LEVELS), game_id, **options):
        # Release 0.1.0 had no versions, and its networks became `-v0`.
        spec = entry.get("version", f"{entry['spec']}-v0")
        chances = promised.opinion(entry["spec"], game_id, **options)
        weights[spec] = {"sha256": entry["checkpoint_sha256"], "chances": chances}
    return {
        "id": game_id,
        "options": options,
        "rules": promised.describe_game(game_id, **options),
        "agents": promised.loadable(SPECS, game_id),
        "weights": weights,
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


def store_games():
    for game in cardclash.games():
        agents = ["--agent=heuristic", "--agent=random"]
        command(
            "play", game, "--terminal", "--watch", *agents, "--seed=1", f"--save=replay-{game}.json"
        )
        env = cardclash.make(game)
        env.reset(seed=0)
        write_json(f"view-{game}.json", env.view().to_json(), indent=None)
    command(
        "evaluate",
        "combat",
        "heuristic",
        "random",
        "--games=20",
        "--no-exact",
        "--json=tournament.json",
    )
    command("balance", "combat", "--agent=random", "--games=20", "--json=balance.json")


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
    """A file's bytes, with a zip unpacked and the pickles inside it decoded."""
    if path.suffix != ".zip":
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
    (folder / "stored").mkdir(parents=True)
    with chdir(folder / "stored"):
        meanings = {"runs": store_runs(), "user_files": store_user_files()}
        store_games()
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
