"""Stable-Baselines3's callbacks, called as its own `learn` would call them."""

from typing import Any

from ..agents import load_agent
from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.engine.setup import Setup
from .rollout.collector import Experience
from .sb3_overrides import LeanPPO
from .settings import Settings


class Callbacks:
    """A rollout is played all at once, so its steps are reported after it."""

    def __init__(self, given: Any, model: LeanPPO, setup: Setup, settings: Settings) -> None:
        self._model, self._settings = model, settings
        #: Whether one has asked for the run to end.
        self.stopped = False
        # Callbacks look at the model's env, though nothing is played in it.
        model.env = SB3VecEnv(setup, settings.num_envs, load_agent("random", setup))
        self._callback = model.listener(given)
        self._callback.on_training_start({"self": model, "total_timesteps": settings.steps}, {})

    def before_rollout(self) -> None:
        self._callback.on_rollout_start()

    def after_rollout(self, rollout: Experience) -> None:
        model, before = self._model, self._model.num_timesteps
        self._callback.update_locals({"rollout": rollout})
        for _ in range(self._settings.rollout):
            model.num_timesteps += self._settings.num_envs
            self.stopped = self.stopped or not self._callback.on_step()
        self._callback.on_rollout_end()
        model.num_timesteps = before

    def finish(self) -> None:
        self._callback.on_training_end()
