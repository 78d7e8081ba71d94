"""Information states: all that each seat has seen and done, as text."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, seat_name
from ..contract.events import EVERYONE
from .setup import Setup


@dataclass(frozen=True)
class Recollection:
    """Lines are only ever added, so a seat never forgets. The methods return a new one."""

    setup: Setup
    #: By seat.
    texts: tuple[str, ...]
    #: The events that everyone has seen.
    public: str = ""
    #: By seat: the events that it has seen, without the rest of its text.
    told: tuple[str, ...] = ()

    @classmethod
    def blank(cls, setup: Setup) -> Self:
        seats = range(setup.players)
        return cls(
            setup, tuple(f"You are {seat_name(seat)}.\n" for seat in seats), "", ("",) * len(seats)
        )

    def known_to(self, seat: int) -> "Recollection":
        """Without the others' secrets: they are left with what everyone has seen."""
        public = [opening + self.public for opening in self.blank(self.setup).texts]
        public[seat] = self.texts[seat]
        told = (own if each == seat else self.public for each, own in enumerate(self.told))
        return Recollection(self.setup, tuple(public), self.public, tuple(told))

    def after_events(self, events: Iterable[Event]) -> "Recollection":
        texts, told, public, setup = list(self.texts), list(self.told), self.public, self.setup
        for event in events:
            line, audience = setup.game.narrate(event, setup.options) + "\n", event.audience
            public += line if audience == EVERYONE else ""
            for seat in range(len(texts)):
                if audience >> seat & 1:
                    texts[seat] += line
                    told[seat] += line
        return Recollection(setup, tuple(texts), public, tuple(told))

    def before_move(
        self, seat: int, observation: NDArray[np.float32], mask: NDArray[np.int8]
    ) -> "Recollection":
        """A digest of the observation tells positions apart even where a game narrates little."""
        digest = hashlib.blake2b(observation.tobytes() + mask.tobytes(), digest_size=6).hexdigest()
        return self._with_line(seat, f"Your move (observation {digest}):")

    def after_move(self, seat: int, action: int) -> "Recollection":
        return self._with_line(seat, f"> {self.setup.action_names[action]}")

    def _with_line(self, seat: int, line: str) -> "Recollection":
        texts = list(self.texts)
        texts[seat] += line + "\n"
        return replace(self, texts=tuple(texts))
