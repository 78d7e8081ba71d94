"""Views that arrive as JSON from a program that runs its own copy of a game."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.adapters.rendering import seat_number
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError, unknown

#: `View.to_json` rounds.
SLACK = 1e-3


def _numbers(given: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    try:
        numbers = np.array(given)
    except ValueError:
        numbers = np.array(None)
    if numbers.dtype.kind not in "biuf" or numbers.shape != shape:
        wanted = f"{' × '.join(map(str, shape))} numbers" if shape else "one number"
        raise CardclashError(f"{name} takes {wanted}")
    return numbers


def _check_bounds(setup: Setup, observation: NDArray[Any], about: str) -> None:
    layout = setup.layout
    sound = (layout.low - SLACK <= observation) & (observation <= layout.high + SLACK)
    for name, where in layout.slices.items():
        if not sound[where].all():
            feature = layout.features[name]
            limits = f"{np.min(feature.low):g} to {np.max(feature.high):g}"
            raise CardclashError(f"{about} {name} is out of its range, at most {limits}")


def view_of_observation(
    setup: Setup, seat: int, fields: Mapping[str, Any], legal_actions: Sequence[str | int]
) -> View:
    """Enough for a network. Its state is blank."""
    features = setup.layout.features
    for name in fields.keys() - features.keys():
        raise unknown("observation field", name, features)
    if missing := [name for name in features if name not in fields]:
        raise CardclashError(f"the observation lacks {', '.join(missing)}; or post `state` instead")
    parts = [_numbers(fields[n], each.shape, f"observation.{n}") for n, each in features.items()]
    observation = np.concatenate([part.ravel() for part in parts]) * setup.layout.scale
    _check_bounds(setup, observation, "the observation's")
    masks = np.zeros((1, len(setup.action_names)), np.int8)
    for action in legal_actions:
        if (number := setup.action_id(action)) is None:
            raise unknown("action", action, setup.action_names)
        masks[0, number] = 1
    if not masks.any():
        raise CardclashError("legal_actions is empty, so there is no move to choose")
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


def read_state(setup: Setup, seat: int, fields: Mapping[str, Any]) -> NDArray[np.void]:
    """Fields that are left out are 0, and `player` is the seat."""
    states = np.zeros(1, setup.game.state.dtype)
    _fill(states[0, ...], {"player": seat_number(setup, seat), **fields}, "state")
    if states["player"][0] != seat or states["status"][0]:
        raise CardclashError(f"in this state, seat {seat} is not to move")
    return states


def view_of_state(setup: Setup, seat: int, states: NDArray[np.void]) -> View:
    """Compiled rules check no index, so uncompiled ones go over the state first.

    That catches most impossible states and not all. Call this where a crash or a hang is no loss.
    """
    careful, seats = Setup(setup.game, setup.options, compiled=False), np.array([seat], np.int64)
    try:
        games = Games.holding(careful, states)
        world = games.redacted(games.rows, seats)
        careful.kernels.redeal.run(world, careful.tables, seats, games.seeds)
        faults = list(setup.game.audit(setup.game.state(world[0]), setup.table))
        seen = Games.holding(careful, world).view(games.rows, seats)
    except Exception:
        faults = ["its counts disagree or are out of range; compare it with a real view's state"]
    if faults or not seen.masks.any():
        raise CardclashError(f"this state cannot arise: {next(iter(faults), 'no move is legal')}")
    _check_bounds(setup, seen.observations[0], "this state cannot arise: its observation's")
    return View(setup, seen.rows, seats, seen.observations, seen.masks, seen.states, False)
