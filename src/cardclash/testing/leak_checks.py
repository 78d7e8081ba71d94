"""Checks that nothing a seat is shown depends on what it may not know."""

import json
from typing import Any

import numpy as np

from ..envs.engine.games import Games
from ..envs.engine.rendering import narration, picture, scene_of
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..factories import view_of
from .rules_checks import check_state
from .support import random_states, require, same

GAMES, SLOW_SAMPLES, POSITIONS = 24, 150, 100


def check_no_leak(setup: Setup) -> None:
    """A redeal changes the secrets and respects the history, and the seat cannot tell."""
    rng = np.random.default_rng(0)
    true = random_states(setup, GAMES)
    for seat in range(setup.players):
        seats = np.full(len(true), seat)
        games = Games.holding(setup, true)
        view = View.of(games, games.rows, seats)
        redacted = view.states
        redealt, again = (view.sample_worlds(1, seed).records() for seed in range(2))
        for name in setup.game.hidden:
            require(
                not same(redealt[name], again[name]) or _is_deduced(name, true, redacted, redealt),
                f"a redeal never changes the hidden field {name} for seat {seat}",
            )
        _check_same_to_seat(setup, true, redacted, seats, "redacting")
        _check_same_to_seat(setup, true, redealt, seats, "redealing")
        if setup.game.reshuffle:
            setup.kernels.reseed.run(games.states, setup.tables, games.rows)
            _check_same_to_seat(setup, true, games.states, seats, "reshuffling")
        for row in rng.permutation(len(true))[:SLOW_SAMPLES]:
            _check_one_redeal(setup, true[row : row + 1], redealt[row : row + 1], seat)


def check_positions(setup: Setup) -> None:
    """A written position gives the same observation and mask, and no secret changes it."""
    if setup.game.position is None:
        return
    rng = np.random.default_rng(0)
    true = random_states(setup, GAMES)
    games = Games.holding(setup, true)
    rows = rng.choice(len(true), POSITIONS, replace=len(true) < POSITIONS)
    check_round_trips(View.of(games, rows, rng.integers(setup.players, size=POSITIONS)))


def check_round_trips(views: View) -> None:
    setup = views.setup
    worlds = Games.holding(setup, views.sample_worlds(1, 0).records())
    redealt = View.of(worlds, worlds.rows, views.seats).position()
    for place, position in enumerate(views.position()):
        require(position == redealt[place], f"a position leaks: a redeal changes {position}")
        again = view_of(setup, json.loads(json.dumps(position)))
        for name, where in setup.layout.slices.items():
            kept = same(again.observation[where], views.observations[place, where])
            require(kept, f"the observation field {name} does not come back from {position}")
        require(
            same(again.action_mask, views.masks[place]),
            f"the mask does not come back from {position}",
        )
        require(again.position() == position, f"{position} does not come back from its own view")


def _is_deduced(name: str, true: Any, redacted: Any, redealt: Any) -> bool:
    """Some options leave nothing to guess. A redeal then finds the truth without being shown it."""
    if not same(redealt[name], true[name]):
        return False
    by_move = (true[name][true["steps"] == steps] for steps in np.unique(true["steps"]))
    is_always_alike = all((values == values[0]).all() for values in by_move)
    return is_always_alike or not same(redacted[name], true[name])


def _check_same_to_seat(setup: Setup, true: Any, other: Any, seats: Any, change: str) -> None:
    rows = np.arange(len(true))
    before, after = (View.of(Games.holding(setup, states), rows, seats) for states in (true, other))
    for name, where in setup.layout.slices.items():
        unchanged = same(before.observations[:, where], after.observations[:, where])
        require(unchanged, f"the observation field {name} leaks: {change} changes it")
    require(same(before.masks, after.masks), f"the action mask leaks: {change} changes it")
    fields = [key for key in true.dtype.names if not same(before.states[key], after.states[key])]
    require(not fields, f"the redacted state leaks: {change} changes {', '.join(fields)}")


def _check_one_redeal(setup: Setup, true: Any, redealt: Any, seat: int) -> None:
    cards = setup.game.cards(setup.state_type(true[0]), setup.table)
    check_state(setup, redealt[0], cards, "after a redeal")
    worlds = [Games.holding(setup, states, recording=True) for states in (true, redealt)]
    require(len({picture(world, 0, seat) for world in worlds}) == 1, "the render leaks")
    require(scene_of(worlds[0], 0, seat) == scene_of(worlds[1], 0, seat), "the scene leaks")

    # With the same dice and the same move, worlds that still look alike must be told alike.
    for name in ("seed", "generator", "steps"):
        worlds[1].states[name] = true[name]
    masks = [world.observe(world.rows, world.player)[1][0] for world in worlds]
    shared = np.flatnonzero(masks[0] & masks[1])
    if not len(shared):
        return
    for world in worlds:
        world.advance(world.rows, shared[-1:].copy())
    if same(*(world.redacted(world.rows, np.array([seat])) for world in worlds)):
        told, told_otherwise = (set(narration(world, seat)) for world in worlds)
        require(told == told_otherwise, f"an event leaks to seat {seat}: {told ^ told_otherwise}")
