"""Helpers for the tests."""

from pathlib import Path

import numpy as np

import cardclash

ROOT = Path(__file__).parent.parent


def assert_mean(samples, expected, expected_error=0.0):
    """The mean is within four standard errors of a known value that has its own error."""
    samples = np.asarray(samples, np.float64)
    error = np.hypot(samples.std() / np.sqrt(samples.size), expected_error)
    assert abs(samples.mean() - expected) <= 4 * error + 1e-12, (samples.mean(), expected, error)


def score(game, first, second, games, seed=0, **options):
    """`first`'s score over both seats of a two-player game, a draw counting half."""
    total = 0.0
    for seat in range(2):
        batch = cardclash.make_batch(game, games // 2, seed=seed, auto_reset=False, **options)
        agents = [cardclash.load_agent(spec, batch.setup, seed) for spec in (first, second)]
        turn = batch.reset()
        while not turn.out.all():
            view = batch.view()
            turn = batch.step(np.where(turn.player == seat, *(each.act(view) for each in agents)))
            total += turn.rewards[:, seat].sum(dtype=float)
    return (total / games + 1) / 2
