"""Views that arrive as JSON from a program that runs its own copy of a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.contract import Log
from ..envs.engine.positions import check_bounds, checked_view, read_position
from ..envs.engine.rendering import seat_number
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, unknown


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


def view_of_observation(
    setup: Setup, seat: int, fields: Mapping[str, Any], legal_actions: Sequence[str | int]
) -> View:
    """Enough for a network. Its state is blank."""
    features = setup.layout.features
    for name in fields.keys() - features.keys():
        raise unknown("observation field", name, features)
    if missing := [name for name in features if name not in fields]:
        raise CardclashError(
            f"the observation lacks {', '.join(missing)}; or post a `position` instead"
        )
    parts = [_numbers(fields[n], each.shape, f"observation.{n}") for n, each in features.items()]
    observation = np.concatenate([part.ravel() for part in parts]) * setup.layout.scale
    check_bounds(setup, observation, "the observation's")
    if not legal_actions:
        raise CardclashError("legal_actions is empty, so there is no move to choose")
    masks = _mask_of(setup, legal_actions)
    rows, seats = np.zeros(1, np.int64), np.array([seat_number(setup, seat)], np.int64)
    blank = np.zeros(1, setup.game.state.dtype)
    return View(setup, rows, seats, observation[None].astype(np.float32), masks, blank, False)


def _fill(target: NDArray[Any], given: Any, name: str) -> None:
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
            _fill(target[place, ...], item, f"{name}[{place}]")
    elif not isinstance(given, dict):
        raise CardclashError(f"{name} takes an object with: {', '.join(target.dtype.names)}")
    else:
        for field, value in given.items():
            if field not in target.dtype.names:
                raise unknown(f"field of {name}", field, target.dtype.names)
            _fill(target[field], value, f"{name}.{field}")


@dataclass(frozen=True)
class Posted:
    """A position or a state that has been read, but that no compiled code has seen yet.

    Attributes:
        what: Which of the two it was.
        readings: The states that it may mean, as bytes.
        allowed: The moves that the sender says are legal, if it does.
    """

    what: str
    seat: int
    readings: tuple[bytes, ...]
    allowed: NDArray[np.int8] | None = None

    def view(self, setup: Setup) -> View:
        """Only the moves that are legal in every reading that can arise."""
        views, errors = [], []
        for reading in self.readings:
            states = np.frombuffer(reading, setup.game.state.dtype)
            try:
                views.append(checked_view(setup, self.seat, states, self.what))
            except CardclashError as error:
                errors.append(error)
        if not views:
            raise errors[-1]
        for other in views[1:]:
            views[0].masks &= other.masks
        if self.allowed is not None:
            views[0].masks &= self.allowed
        if not views[0].masks.any():
            raise CardclashError(
                f"no move is legal both in this {self.what} and in legal_actions, or the fields "
                "that were left out decide which is: give them all"
            )
        return views[0]


def _posted(
    setup: Setup, what: str, seat: int, readings: list[Any], legal: Sequence[str | int]
) -> Posted:
    if readings[0]["player"][0] != seat or readings[0]["status"][0]:
        raise CardclashError(f"in this {what}, seat {seat} is not to move")
    distinct = tuple(dict.fromkeys(each.tobytes() for each in readings))
    return Posted(what, seat, distinct, _mask_of(setup, legal) if legal else None)


def posted_position(setup: Setup, position: Any, legal: Sequence[str | int]) -> Posted:
    seat, states = read_position(setup, position)
    return _posted(setup, "position", seat, [states], legal)


def posted_state(
    setup: Setup, seat: int, fields: Mapping[str, Any], legal: Sequence[str | int]
) -> Posted:
    """Fields that are left out are 0, and `player` is the seat.

    But 0 may be a seat or a card, so a field that starts a game at -1 may mean that instead.
    """
    states = np.zeros(1, setup.game.state.dtype)
    _fill(states[0, ...], {"player": seat_number(setup, seat), **fields}, "state")
    with_nones = np.frombuffer(bytearray(states), states.dtype)
    for name in _starting_at_none(setup) - fields.keys():
        with_nones[name] = -1
    return _posted(setup, "state", seat, [states, with_nones], legal)


@lru_cache(maxsize=64)
def _starting_at_none(setup: Setup) -> set[str]:
    state = setup.game.state.blank()
    setup.moves.reset(state, setup.table, 0, Log.blank())
    start = state.to_array()
    return {
        name for name in state.slots if start[name].dtype.kind == "i" and (start[name] == -1).all()
    }
