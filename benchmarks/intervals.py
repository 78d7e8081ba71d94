"""How often each kind of 95% interval holds the truth: `python benchmarks/intervals.py`.

Real games are played once, and kept. Each trial then runs the product itself on deals that are
drawn again from those, so the truth is known: it is the figure of all the games that were kept.
Seeds of training and timings are simulated.
"""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import results
import tables

import cardclash
from cardclash import speed
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.networks import ValueNetwork
from cardclash.agents.solvers import dice_duel
from cardclash.arena.balance import panel
from cardclash.arena.match import Block, Played
from cardclash.arena.stats.intervals import Mean
from cardclash.arena.tournament import play_pair
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.seeds import spread_seeds
from cardclash.envs.engine.view import View
from cardclash.envs.registry import set_up
from cardclash.training.run.curves import curve
from cardclash.training.run.folder import Run, Save

TRIALS, LEAST_COVERAGE, LARGE_GAMES = 1000, 0.93, 4000
PLAY, READ_ONCE = Block.play, cache(Checkpoint.read)
#: By kind and by which one of that kind it is: a figure, the ends of its interval, and its range.
Figures = dict[tuple[str, Any], tuple[float, ...]]
SHARE, CHANGE, AMOUNT = (0, 1), (-1, 1), (0, np.inf)


def with_interval(found: dict, key: str, limits: tuple, bounds: str = "ci95") -> tuple:
    return found[key], *found[bounds], *limits


def of_success(kind: str, which: Any, found: dict, payoffs: tuple) -> Iterator:
    yield (kind, (which, "score")), with_interval(found, "score", SHARE)
    yield (kind, (which, "return")), with_interval(found, "mean_return", payoffs, "return_ci95")


def of_tournament(result, payoffs: tuple) -> Iterator:
    pairs = "Score and return, with `--precision`" if result.precision else "Score and return"
    for at, pair in enumerate(result.pairs):
        yield from of_success(pairs + ", in chips" * result.pays_amounts, at, pair, payoffs)
        for seat in pair["by_seat"]:
            yield from of_success("A pair from one seat", (at, seat["seat"]), seat, payoffs)
        if result.adjust_luck:
            adjusted = {key.removeprefix("adjusted_"): pair[key] for key in pair if "adjus" in key}
            adjusted["mean_return"] = adjusted["return"]
            yield from of_success("Luck-adjusted score and return", at, adjusted, payoffs)
    for at, agent in enumerate(result.agents):
        size = "2 agents" if len(result.agents) == 2 else "more agents"
        kind = f"Rating, {size if result.players == 2 else '3 or 4 players'}"
        yield (kind, at), with_interval(agent, "rating", (-np.inf, np.inf))
        if agent["regret"]:
            yield ("Regret", at), with_interval(agent["regret"], "mean", AMOUNT)
        if loss := agent["loss"]:
            for phase, each in {None: loss, **loss["by_phase"]}.items():
                yield ("Loss for a decision", (at, phase)), with_interval(each, "mean", SHARE)
    for seat in result.seats:
        yield from of_success("A seat over all pairs", seat["seat"], seat, payoffs)
    yield ("Game length", None), with_interval(result.lengths, "mean", AMOUNT)


def of_study(study, payoffs: tuple) -> Iterator:
    def change(kind: str, which: Any, found: dict, limits: tuple = CHANGE) -> Iterator:
        if "difference" in found:
            yield (kind, which), with_interval(found, "difference", limits, "difference_ci95")

    for at, column in enumerate(study.settings):
        for found in (*column["seats"], column["skill"]):
            which = at, found.get("seat")
            yield from of_success("Balance: seat and skill", which, found, payoffs)
            yield from change("Balance: difference", which, found)
        draws, lengths = column["draws"], column["lengths"]
        yield ("Balance: draws and picks", at), with_interval(draws, "share", SHARE)
        yield ("Game length", at), with_interval(lengths, "mean", AMOUNT)
        yield from change("Balance: difference", (at, "draws"), draws)
        yield from change("Balance: difference", (at, "length"), lengths, (-np.inf, np.inf))
        for kind, rows in column["components"].items():
            for row in rows:
                which, method = (at, kind, row["name"]), row["method"]
                yield from of_success(f"Balance: card, {method}", which, row, payoffs)
                yield from change(
                    f"Balance: {'sweep' if study.sweep else 'difference'}", which, row
                )
                if "second" in row:
                    yield from of_success(
                        "Balance: card, changed", (*which, 2), row["second"], payoffs
                    )
                for use in ("pick", "held", "playable", "played"):
                    if f"{use}_rate" in row:
                        rate = with_interval(row, f"{use}_rate", SHARE, f"{use}_ci95")
                        yield ("Balance: draws and picks", (*which, use)), rate


def tournament(game, agents: list[str], **asked: Any) -> Callable[[int], Figures]:
    options = {key: asked.pop(key) for key in asked.keys() & {"players"}}
    setup = cache(lambda: set_up(game, **options))
    loaded = cache(lambda: [cardclash.load_agent(each, setup()) for each in agents])

    def run(games: int) -> Figures:
        result = cardclash.evaluate(setup(), loaded(), games, **{"exact": False} | asked)
        return dict(of_tournament(result, setup().payoff_range))

    return run


def study(game: str, tried: bool, **asked: Any) -> Callable[[int], Figures]:
    def run(games: int) -> Figures:
        found = cardclash.balance(game, "heuristic", games, card_games=games * tried, **asked)
        return dict(of_study(found, CHANGE))

    return run


def lone_pair(game: str, agents: list[str]) -> Callable[[int], Figures]:
    """What training's evaluations and `--exploit` give, once their networks are trained."""

    def run(games: int) -> Figures:
        setup = set_up(game)
        tally = play_pair(setup, *(cardclash.load_agent(each, setup) for each in agents), games, 0)
        paid = tally.stakes.as_return(tally.share.value), *tally.stakes.return_interval(tally.share)
        return {
            ("A save in training", None): (tally.score.value, *tally.score.interval(), *SHARE),
            ("`--exploit`", None): (*paid, *setup.payoff_range),
        }

    return run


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


def with_trickster(block: Block) -> Block:
    return replace(block, a=cardclash.load_agent(Trickster(block.setup), block.setup))


def with_random_judge(block: Block) -> Block:
    rng, judge = np.random.default_rng(0), block.luck_judge
    tensors = {
        name: rng.normal(0, 0.3, each.shape).astype(np.float32)
        if each.dtype == np.float32
        else each
        for name, each in judge.network.tensors.items()
    }
    return replace(block, luck_judge=replace(judge, network=ValueNetwork(tensors)))


@dataclass
class Resampled:
    """A case in which `run` is given a number of games, and its deals come from those kept."""

    run: Callable[[int], Figures]
    size: int
    #: The games that one deal makes.
    seats: int = 2
    kept: int = 4000
    alter: Callable[[Block], Block] = lambda block: block
    unit = "games"
    _played: dict[Any, Played] = field(default_factory=dict)

    def _play(self, block: Block, chosen: np.ndarray) -> Played:
        # A trial's games come in stages, each of which is a series of its own.
        arm = block.setup.options.model_dump_json(), type(block.a)
        series = block.series if block.chosen_deals is None else arm
        if series not in self._played:
            # Cards are tried only with fixed decks or teams here, so any deal has the same holder.
            whole = replace(self.alter(block), deals=range(self.kept), chosen_deals=None)
            self._played[series] = played = PLAY(whole)
            if played.luck is not None:
                played.luck -= played.luck.mean()  # As it is over all deals.
        played, deals = self._played[series], chosen[block.deals]
        arrays = {key: each[deals] for key, each in vars(played).items() if hasattr(each, "shape")}
        losses = {key: each[:, deals] for key, each in played.losses.items()}
        moves = [
            (np.flatnonzero(moving), actions[np.searchsorted(rows, deals[moving])])
            for rows, actions in played.moves
            if (moving := np.isin(deals, rows)).any()
        ]
        return replace(played, deals=block.deals, losses=losses, moves=moves, **arrays)

    def _figures(self, games: int, chosen: np.ndarray) -> Figures:
        with (
            patch.object(Block, "play", lambda block: self._play(block, chosen)),
            patch.object(Checkpoint, "read", READ_ONCE),
            patch.dict(os.environ, CARDCLASH_THREADS="1"),
        ):
            return self.run(games)

    def truth(self) -> Figures:
        with patch.object(panel, "SMALLEST_STAGE", self.kept):  # Every card gets every deal.
            return self._figures(self.seats * self.kept, np.arange(self.kept))

    def trial(self, rng: np.random.Generator, games: int | None = None) -> Figures:
        return self._figures(games or self.size, rng.integers(self.kept, size=8 * LARGE_GAMES))


@dataclass
class Simulated:
    """A case with one figure. `draw` gives it, the ends of its interval, and its range."""

    kind: str
    draw: Callable[[np.random.Generator, int], tuple]
    true: Callable[[], float]
    size: int
    unit: str

    def truth(self) -> Figures:
        return {(self.kind, None): (self.true(),)}

    def trial(self, rng: np.random.Generator) -> Figures:
        return {(self.kind, None): self.draw(rng, self.size)}


def seeds(figure: str | None, skill: Callable[[np.random.Generator, int], Any], count: int):
    """Runs whose true figures come from `skill`. A score is then measured in 1,000 games."""

    def draw(rng: np.random.Generator, count: int) -> tuple:
        runs = []
        for true in skill(rng, count):
            score = Mean()
            score.add(rng.binomial(2, true, 500) / 2)
            scored = {"scores": {"random": score.value}, "ci95": {"random": score.interval()}}
            save = Save(steps=0, file="pool/0.safetensors", exploitability=true, **scored)
            runs.append(Run.model_construct(pool=[save]))
        found = curve(runs, figure)
        return found.mean[0], found.low[0], found.high[0], *SHARE

    def true() -> float:
        return skill(np.random.default_rng(0), 10**6).mean()

    return Simulated("The band of `compare`", draw, true, count, "seeds")


def timings(rng: np.random.Generator, _: int) -> tuple:
    """On a clock by which a piece of work takes a second at the median."""
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now, process_time=float)

    def work() -> int:
        clock.now += rng.lognormal(0, 0.2)
        return 1

    with patch.object(speed, "time", clock):
        found = speed.measure(work, 0.01)
    return found.per_second, found.low, found.high, *AMOUNT


@cache
def solved_deals() -> np.ndarray:
    games = Games(set_up("dice_duel"), 4000)
    games.start(games.rows, spread_seeds(1, 4000))
    return np.nanmax(dice_duel.action_values(View.of(games)), axis=1)


def solution(rng: np.random.Generator, deals: int) -> tuple:
    values = rng.choice(solved_deals(), (deals, 1))
    with patch.object(dice_duel, "action_values", lambda _: values):
        found = dice_duel.describe(set_up("dice_duel"))
    mean, margin = found["player_0 wins"], found["95% margin of that mean"]
    return mean, mean - margin, mean + margin, *SHARE


def cases() -> dict[str, Resampled | Simulated]:
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    from leduc import LEDUC

    field, lopsided = ["champion", "medium", "heuristic", "easy", "random"], ["champion", "random"]
    judged = partial(tournament, "combat", ["champion", "heuristic"], adjust_luck=True)
    solved = {"exact": True, "review": True, "adjust_luck": True}
    decks = [["4 Magikarp", "4 Hitmonchan"], ["6 Rattata", "4 Machop"]]
    teams = [["Onix 60", "Abra 12", "Eevee 30"], ["Pidgey 20", "Squirtle 25", "Machop 9"]]
    skills = {
        "scores": ("random", lambda rng, count: rng.normal(0.6, 0.03, count)),
        "scores near 1": ("random", lambda rng, count: 1 - rng.lognormal(-6, 0.5, count)),
        "exploitability": (None, lambda rng, count: rng.lognormal(-3.5, 0.5, count)),
    }
    return {
        "even": Resampled(tournament("combat", ["champion", "heuristic"]), 20),
        "lopsided": Resampled(tournament("warriors_tactical", lopsided), 40),
        "almost unbeaten": Resampled(
            tournament("podmobs", lopsided, adjust_luck=True), 20, 2, 2000
        ),
        "five agents": Resampled(tournament("combat", field), 20),
        "five lopsided agents": Resampled(tournament("podmobs", field), 20, kept=2000),
        "three players": Resampled(tournament("podmobs", field[2::2], players=3), 30, 3, 2000),
        "four players": Resampled(tournament("podmobs", field[2::2], players=4), 40, 4, 1000),
        "chips": Resampled(tournament(LEDUC, ["search@16", "random"]), 20),
        "precision": Resampled(tournament("warriors_tactical", lopsided, precision=0.05), 20),
        "solver as judge": Resampled(tournament("dice_duel_tactical", field[::2], **solved), 20),
        "network as judge": Resampled(tournament("podmobs", field[:3:2], review=True), 20, 2, 200),
        "random judge": Resampled(judged(), 20, alter=with_random_judge),
        "judge fooled": Resampled(judged(), 20, alter=with_trickster),
        "lone pair": Resampled(lone_pair("warriors_tactical", ["heuristic", "random"]), 20),
        "compare": Resampled(study("dice_duel", True, teams=teams, compare={"duels": 3}), 100, 1),
        "stages": Resampled(study("dice_duel", True, teams=teams, duels=3), 1000, 1),
        "draft": Resampled(study("podmobs", False), 100, 1, 2000),
        "sweep": Resampled(
            study("pokewar", True, decks=decks, sweep="Rattata.hp=30,40", judge="none"), 50, 1
        ),
        **{
            f"{count} seeds, {name}": seeds(*skill, count)
            for name, skill in skills.items()
            for count in (2, 3, 5)
        },
        "bench": Simulated("The range of `bench`", timings, lambda: 1, speed.REPEATS, "timings"),
        "solve": Simulated(
            "The margin of `solve`",
            solution,
            lambda: solved_deals().mean(),
            dice_duel.SAMPLED_DEALS,
            "deals",
        ),
    }


def count(case: Resampled | Simulated, trials: int, *size: int) -> dict[str, list[tuple]]:
    """By kind, for each figure: how often it was held, its width, and the width that it needed."""
    truth, rng, seen = case.truth(), np.random.default_rng(0), defaultdict(list)
    for _ in range(trials):
        for key, figure in case.trial(rng, *size).items():
            seen[key].append(figure)
    found = defaultdict(list)
    for key, figures in seen.items():
        (value, low, high, least, most), true = np.transpose(figures), truth[key][0]
        ends = np.array([least, low, value, high, most])
        assert (ends[:-1] <= ends[1:] + 1e-9).all(), f"{key} leaves its range"
        held = (low - 1e-9 <= true) & (true <= high + 1e-9)
        found[key[0]].append((held.mean(), np.mean(high - low), 2 * 1.96 * value.std()))
    return found


def main() -> None:
    every = cases()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=every, help=", ".join(every))
    parser.add_argument("--trials", type=int, default=TRIALS)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    held, sizes, widths = defaultdict(list), {}, defaultdict(list)
    for name in arguments.cases:
        case = every[name]
        for kind, figures in count(case, arguments.trials).items():
            held[kind] += [each[0] for each in figures]
            sizes[kind] = min(sizes.get(kind, (np.inf, "")), (case.size, case.unit))
            print(f"{name}: {kind}: {min(figures)[0]:.1%}", file=sys.stderr)
        if isinstance(case, Resampled) and name != "precision":
            for kind, figures in count(case, arguments.trials // 10, LARGE_GAMES).items():
                widths[kind] += [width / needed for _, width, needed in figures if needed > 1e-9]
    rows = [
        {
            "Interval": kind,
            "Smallest sample": "{:,} {}".format(*sizes[kind]),
            "Figures": str(len(shares)),
            "Held, mean": f"{np.mean(shares):.1%}",
            "Held, worst": f"{min(shares):.1%}",
            "Width": f"{np.median(widths[kind]):.2f}" if widths[kind] else "-",
        }
        for kind, shares in held.items()
    ]
    print(tables.figures(rows))
    results.save_timings("coverage", arguments.save, rows)
    sys.exit(int(min(map(min, held.values())) < LEAST_COVERAGE))


if __name__ == "__main__":
    main()
