"""The Gymnasium environment: one seat of one game."""

from typing import Any

import gymnasium
import numpy as np

from ..engine.seeds import checked_seed
from ..engine.setup import Setup
from .seated import one_by_one
from .seated_env import METADATA, Observed, SeatedEnv


class SingleAgentEnv(SeatedEnv, gymnasium.Env[Observed, Any]):
    """One seat of one game, as a Gymnasium env. `make_single` returns one.

    Example:
        >>> env = cardclash.make_single("combat", opponent="heuristic")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
    """

    metadata = METADATA
    _batched = _over = False

    def __init__(self, setup: Setup, opponent: Any, **settings: Any) -> None:
        super().__init__(setup, 1, opponent, **settings)
        self.observation_space = self._seated.observation_space()
        self.action_space = setup.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        """Deal a new game, and let the opponents move until it is the learner's turn.

        Args:
            seed: Deals the same game as in the PettingZoo env. None deals the one that follows.
            options: Ignored. A game's options are given to `make_single`.

        Returns:
            The observation and the info.
        """
        if seed is None:
            self._seated.reset()
        else:
            seed = checked_seed(seed)
            super().reset(seed=seed)
            self._seated.reset(seed, np.array([seed], np.int64))
        self._over = False
        return self._observe()

    def step(self, action: Any) -> tuple[Observed, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise RuntimeError("the game is over: call reset() to begin another")
        outcome = self._seated.step(np.ravel(action))
        terminated, truncated = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        self._over = terminated or truncated
        observation, info = self._observe()
        if outcome.illegal[0]:
            info["illegal_action"] = True
        return observation, float(outcome.rewards[0]), terminated, truncated, info

    def _observe(self) -> tuple[Observed, dict[str, Any]]:
        seated = self._seated
        observation = one_by_one(seated.observe())[0] if seated.history else seated.observe()[0]
        if self.render_mode == "human":
            self.render()
        return observation, {"action_mask": seated.masks[0].copy(), "seat": int(seated.seats[0])}

    def render(self) -> Any:
        return self._frame(0)
