"""Bradley–Terry ratings on the Elo scale, and the bootstrap that gives their intervals."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from .intervals import Z95, Floats, Grouped

ELO_PER_LOGIT = 400 / np.log(10)
MEAN_RATING = 1500
RESAMPLES = 1000
#: No games can bound an unbeaten agent's lead. Its interval ends where this share would be lost.
RAREST_UPSET = 1e-6
Pairs = Sequence[tuple[int, int]]


def rate(
    pairs: Pairs, shares: Sequence[Grouped], players: int, odds: float, seed: int
) -> list[tuple[float, list[float]]]:
    """Each agent's rating and its interval, from the first agent's `shares` in each pair.

    The interval comes from a Bayesian bootstrap of the deals, which all pairs have in common. It
    spans two versions of that: with the deals as they are, and with a won and a lost deal imagined
    for each agent. With two agents and a lopsided score, that is Clopper and Pearson's interval.
    """
    totals = np.array([each.totals for each in shares]).T
    counts = np.array([each.counts for each in shares]).T
    deals, agents = counts.sum(axis=0), 1 + max(map(max, pairs))
    # One imagined even game for each pair keeps an unbeaten agent's rating finite.
    wins = players * totals.sum(axis=0).clip(0, deals) + 1 / (odds + 1)
    strengths = _fit(pairs, wins[None], players * deals[None] + 1, odds, np.zeros(agents))[0]

    rng, used = np.random.default_rng(seed), counts.any(axis=1)
    weights = rng.exponential(size=(RESAMPLES, int(used.sum())))
    played = weights @ counts[used]
    won = played * (weights @ totals[used] / played).clip(RAREST_UPSET, 1 - RAREST_UPSET)
    more_won, more_lost = rng.gamma(agents / (2 * len(pairs)), size=(2, *won.shape))
    # A bootstrap of few samples is too narrow, so it is cut further out in its tails.
    tail = NormalDist().cdf(-Z95 * (1 + 2 / deals.max()))
    ends = [
        np.quantile(_fit(pairs, *resampled, odds, strengths), [tail, 1 - tail], axis=0)
        for resampled in [(won, played), (won + more_won, played + more_won + more_lost)]
    ]
    ratings = MEAN_RATING + ELO_PER_LOGIT * np.vstack([strengths, *ends])
    return [(each[0], [min(each), max(each)]) for each in ratings.T.tolist()]


def _fit(pairs: Pairs, wins: Floats, games: Floats, odds: float, start: Floats) -> Floats:
    """Strengths in logits, by resample and agent, from results by resample and pair.

    One agent beats copies of another with odds of e^gap to `odds`. With amounts, a return counts as
    the mix of best and worst payoffs that has the same mean.
    """
    (a, b), each = np.transpose(pairs), np.eye(len(start))
    design, strengths = each[a] - each[b], np.tile(start, (len(wins), 1))
    links = np.zeros((len(wins), *each.shape))
    for _ in range(200):  # Newton's method.
        expected = 1 / (1 + odds * np.exp(-strengths @ design.T))
        gradient = (wins - games * expected) @ design
        links[:, a, b] = games * expected * (1 - expected)
        both = links + links.transpose(0, 2, 1)
        # Adding ones pins the mean, which the results leave free.
        curvature = each * both.sum(axis=2, keepdims=True) - both + 1
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        strengths += step / np.abs(step).max(axis=1, keepdims=True).clip(1)
        if np.abs(step).max() < 1e-5:
            break
    centred: Floats = strengths - strengths.mean(axis=1, keepdims=True)
    return centred
