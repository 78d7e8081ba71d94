"""Sample games of a tournament's pairs, saved as replays."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np

from ..arena.block import DEAL_SEEDS
from ..arena.entries import Entry
from ..arena.referee import seeded_globals
from ..envs.engine.seeds import derived_seed, next_seeds
from ..envs.engine.setup import Setup
from .match import Match

DEALS = 2


def save_samples(setup: Setup, entries: Sequence[Entry], seed: int, folder: Path) -> Iterator[Path]:
    """The tournament's first deals from every seat, played again with new luck for the agents."""
    pairing = combinations if setup.players == 2 else permutations
    seeds = next_seeds(np.array([derived_seed(seed, DEAL_SEEDS)]), np.arange(DEALS)).tolist()
    for number, (a, b) in enumerate(pairing(entries, 2), 1):
        for deal, seat in product(range(DEALS), range(setup.players)):
            seated = [a if each == seat else b for each in range(setup.players)]
            with seeded_globals(seeds[deal]):
                match = Match(
                    setup, [e.agent for e in seated], [e.name for e in seated], seeds[deal]
                )
                match.let_agents_move()
            pair = "-vs-".join(re.sub(r"[^\w+]+", "_", each.name)[-40:] for each in (a, b))
            path = folder / f"{number}-{pair}-deal{deal}-seat{seat}.json"
            match.replay().write(path)
            yield path
