"""Each id as WebAssembly beside Python: `python benchmarks/webassembly/figures.py [ID...]`.

It needs the `wasm` and `integrations` extras, Node and Chromium. Pin it to one core. It exits with
1 if a game differs. Timings are mean CPU times over fresh processes, with their 95% intervals.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from hosts import (
    BareModule,
    Recorded,
    as_in_python,
    chromium,
    in_chromium,
    in_node,
    job_of,
    largest_difference,
    record,
    run_node,
)
from scipy import stats

import cardclash
from cardclash.agents.export.wasm.agent import export_agent
from cardclash.agents.export.wasm.package import as_package
from cardclash.agents.export.wasm.rules import ViewMemory
from cardclash.envs.engine.compile.jit import Kernel
from cardclash.envs.engine.compile.moves import whole_observation
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.setup import Setup
from cardclash.envs.registry import set_up

SETTINGS = {game: (game, {}) for game in cardclash.games()} | {
    "podmobs_open, drawn": (
        "podmobs_open",
        {"players": 4, "card_seeds": "0..999999", "hand_size": 3},
    )
}
SAMPLE, DETAILED, COMPARED, TIMED, SECONDS = 50, 3, 100, 100, 0.15
TIMING = """
    const games = given.games.map(({ seed, actions }) => [BigInt(seed), actions]);
    const moves = games.reduce((total, [, actions]) => total + actions.length, 0);
    const { exports } = (await WebAssembly.instantiate(readFileSync("cardclash.wasm"))).instance;
    const { deal, play, observe, player } = exports;
    const rate = (playAll) => {
      for (const start = cpu(); cpu() - start < 2 * given.seconds; ) playAll();
      let [start, count] = [cpu(), 0];
      for (; cpu() - start < given.seconds; count += moves) playAll();
      return count / (cpu() - start);
    };
    const bare = rate(() => {
      for (const [seed, actions] of games) {
        deal(seed);
        for (let at = 0; at < actions.length; at++) play(actions[at]), observe(player());
      }
    });
    const named = rate(() => {
      for (const [seed, actions] of games) {
        const game = cardclash.newGame({ seed });
        for (const action of actions) game.play(cardclash.actions[action]);
      }
    });
    // Only free choices, from the very first one on.
    let [spent, choices] = [0, 0];
    for (const [seed, actions] of games.slice(0, 20)) {
      const game = cardclash.newGame({ seed });
      for (const action of actions) {
        if (game.legalActions.length > 1) {
          const start = cpu();
          cardclash.agent.act(game);
          spent += cpu() - start;
          choices += 1;
        }
        game.play(action);
      }
    }
    return { loading, bare, named, move: choices ? spent / choices : 0 };
"""


def exported(spec: str, setup: Setup, folder: Path) -> tuple[Any, Path, int]:
    """The agent, its package, and the package's bytes."""
    agent, folder = cardclash.load_agent(spec, setup, seed=0), folder / spec
    files = as_package(agent, spec, setup)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return agent, folder, sum(map(len, files.values()))


def weight_bytes(network: Any) -> int:
    """Of the policy alone, in float32."""
    unused = ("critic.", "value.")
    weights = (each for name, each in network.tensors.items() if not name.startswith(unused))
    return sum(4 * each.size for each in weights if each.dtype.kind == "f")


def native_rate(setup: Setup, recorded: list[Recorded]) -> Callable[[], float]:
    """The same games in one compiled loop that, like a batch, records no events."""
    reset, apply, legal = setup.dynamics.reset, setup.dynamics.apply, setup.dynamics.legal
    observe = whole_observation(setup.dynamics, setup.layout.record)

    def play_all(states, tables, logs, blank, fields, vector, mask, seeds, stops, actions):
        state, table, log = states[0], tables[0], logs[0]
        for game in range(len(seeds)):
            states[0] = blank[0]
            reset(state, table, seeds[game], log)
            for at in range(stops[game], stops[game + 1]):
                apply(state, table, actions[at], log)
                observe(state, table, state.player, fields[0], vector)
                legal(state, table, state.player, mask)

    games, seeds = Games(setup, 1), np.array([game.seed for game in recorded])
    (vector,), (mask,) = games.buffers(1)
    actions = np.concatenate([game.actions for game in recorded])
    stops = np.cumsum([0, *(len(game.actions) for game in recorded)])
    fixed = games.states, setup.tables, games.log.logs, games.blank
    fields = np.frombuffer(vector, setup.layout.record.dtype)
    run = Kernel(play_all).bind(*fixed, fields, vector, mask, seeds, stops, actions)

    def rate() -> float:
        start, count = time.process_time(), 0
        while time.process_time() - start < SECONDS:
            run()
            count += len(actions)
        return count / (time.process_time() - start)

    return rate


class NativeAgent:
    """Stands in for a module, and compiles its `act` for this CPU."""

    def __init__(self, agent: Any, setup: Setup) -> None:
        games = Games(setup, 1)
        observations, masks = games.buffers(1)
        fields = np.frombuffer(observations, setup.layout.record.dtype)
        self.view = ViewMemory(games.states, observations, fields, masks)
        export_agent(self, agent, setup, self.view)

    def share(self, name: str, array: Any) -> None:
        pass

    def export(self, name: str, kernel: Any, *fixed: Any, **_: Any) -> None:
        self.act = Kernel(kernel).bind(*fixed, later=(0,))


def same_searches(agent: Any, package: Path, setup: Setup, views: list[Any]) -> int:
    native, module, same = NativeAgent(agent, setup), BareModule(package), 0
    for seed, view in enumerate(views):
        native.view.states.view(np.uint8)[:] = module.view[:] = view.states.view(np.uint8)
        native.view.masks[:] = view.masks
        same += not module.call("take_view", view.seat) and module.call("act", seed) == native.act(
            seed
        )
    return same


def with_interval(samples: Any, digits: int) -> str:
    margin = stats.sem(samples) * stats.t.ppf(0.975, len(samples) - 1)
    return f"{np.mean(samples):.{digits}f} ± {margin:.{digits}f}"


def timings(package: Path, setup: Setup, games: list[Recorded], turns: int) -> list[str]:
    native, job, found = native_rate(setup, games), job_of(setup, games), []
    for _ in range(turns):
        timed = run_node(package, TIMING, job | {"seconds": SECONDS})
        found.append(timed | {"share": timed["bare"] / native()})
    of = {key: np.array([turn[key] for turn in found]) for key in found[0]}
    return [
        with_interval(of["loading"] * 1e3, 1),
        with_interval(of["bare"] / 1e6, 2),
        with_interval(of["share"], 2),
        with_interval(of["named"] / 1e6, 2),
        with_interval(of["move"] * 1e6, 0),
    ]


def measure(name: str, folder: Path, browser: Any, given: Any) -> tuple[list[str], list[str], bool]:
    """A row for each of the two tables, and whether all agrees."""
    setup = set_up(SETTINGS[name][0], **SETTINGS[name][1])
    champion, package, size = exported("champion", setup, folder)
    games = []
    for seed in range(given.games):  # The champion plays every other game, to reach its positions.
        games.append(record(setup, seed, champion if seed % 2 else None, seed < DETAILED))
        if seed >= COMPARED:
            games[-1].views.clear()
    digests, module = [game.digest for game in games], BareModule(package)
    by_node = in_node(package, job_of(setup, games, DETAILED))
    found = [
        [each["digest"] for each in by_node],
        [each["digest"] for each in in_chromium(browser, package, job_of(setup, games[:SAMPLE]))],
        [module.digest(game) for game in games[:SAMPLE]],
    ]
    counts = [(sum(map(str.__eq__, each, digests)), len(each)) for each in found]
    views_agree = all(
        list(map(as_in_python, result["views"])) == [view.to_json() for view in game.seen]
        for game, result in zip(games[:DETAILED], by_node, strict=False)
    )

    views = [view for game in games[:COMPARED] for view in game.views[:-1]]
    asked = "return probabilitiesIn(cardclash, given.games)", job_of(setup, games[:COMPARED])
    difference = largest_difference(champion, views, run_node(package, *asked))
    heuristic, its_package, its_size = exported("heuristic", setup, folder)
    same_rules = not largest_difference(heuristic, views, run_node(its_package, *asked))
    search, search_package, search_size = exported("search@100", setup, folder)
    free = [view for view in views if view.action_mask.sum() > 1][:200]
    counts.append((same_searches(search, search_package, setup, free), len(free)))
    agreement = [f"{same:,} of {count:,}" for same, count in counts]
    agreement[3:3] = [f"{difference:.0e}", f"{'all' if same_rules else 'NOT ALL'} {len(views):,}"]

    weights = weight_bytes(champion.network)
    sizes = [f"{each / 1000:.0f}" for each in (weights, size - weights, max(its_size, search_size))]
    costs = sizes + timings(package, setup, games[:TIMED], given.turns)
    all_same = all(same == count for same, count in counts)
    return agreement, costs, all_same and views_agree and same_rules and difference < 1e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=list(SETTINGS))
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=8)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the packages")
    given, agrees = parser.parse_args(), True
    print("Id | Node | Chromium | wasmtime | Probabilities | Heuristic | Search")
    print("Id | Weights | Rest | Search | Load | Moves/s | Of native | By name | Move")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for name in given.ids:
            *rows, is_same = measure(name, (given.keep or Path(folder)) / name, browser, given)
            agrees &= is_same
            for row in rows:
                print(f"| `{name}` | {' | '.join(row)} |", "" if is_same else "DIFFERS", flush=True)
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
