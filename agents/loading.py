"""From an agent's spec to the agent."""

import os
import re
from pathlib import Path
from typing import Any

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, unknown
from ..envs.protocol import Agent, as_agent, require_fit
from ..envs.registry import set_up
from .checkpoint import POLICY_FILE, Network
from .heuristics import HeuristicAgent, find_heuristic
from .network import NetworkAgent, check_fit, read_network
from .sb3_zip import read_sb3_zip
from .search import GuidedSearchAgent, SearchAgent
from .shipped import find_shipped, shipped_ids, shipped_names
from .solvers import solver_for
from .stochastic import RandomAgent
from .user_code import import_object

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
    """Build an agent from a name, a path or your own code.

    Args:
        spec: One of `random`, `heuristic`, `search`, `search@5000`, `optimal`, `easy`, `medium` and
            `champion`; a version that never changes, such as `champion-v0`; the path of a
            checkpoint, a run folder or a Stable-Baselines3 zip; `file.py:name` or `module:name`; or
            a function of a view, or an object with `act(view)`. A network's name may end in
            `@greedy`, `+search` or `+search@1000`.
        game: The game that it will play: an id, a `Game`, or any env's `setup`.
        seed: Makes the agent's own luck repeatable.
        **options: The game's options.

    Returns:
        An `Agent`, whose `act` takes one view or a batch of them.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> agent = cardclash.load_agent("champion-v0", "combat", seed=0)
        >>> env.step(agent.act(env.view()))
    """
    setup = set_up(game, **options)
    if isinstance(spec, str | os.PathLike):
        agent = _from_text(split_label(os.fspath(spec))[1], setup)
    else:
        agent = as_agent(spec)
        require_fit(agent, setup.game)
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
    """The names of the agents that need no file. Trained ones are listed without versions."""
    names = ["random", "heuristic", "search"] if game.heuristic else ["random", "search"]
    if game.solver:
        names.append("optimal")
    return names + shipped_names(game)


def version_of(spec: str, setup: Setup) -> str | None:
    """Which version of a shipped opponent a spec means now, such as `champion-v0`."""
    shipped = find_shipped(MANNER.sub("", spec), setup)
    return shipped.id if shipped else None


def network_file(spec: str, setup: Setup) -> Path | None:
    """The file that a spec's weights are in, if it has any."""
    name = MANNER.sub("", spec)
    if shipped := find_shipped(name, setup):
        return shipped.path
    return None if name in built_in_agents(setup.game) else weights_at(spec)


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


def _from_text(spec: str, setup: Setup) -> Agent:
    if agent := _knowing_the_game(spec, setup):
        agent.made_for = setup.game
        return agent
    if spec == "random":
        return RandomAgent()
    if spec.partition("@")[0] == "search":
        return SearchAgent(*_simulations(spec))
    if re.fullmatch(r".+:[\w.]+", spec):
        return as_agent(import_object(spec))
    names = [*built_in_agents(setup.game), *shipped_ids(setup.game)]
    raise unknown("agent", spec, [*names, *OTHER_SPECS])


def _knowing_the_game(spec: str, setup: Setup) -> Agent | None:
    if path := network_file(spec, setup):
        network, manner = read_any_network(path, setup), MANNER.search(spec)
        if manner and manner[1] != GREEDY:
            return GuidedSearchAgent(network, *_simulations(manner[1]))
        return NetworkAgent(network, greedy=bool(manner))
    if spec == "heuristic" and (heuristic := find_heuristic(setup.game)):
        return HeuristicAgent(heuristic)
    if spec == "optimal":
        return as_agent(solver_for(setup).agent(setup))
    return None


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
