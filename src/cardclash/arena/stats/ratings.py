"""Bradley–Terry ratings on the Elo scale, and the bootstrap that gives their intervals."""

from collections.abc import Sequence

import numpy as np

from ..tally import Tally
from .intervals import GROUPS, Z95, Floats

ELO_PER_LOGIT = 400 / np.log(10)
MEAN_RATING = 1500
RESAMPLES = 1000


def resample(tallies: Sequence[Tally], seed: int) -> Floats:
    """How often each group of deals counts: once in the first row, at random in the others.

    All pairs play the same deals, so they are resampled together.
    """
    used = np.any([tally.deals > 0 for tally in tallies], axis=0)
    weights, count = np.ones((1 + RESAMPLES, GROUPS)), int(used.sum())
    generator = np.random.default_rng(seed)
    weights[1:, used] = generator.multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return weights


def with_interval(estimates: Floats, least_margin: float = 0.0) -> tuple[float, list[float]]:
    """The estimate from the first row of `resample`, and its percentile interval."""
    value = float(estimates[0])
    low, high = np.quantile(estimates[1:], [0.025, 0.975]).tolist()
    return value, [min(low, value - least_margin), max(high, value + least_margin)]


def fit_ratings(tallies: Sequence[Tally], agents: int, weights: Floats) -> Floats:
    """By resample and agent. One agent beats k copies of another with odds 10^(gap/400) to k.

    With amounts, a return counts as the mix of best and worst payoffs that has the same mean.
    """
    players, odds = tallies[0].players, tallies[0].stakes.odds
    design = np.zeros((len(tallies), agents))
    for row, tally in enumerate(tallies):
        design[row, [tally.a, tally.b]] = 1, -1
    # One imagined even game for each pair keeps an unbeaten agent's rating finite.
    games = players * weights @ np.array([tally.deals for tally in tallies]).T + 1
    won = players * weights @ np.array([tally.rated_shares for tally in tallies]).T
    wins = won.clip(0, games - 1) + 1 / (odds + 1)
    strengths = np.zeros((len(weights), agents))
    for _ in range(200):
        expected = 1 / (1 + odds * np.exp(-strengths @ design.T))
        slope = (wins - games * expected) @ design
        curvature = design.T @ ((games * expected * (1 - expected))[:, :, None] * design)
        # Adding ones pins the mean, which the results leave free.
        step = np.linalg.solve(curvature + 1, slope[:, :, None])[:, :, 0]
        strengths += step / np.abs(step).max(axis=1, keepdims=True).clip(1)
        if np.abs(step).max() < 1e-10:
            break
    ratings: Floats = ELO_PER_LOGIT * (strengths - strengths.mean(axis=1, keepdims=True))
    return MEAN_RATING + ratings


def least_rating_margin(tallies: Sequence[Tally], agent: int) -> float:
    """A bootstrap of deals that all ended alike has no spread, yet they leave this much doubt."""
    deals = sum(tally.score.count for tally in tallies if agent in (tally.a, tally.b))
    return float(ELO_PER_LOGIT * Z95**2 / (deals + Z95**2))
