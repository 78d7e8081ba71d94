"""How often each card was held, could be played, and was played."""

from collections import defaultdict
from typing import Any

import numpy as np

from ...envs.engine.games import Games
from ..match import Block, Played
from ..stats.intervals import Mean

HELD, PLAYABLE, PLAYED = "held", "playable", "played"


class CardUsage:
    def __init__(self) -> None:
        #: By kind and name, and then by measure. `HELD` is a share of the games, and the others are
        #: shares of the card's holders.
        self._rates = defaultdict[tuple[str, str], dict[str, Mean]](lambda: defaultdict(Mean))

    def add(self, block: Block, played: Played) -> None:
        """The block must have kept its states and its moves."""
        components = block.setup.game.components(played.states, block.setup.options)
        seen = _replayed(
            block, played, {kind: held.shape for kind, (_, held) in components.items()}
        )
        for kind, (names, held) in components.items():
            for place, name in enumerate(names):
                rates, holders = self._rates[kind, name], held[..., place]
                rates[HELD].add(holders.any(axis=1).astype(float))
                for measure, flags in seen.get(kind, {}).items():
                    rates[measure].add(flags[..., place][holders].astype(float))

    def describe(self, kind: str, name: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for measure, rate in self._rates.get((kind, name), {}).items():
            if rate.count:
                found |= {f"{measure}_rate": rate.value, f"{measure}_ci95": rate.interval()}
        return found


def _replayed(block: Block, played: Played, shapes: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By kind and measure: flags by game, seat and card."""
    setup, games = block.setup, Games(block.setup, len(played.deals))
    states: Any = played.states
    games.start(games.rows, states["seed"].copy())
    seen = {
        kind: {measure: np.zeros(shapes[kind], np.bool_) for measure in (PLAYABLE, PLAYED)}
        for kind in setup.game.plays(games.states, setup.options)
    }
    for rows, actions in played.moves if seen else ():
        seats = games.player[rows]
        masks = games.observe(rows, seats)[1]
        for kind, (moves, cards) in setup.game.plays(
            games.states.take(rows), setup.options
        ).items():
            taken = actions[:, None] == np.asarray(moves)
            for measure, flags in ((PLAYABLE, masks[:, np.asarray(moves)] != 0), (PLAYED, taken)):
                game, move = np.nonzero(flags & (cards >= 0))
                seen[kind][measure][rows[game], seats[game], cards[game, move]] = True
        games.advance(rows, actions)
    return seen
