"""From an agent's spec to the agent."""

import math
import os
import re
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, unknown
from ..envs.protocol import Agent, as_agent, require_fit
from ..envs.registry import set_up
from .checkpoint import POLICY_FILE, Network
from .heuristics import HeuristicAgent, find_heuristic
from .heuristics.agent import imported_heuristic
from .mix import Mix, MixedAgent
from .network import NetworkAgent, check_fit, read_checkpoint
from .networks import ValueNetwork
from .sb3.archive import read_sb3_zip
from .sb3.models import TRUSTED, from_sb3, is_sb3_model, load_trusted
from .search import GuidedSearchAgent, SearchAgent
from .search.guided import GUIDED_SIMULATIONS
from .search.lookahead import LookaheadAgent
from .shipped import MANNER, find_shipped, shipped_ids, shipped_names
from .skill import sharpened, sharpness_at
from .solvers import find_solver, solver_for
from .stochastic import RandomAgent
from .user_code import import_object

GREEDY, LOOKAHEAD, MASTER, SKILL = "@greedy", "+lookahead", "master", "skill"
OTHER_SPECS = (
    "a checkpoint",
    "a run folder",
    "a Stable-Baselines3 .zip",
    "sb3:PATH",
    "file.py:name",
    "module:name",
)


def load_agent(
    spec: Any, game: str | Game | Setup, seed: int | None = None, **options: Any
) -> Agent:
    """Build an agent from a name, a path or your own code.

    Args:
        spec: One of `random`, `heuristic`, `search`, `search@5000`, `optimal`, `easy`, `medium`,
            `champion` and `master`; `skill@35`, on a dial from 0 to 100; a version that never
            changes, such as `champion-v0`; the path of a checkpoint, a run folder or a
            Stable-Baselines3 zip; `file.py:name` or
            `module:name`; or a function of a view, or an object with `act(view)`. A network's name
            may end in `@greedy`, `+search`, `+search@1000`, `+lookahead` or `+lookahead@16`.
            `sb3:PATH` loads any zip or run with Stable-Baselines3, which runs the code in it. A
            list of agents, a mapping from agents to weights, or a `League` draws one for each game.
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
    elif isinstance(spec, Mix | Mapping | list | tuple):
        agent = MixedAgent(spec if isinstance(spec, Mix) else _mix_of(spec, setup))
        require_fit(agent, setup.game)
    else:
        agent = from_sb3(spec, setup) if is_sb3_model(spec) else as_agent(spec)
        require_fit(agent, setup.game)
    if seed is not None:
        agent.seed(seed)
    return agent


def _mix_of(given: Any, setup: Setup) -> Mix:
    weighted = list(given.items()) if isinstance(given, Mapping) else [(each, 1) for each in given]
    if not all(
        isinstance(weight, Real) and 0 <= float(weight) < math.inf for _, weight in weighted
    ):
        raise CardclashError("a mapping of opponents gives each agent a weight of 0 or more")
    if not any(weight for _, weight in weighted):
        raise CardclashError("a list or mapping of opponents needs one with a weight above 0")
    agents = {str(place): load_agent(each, setup) for place, (each, _) in enumerate(weighted)}
    return Mix(agents, [float(weight) for _, weight in weighted])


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
    names += shipped_names(game)
    return [*names, MASTER] if _has_master(game) else names


def _has_master(game: Game) -> bool:
    """Unless the game ships a network of that name itself."""
    return MASTER not in shipped_names(game) and bool(game.solver or _can_play_master(game))


def _can_play_master(game: Game) -> bool:
    """Without the solver."""
    return _master_is_rule(game) or MANNER.sub("", game.master) in shipped_names(game)


def _master_is_rule(game: Game) -> bool:
    return not isinstance(game.master, str) or ":" in game.master


def has_dial(game: Game) -> bool:
    """Whether it has `skill@N`."""
    shipped = shipped_names(game)
    return "champion" in shipped and SKILL not in shipped


def meaning_of(spec: str, setup: Setup) -> str:
    """The spec itself, or what `skill@N` and `master` stand for with these options."""
    if spec.partition("@")[0] == SKILL and has_dial(setup.game):
        return f"champion+{spec}"
    if spec != MASTER or not _has_master(setup.game):
        return spec
    if find_solver(setup) or not _can_play_master(setup.game):
        return "optimal"
    for_two = setup.game.two_player_master
    if setup.players == 2 and for_two and find_shipped(MANNER.sub("", for_two), setup):
        return for_two
    return MASTER if _master_is_rule(setup.game) else setup.game.master


def version_of(spec: str, setup: Setup) -> str | None:
    """Which version of a shipped opponent a spec means now, such as `champion-v0`."""
    shipped = find_shipped(MANNER.sub("", meaning_of(spec, setup)), setup)
    return shipped.id if shipped else None


def pinned(name: str, setup: Setup) -> str:
    """A spec for what a name such as `champion` or `master` means now, and always will."""
    meaning = meaning_of(name, setup)
    version, manner = version_of(meaning, setup), MANNER.search(meaning)
    return version + (manner[0] if manner else "") if version else meaning


def network_file(spec: str, setup: Setup) -> Path | None:
    """The file that a spec's weights are in, if it has any."""
    name = MANNER.sub("", meaning_of(spec, setup))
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
    if agent := _knowing_the_game(meaning_of(spec, setup), setup):
        agent.made_for = setup.game
        return agent
    if spec == "random":
        return RandomAgent()
    if spec.partition("@")[0] == "search":
        return SearchAgent(*_effort(spec))
    if spec.startswith(TRUSTED):
        return load_trusted(spec.removeprefix(TRUSTED), setup)
    if re.fullmatch(r".+:[\w.]+", spec):
        return as_agent(import_object(spec))
    names = [*built_in_agents(setup.game), *shipped_ids(setup.game)]
    if (manner := MANNER.search(spec)) and (name := spec.removesuffix(manner[0])) in names:
        raise CardclashError(f"unknown agent {spec!r}: {name} is no network, so it takes no suffix")
    names += ["champion+search", "skill@50"] * ("champion" in names)
    raise unknown("agent", spec, [*names, *OTHER_SPECS])


def _knowing_the_game(spec: str, setup: Setup) -> Agent | None:
    if path := network_file(spec, setup):
        return _with_networks(path, spec, setup)
    if spec == "heuristic" and (heuristic := find_heuristic(setup.game)):
        return HeuristicAgent(heuristic)
    if spec == MASTER and _master_is_rule(setup.game):
        return HeuristicAgent(
            imported_heuristic(setup.game.master, f"the master of {setup.game.id}")
        )
    if spec == "optimal":
        return as_agent(solver_for(setup).agent(setup))
    return None


def _with_networks(path: Path, spec: str, setup: Setup) -> Agent:
    (network, value_network), manner = read_networks(path, setup), MANNER.search(spec)
    if not manner or manner[1] == GREEDY:
        return NetworkAgent(network, greedy=bool(manner))
    effort = _effort(manner[1])
    if manner[2] == SKILL:
        if not effort:
            raise CardclashError(
                "say how much skill, from skill@0 (random) to skill@100 (champion)"
            )
        return NetworkAgent(sharpened(network, sharpness_at(effort[0], path)))
    if not manner[1].startswith(LOOKAHEAD):
        simulations = effort[0] if effort else GUIDED_SIMULATIONS
        return GuidedSearchAgent(network, simulations, value_network=value_network)
    if not value_network:
        raise CardclashError(
            f"{path} has no value network to look ahead with: use +search, or train one with "
            "--set lookahead=8"
        )
    return LookaheadAgent(value_network, *effort)


def _effort(spec: str) -> list[Any]:
    """The count after an `@`, if there is one. The agent says what is wrong with it."""
    _, at, count = spec.partition("@")
    return [int(count) if count.isdecimal() and len(count) < 20 else count] if at else []


def read_networks(path: Path, setup: Setup) -> tuple[Network, ValueNetwork | None]:
    """The policy in a checkpoint or a zip, and the value network if there is one."""
    if path.suffix == ".py":
        raise CardclashError(f"say which function or class of {path} plays: {path}:name")
    if path.suffix.lower() != ".zip":
        checkpoint = read_checkpoint(path, setup)
        return checkpoint.network, checkpoint.value_network
    network = read_sb3_zip(path)
    check_fit(network, setup, path)
    return network, None
