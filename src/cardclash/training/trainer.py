"""The training loop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.logger import configure

from ..agents import load_agent
from ..agents.checkpoint import POLICY_FILE, Checkpoint
from ..arena.block import single_threaded_blas
from ..arena.entries import Entry
from ..envs.engine.seeds import derived_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.storage import write_file
from .imitation import imitate
from .initial import initial_network
from .judge import Judge
from .league import League
from .learner import Learner
from .run_folder import MODEL_FILE, Run, Save
from .settings import Settings
from .varied import training_env

LIBRARIES = ("cardclash", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba")
LEARNER_SEEDS, SCORING_SEEDS = range(2)

#: Called after every update with the steps done and the run as last saved.
Progress = Callable[[int, Run], None]


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets the event, so that we can save. The second is felt."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def request_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {each: signal.signal(each, request_stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


class Trainer:
    def __init__(
        self, setup: Setup, run: Run, folder: Path, baselines: list[Entry], device: str
    ) -> None:
        self.setup, self.run, self.folder = setup, run, folder
        self.settings = settings = Settings(**run.settings)
        # By the step count too, or a resumed run would meet the first games again.
        self.seed = seed = derived_seed(run.seed, LEARNER_SEEDS, run.steps)
        self.generator = np.random.default_rng(seed)
        self.league = League(
            settings, {each.name: each.agent for each in baselines}, bool(run.opponents)
        )
        self.judge = Judge(setup, run, baselines, derived_seed(run.seed, SCORING_SEEDS))
        self.league.records = run.league
        env = training_env(setup, settings, self.league.mixture, seed)
        self.learner = Learner(env, settings, seed, device)
        if run.state:
            self.learner.read_state(folder / run.state, run.steps)
        self.logger = configure(str(folder / "tensorboard"), ["tensorboard"])
        self.learner.model.set_logger(self.logger)
        self._clock = time.monotonic()

    def train(self, progress: Progress) -> None:
        """Raises KeyboardInterrupt, after saving, if it was asked to stop."""
        learner, league, run, settings = self.learner, self.league, self.run, self.settings
        with _deferred_interrupt() as stop, single_threaded_blas(), closing(self.logger):
            if not run.state:
                self._warm_start(stop.is_set)
                self._save()
            self._draw_rivals()
            while learner.steps < settings.steps and not stop.is_set():
                progress(learner.steps, run)
                league.update(learner.network())
                learner.improve(league.record)
                if learner.steps >= min(run.steps + settings.save_every, settings.steps):
                    self._save()
                    self._draw_rivals()
            if learner.steps > run.steps:
                self._save()
            progress(learner.steps, run)
        if learner.steps < settings.steps:
            raise KeyboardInterrupt

    def _warm_start(self, stopped: Callable[[], bool]) -> None:
        if self.run.init:
            self.learner.adopt(initial_network(self.run.init["spec"], self.setup)[0])
        elif self.settings.imitation_steps:
            teacher = load_agent(self.settings.teacher, self.setup, self.seed)
            env = training_env(self.setup, self.settings, teacher, self.seed + 1)
            imitate(self.learner, env, teacher, stopped)

    def _draw_rivals(self) -> None:
        self.league.draw_rivals(self.folder, [save.file for save in self.run.pool], self.generator)

    def _save(self) -> None:
        run, folder, steps = self.run, self.folder, self.learner.steps
        network, game = self.learner.network(), self.setup.game
        if not all(np.isfinite(tensor).all() for tensor in network.tensors.values()):
            raise CardclashError(
                f"training diverged; the save at step {run.steps:,} is intact, so --resume with a "
                "lower learning_rate"
            )
        save = self.judge.assess(network, steps, f"pool/{steps:012d}.safetensors")
        checkpoint = Checkpoint(game.name, game.version, run.options, network, self._provenance())
        checkpoint.write(folder / save.file)
        run.pool.append(save)
        run.steps, run.state = steps, f"state-{steps:012d}.safetensors"
        self.learner.write_state(folder / run.state)
        if steps >= self.settings.steps:
            self._publish(self.judge.play_off(run.pool, folder))
        elif len(run.pool) <= 2 or save.merit >= run.best.merit:
            self._publish(save)
        run.seconds += time.monotonic() - self._clock
        self._clock = time.monotonic()
        run.write(folder)
        for name, score in save.scores.items():
            self.logger.record(f"score/{name}", score)
        if save.exploitability is not None:
            self.logger.record("score/exploitability", save.exploitability)
        self.logger.dump(steps)

    def _publish(self, best: Save) -> None:
        """`policy.safetensors` and `model.zip` always hold the same policy."""
        self.run.best_steps, latest = best.steps, self.learner.network()
        write_file(self.folder / POLICY_FILE, (self.folder / best.file).read_bytes())
        self.learner.adopt(Checkpoint.read(self.folder / best.file).network)
        self.learner.write_zip(self.folder / MODEL_FILE)
        self.learner.adopt(latest)

    def _provenance(self) -> dict[str, Any]:
        run, settings = self.run, self.settings
        imitated = settings.imitation_steps and not run.init
        return {
            "command": run.commands[0],
            "resumed_with": run.commands[1:],
            "seed": run.seed,
            "steps": self.learner.steps,
            "settings": run.settings,
            "opponents": run.opponents,
            "init": run.init,
            "warm_start": settings.teacher if imitated else None,
            "versions": {name: version(name) for name in LIBRARIES},
        }
