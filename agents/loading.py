"""From whatever a user gives as an agent to an `Agent`."""

import math
import os
from collections.abc import Mapping
from numbers import Real
from typing import Any

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.protocol import Agent, require_fit
from ..envs.registry import set_up
from .mix import Mix, MixedAgent
from .policy import as_users_agent
from .sb3.models import from_sb3, is_sb3_model
from .spec import AgentSpec


def load_agent(
    spec: Any, game: str | Game | Setup, seed: int | None = None, **options: Any
) -> Agent:
    """Build an agent from a name, a path or your own code.

    Args:
        spec: One of `random`, `heuristic`, `search`, `search@5000`, `optimal`, `easy`, `medium`,
            `champion` and `master`; `skill@35`, on a dial from 0 to 100; a version that never
            changes, such as `champion-v0`; the path of a checkpoint, a run folder, a solution, an
            ONNX model or a Stable-Baselines3 zip; `file.py:name` or `module:name`; or a function of
            a view, an object with `act(view)`, or a policy with an `initial_state`. A network's
            name may end in `@greedy`, `+search`, `+search@1000`, `+lookahead` or `+lookahead@16`,
            with `+autodraft` before that or alone. `sb3:PATH` loads any zip or run with
            Stable-Baselines3, which runs the code in it. A list of agents, a mapping from agents to
            weights, or a `League` draws one for each game.
        game: The game that it will play: an id, a `Game`, or any env's `setup`.
        seed: Makes the agent's own draws repeatable.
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
    if isinstance(spec, str | os.PathLike | AgentSpec):
        agent = AgentSpec.parse(spec).build(setup)
    elif isinstance(spec, Mix | Mapping | list | tuple):
        agent = MixedAgent(spec if isinstance(spec, Mix) else _mix_of(spec, setup))
        require_fit(agent, setup.game)
    else:
        agent = from_sb3(spec, setup) if is_sb3_model(spec) else as_users_agent(spec)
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


def name_of(given: Any) -> str:
    """What to call a spec, or a user's function, class or object, that was given no name."""
    if isinstance(given, str | os.PathLike):
        return str(os.fspath(given))
    return str(getattr(given, "__name__", type(given).__name__))
