"""What taking the luck out saves: `python benchmarks/luck.py [GAME...] [--save HARDWARE]`.

`--coverage` instead counts how often the adjusted interval holds the true score.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import results
import tables

import cardclash
from cardclash.agents.networks import ValueNetwork
from cardclash.arena.judges import find_judge
from cardclash.arena.match import Block, Played, split_deals
from cardclash.arena.stats.stakes import Stakes
from cardclash.arena.tally import Tally
from cardclash.envs.registry import set_up

SEED, RESAMPLES = 1000, 1000
GAMES = {"podmobs": 4000, "pokewar": 4000, "pokewar_tactical": 2000, "dice_duel_tactical": 2000}
USUAL_GAMES = 10_000


def play(setup, a, b, deals: range, judge=None) -> tuple[Played, float]:
    """The games as one block, and the processor's seconds."""
    began = time.process_time()
    parts = [
        Block(setup, a, b, SEED, each, luck_judge=judge).play()
        for each in split_deals(deals, 2, a, b)
    ]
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


class Trickster:
    """It asks the judge, and throws some of the games that the judge thinks it is winning."""

    batched = True

    def __init__(self, setup) -> None:
        self.champion, self.judge = (
            cardclash.load_agent(each, setup) for each in ("champion", "champion+lookahead")
        )

    def seed(self, seed) -> None:
        self.champion.seed(seed)
        self.judge.seed(seed)

    def act(self, views):
        actions, ahead = self.champion.act(views), np.flatnonzero(self.judge.value(views) > 0.5)
        actions[ahead] = np.nanargmin(self.judge.rate(views.select(ahead)), axis=1)
        return actions


def scrambled(judge):
    noise = np.random.default_rng(0)
    tensors = {
        name: noise.normal(0, 0.3, each.shape).astype(np.float32)
        if each.dtype == np.float32
        else each
        for name, each in judge.network.tensors.items()
    }
    return replace(judge, network=ValueNetwork(tensors))


def coverage() -> list[dict]:
    """The true score is the raw one of other deals, many times as many as any trial has."""
    rows = []
    for game, deals, what in [
        ("podmobs", 6000, "as shipped"),
        ("combat", 40_000, "as shipped"),
        ("combat", 40_000, "a judge with random weights"),
        ("combat", 40_000, "an agent that tries to fool the judge"),
    ]:
        setup = set_up(game)
        agent = cardclash.load_agent(Trickster(setup) if "fool" in what else "champion", setup)
        judge, opponent = find_judge(setup), cardclash.load_agent("heuristic", setup)
        played = play(
            setup, agent, opponent, range(deals), scrambled(judge) if "random" in what else judge
        )[0]
        others = play(setup, agent, opponent, range(deals, 3 * deals))[0]
        truth = Stakes.of(setup).scores(others.payoffs.diagonal(axis1=1, axis2=2)).mean()
        row = {"Id": f"`{game}`", "With": what}
        for size in (20, 100):
            trials = np.arange(deals).reshape(-1, size)
            bounds = np.array(
                [tally_of(setup, played, each).adjusted_score.share_interval() for each in trials]
            )
            held = ((bounds[:, 0] <= truth) & (truth <= bounds[:, 1])).sum()
            row[f"Trials of {2 * size} games"] = f"{held / len(trials):.1%} of {len(trials):,}"
        rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--coverage", action="store_true")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    pairs = [(game, "heuristic" if game != "dice_duel" else "medium") for game in arguments.ids]
    pairs += [("podmobs", "champion-v0")] * ("podmobs" in arguments.ids)
    rows = coverage() if arguments.coverage else [saving(*each) for each in pairs]
    print(tables.figures(rows))
    results.save_timings("coverage" if arguments.coverage else "luck", arguments.save, rows)


if __name__ == "__main__":
    main()
