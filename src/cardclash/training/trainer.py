"""The training loop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np
from stable_baselines3.common.logger import configure

from ..agents.checkpoint import POLICY_FILE, Checkpoint
from ..agents.network import NetworkAgent
from ..arena.block import single_threaded_blas
from ..arena.entries import Entry
from ..arena.tournament import play_pair
from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.engine.seeds import derived_seed
from ..envs.engine.setup import Setup
from .league import League
from .learner import Learner
from .run_folder import MODEL_FILE, Run, Save
from .settings import Settings

LIBRARIES = ("cardclash", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba")
LEARNER_SEEDS, SCORING_SEEDS = range(2)
SLOW_SCORE_GAMES = 200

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
        self.setup, self.run, self.folder, self.baselines = setup, run, folder, baselines
        self.settings = settings = Settings(**run.settings)
        # By the step count too, or a resumed run would meet the first games again.
        seed = derived_seed(run.seed, LEARNER_SEEDS, run.steps)
        self.generator = np.random.default_rng(seed)
        self.league = League(settings, [entry.agent for entry in baselines], bool(run.opponents))
        self.league.records = run.league
        env = SB3VecEnv(setup, settings.num_envs, self.league.mixture, seed)
        self.learner = Learner(env, settings, seed, device)
        if run.state:
            self.learner.read_state(folder / run.state, run.steps)
        self.logger = configure(str(folder / "tensorboard"), ["tensorboard"])
        self.learner.model.set_logger(self.logger)
        self._clock = time.monotonic()

    def train(self, progress: Progress) -> None:
        """Raises KeyboardInterrupt, after saving, if it was asked to stop."""
        learner, league, run, settings = self.learner, self.league, self.run, self.settings
        with _deferred_interrupt() as stop, single_threaded_blas():
            try:
                if not run.state:
                    self._save()
                self._draw_rivals()
                while learner.steps < settings.steps and not stop.is_set():
                    progress(learner.steps, run)
                    league.update(learner.network())
                    learner.improve(league.record)
                    if learner.steps - run.steps >= settings.save_every:
                        self._save()
                        self._draw_rivals()
                if learner.steps > run.steps:
                    self._save()
                progress(learner.steps, run)
            finally:
                self.logger.close()
        if learner.steps < settings.steps:
            raise KeyboardInterrupt

    def _draw_rivals(self) -> None:
        self.league.draw_rivals(self.folder, [save.file for save in self.run.pool], self.generator)

    def _save(self) -> None:
        run, folder, steps = self.run, self.folder, self.learner.steps
        network, game = self.learner.network(), self.setup.game
        scores = {entry.name: self._score(NetworkAgent(network), entry) for entry in self.baselines}
        training = {
            "command": run.commands[0],
            "resumed_with": run.commands[1:],
            "seed": run.seed,
            "steps": steps,
            "settings": run.settings,
            "opponents": run.opponents,
            "versions": {name: version(name) for name in LIBRARIES},
        }
        checkpoint = Checkpoint(game.name, game.version, run.options, network, training)
        save = Save(steps=steps, file=f"pool/{steps:012d}.safetensors", scores=scores)
        checkpoint.write(folder / save.file)
        run.pool.append(save)
        if run.best is save:
            checkpoint.write(folder / POLICY_FILE)
            self.learner.write_zip(folder / MODEL_FILE)
        run.steps, run.state = steps, f"state-{steps:012d}.safetensors"
        self.learner.write_state(folder / run.state)
        run.seconds += time.monotonic() - self._clock
        self._clock = time.monotonic()
        run.write(folder)
        for name, score in scores.items():
            self.logger.record(f"score/{name}", score)
        self.logger.dump(steps)

    def _score(self, learner: NetworkAgent, baseline: Entry) -> float:
        """On deals that training never sees, the same at every save."""
        games = self.settings.score_games
        games = min(games, SLOW_SCORE_GAMES) if baseline.agent.slow else games
        seed = derived_seed(self.run.seed, SCORING_SEEDS)
        return play_pair(self.setup, learner, baseline.agent, games, seed).score.value
