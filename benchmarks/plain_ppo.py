"""Time to a trained agent, beside sb3-contrib's MaskablePPO: `python benchmarks/plain_ppo.py`.

Each learns Leduc poker against `random`, until it wins `GOAL` chips a game, where the best
possible is 2.37. The clock stops while an agent is being scored. A run that is not there after
`PATIENCE` seconds is ended, and its time is given as `inf`.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import results
import tables
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

import cardclash
from cardclash.training.settings import settings_for

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))

from leduc import LEDUC

GOAL, SCORING_GAMES, PATIENCE = 2.2, 50_000, 120.0
OURS = settings_for(LEDUC, {})


class Stopwatch:
    def __init__(self) -> None:
        self.seconds, self._start = 0.0, time.perf_counter()

    def is_done(self, agent) -> bool:
        self.seconds += time.perf_counter() - self._start
        chips = cardclash.evaluate(LEDUC, [agent, "random"], SCORING_GAMES).pairs[0]["mean_return"]
        if chips < GOAL and self.seconds > PATIENCE:
            self.seconds = float("inf")
        self._start = time.perf_counter()
        return chips >= GOAL or self.seconds > PATIENCE


class ModelAgent:
    batched = True

    def __init__(self, model: MaskablePPO) -> None:
        self.model = model

    def act(self, view) -> np.ndarray:
        return self.model.predict(view.observation, action_masks=view.action_mask.astype(bool))[0]


class UntilGoal(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.watch, self.done = Stopwatch(), False

    def _on_rollout_start(self) -> None:
        with torch.random.fork_rng():  # A tournament seeds torch.
            self.done = self.watch.is_done(ModelAgent(self.model))

    def _on_step(self) -> bool:
        return not self.done


def until_goal(model: MaskablePPO) -> float:
    callback = UntilGoal()
    model.learn(10**9, callback)
    return callback.watch.seconds


def with_its_defaults(seed: int) -> float:
    return until_goal(MaskablePPO("MlpPolicy", cardclash.make_single(LEDUC), seed=seed))


def with_our_settings(seed: int) -> float:
    games = cardclash.make_sb3_vec(LEDUC, OURS.num_envs, seed=seed)
    model = MaskablePPO(
        "MlpPolicy",
        VecNormalize(games, norm_obs=False, gamma=OURS.gamma),  # Ours scales the chips too.
        learning_rate=OURS.learning_rate,
        n_steps=OURS.rollout,
        batch_size=OURS.batch_size,
        n_epochs=OURS.epochs,
        gamma=OURS.gamma,
        gae_lambda=OURS.gae_lambda,
        ent_coef=OURS.entropy,
        policy_kwargs={"net_arch": OURS.hidden, "activation_fn": torch.nn.ReLU},
        seed=seed,
    )
    return until_goal(model)


def with_our_trainer(seed: int) -> float:
    """It saves after every update, so that it can be scored, and that time counts."""

    def progress(steps: int, run) -> None:
        if watch.is_done(str(Path(folder) / run.pool[-1].file)):
            raise KeyboardInterrupt

    settings, watch = {"save_every": 1, "score_games": 2}, Stopwatch()
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        cardclash.train(
            LEDUC, folder, seed=seed, opponents=["random"], settings=settings, progress=progress
        )
        return float("inf")
    return watch.seconds


TRAINERS = {
    "`cardclash.train`": with_our_trainer,
    "MaskablePPO with our settings, on `make_sb3_vec`": with_our_settings,
    "MaskablePPO with its own defaults, on `make_single`": with_its_defaults,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    for warm_up in (with_our_trainer, with_our_settings):
        warm_up(arguments.seeds)  # Compiles.
    times = []
    for seed in range(arguments.seeds):
        times.append([train(seed) for train in TRAINERS.values()])
        print(f"Seed {seed}:", *(f"{each:.1f} s" for each in times[-1]), file=sys.stderr)
    rows = [
        {"Trainer": name, f"Time to win {GOAL} chips a game": tables.spread(seconds, "s")}
        for name, seconds in zip(TRAINERS, zip(*times, strict=True), strict=True)
    ]
    print(tables.figures(rows))
    results.save_timings("plain_ppo", arguments.save, rows)


if __name__ == "__main__":
    main()
