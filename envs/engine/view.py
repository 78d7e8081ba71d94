"""What one seat may know. This is all that an agent is ever given."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import unknown
from .setup import Setup

VIEW_FORMAT = 1


class View:
    """One seat's view of one game, or of many with a leading axis on every attribute.

    `rows` says which games of a batch these are, for agents that remember something about each.
    The plural attributes always have the leading axis.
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
    ) -> None:
        self.setup, self.rows, self.batched = setup, rows, batched
        self.seats, self.observations, self.masks = seats, observations, masks
        # An unpickled dtype is equal to the original, but much slower for kernels to recognise.
        dtype = setup.game.state.dtype
        self.states = states if states.dtype is dtype else states.view(dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = (self.rows, self.seats, self.observations, self.masks, self.states)
        return View, (self.setup, *arrays, self.batched)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, which: Any, batched: bool = True) -> "View":
        """The views of some of these games, by index array, mask or slice."""
        arrays: Any = (self.rows, self.seats, self.observations, self.masks, self.states)
        if isinstance(which, slice):
            rows, seats, observations, masks, states = [array[which] for array in arrays]
        else:  # Indexing copies records field by field, and `take` whole.
            places = np.arange(len(self))[which]
            rows, seats, observations, masks, states = [array.take(places, 0) for array in arrays]
        return View(self.setup, rows, seats, observations, masks, states, batched)

    def single(self, place: int) -> "View":
        return self.select(slice(place, place + 1), batched=False)

    def shaped(self, array: NDArray[Any]) -> Any:
        """Drop an array's leading axis unless this view is batched."""
        if self.batched:
            return array
        return array[0] if array.ndim > 1 else array[0].item()

    @property
    def seat(self) -> Any:
        return self.shaped(self.seats)

    @property
    def observation(self) -> Any:
        return self.shaped(self.observations)

    @property
    def action_mask(self) -> Any:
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

    def __getitem__(self, name: str) -> Any:
        """An observation field, in its own shape and in natural numbers."""
        if name not in self.setup.layout.slices:
            raise unknown("observation field", name, self.setup.layout.slices)
        return self.setup.layout.read(self.observation, name)

    def to_json(self) -> Any:
        """Plain dicts, lists and numbers that `json.dumps` takes; a list of them for a batch."""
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
            "state": _plain(self.states[0]),
        }

    def __repr__(self) -> str:
        if self.batched:
            return f"View({self.setup.game.id}, {len(self)} games)"
        return f"View({self.setup.game.id}, seat={self.seat}, legal_actions={self.legal_actions})"


def _plain(value: Any) -> Any:
    if value.dtype.names is None:
        return value.tolist()
    names = value.dtype.names
    if not value.ndim:
        return {name: _plain(value[name]) for name in names}
    if value.ndim == 1 and _holds_only_numbers(value.dtype):
        return [dict(zip(names, row, strict=False)) for row in value.tolist()]
    return [_plain(item) for item in value]


@cache
def _holds_only_numbers(record: Any) -> bool:
    return all(record[name].kind != "V" for name in record.names)
