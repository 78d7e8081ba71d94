"""The Gymnasium environment: one seat of one game."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..engine.described import Described
from ..engine.rendering import RENDER_FPS, RENDER_MODES, Renderer
from ..engine.seeds import checked_seed
from ..engine.setup import Setup
from ..engine.view import View
from .seated import SeatedGames

Observed = NDArray[np.float32]


class SingleAgentEnv(Described, gymnasium.Env[Observed, Any]):
    """One seat of one game, as a Gymnasium env. `make_single` returns one.

    Example:
        >>> env = cardclash.make_single("combat", opponent="heuristic")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        setup: Setup,
        opponent: Any,
        seat: int | str | None = None,
        on_illegal: str = "lose",
        render_mode: str | None = None,
        render_seat: int | str | None = None,
    ) -> None:
        self.setup, self.render_mode = setup, render_mode
        self.observation_space = setup.observation_space()
        self.action_space = setup.action_space()
        self._renderer = Renderer(setup, render_mode, render_seat)
        self._seated = SeatedGames(
            setup, 1, opponent, seat, on_illegal, recording=render_mode is not None
        )
        self._over = False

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
        observation = seated.observe()[0]
        if self.render_mode == "human":
            self.render()
        return observation, {"action_mask": seated.masks[0].copy(), "seat": int(seated.seats[0])}

    def action_masks(self) -> NDArray[np.bool_]:
        """Get the learner's legal actions, as MaskablePPO asks for them.

        Returns:
            A flag for each action.
        """
        mask: NDArray[np.bool_] = self._seated.action_masks()[0]
        return mask

    def view(self) -> View:
        """Get the learner's side of the game, so that any agent can play it.

        Returns:
            A `View`.
        """
        return self._seated.view(batched=False)

    def state(self) -> Observed:
        """See all hands, for a critic.

        Returns:
            Every seat's observation, end to end in seat order.
        """
        state: Observed = self._seated.state()[0]
        return state

    def render(self) -> Any:
        return self._renderer.render(self._seated.games, 0, self.view().seat)
