"""Speed of self-play training, and where its time goes: `python benchmarks/training.py [GAME...]`.

Each id trains with its defaults, less any warm start. The updates that are timed lie between two
saves, so scoring and saving are left out.
"""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from unittest.mock import patch

import results
import tables
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

import cardclash
from cardclash.agents.network import NetworkAgent
from cardclash.training.sb3_overrides import CardPolicy

UNTIMED_STEPS, TIMED_STEPS = 32_768, 131_072
#: Time counts for the innermost of these that is running.
PARTS = [
    (MaskablePPO, "collect_rollouts", "games"),
    (MaskablePPO, "train", "networks"),
    (MaskableActorCriticPolicy, "forward", "networks"),
    (MaskableActorCriticPolicy, "predict_values", "networks"),
    (CardPolicy, "forward", "networks"),
    (CardPolicy, "predict_values", "networks"),
    (NetworkAgent, "choose", "networks"),
]


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self.running, self.since = ["rest"], time.perf_counter()

    def lap(self) -> None:
        now = time.perf_counter()
        self.seconds[self.running[-1]] += now - self.since
        self.since = now

    def timed(self, function, part: str):
        def call(*arguments, **keywords):
            self.lap()
            self.running.append(part)
            try:
                return function(*arguments, **keywords)
            finally:
                self.lap()
                self.running.pop()

        return call


def profile(game: str) -> dict:
    watch, marks = Stopwatch(), []

    def progress(steps: int, run) -> None:
        if steps >= UNTIMED_STEPS:
            watch.lap()
            marks.append((steps, watch.seconds.copy()))
            if steps - marks[0][0] >= TIMED_STEPS:
                raise KeyboardInterrupt

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        for owner, name, part in PARTS:
            stack.enter_context(patch.object(owner, name, watch.timed(getattr(owner, name), part)))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"imitation_steps": 0, "score_games": 2}
        cardclash.train(game, folder, settings=settings, progress=progress)
    (first, before), (last, after) = marks[0], marks[-1]
    spent = after - before
    shares = {part: spent[part] / spent.total() for part in ("games", "networks")}
    return {"game": game, "per_second": (last - first) / spent.total(), **shares}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    rows = [profile(game) for game in arguments.ids]
    print(tables.training(rows))
    results.save_timings("training", arguments.save, rows)


if __name__ == "__main__":
    main()
