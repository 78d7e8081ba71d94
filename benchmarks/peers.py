"""Leduc poker in Cardclash, Pgx, OpenSpiel, RLCard and PettingZoo, and then our own games.

It needs the `bench` extra.

python benchmarks/peers.py --chart docs/images/speed.png
"""

import argparse
import random
import sys
import warnings
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import results
import tables

import cardclash
from cardclash.envs.registry import set_up
from cardclash.speed import Speed, Work, aec_work, batch_work, measure

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))

from leduc import LEDUC

BATCH_SIZES = (256, 1024, 4096, 16_384, 65_536)
PGX_SCAN = 16


@dataclass
class Row:
    suite: str
    game: str
    observation: int
    speed: Speed
    batch: int = 1

    def to_dict(self) -> dict:
        about = {"suite": self.suite, "game": self.game, "observation": self.observation}
        return about | {"batch": self.batch} | asdict(self.speed)


def best_batch(suite: str, game: str, observation: int, works, seconds: float) -> Row:
    """Pick the best (size, work) by a short trial, then time it afresh, so luck cannot win."""
    size, work = max(works, key=lambda each: measure(each[1], seconds / 5).per_second)
    return Row(suite, game, observation, measure(work, seconds), size)


def pgx_work(game: str, size: int, steps: int) -> Work:
    """Sampling, stepping and restarting in one jitted function, `steps` at a time."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(game)
    step = jax.vmap(auto_reset(env.step, env.init))

    def once(carry, _):
        state, key = carry
        key, for_actions, for_games = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return (step(state, actions, jax.random.split(for_games, size)), key), None

    run = jax.jit(lambda carry: jax.lax.scan(once, carry, length=steps)[0])
    keys = jax.random.split(jax.random.PRNGKey(0), size)
    carry = jax.jit(jax.vmap(env.init))(keys), jax.random.PRNGKey(1)

    def work() -> int:
        nonlocal carry
        carry = jax.block_until_ready(run(carry))
        return size * steps

    return work


def pgx_rows(seconds: float) -> Iterator[Row]:
    import pgx

    game = "leduc_holdem"
    works = ((size, pgx_work(game, size, n)) for size in BATCH_SIZES for n in (1, PGX_SCAN))
    floats = int(np.prod(pgx.make(game).observation_shape))
    yield best_batch("Pgx", game, floats, works, seconds)


def open_spiel_work(game) -> Work:
    generator = random.Random(0)

    def work() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(generator.choices(outcomes, chances)[0])
                continue
            state.observation_tensor()
            state.legal_actions_mask()
            state.apply_action(generator.choice(state.legal_actions()))
            decisions += 1
        return decisions

    return work


def rlcard_work(env) -> Work:
    choose = random.Random(0).choice

    def work() -> int:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(choose(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return work


def loop_rows(seconds: float) -> Iterator[Row]:
    import pettingzoo
    import pyspiel
    import rlcard

    game = pyspiel.load_game("leduc_poker")
    speed = measure(open_spiel_work(game), seconds)
    yield Row("OpenSpiel", "leduc_poker", game.observation_tensor_size(), speed)
    env = rlcard.make("leduc-holdem", {"seed": 0})
    speed = measure(rlcard_work(env), seconds)
    yield Row("RLCard", "leduc-holdem", int(np.prod(env.state_shape[0])), speed)
    env = pettingzoo.make("aec", "classic/leduc_holdem")
    shape = env.observation_space("player_0")["observation"].shape
    yield Row("PettingZoo", "leduc_holdem", int(np.prod(shape)), measure(aec_work(env), seconds))


def our_rows(games: list, seconds: float) -> Iterator[Row]:
    for setup in map(set_up, games):
        name, floats = setup.game.name, setup.layout.size
        works = ((size, batch_work(setup, size)) for size in BATCH_SIZES[2:])
        yield best_batch("Cardclash batch", name, floats, works, seconds)
        yield Row("Cardclash AEC", name, floats, measure(aec_work(cardclash.make(setup)), seconds))


def draw_chart(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 0.3 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    rows = sorted(rows, key=lambda row: row.speed.per_second)
    colours = {"Cardclash batch": "#2563c8", "Cardclash AEC": "#4d9fd6"}
    for height, row in enumerate(rows):
        speed, colour = row.speed, colours.get(row.suite, "#7a8394")
        axes.plot([speed.low, speed.high], [height] * 2, color=colour)
        axes.plot(speed.per_second, height, "o", color=colour)
        label = tables.rounded(speed.per_second)
        axes.text(speed.high * 1.15, height, label, va="center", fontsize=8)
    axes.set_yticks(range(len(rows)), [row.suite for row in rows], fontsize=9)
    axes.set(xscale="log", xlabel="Leduc poker: decisions per second under random play (log scale)")
    axes.set_xlim(right=rows[-1].speed.high * 5)
    axes.grid(alpha=0.2)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3.0, help="time for each row")
    parser.add_argument("--chart", type=Path, help="write a PNG here")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    seconds = arguments.seconds
    # Each of our two Leduc rows is timed right beside the peer that it is compared with.
    rows = [*pgx_rows(seconds), *our_rows([LEDUC], seconds), *loop_rows(seconds)]
    figures = [row.to_dict() for row in rows]
    built_in = [row.to_dict() for row in our_rows(cardclash.games(), seconds)]
    packages = ("numba", "pgx", "jax", "open-spiel", "rlcard", "pettingzoo")
    versions = {name: version(name) for name in packages}
    print(tables.peers(figures), tables.games(built_in), versions, sep="\n")
    results.save_timings("peers", arguments.save, figures, versions=versions)
    results.save_timings("games", arguments.save, built_in)
    if arguments.chart:
        draw_chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
