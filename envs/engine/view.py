"""What one seat may know. This is all that an agent is ever given."""

import copy
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CardclashError, unknown, whole_number
from .batch import Batch
from .compile.moves import EVERY_SEAT
from .games import Games, Numbers, check_memory
from .history import History, no_history, require_events
from .information_state import InformationStates
from .positions import checked_game, position_of
from .rendering import in_words
from .seeds import checked_seed, spread_seeds
from .setup import Setup

VIEW_FORMAT = 1
WORLD_SEEDS = 2


class View:
    """All that one seat may know. This is what an agent is given, and it holds only copies.

    A view is of one game, or of many with a leading axis on every member. Envs make them.

    Attributes:
        setup: The game with its options.
        batched: Whether `seat`, `observation` and the other singular members have a leading axis.
        rows: Which games of a batch these are, for agents that remember something about each.
        seats: `seat`, always with the leading axis.
        observations: `observation`, always with the leading axis.
        masks: `action_mask`, always with the leading axis.
        states: `state`, always with the leading axis.
        information: What `information_state` is read from, or None if it was not asked for.
        events: What `history` and `history_length` are read from, or None likewise.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> view = env.view()
        >>> view.seat, int(view["hand"].sum())
        (0, 5)
    """

    def __init__(
        self,
        setup: Setup,
        rows: NDArray[np.int64],
        seats: NDArray[np.int64],
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        states: NDArray[np.void],
        batched: bool = True,
        information: Sequence[InformationStates] | None = None,
        events: History | None = None,
    ) -> None:
        self.events = events
        self.setup, self.rows, self.batched, self.information = setup, rows, batched, information
        self.seats, self.observations, self.masks = seats, observations, masks
        # An unpickled dtype is equal to the original, but much slower for kernels to recognise.
        dtype = setup.state_type.dtype
        self.states = states if states.dtype is dtype else states.view(dtype)

    @staticmethod
    def of(
        games: Games,
        rows: Numbers | None = None,
        seats: Numbers | None = None,
        batched: bool = True,
        history: int | None = None,
    ) -> "View":
        """Copy out what some seats may know, so that nothing an agent does can reach the games.

        Args:
            games: The engine's whole games.
            rows: Which of them. By default, all.
            seats: Who looks at each. By default, its mover.
            batched: False drops the leading axis, for one game.
            history: How many of the last events to add. By default, all that the games keep.

        Returns:
            Their views.
        """
        rows = games.rows if rows is None else rows
        seats = games.player[rows] if seats is None else seats.copy()
        seen = (*games.observe(rows, seats), games.redacted(rows, seats))
        size = games.history if history is None else history
        past = (
            games.information_states(rows, seats),
            games.recall(rows, seats, size) if size else None,
        )
        return View(games.setup, rows.copy(), seats, *seen, batched, *past)

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = (self.rows, self.seats, self.observations, self.masks, self.states)
        return View, (self.setup, *arrays, self.batched, self.information, self.events)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, which: Any, batched: bool = True) -> "View":
        """Pick some of the games.

        Args:
            which: An index array, a mask or a slice.
            batched: False drops the leading axis, for a selection of one game.

        Returns:
            Their views.
        """
        arrays: Any = (self.rows, self.seats, self.observations, self.masks, self.states)
        if isinstance(which, slice):
            rows, seats, observations, masks, states = [array[which] for array in arrays]
        else:  # Indexing copies records field by field, and `take` whole.
            places = np.arange(len(self))[which]
            rows, seats, observations, masks, states = [array.take(places, 0) for array in arrays]
        information = self.information and [
            self.information[at] for at in np.arange(len(self))[which]
        ]
        past = information, self.events and self.events.take(which)
        return View(self.setup, rows, seats, observations, masks, states, batched, *past)

    def single(self, place: int) -> "View":
        """Pick one game.

        Args:
            place: Its place among these views.

        Returns:
            Its view, without a leading axis.
        """
        return self.select(slice(place, place + 1), batched=False)

    def shaped(self, array: NDArray[Any]) -> Any:
        """Shape an answer like this view.

        Args:
            array: Something with one entry for each game.

        Returns:
            The array if this view is batched, and otherwise its only entry.
        """
        if self.batched:
            return array
        return array[0] if array.ndim > 1 else array[0].item()

    @property
    def seat(self) -> Any:
        """Whose view this is, from 0."""
        return self.shaped(self.seats)

    @property
    def observation(self) -> Any:
        """The flat float32 vector that networks read."""
        return self.shaped(self.observations)

    @property
    def action_mask(self) -> Any:
        """1 for each legal action. It is all 0 unless this seat is to move."""
        return self.shaped(self.masks)

    @property
    def state(self) -> Any:
        """The redacted state, as a NumPy record."""
        records = self.states.view(np.recarray)
        return records if self.batched else records[0]

    @property
    def legal_actions(self) -> Any:
        """The names of the legal actions."""
        names = self.setup.action_names
        legal = [[names[action] for action in np.flatnonzero(mask)] for mask in self.masks]
        return legal if self.batched else legal[0]

    @property
    def history(self) -> Any:
        """The last events that the seat saw, oldest first: rows of kind, seat, a, b, c and d."""
        return self.shaped(self._kept().events)

    @property
    def history_length(self) -> Any:
        """How many rows of `history` are filled. The others are 0."""
        return self.shaped(self._kept().lengths)

    def _kept(self) -> History:
        if self.events is None:
            raise no_history()
        return self.events

    def with_last(self, events: int) -> "View":
        """Cut the history down for an agent.

        Args:
            events: The agent's `needs_events`. With 0 the view stays as it is.

        Returns:
            A view whose `history` has this many rows.
        """
        kept = self.events.size if self.events else 0
        if require_events(events, kept) in (0, kept):
            return self
        view = copy.copy(self)
        view.events = self._kept().last(events)
        return view

    @property
    def information_state(self) -> Any:
        """All that the seat has seen and done, as text. Only agents that ask for it get this."""
        texts = [known.texts[seat] for known, seat in zip(self.recall(), self.seats, strict=True)]
        return texts if self.batched else texts[0]

    def recall(self) -> Sequence[InformationStates]:
        """Get what lies behind `information_state`.

        Returns:
            By game, what the seat has seen and what it knows that everyone has.
        """
        if self.information is None:
            raise CardclashError(
                "this view has no information state: give the agent `needs_history = True`, or "
                "call env.view(history=True) on a PettingZoo env"
            )
        return self.information

    def sample_worlds(self, count: int, seed: int | None = None) -> "Batch[View]":
        """Imagine whole games that agree with this view: the hidden cards are dealt at random.

        Searchers call these determinizations. Each has dice of its own, and counts `max_steps`
        from here.

        Args:
            count: How many worlds. A batched view gives that many for each game, game by game.
            seed: Decides their cards and dice. None takes a fresh one.

        Returns:
            A batch that is ready to `step`, and does not restart its games.
        """

        setup, count, seed = self.setup, whole_number("count", count, 1), checked_seed(seed)
        check_memory(setup, max(count * len(self), 1))
        places: Numbers = np.arange(len(self)).repeat(count)
        states, seats = self.states.take(places), self.seats.take(places).astype(np.int64)
        seeds = spread_seeds(seed, len(places), WORLD_SEEDS)
        setup.kernels.redeal.run(states, setup.tables, seats, seeds)
        games = Games(setup, len(states), states=states)
        # Whoever has left was paid in the true game.
        games.paid[:] = np.where(states["status"], EVERY_SEAT, states["losers"])
        games.settle(games.rows)
        return Batch.holding(games, View.of, seed)

    def position(self) -> Any:
        """Write down what the seat knows, as a person would. `cardclash.view_of` reads it.

        Returns:
            Plain JSON in the format that the game's page gives; a list of them for a batch.

        Example:
            >>> env = cardclash.make("combat")
            >>> env.reset(seed=0)
            >>> len(env.view().position()["hand"])
            5
        """
        seen = zip(self.states, self.seats.tolist(), strict=True)
        found = [position_of(self.setup, state, seat) for state, seat in seen]
        return found if self.batched else found[0]

    def in_words(self) -> Any:
        """Put the view into words, for a person or a language model.

        Returns:
            An `InWords` with the `rules`, the `history`, the `position` and the legal `moves`.
            Printing it shows them all. For a batch, a list of them.

        Example:
            >>> env = cardclash.make("combat")
            >>> env.reset(seed=2)
            >>> env.view().in_words().moves["strike"]
            'Play Strike'
        """
        found = []
        for place, seat in enumerate(self.seats.tolist()):
            told = self.information[place].told[seat].splitlines() if self.information else None
            games = Games.holding(self.setup, self.states[place : place + 1])
            found.append(in_words(games, seat, np.flatnonzero(self.masks[place]).tolist(), told))
        return found if self.batched else found[0]

    def __getitem__(self, name: str) -> Any:
        """An observation field, in its own shape and in natural numbers."""
        if name not in self.setup.layout.slices:
            raise unknown("observation field", name, self.setup.layout.slices)
        return self.setup.layout.read(self.observation, name)

    def to_json(self) -> Any:
        """Write the view down, for another program or for the server's `/api/move`.

        Returns:
            Plain dicts, lists and numbers that `json.dumps` takes; a list of them for a batch.
        """
        if self.batched:
            return [self.single(place).to_json() for place in range(len(self))]
        layout = self.setup.layout
        natural = (self.observations[0] * layout.units).astype(float).round(3)
        return {
            "format_version": VIEW_FORMAT,
            "game": self.setup.game.id,
            "options": self.setup.options.model_dump(mode="json"),
            "seat": self.seat,
            "legal_actions": self.legal_actions,
            "observation": {
                name: natural[layout.slices[name]].reshape(feature.shape).tolist()
                for name, feature in layout.features.items()
            },
            "state": as_plain(self.states[0]),
        }

    def __repr__(self) -> str:
        if self.batched:
            return f"View({self.setup.game.id}, {len(self)} games)"
        return f"View({self.setup.game.id}, seat={self.seat}, legal_actions={self.legal_actions})"


def as_plain(value: Any) -> Any:
    if value.dtype.names is None:
        return value.tolist()
    names = value.dtype.names
    if not value.ndim:
        return {name: as_plain(value[name]) for name in names}
    if value.ndim == 1 and _holds_only_numbers(value.dtype):
        return [dict(zip(names, row, strict=False)) for row in value.tolist()]
    return [as_plain(item) for item in value]


@cache
def _holds_only_numbers(record: Any) -> bool:
    return all(record[name].kind != "V" for name in record.names)


def checked_view(setup: Setup, seat: int, states: NDArray[np.void], what: str) -> View:
    """The view of a state that came from outside. `what` is its name in errors."""
    games = checked_game(setup, seat, states, what)
    return View.of(games, games.rows, games.rows + seat, batched=False)
