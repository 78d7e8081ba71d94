"""From an agent's spec to the agent."""

import os
import re
from pathlib import Path
from typing import Any

from .. import checkpoints
from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, unknown
from ..envs.protocol import Agent, as_agent
from ..envs.registry import set_up
from .checkpoint import POLICY_FILE, Network
from .heuristics import HeuristicAgent, find_heuristic
from .network import NetworkAgent, check_fit, read_network
from .sb3_zip import read_sb3_zip
from .search import GuidedSearchAgent, SearchAgent
from .solvers import is_solved, solver_for
from .stochastic import RandomAgent
from .user_code import import_user_agent

LEVELS = ("easy", "medium", "champion")
GREEDY = "@greedy"
#: What may follow the name of a network.
MANNER = re.compile(r"(@greedy|\+search(@[^@/\\]*)?)$")
OTHER_SPECS = (
    "champion+search",
    "a checkpoint",
    "a run folder",
    "a Stable-Baselines3 .zip",
    "file.py:name",
    "module:name",
)


def load_agent(
    spec: Any, game: str | Game | Setup, seed: int | None = None, **options: Any
) -> Agent:
    """Build an agent from a name, a path or the user's code; `docs/api.md` lists the specs."""
    setup = set_up(game, **options)
    if isinstance(spec, str | os.PathLike):
        agent = _from_text(split_label(os.fspath(spec))[1], setup)
    else:
        agent = as_agent(spec)
    if seed is not None:
        agent.seed(seed)
    return agent


def split_label(spec: str) -> tuple[str | None, str]:
    """`label=spec` in two, unless the whole is a path such as `runs/lr=0.1`."""
    label, equals, rest = spec.partition("=")
    if not (label and equals) or os.path.exists(MANNER.sub("", spec)):  # noqa: PTH110
        return None, spec
    return label, rest


def built_in_agents(game: Game) -> list[str]:
    names = ["random", "heuristic", "search"] if find_heuristic(game) else ["random", "search"]
    if is_solved(game):
        names.append("optimal")
    return names + [level for level in LEVELS if _shipped(game, level).is_file()]


def network_file(spec: str, setup: Setup) -> Path | None:
    """The file that a spec's weights are in, if it has any."""
    name, game = MANNER.sub("", spec), setup.game
    if name in built_in_agents(game):
        for_table = _shipped(game, f"{name}-{setup.players}-players")
        return next(filter(Path.is_file, (for_table, _shipped(game, name))), None)
    return weights_at(spec)


def weights_at(spec: str) -> Path | None:
    """The same for a spec that is taken as a path."""
    name = MANNER.sub("", spec)
    path = Path(name).expanduser()
    if not name or not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on long names.
        return None
    if not path.is_dir():
        return path
    if not (path / POLICY_FILE).is_file():
        raise CardclashError(f"{path} is not a run folder: it has no {POLICY_FILE}")
    return path / POLICY_FILE


def _shipped(game: Game, level: str) -> Path:
    return Path(checkpoints.__file__).parent / game.name / f"{level}.safetensors"


def _from_text(spec: str, setup: Setup) -> Agent:
    if path := network_file(spec, setup):
        network, manner = read_any_network(path, setup), MANNER.search(spec)
        if manner and manner[1] != GREEDY:
            return GuidedSearchAgent(network, *_simulations(manner[1]))
        return NetworkAgent(network, greedy=bool(manner))
    if spec == "random":
        return RandomAgent()
    if spec == "heuristic" and (heuristic := find_heuristic(setup.game)):
        return HeuristicAgent(heuristic)
    if spec.partition("@")[0] == "search":
        return SearchAgent(*_simulations(spec))
    if spec == "optimal":
        return solver_for(setup).agent(setup)
    if re.fullmatch(r".+:[\w.]+", spec):
        return as_agent(import_user_agent(spec))
    raise unknown("agent", spec, [*built_in_agents(setup.game), *OTHER_SPECS])


def _simulations(spec: str) -> list[Any]:
    """The count after an `@`, if there is one. The agent says what is wrong with it."""
    _, at, count = spec.partition("@")
    return [int(count) if count.isdecimal() and len(count) < 20 else count] if at else []


def read_any_network(path: Path, setup: Setup) -> Network:
    if path.suffix == ".py":
        raise CardclashError(f"say which function or class of {path} plays: {path}:name")
    if path.suffix.lower() != ".zip":
        return read_network(path, setup)
    network = read_sb3_zip(path)
    check_fit(network, setup, path)
    return network
