"""Information states: all that each seat has seen and done, as text."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, is_over, seat_name
from ..contract.events import EVERYONE
from .compile.moves import NO_ACTION, only_action
from .games import Games, Numbers, check_memory
from .history import history_size
from .setup import Setup


@dataclass(frozen=True)
class InformationStates:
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

    def known_to(self, seat: int) -> "InformationStates":
        """Without the others' secrets: they are left with what everyone has seen."""
        public = [opening + self.public for opening in self.blank(self.setup).texts]
        public[seat] = self.texts[seat]
        told = (own if each == seat else self.public for each, own in enumerate(self.told))
        return InformationStates(self.setup, tuple(public), self.public, tuple(told))

    def after_events(self, events: Iterable[Event], state: np.void) -> "InformationStates":
        """`state` is the game in which they happened."""
        options = self.setup.options_in(state)
        texts, told, public, setup = list(self.texts), list(self.told), self.public, self.setup
        for event in events:
            line, audience = setup.game.narrate(event, options) + "\n", event.audience
            public += line if audience == EVERYONE else ""
            for seat in range(len(texts)):
                if audience >> seat & 1:
                    texts[seat] += line
                    told[seat] += line
        return InformationStates(setup, tuple(texts), public, tuple(told))

    def before_move(
        self, seat: int, observation: NDArray[np.float32], mask: NDArray[np.int8]
    ) -> "InformationStates":
        """A digest of the observation tells positions apart even where a game narrates little."""
        digest = hashlib.blake2b(observation.tobytes() + mask.tobytes(), digest_size=6).hexdigest()
        return self._with_line(seat, f"Your move (observation {digest}):")

    def after_move(self, seat: int, action: int) -> "InformationStates":
        return self._with_line(seat, f"> {self.setup.action_names[action]}")

    def _with_line(self, seat: int, line: str) -> "InformationStates":
        texts = list(self.texts)
        texts[seat] += line + "\n"
        return replace(self, texts=tuple(texts))


class Tracker:
    """Plays one game again from its seed, a move at a time, and notes what each seat learns."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self._games = Games(setup, 1, recording=True)
        self._games.start(self._games.rows, np.array([seed], np.int64))
        self.information, self.moves = InformationStates.blank(setup), 0
        self._note_position()

    def follow(self, action: int) -> None:
        games = self._games
        self.information = self.information.after_move(games.player.item(), action)
        games.advance(games.rows, np.array([action], np.int64))
        self.moves += 1
        self._note_position()

    def withdraw(self, seat: int) -> None:
        self._games.withdraw(0, seat)
        self._note_position()

    def follow_forced_moves(self, until: int) -> None:
        while self.moves < until and (action := only_action(self._mask.tolist())) != NO_ACTION:
            self.follow(action)

    def _note_position(self) -> None:
        games = self._games
        self.information = self.information.after_events(games.log.events(None), games.states[0])
        games.log.clear()
        (observation,), (self._mask,) = games.observe(games.rows, games.player)
        if not is_over(games.setup.state_type(games.states[0])):
            seat = games.player.item()
            self.information = self.information.before_move(seat, observation, self._mask)


class TrackedGames(Games):
    """For agents with `needs_history`: every view comes with its information state."""

    def __init__(self, setup: Setup, count: int, recording: bool = False, history: int = 0) -> None:
        super().__init__(setup, count, recording, history=history)
        self._trackers: dict[int, Tracker] = {}

    def start(self, rows: Numbers, seeds: Numbers) -> None:
        super().start(rows, seeds)
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            self._trackers[row] = Tracker(self.setup, seed)

    def advance(self, rows: Numbers, actions: Numbers) -> int:
        settled = super().advance(rows, actions)
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            tracker, steps = self._trackers[row], self.states["steps"].item(row)
            if tracker.moves < steps:
                tracker.follow(action)
                tracker.follow_forced_moves(steps)
        return settled

    def withdraw(self, row: int, seat: int) -> bool:
        if done := super().withdraw(row, seat):
            self._trackers[row].withdraw(seat)
        return done

    def information_states(self, rows: Numbers, seats: Numbers) -> list[InformationStates]:
        places = zip(rows.tolist(), seats.tolist(), strict=True)
        return [self._trackers[row].information.known_to(seat) for row, seat in places]


def games_for(
    agents: Iterable[Any], setup: Setup, count: int, recording: bool = False, history: int = 0
) -> Games:
    """Games whose views have all that these agents ask for, and at least this `history`."""
    agents = [agent for agent in agents if agent is not None]
    history = max([history, *(history_size(each.needs_events, "needs_events") for each in agents)])
    kind = TrackedGames if any(agent.needs_history for agent in agents) else Games
    return kind(setup, check_memory(setup, count, history=history), recording, history=history)
