"""The natively batched Gymnasium vector environment."""

import math
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..engine.seeds import NO_SEED, checked_seed, chosen_rows, chosen_seeds
from ..engine.setup import Setup
from ..errors import CardclashError, unknown, whole_number
from .seated_env import METADATA, Observed, SeatedEnv, cannot_set

#: Those that keep every frame, and the mode of each frame.
COLLECTING_MODES: dict[str | None, str] = {"ansi_list": "ansi", "rgb_array_list": "rgb_array"}


class GymnasiumVectorEnv(SeatedEnv, VectorEnv[Any, Any, Any]):
    """One learner in many games, as a Gymnasium `VectorEnv`. `make_vector` returns one.

    It restarts games as `SyncVectorEnv` does, in any of its three autoreset modes.

    Example:
        >>> env = cardclash.make_vector("combat", 8, seed=0)
        >>> observations, info = env.reset()
        >>> observations, rewards, *ended, info = env.step(info["action_mask"].argmax(axis=1))
    """

    autoreset_mode: AutoresetMode
    max_episode_steps: int | None

    def __init__(self, setup: Setup, num_envs: int, opponent: Any, **settings: Any) -> None:
        mode, modes = settings["autoreset_mode"], [each.value for each in AutoresetMode]
        if not isinstance(mode, AutoresetMode) and mode not in modes:
            raise unknown("autoreset_mode", mode, modes)
        settings["autoreset_mode"] = AutoresetMode(mode)
        super().__init__(setup, num_envs, opponent, **settings)
        collects = self.render_mode in COLLECTING_MODES
        self._frames: list[list[Any]] = [[] for _ in range(num_envs)] if collects else []
        self._lengths, self._longest = np.zeros(num_envs, np.int64), math.inf
        if self.max_episode_steps not in (None, -1):  # Gymnasium says "no limit" both ways.
            self._longest = whole_number("max_episode_steps", self.max_episode_steps, 1)
        self._waiting = np.zeros(num_envs, np.bool_)
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": self.autoreset_mode, **METADATA}
        self.single_observation_space = self._seated.observation_space()
        self.single_action_space = setup.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        """Begin new games.

        Args:
            seed: One number to derive every game's seed from, or a list with a seed or None for
                each game. None deals the game that follows the last one.
            options: Only `reset_mask`, which holds a boolean for each game that is to be replaced.

        Returns:
            The observations and the info.
        """
        seated = self._seated
        rows = chosen_rows((options or {}).get("reset_mask"), self.num_envs, "reset_mask")
        seeds = chosen_seeds(seed, self.num_envs)
        if len(np.unique(rows)) < self.num_envs:
            seated.require_reset()
            seated.restart(rows, seeds[rows])
        elif (seeds == NO_SEED).all():
            seated.reset()
        else:
            first = checked_seed(seed) if np.ndim(seed) == 0 else int(seeds[seeds != NO_SEED][0])
            super().reset(seed=first)
            seated.reset(first, seeds)
        self._waiting[rows] = False
        self._begin_episodes(rows)
        return self._observe({}, rows)

    def step(self, actions: Any) -> tuple[Observed, Any, Any, Any, dict[str, Any]]:
        """Make the learner's move in every game, and let the opponents answer.

        Args:
            actions: An id or a name for each game.

        Returns:
            The observations, rewards, terminations, truncations and info.
        """
        seated = self._seated
        if self.autoreset_mode == AutoresetMode.DISABLED and self._waiting.any():
            raise CardclashError("some games are over: reset them with options={'reset_mask': ...}")
        outcome = seated.step(actions, excused=self._waiting)
        self._lengths += ~self._waiting
        truncated = outcome.truncated | (self._lengths >= self._longest) & ~self._waiting
        ended = outcome.terminated | truncated
        info = {"illegal_action": outcome.illegal, "_illegal_action": outcome.illegal.copy()}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            restarting = np.flatnonzero(ended)
            info |= self._final_info(ended, outcome.illegal) if len(restarting) else {}
        else:
            restarting, self._waiting = np.flatnonzero(self._waiting), ended
        seated.restart(restarting)
        self._begin_episodes(restarting)
        observations, info = self._observe(info, seated.games.rows)
        return observations, outcome.rewards, outcome.terminated, truncated, info

    def _begin_episodes(self, rows: NDArray[np.int64]) -> None:
        self._lengths[rows] = 0
        for row in rows if self._frames else ():
            self._frames[row] = []

    def _final_info(self, ended: NDArray[np.bool_], illegal: NDArray[np.bool_]) -> dict[str, Any]:
        """The last observation and info of each game that has ended."""
        seated, rows = self._seated, np.flatnonzero(ended)
        final, masks = np.full(self.num_envs, None, object), np.zeros_like(seated.masks)
        observations, masks[rows] = seated.final_observations(rows)
        for row, observation in zip(rows, observations, strict=True):
            final[row] = observation
        info = {"action_mask": masks, "_action_mask": ended.copy()}
        info |= {"seat": np.where(ended, seated.seats, 0), "_seat": ended.copy()}
        if illegal.any():
            info |= {"illegal_action": illegal.copy(), "_illegal_action": illegal.copy()}
        flags = {"_final_obs": ended.copy(), "_final_info": ended.copy()}
        return {"final_obs": final, "final_info": info, **flags}

    def _observe(
        self, info: dict[str, Any], changed: NDArray[np.int64]
    ) -> tuple[Observed, dict[str, Any]]:
        seated = self._seated
        observations = seated.observe()
        for name, values in (("action_mask", seated.masks), ("seat", seated.seats)):
            info[name], info[f"_{name}"] = values.copy(), np.ones(self.num_envs, np.bool_)
        for row in changed if self._frames else ():
            self._frames[row].append(self._frame(row))
        return observations, info

    def _frame_mode(self, render_mode: str | None) -> str | None:
        return COLLECTING_MODES.get(render_mode, render_mode)

    def render(self) -> Any:
        """Show every game from the learner's side, or from `render_seat`'s.

        Returns:
            By game, its text or picture. A mode that ends in `_list` gives all of them since the
            game began or was last rendered.
        """
        self._seated.require_reset()
        if not self._frames:
            return tuple(map(self._frame, range(self.num_envs)))
        collected, self._frames = tuple(self._frames), [[] for _ in self._frames]
        return collected

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Ask every game, as if each were a `make_single` env inside a `SyncVectorEnv`.

        Args:
            name: A method such as `action_masks`, `view`, `state` or `render`, or an attribute.
            *args: The method's arguments.
            **kwargs: The method's keyword arguments.

        Returns:
            One answer for each game.
        """
        if name == "view":
            return tuple(map(self.view().single, range(self.num_envs)))
        if name in ("action_masks", "state", "render"):
            return tuple(getattr(self, name)(*args, **kwargs))
        shared = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        if callable(shared) and name != "opponent":
            raise CardclashError(f"{name} cannot be called game by game: call it on the env itself")
        return (shared,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Read an attribute of every game.

        Args:
            name: The attribute.

        Returns:
            Its value for each game.
        """
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Replace the opponent, which all the games share. No other attribute can be set.

        Args:
            name: `"opponent"`.
            values: What `load_agent` takes, or a list that repeats it for each game.
        """
        if name != "opponent":
            raise cannot_set(name)
        by_game = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(by_game) != self.num_envs or any(each != by_game[0] for each in by_game):
            raise CardclashError("the games of this env share an opponent: give one, or a mapping")
        self.opponent = by_game[0]
