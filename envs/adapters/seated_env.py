"""What the envs for one learner share, whichever library's interface they have."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.rendering import RENDER_FPS, RENDER_MODES, Renderer
from ..engine.setup import Described, Setup
from ..engine.view import View
from ..errors import CardclashError
from ..protocol import Agent
from .seated import SeatedGames

#: An array, or with a history a dict of them.
Observed = Any
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}


class SeatedEnv(Described):
    """Its settings are attributes. Only `opponent` may change, and that takes `load_agent`."""

    #: Whether it is many games, and so gives arrays with a row for each.
    _batched = True
    _fixed: frozenset[str] = frozenset()

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        opponent: Any,
        seed: int | None = None,
        *,
        load_agent: Callable[[Any, Setup], Agent] | None = None,
        seat: int | str | None = None,
        on_illegal: str = "lose",
        history: int = 0,
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        **more_settings: Any,
    ) -> None:
        agent = load_agent(opponent, setup) if load_agent else opponent
        recording = not self._batched and render_mode is not None
        self._seated = SeatedGames(
            setup, num_envs, agent, seat, on_illegal, seed, recording, history
        )
        self._renderer = Renderer(setup, self._frame_mode(render_mode), render_seat)
        self._opponent, self._load_agent = opponent, load_agent
        self.setup, self.seat, self.on_illegal = setup, seat, on_illegal
        self.render_mode, self.render_seat, self.history = render_mode, render_seat, history
        vars(self).update(more_settings)
        own = (
            "setup",
            "seat",
            "on_illegal",
            "history",
            "render_mode",
            "render_seat",
            *more_settings,
        )
        self._fixed = frozenset([*own, *setup.options_json])

    def __setattr__(self, name: str, value: Any) -> None:
        """A library's `set_attr` ends here, and a setting that it wrote would never be read."""
        if name in self._fixed and value != vars(self).get(name, ...):
            raise cannot_set(name)
        super().__setattr__(name, value)

    @property
    def _dealt(self) -> SeatedGames:
        self._seated.require_reset()
        return self._seated

    @property
    def opponent(self) -> Any:
        """Who plays the other seats. Set it to another, which takes over the games in progress."""
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        if self._load_agent is None:
            raise CardclashError("this env was not made by you, so its opponent cannot be set")
        self._seated.set_opponent(self._load_agent(opponent, self.setup))
        self._opponent = opponent

    def action_masks(self) -> NDArray[np.bool_]:
        """Get the learner's legal actions, as MaskablePPO asks for them.

        Returns:
            A flag for each action. Many games have a row each.
        """
        masks = self._dealt.masks.astype(np.bool_)
        return masks if self._batched else masks[0]

    def view(self) -> View:
        """Get the learner's side of the game, so that any agent can play it.

        Returns:
            A `View`, which is batched for many games.
        """
        seated = self._dealt
        return View.of(seated.games, None, seated.seats, self._batched, seated.history)

    def state(self) -> NDArray[np.float32]:
        """See all hands, for a critic.

        Returns:
            Every seat's observation, end to end in seat order. Many games have a row each.
        """
        states = self._dealt.games.observe_all_seats()
        return states if self._batched else states[0]

    def _frame_mode(self, render_mode: str | None) -> str | None:
        return render_mode

    def _frame(self, row: int) -> Any:
        return self._renderer.render(self._dealt.games, row, self._seated.seats.item(row))


def cannot_set(name: str) -> CardclashError:
    return CardclashError(f"only an env's opponent can be set, not {name}: make a new env for that")
