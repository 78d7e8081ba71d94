"""Compiling a game ahead of its first use, by using each of its parts once."""

import numpy as np

from .agents import load_agent
from .agents.spec import MASTER, AgentSpec, playable_agents
from .arena.tournament import play_pair
from .envs.engine.setup import Setup
from .factories import make, make_batch, make_vector


def compile_game(setup: Setup) -> None:
    """Fills the cache for the envs, the batch, lookahead and every built-in agent."""
    env = make(setup)
    env.reset(seed=0)
    env.step(env.view().legal_actions[0])
    vector = make_vector(setup, 2, seed=0)
    vector.step(np.argmax(vector.reset()[1]["action_mask"], axis=1))
    batch = make_batch(setup, 2, seed=0)
    batch.reset()
    batch.outcomes(batch.sample_actions())
    batch.step(batch.sample_actions())
    setup.kernels.reseed.run(batch.records(), setup.tables, np.arange(2))

    # `master` mostly stands for one of the others, and would only be slower.
    is_its_own = AgentSpec(MASTER).resolve(setup).name == MASTER
    names = [name for name in playable_agents(setup) if name != MASTER or is_its_own]
    specs = ["search@2" if name == "search" else name for name in names]
    for spec in specs + ["champion+search@2"] * ("champion" in specs):
        play_pair(setup, load_agent(spec, setup), load_agent("random", setup), games=2, seed=0)
