"""A value network for a policy that PPO finished without one."""

import numpy as np
import torch

from ..agents.networks import Network, ValueNetwork
from ..envs.engine.setup import Setup
from .learner import numpy_actor
from .rollout.rollouts import Rollouts
from .settings import Settings
from .value_learner import ValueLearner

#: Only the value network learns, so these take the place of the run's own.
VALUING = {"lookahead": 4, "rollout": 8}
#: Values spread back from the end of a game a little with each update, so it needs many.
MOST_GAMES = 512


def fit_value_network(setup: Setup, settings: Settings, policy: Network, seed: int) -> ValueNetwork:
    """The policy plays itself for `value_after` of the run's steps, and does not change."""
    fewer = {"num_envs": min(settings.num_envs, MOST_GAMES)}
    settings, luck = settings.model_copy(update=VALUING | fewer), np.random.default_rng(seed)
    updates = settings.value_after * settings.steps / (settings.num_envs * settings.rollout)
    torch.manual_seed(seed)
    learner = ValueLearner(setup, settings, torch.device("cpu"))
    rollouts, actor = Rollouts(setup, settings, [], seed), numpy_actor(policy)
    for done in np.arange(0, 1, 1 / updates).tolist():
        rollouts.judge_by(learner.network())
        rollouts.collect(actor, {None: 1.0})
        learner.improve(rollouts.positions, done, luck)
    return learner.network()
