"""Checks that `batch.outcomes` tells the truth about a game's luck, and nothing more."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from ..envs.engine.actions import sample_legal
from ..envs.engine.batch import Batch, Outcomes
from ..envs.engine.chance import words_of
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..factories import make
from .support import play_out, random_states, require, same

GAMES, POSITIONS = 8, 400
#: Moves of each sort (listed, sampled, and without luck) that are played for real, and how often.
COMPARED, PLAYS = 6, 2000
#: Real play must be at least this likely. It is small, as thousands of figures are compared.
LEAST_LIKELIHOOD, MOST_STANDARD_ERRORS = 1e-9, 6.5


def check_outcomes(setup: Setup) -> None:
    """Chances sum to 1, match the frequencies of real play, and hide the game's own next roll."""
    rng = np.random.default_rng(0)
    states = random_states(setup, GAMES)
    states = states.take(rng.permutation(np.flatnonzero(states["status"] == 0))[:POSITIONS])
    batch = _batch_of(setup, states)
    actions = sample_legal(batch.turn.action_mask, rng)
    found = batch.outcomes(actions)
    require(same(words_of(batch.records()), words_of(states)), "outcomes changes the batch")
    totals = np.bincount(found.source, found.chance, len(states))
    require(np.allclose(totals, 1) and (found.chance > 0).all(), "chances do not sum to 1")

    other = _batch_of(setup, _with_other_dice(states, rng)).outcomes(actions)
    alike = same(words_of(found.games.records()), words_of(other.games.records()))
    require(alike and same(found.chance, other.chance), "outcomes tells of the true next roll")

    counts = np.bincount(found.source)
    for sort in (found.exact & (counts > 1), found.exact & (counts == 1), ~found.exact):
        for row in np.flatnonzero(sort)[:COMPARED]:
            _compare_with_play(setup, states[row : row + 1], int(actions[row]), rng)


def _batch_of(setup: Setup, states: NDArray[np.void]) -> Batch[View]:
    return Batch.holding(Games.holding(setup, states), View.of, seed=0)


def _with_other_dice(states: NDArray[np.void], rng: np.random.Generator) -> Any:
    states = states.take(np.arange(len(states)))
    states["seed"], states["generator"] = rng.integers(2**63, size=(2, len(states)))
    return states


def _compare_with_play(
    setup: Setup, state: NDArray[np.void], action: int, rng: np.random.Generator
) -> None:
    found = _batch_of(setup, state).outcomes([action], samples=PLAYS)
    real = _batch_of(setup, _with_other_dice(state.take(np.zeros(PLAYS, int)), rng))
    real.step(np.full(PLAYS, action))
    failure = (
        f"the outcomes of {setup.action_names[action]} do not match real play: "
        "take all luck from `below`, and none from the state's seed or generator"
    )
    agree = _frequencies_agree if found.exact[0] else _means_agree
    require(agree(found, real), failure)


def _positions(batch: Batch[View]) -> list[bytes]:
    states = batch.records()
    states["seed"] = states["generator"] = 0
    return [words.tobytes() for words in words_of(states)]


def _frequencies_agree(found: Outcomes, real: Batch[View]) -> bool:
    places = {position: place for place, position in enumerate(_positions(found.games))}
    played = [places.get(position, -1) for position in _positions(real)]
    if -1 in played:
        return False
    counts, chances = np.bincount(played, minlength=len(places)), found.chance.clip(max=1)
    tails = np.minimum(binom.cdf(counts, PLAYS, chances), binom.sf(counts - 1, PLAYS, chances))
    return bool(tails.min() > LEAST_LIKELIHOOD)


def _means_agree(found: Outcomes, real: Batch[View]) -> bool:
    """Two samples hardly share a position, so compare all that the seats observe."""
    sampled, played = found.games.state().astype(float), real.state().astype(float)
    mean = found.chance @ sampled
    variance = found.chance @ (sampled - mean) ** 2 + played.var(axis=0)
    margin = MOST_STANDARD_ERRORS * np.sqrt(variance / PLAYS) + 1e-6
    return bool((np.abs(mean - played.mean(axis=0)) <= margin).all())


def check_information_states(setup: Setup) -> None:
    """A seat's information state only ever grows, and holds all its narration, in order."""
    env = make(setup)
    env.reset(seed=0)
    texts = [""] * setup.players
    while env.agents:
        for seat, earlier in enumerate(texts):
            texts[seat] = env.information_state(seat)
            require(texts[seat].startswith(earlier), "an information state forgets")
        play_out(env, limit=1)
    for seat, text in enumerate(texts):
        lines = iter(text.splitlines())
        told = "\n".join(env.narrate(seat)).splitlines()
        require(all(line in lines for line in told), "an information state lacks an event")
