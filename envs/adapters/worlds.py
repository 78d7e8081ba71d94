"""Whole games that agree with a view."""

import numpy as np

from ..engine.batch import Batch
from ..engine.compile.moves import EVERY_SEAT
from ..engine.games import Games, Numbers
from ..engine.memory import check_room
from ..engine.seeds import checked_seed, spread_seeds
from ..engine.view import View
from ..errors import whole_number

WORLD_SEEDS = 2


def sample_worlds(view: View, count: int, seed: int | None) -> Batch:
    setup, count, seed = view.setup, whole_number("count", count, 1), checked_seed(seed)
    check_room(setup, max(count * len(view), 1))
    places: Numbers = np.arange(len(view)).repeat(count)
    states, seats = view.states.take(places), view.seats.take(places).astype(np.int64)
    seeds = spread_seeds(seed, len(places), WORLD_SEEDS)
    setup.kernels.redeal.run(states, setup.tables, seats, seeds)
    games = Games(setup, len(states), states=states)
    # Whoever has left was paid in the true game.
    games.paid[:] = np.where(states["status"], EVERY_SEAT, states["losers"])
    games.settle(games.rows)
    return Batch.holding(games, seed)
