"""From a state to its position, and from a position or a posted state to a game."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract.position import Position, ending_of, require
from ..contract.state import Status
from ..errors import CardclashError
from ..storage import check_format
from ..validation import validate
from .games import Games
from .setup import Setup

POSITION_FORMAT = 1
#: For the rounding of float32.
SLACK = 1e-3


def position_format(setup: Setup) -> type[Position]:
    if setup.game.position is None:
        raise CardclashError(f"{setup.game.name} has no format for positions; use its `state`")
    return setup.game.position


def position_of(setup: Setup, redacted: np.void, seat: int) -> dict[str, Any]:
    state = setup.state_type(redacted)
    common = {"seat": seat, "ending": ending_of(state, setup.players)}
    written = position_format(setup).of(
        state, setup.table, setup.options.in_game(state), format_version=POSITION_FORMAT, **common
    )
    return written.model_dump(exclude_defaults=True)


def read_position(setup: Setup, given: Any) -> tuple[int, NDArray[np.void]]:
    """The seat, and the state as it knows it. No compiled code has seen that yet."""
    if isinstance(given, dict) and "format_version" in given:
        check_format("the position", given["format_version"], POSITION_FORMAT)
    position = validate(position_format(setup), given, "position.")
    seats, states = range(setup.players), np.zeros(1, setup.state_type.dtype)
    require(position.seat in seats, "seat", f"this game has {setup.players} seats")
    state = setup.state_type(states[0])
    position.fill(state, setup.table, setup.options)
    if ending := position.ending:
        require(set(ending.losers) <= set(seats), "ending.losers", "one is no seat of this game")
        state.status = Status.TRUNCATED if ending.cut_short else Status.FINISHED
        state.losers = sum(1 << seat for seat in set(ending.losers))
    else:
        require(not state.status, "ending", "it is missing, but the game is over")
    return position.seat, states


@lru_cache(maxsize=16)
def _uncompiled(setup: Setup) -> Setup:
    return Setup(setup.game, setup.options, compiled=False)


def checked_game(setup: Setup, seat: int, states: NDArray[np.void], what: str) -> Games:
    """A whole game that agrees with what `seat` knows, once uncompiled rules have gone over it.

    Compiled rules check no index. A state that no position gave may still be impossible, so ask
    this only where a crash or a hang is no loss.
    """
    careful, seats = _uncompiled(setup), np.array([seat], np.int64)
    try:
        games = Games.holding(careful, states)
        world = games.redacted(games.rows, seats)
        careful.kernels.redeal.run(world, careful.tables, seats, games.seeds)
        faults = list(setup.game.audit(setup.state_type(world[0]), setup.table))
        Games.holding(careful, world).observe(games.rows, seats)
    except Exception:
        faults = [f"its counts disagree or are out of range; compare it with a real view's {what}"]
    if faults:
        raise CardclashError(f"this {what} cannot arise: {faults[0]}")
    games, layout = Games.holding(setup, world), setup.layout
    (observation,), masks = games.observe(games.rows, seats)
    if seat == world["player"][0] and not (world["status"][0] or masks.any()):
        raise CardclashError(f"this {what} cannot arise: no move is legal")
    sound = (layout.low - SLACK <= observation) & (observation <= layout.high + SLACK)
    for name, feature in layout.features.items():
        if not sound[layout.slices[name]].all():
            raise CardclashError(
                f"this {what} cannot arise: its observation's {name} is out of its range, at most "
                f"{np.min(feature.low):g} to {np.max(feature.high):g}"
            )
    return games
