"""What taking the luck out saves: `python benchmarks/luck.py [GAME...] [--save HARDWARE]`."""

import argparse
import time

import numpy as np
import results
import tables

import cardclash
from cardclash.arena.judges import find_judge
from cardclash.arena.match import Block, Played
from cardclash.arena.stats.stakes import Stakes
from cardclash.arena.tally import Tally
from cardclash.envs.registry import set_up

SEED, RESAMPLES = 1000, 1000
GAMES = {"podmobs": 4000, "pokewar": 4000, "pokewar_tactical": 2000, "dice_duel_tactical": 2000}
USUAL_GAMES = 10_000


def play(setup, a, b, deals: range, judge=None) -> tuple[Played, float]:
    """The games as one block, and the processor's seconds."""
    began = time.process_time()
    parts = [each.play() for each in Block(setup, a, b, SEED, deals, luck_judge=judge).split()]
    names = ["payoffs", "lengths", "truncated", *["luck"] * bool(judge)]
    arrays = [np.concatenate([getattr(part, name) for part in parts]) for name in names]
    return Played(deals, *arrays), time.process_time() - began


def tally_of(setup, played: Played, deals) -> Tally:
    tally, arrays = (
        Tally(0, 1, Stakes.of(setup)),
        (played.payoffs, played.lengths, played.truncated, played.luck),
    )
    tally.add(Played(range(len(deals)), *(each[deals] for each in arrays)))
    return tally


def saving(game: str, opponent: str) -> dict:
    setup, deals = set_up(game), range(GAMES.get(game, USUAL_GAMES) // 2)
    agents, judge = (
        [cardclash.load_agent(each, setup) for each in ("champion", opponent)],
        find_judge(setup),
    )
    play(setup, *agents, range(2), judge)  # Compiling is not timed.
    plain, (played, judged) = play(setup, *agents, deals)[1], play(setup, *agents, deals, judge)

    def factor(chosen) -> float:
        tally = tally_of(setup, played, chosen)
        return tally.score.variance / tally.adjusted_score.mean.variance

    resampled = np.random.default_rng(0).integers(len(deals), size=(RESAMPLES, len(deals)))
    games, (low, high) = factor(deals), np.quantile([*map(factor, resampled)], [0.025, 0.975])
    return {
        "Id": f"`{game}`",
        "`champion` against": f"`{opponent}`",
        "Times fewer games": f"{games:.1f} [{low:.1f}, {high:.1f}]",
        "Times fewer seconds": f"{games * plain / judged:.2f}",
        "ms to judge a game": f"{500 * (judged - plain) / len(deals):.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    ids = [game for game in cardclash.games() if game != "podmobs_open"]  # It shares Podmobs'.
    parser.add_argument("ids", nargs="*", default=ids)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    pairs = [(game, "heuristic" if game != "dice_duel" else "medium") for game in arguments.ids]
    pairs += [("podmobs", "champion-v0")] * ("podmobs" in arguments.ids)
    rows = [saving(*each) for each in pairs]
    print(tables.figures(rows))
    results.save_timings("luck", arguments.save, rows)


if __name__ == "__main__":
    main()
