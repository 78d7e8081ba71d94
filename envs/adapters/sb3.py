"""The natively batched Stable-Baselines3 VecEnv. Importing this needs the `train` extra."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, tile_images

from ..engine.setup import Setup
from ..errors import CardclashError
from .seated import StepResult
from .seated_env import METADATA, Observed, SeatedEnv, cannot_set

#: `render` shows only the first games, as hundreds would not fit in a video.
RENDERED_GAMES = 4


class SB3VecEnv(SeatedEnv, VecEnv):
    """One learner in many games, as a Stable-Baselines3 `VecEnv`. `make_sb3_vec` returns one.

    It restarts games as `DummyVecEnv` does, and reports episodes as `Monitor` does.

    Example:
        >>> env = cardclash.make_sb3_vec("combat", 8, seed=0)
        >>> observations = env.reset()
        >>> observations, rewards, dones, infos = env.step(env.action_masks().argmax(axis=1))
    """

    def __init__(
        self, setup: Setup, num_envs: int, opponent: Any, seed: int | None = None, **settings: Any
    ) -> None:
        SeatedEnv.__init__(self, setup, num_envs, opponent, seed, **settings)
        VecEnv.__init__(self, num_envs, self._seated.observation_space(), setup.action_space())
        self._lengths, self._began = np.zeros(num_envs, np.int64), time.time()
        self.metadata: Any = dict(METADATA)

    def reset(self) -> Observed:
        self._seated.reset(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self._lengths[:] = 0
        observations = self._seated.observe()
        self.reset_infos = self._infos()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observed, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        seated = self._seated
        outcome = seated.step(self._actions)
        self._lengths += 1
        ended = outcome.ended
        endings = self._endings(outcome, ended)
        self._lengths[ended] = 0
        seated.restart(ended)
        observations = seated.observe()
        infos = self._infos()
        for row, ending in endings.items():
            self.reset_infos[row] = infos[row]
            infos[row] = infos[row] | ending
        for row in np.flatnonzero(outcome.illegal).tolist():
            infos[row]["illegal_action"] = True
        return observations, outcome.rewards, outcome.terminated | outcome.truncated, infos

    def _infos(self) -> list[dict[str, Any]]:
        """`action_mask` always goes with the observation returned, so with a new game's."""
        return [
            {"action_mask": mask, "seat": seat, "TimeLimit.truncated": False}
            for mask, seat in zip(
                self._seated.masks.copy(), self._seated.seats.tolist(), strict=True
            )
        ]

    def _endings(self, outcome: StepResult, rows: NDArray[np.int64]) -> dict[int, dict[str, Any]]:
        columns = (outcome.truncated, self._seated.seats, outcome.rewards, self._lengths)
        seconds = round(time.time() - self._began, 6)
        return {
            row: {
                "terminal_observation": final,
                "TimeLimit.truncated": truncated,
                "seat": seat,
                "episode": {"r": reward, "l": length, "t": seconds},
            }
            for row, final, truncated, seat, reward, length in zip(
                rows.tolist(),
                self._seated.final_observations(rows)[0],
                *(column[rows].tolist() for column in columns),
                strict=True,
            )
        }

    def _rendered(self, count: int) -> list[Any]:
        return list(map(self._frame, range(min(count, self.num_envs))))

    def get_images(self) -> list[Any]:
        return self._rendered(self.num_envs if self.render_mode == "rgb_array" else 0)

    def render(self, mode: str | None = None) -> Any:
        shown = self._rendered(RENDERED_GAMES)
        if self.render_mode == "rgb_array":
            return tile_images(shown)
        return "\n\n".join(shown) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "opponent":
            raise cannot_set(attr_name)
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise CardclashError("the games of this env share an opponent: set it for all of them")
        self.opponent = value

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "state"):
            raise AttributeError(f"action_masks and state can be called by game, not {method_name}")
        by_game = getattr(self, method_name)()
        return list(by_game if indices is None else by_game[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Where there is a `Monitor`, `evaluate_policy` takes its returns, which nothing scales."""
        return [issubclass(Monitor, wrapper_class)] * len(list(self._get_indices(indices)))
