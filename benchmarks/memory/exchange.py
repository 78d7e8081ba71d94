"""How closely exported agents, read back without torch, give their probabilities.

    python benchmarks/memory/exchange.py --save "your hardware"

Both forms of an agent follow every seat through the same whole games of random moves. It exits with
1 if they ever differ by more than 1e-5.
"""

import argparse
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import cardclash
from cardclash.agents.export.onnx_model import as_onnx
from cardclash.agents.shipped import shipped_files
from cardclash.envs.registry import find_game, set_up

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[2] / "examples" / "memory"))

import results
import tables
from concentration import CONCENTRATION

GAMES, TOLERANCE = 32, 1e-5


def along_games(given, setup) -> np.ndarray:
    agent = cardclash.load_agent(given, setup, seed=0)
    batch = cardclash.make_batch(setup, GAMES, 0, auto_reset=False, history=agent.needs_events)
    turn, chances = batch.reset(), []
    while not turn.out.all():
        view = batch.view().select(turn.action_mask.sum(axis=1) > 1)
        chances.append(agent.probabilities(view))
        agent.act(view)
        turn = batch.step(batch.sample_actions())
    return np.concatenate(chances)


def without_torch(path: Path, setup) -> np.ndarray:
    chances = along_games(path, setup)
    assert "torch" not in sys.modules
    return chances


def champions(path: Path) -> Iterator[tuple]:
    for game in cardclash.games():
        for each in shipped_files(find_game(game)):
            if each.name == "champion":
                setup = set_up(game, **{"players": each.players} if each.players else {})
                model = as_onnx(cardclash.load_agent(each.id, setup), setup)
                path.write_bytes(model.SerializeToString())
                yield each.id, setup


def example(path: Path) -> Iterator[tuple]:
    from recurrent_ppo import UPDATES, learn

    *_, policy = learn(CONCENTRATION, UPDATES)
    cardclash.export_policy(policy, CONCENTRATION, path)
    yield policy, set_up(CONCENTRATION)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    results.add_save_flag(parser)
    hardware, rows, worst = parser.parse_args().save, [], 0.0
    kinds = {"Every champion, in each id and for each number of players": champions}
    kinds["The policy of `recurrent_ppo.py`"] = example
    reader = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, reader:
        path = Path(folder) / "agent.onnx"
        for name, exported in kinds.items():
            gaps = [
                abs(along_games(agent, setup) - reader.submit(without_torch, path, setup).result())
                for agent, setup in exported(path)
            ]
            worst = max(worst, gap := max(each.max() for each in gaps))
            row = {"Agent": name, "Models": str(len(gaps)), "Choices": f"{sum(map(len, gaps)):,}"}
            rows.append(row | {"Largest difference": f"{gap:.1e}"})
    print(tables.figures(rows))
    results.save_timings("onnx_agents", hardware, rows)
    sys.exit(bool(worst > TOLERANCE))


if __name__ == "__main__":
    main()
