"""What every adapter says about its game."""

from ..errors import CardclashError
from .setup import Setup


class Described:
    setup: Setup

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id."""
        return self.setup.action_names

    @property
    def observation_fields(self) -> dict[str, slice]:
        """Where each named field lies in the observation."""
        return dict(self.setup.layout.slices)


class NotResetError(CardclashError, RuntimeError):
    """An env was used while it had no game."""


def not_reset() -> NotResetError:
    return NotResetError("there is no game in progress: call reset() first")
