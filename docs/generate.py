"""Rewrite the generated parts of the README and the docs: `python docs/generate.py [PAGE...]`.

A page asks for one with a comment such as `<!-- actions combat -->`, closed by `<!-- end -->`.
`BLOCKS` lists the kinds. Measured figures come from `results.json`, which the benchmarks write.
"""

import json
import re
import sys
from functools import partial
from pathlib import Path

from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.shipped import FILE_NAME, LEVELS
from cardclash.describe import TABLES
from cardclash.envs.podmobs.display.wording import sentence
from cardclash.envs.podmobs.effects import TIMED, VERBS
from cardclash.envs.podmobs.language import parse
from cardclash.envs.registry import find_game, set_up
from cardclash.envs.userfiles.place import Place
from cardclash.training.settings import Settings

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "benchmarks"))

import results  # noqa: E402
import tables  # noqa: E402

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- (\w+) ?([\w-]*) -->\n).*?(<!-- end -->)", re.DOTALL)
RESULTS = results.read()
VERB_EXAMPLES = {
    "deal": ("Damage, whatever the defence", "deal 1d6 to enemies"),
    "heal": ("Health back, up to full", "heal 3 to caster"),
    "mana": ("Mana, within the pool", "mana -3 to enemy"),
    "shield": ("Temporary health", "shield 4 to ally for 2"),
    "attack": ("A change to attack", "attack +2 to fire allies for 2"),
    "defence": ("A change to defence", "defence +1 to ally"),
    "stun": ("Turns without attacking or casting", "stun 1 to enemy"),
    "poison": ("Damage as each turn of the mob's owner begins", "poison 2 to enemy for 3"),
    "ap": ("Action points", "ap -1 to opponent"),
    "draw": ("Cards from the deck", "draw 2"),
    "revive": ("A fallen mob comes back with this much health", "revive 8"),
}


def game_table(kind: str, game: str) -> str:
    header, *rows = TABLES[kind](set_up(game))
    return tables.markdown(header, rows, text_columns=len(header))


def further(game: str) -> str:
    """The observation's fields that come after those of the plain id."""
    header, *rows = TABLES["observation"](set_up(game))
    shared = len(set_up(game.rpartition("_")[0]).layout.features)
    return tables.markdown(header, rows[shared:], text_columns=len(header))


def effects() -> str:
    rows = []
    for verb, usage in VERBS.items():
        meaning, example = VERB_EXAMPLES[verb.name.lower()]
        said = parse(example, False, Place(verb.name))
        amounts = f"{-usage.most} to {usage.most}" if usage.is_signed else f"1 to {usage.most}"
        lasts = "yes" if verb in TIMED else ""
        words = [meaning, amounts, lasts, f"`{example}`", sentence(said)]
        rows.append([f"`{verb.name.lower()}`", *words])
    header = ["Verb", "Does", "Amount", "Takes `for`", "Example", "The card says"]
    return tables.markdown(header, rows, text_columns=len(header))


def settings() -> str:
    rows = [
        [f"`{name}`", f"`{field.default}`", field.description]
        for name, field in Settings.model_fields.items()
    ]
    return tables.markdown(["Setting", "Default", "Meaning"], rows, text_columns=3)


def position(game: str) -> str:
    """The format's fields, part by part, and then its JSON Schema."""
    schema = find_game(game).position.model_json_schema()
    parts, rows = schema.pop("$defs"), []
    for title, part in {"": schema, **parts}.items():
        for name, field in part["properties"].items():
            default = "" if name in part["required"] else f"`{json.dumps(field['default'])}`"
            meaning = " ".join(field.get("description", "").split())
            rows.append([f"{title} `{name}`".strip(), _kind_of(field), default, meaning])
    table = tables.markdown(["Field", "Type", "If left out", "Meaning"], rows, text_columns=4)
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in parts.items())
    whole = f'{json.dumps(schema)[:-1]}, "$defs": {{\n{lines}\n}}}}'
    folded = f"<summary>JSON Schema</summary>\n\n```json\n{whole}\n```\n\n"
    return f"{table}\n<details markdown>{folded}</details>\n"


def _kind_of(field: dict) -> str:
    if "anyOf" in field:
        return " or ".join(map(_kind_of, field["anyOf"]))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{json.dumps(each)}`" for each in field.get("enum") or [field["const"]])
    if "items" in field:
        return f"list of {_kind_of(field['items'])}"
    return field["$ref"].rpartition("/")[2] if "$ref" in field else field["type"]


def leaderboard(game: str) -> str:
    board = RESULTS["leaderboards"][game]
    return f"Every pair played {board['games']:,} games.\n\n{tables.leaderboard(board)}"


def commands(game: str) -> str:
    """Those that its checkpoints record, each after those of the runs that it started from."""

    def lineage(training: dict) -> list[tuple[str, str]]:
        earlier = lineage(training["init"]["training"]) if training["init"] else []
        return [*earlier, (training["versions"]["cardclash"], training["command"])]

    # Older versions come first, and a level's own file before those for more players.
    def order(path: Path) -> tuple[int, int, int]:
        found, level = FILE_NAME.fullmatch(path.stem), path.stem.partition("-")[0]
        return int(found["version"] or 0), (*LEVELS, level).index(level), int(found["players"] or 0)

    # By the version of Cardclash and the command, the agent that it made, if that is shipped.
    made: dict[tuple[str, str], str] = {}
    for path in sorted(Path(find_game(game).checkpoints).glob("*.safetensors"), key=order):
        *earlier, last = lineage(Checkpoint.read(path).training)
        for run in earlier:
            made.setdefault(run, "A starting point")
        version, _, players = order(path)
        made[last] = f"{path.stem.partition('-')[0]}-v{version}" + f" for {players}" * (players > 0)
    lines = [f"# {name}, with Cardclash {run[0]}\n{run[1]}" for run, name in made.items()]
    return "\n".join(["```", *lines, "```\n"])


def variance() -> str:
    boards = RESULTS["leaderboards"]
    rows = [[f"`{game}`", f"{board['variance_ratio']:.0%}"] for game, board in boards.items()]
    return tables.markdown(["Id", "Variance left"], rows)


def champions() -> str:
    found = RESULTS["champions"]
    return (
        f"```\n{found['command']}\n```\n\n"
        f"Of {found['settings']:,} settings, `champion` was the heuristic in {found['heuristic']}. "
        f"The others played {found['games']:,} games each,\nand the worst {found['replayed']} "
        f"of them {found['more']:,} new ones. These five were lowest:\n\n"
        f"{tables.figures(found['rows'])}"
    )


def timings(section: str) -> str:
    found = RESULTS[section]
    versions = ", ".join(" ".join(each) for each in found.get("versions", {}).items())
    method = f"Measured by `{found['command']}` on {found['hardware']}"
    method += f", with {versions}." if versions else "."
    table = getattr(tables, section, tables.figures)
    return f"{table(found['rows'])}\n{method}\n"


def headline() -> str:
    """The README's figures."""
    peers, boards = RESULTS["peers"], RESULTS["leaderboards"]

    def millions(suite: str, game: str) -> str:
        rows = peers["rows"] + RESULTS["games"]["rows"]
        return f"{tables.speed_of(rows, suite, game) / 1e6:.3g} million"

    best = {
        game: next(agent for agent in board["agents"] if agent["name"] == board["champion"])
        for game, board in boards.items()
    }
    rows, margin = [], 0.0
    for game, champion in best.items():
        found = [champion["against"][name] for name in ("random", "heuristic")]
        scores = [f"{each['score']:.3f}" for each in found]
        rows.append(
            [f"`{game}`", f"`{champion['name']}`", *scores, millions("Cardclash batch", game)]
        )
        margin = max(margin, *(abs(end - each["score"]) for each in found for end in each["ci95"]))
    margin += 0.001  # The figures may have been rounded.
    header = ["Id", "Champion", "Against `random`", "Against `heuristic`", "Batch decisions/s"]
    return (
        f"{tables.markdown(header, rows, text_columns=2)}\n"
        f"Each score is from at least {min(board['games'] for board in boards.values()):,} games, "
        f"and its 95% interval is within {margin:.3f} of it.\n"
        "Combat's champion has an exact exploitability of "
        f"{best['combat']['exploitability']:.3f}, where perfect play has 0.\n"
        f"Speeds are for {peers['hardware']}. There, our Leduc poker plays\n"
        f"{millions('Cardclash batch', 'leduc')} decisions/s, and that of Pgx "
        f"{millions('Pgx', 'leduc_holdem')}.\n"
    )


BLOCKS = {kind: partial(game_table, kind) for kind in TABLES} | {
    "further": further,
    "effects": effects,
    "settings": settings,
    "position": position,
    "skill": lambda: tables.figures(list(RESULTS["skill"].values())),
    "leaderboard": leaderboard,
    "commands": commands,
    "matches": lambda game: tables.matches(RESULTS[f"{game}_matches"]["rows"]),
    "suite": lambda name: tables.suite(RESULTS["suites"][name]),
    "suite_coverage": lambda: tables.figures(RESULTS["suite_coverage"]["rows"]),
    "champions": champions,
    "variance": variance,
    "timings": timings,
    "headline": headline,
}


def filled(block: re.Match[str]) -> str:
    opening, kind, argument, closing = block.groups()
    return opening + BLOCKS[kind](*argument.split()) + closing


def regenerated(page: Path) -> str:
    return BLOCK.sub(filled, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        page.write_text(regenerated(page), encoding="utf-8", newline="\n")
