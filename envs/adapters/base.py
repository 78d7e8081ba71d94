"""What every adapter says about its game."""

from ..engine.setup import Setup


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


def not_reset() -> RuntimeError:
    return RuntimeError("there is no game yet: call reset() first")
