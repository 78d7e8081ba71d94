"""Sample games of a tournament's pairs, saved as replays."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from ..arena.entries import Entry
from ..arena.match import Block
from ..arena.referee import seeded_globals
from ..arena.tally import pairs_of
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from .match import Match
from .replay import Replay

DEALS = 2


def save_samples(
    setup: Setup,
    entries: Sequence[Entry],
    seed: int,
    folder: Path,
    move_time: float | None = None,
    fresh_deals: bool = False,
) -> Iterator[Path]:
    """The tournament's first deals from every seat, played again with new draws for the agents."""
    for series, pair in enumerate(pairs_of(len(entries), setup.players)):
        a, b = (entries[index] for index in pair)
        block = Block(
            setup, a.agent, b.agent, seed, range(DEALS), fresh_deals=fresh_deals, series=series
        )
        games = product(block.deals, range(setup.players))
        for (deal, seat), game_seed in zip(games, block.game_seeds().tolist(), strict=True):
            seated = [a if each == seat else b for each in range(setup.players)]
            with seeded_globals(game_seed):
                match = Match(
                    setup,
                    [entry.agent for entry in seated],
                    [entry.name for entry in seated],
                    game_seed,
                    move_time=move_time,
                    versions=[entry.version for entry in seated],
                )
                match.let_agents_move()
            names = "-vs-".join(_in_file_name(each.name) for each in (a, b))
            path = folder / f"{series + 1}-{names}-deal{deal}-seat{seat}.json"
            if path.exists() and not _is_sample(path, match.names):
                raise CardclashError(f"{path} is there already, and is no sample: move it")
            match.replay().write(path)
            yield path


def _is_sample(path: Path, players: list[str]) -> bool:
    try:
        return path.is_file() and Replay.read(path).players == players
    except CardclashError:
        return False


def _in_file_name(name: str) -> str:
    """The end of the name. File systems count bytes, of which a letter may take four."""
    return re.sub(r"[^\w+]+", "_", name)[-40:].encode()[-100:].decode(errors="ignore")
