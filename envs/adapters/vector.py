"""The natively batched Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..engine.setup import Setup
from ..engine.view import View
from ..errors import CardclashError, unknown
from .base import Described, not_reset
from .batch import chosen_rows, chosen_seeds
from .rendering import RENDER_FPS, RENDER_MODES, Renderer
from .seated import SeatedGames

Observed = NDArray[np.float32]


class GymnasiumVectorEnv(Described, VectorEnv[Any, Any, Any]):
    """Restarts games as `SyncVectorEnv` does, in any of its three autoreset modes."""

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        opponent: Any,
        seat: int | str | None = None,
        on_illegal: str = "lose",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_seat: int | str | None = None,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise unknown("autoreset_mode", autoreset_mode, modes)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._seated = SeatedGames(setup, num_envs, opponent, seat, on_illegal)
        self._renderer = Renderer(setup, render_mode, render_seat)
        self._waiting = np.zeros(num_envs, np.bool_)
        self.setup, self.num_envs, self.render_mode = setup, num_envs, render_mode
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
        }
        self.single_observation_space = setup.observation_space()
        self.single_action_space = setup.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        """`seed` is one number or one for each game. The only option is `reset_mask`."""
        rows = chosen_rows((options or {}).get("reset_mask"), self.num_envs)
        if len(rows) < self.num_envs:
            if not self._seated.started:
                raise not_reset()
            self._seated.restart(rows)
        elif seed is None:
            self._seated.reset()
        else:
            seeds = chosen_seeds(seed, self.num_envs)
            first = int(np.ravel(seed)[0])
            super().reset(seed=first)
            self._seated.reset(first, seeds)
        self._waiting[rows] = False
        return self._observe({})

    def step(self, actions: Any) -> tuple[Observed, Any, Any, Any, dict[str, Any]]:
        seated = self._seated
        if self.autoreset_mode == AutoresetMode.DISABLED and self._waiting.any():
            raise CardclashError("some games are over: reset them with options={'reset_mask': ...}")
        outcome = seated.step(actions, excused=self._waiting)
        ended = outcome.terminated | outcome.truncated
        info = {"illegal_action": outcome.illegal, "_illegal_action": outcome.illegal.copy()}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            seated.restart(np.flatnonzero(self._waiting))
            self._waiting = ended
        elif ended.any():
            info |= self._final_info(ended)
            seated.restart(outcome.ended)
        observations, info = self._observe(info)
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, info

    def _final_info(self, ended: NDArray[np.bool_]) -> dict[str, Any]:
        rows = np.flatnonzero(ended)
        final = np.full(self.num_envs, None, object)
        for row, observation in zip(rows, self._seated.final_observations(rows), strict=True):
            final[row] = observation
        seats = {"seat": self._seated.seats.copy(), "_seat": ended.copy()}
        return {"final_obs": final, "_final_obs": ended, "final_info": seats, "_final_info": ended}

    def _observe(self, info: dict[str, Any]) -> tuple[Observed, dict[str, Any]]:
        seated = self._seated
        observations = seated.observe()
        for name, values in (("action_mask", seated.masks), ("seat", seated.seats)):
            info[name], info[f"_{name}"] = values.copy(), np.ones(self.num_envs, np.bool_)
        return observations, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._seated.action_masks()

    def view(self) -> View:
        """The learner's view of every game."""
        return self._seated.games.view(self._seated.games.rows, self._seated.seats)

    def render(self) -> Any:
        games, seats = self._seated.games, self._seated.seats.tolist()
        return tuple(self._renderer.render(games, row, seat) for row, seat in enumerate(seats))
