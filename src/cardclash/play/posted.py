"""Positions and stored views that arrive as JSON from a program with its own copy of a game."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.positions import read_position
from ..envs.engine.rendering import seat_number
from ..envs.engine.setup import Setup
from ..envs.engine.view import View, checked_view
from ..envs.errors import CardclashError, joined, unknown


def _numbers(given: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    try:
        numbers = np.array(given)
    except ValueError:
        numbers = np.array(None)
    if numbers.dtype.kind not in "biuf" or numbers.shape != shape:
        wanted = f"{' × '.join(map(str, shape))} numbers" if shape else "one number"
        raise CardclashError(f"{name} takes {wanted}")
    return numbers


def _mask_of(setup: Setup, legal_actions: Sequence[str | int]) -> NDArray[np.int8]:
    masks = np.zeros((1, len(setup.action_names)), np.int8)
    for action in legal_actions:
        if (number := setup.action_id(action)) is None:
            raise unknown("action", action, setup.action_names)
        masks[0, number] = 1
    return masks


def _fill(target: NDArray[Any], given: Any, name: str, later: Collection[str]) -> None:
    """The `later` fields may be left out."""
    if target.dtype.names is None:
        numbers = _numbers(given, target.shape, name)
        with np.errstate(all="ignore"):
            target[...] = numbers
        if target.dtype.kind != "f" and not np.array_equal(target, numbers):
            raise CardclashError(f"{name} has a number that does not fit it")
    elif target.ndim:
        if not isinstance(given, list) or len(given) != len(target):
            raise CardclashError(f"{name} takes a list of {len(target)}")
        for place, item in enumerate(given):
            _fill(target[place, ...], item, f"{name}[{place}]", later)
    elif not isinstance(given, dict):
        raise CardclashError(f"{name} takes an object with: {', '.join(target.dtype.names)}")
    else:
        for field, value in given.items():
            if field not in target.dtype.names:
                raise unknown(f"field of {name}", field, target.dtype.names)
            _fill(target[field], value, f"{name}.{field}", later)
        if missing := [field for field in target.dtype.names if field not in {*given, *later}]:
            raise CardclashError(
                f"{name} lacks {joined(missing)}: post a whole view's state, or a `position`"
            )


@dataclass(frozen=True)
class Posted:
    """A position or a state that has been read, but that no compiled code has seen yet.

    Attributes:
        what: Which of the two it was.
        state: The state as the seat knows it, as bytes.
        allowed: The moves that the sender says are legal, if it does.
    """

    what: str
    seat: int
    state: bytes
    allowed: NDArray[np.int8] | None = None

    def view(self, setup: Setup) -> View:
        states = np.frombuffer(self.state, setup.state_type.dtype)
        view = checked_view(setup, self.seat, states, self.what)
        if self.allowed is not None:
            view.masks &= self.allowed
        if not view.masks.any():
            raise CardclashError(f"no move is legal both in this {self.what} and in legal_actions")
        return view


def _posted(
    setup: Setup, what: str, seat: int, states: NDArray[np.void], legal: Sequence[str | int]
) -> Posted:
    if states["player"][0] != seat or states["status"][0]:
        raise CardclashError(f"in this {what}, seat {seat} is not to move")
    return Posted(what, seat, states.tobytes(), _mask_of(setup, legal) if legal else None)


def posted_position(setup: Setup, position: Any, legal: Sequence[str | int]) -> Posted:
    return _posted(setup, "position", *read_position(setup, position), legal)


def posted_state(
    setup: Setup, seat: int, fields: Mapping[str, Any], legal: Sequence[str | int]
) -> Posted:
    """`fields` are the `state` of `View.to_json`."""
    states = np.zeros(1, setup.state_type.dtype)
    _fill(states[0, ...], dict(fields), "state", setup.state_type.later_fields)
    return _posted(setup, "state", seat_number(setup, seat), states, legal)
