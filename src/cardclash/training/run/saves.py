"""The saves of a run in progress: writing them, choosing the best, and doing without lost ones."""

import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...agents import Agent
from ...agents.checkpoint import POLICY_FILE, Checkpoint
from ...agents.network import NetworkAgent
from ...envs.errors import CardclashError, note
from ...envs.storage import write_file
from ..learner import Learner
from .evaluator import Evaluator
from .folder import MODEL_FILE, Run, Save, is_published

LIBRARIES = ("cardclash", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba")


class Saves:
    """Keeps a run's folder up with its learner, which it first takes back to the last save."""

    def __init__(
        self, learner: Learner, run: Run, folder: Path, baselines: Mapping[str, Agent], seed: int
    ) -> None:
        self._learner, self._run, self._folder = learner, run, folder
        self._evaluator = Evaluator(learner.setup, run, baselines, seed)
        self._damaged: set[str] = set()
        self._began = time.monotonic() - run.seconds
        if run.state:
            learner.read_state(folder / run.state, run.steps, warm_start=not run.pool)

    @property
    def seconds(self) -> float:
        """Spent on the run so far."""
        return time.monotonic() - self._began

    def agent(self, file: str) -> NetworkAgent:
        return NetworkAgent(self._learner.playable(Checkpoint.read(self._folder / file).network))

    def save(self) -> None:
        """A save before the run's end. The first that has learned replaces the starting weights."""
        save = self.add()
        if len(self._run.pool) <= 2 or save.merit >= self._run.best.merit:
            self.publish(save)
        self.commit()

    def add(self) -> Save:
        """Score the learner's present weights, and put them in the pool."""
        learner, logger = self._learner, self._learner.model.logger
        learner.check_finite(self._run.steps)
        save = self._evaluator.assess(NetworkAgent(learner.network()), learner.steps)
        save.seconds = self.seconds
        self._write_checkpoint(save)
        self._run.pool.append(save)
        self._run.steps = save.steps
        for name, score in save.scores.items():
            logger.record(f"score/{name}", score)
        for name, mean in save.returns.items():
            logger.record(f"return/{name}", mean)
        if save.exploitability is not None:
            logger.record("score/exploitability", save.exploitability)
        logger.record("time/seconds", save.seconds)
        logger.dump(save.steps)
        return save

    def play_off(self) -> Save:
        return self._evaluator.play_off(self.usable(), self.agent)

    def publish(self, best: Save) -> None:
        """`policy.safetensors` and `model.zip` always hold the same policy."""
        self._run.best_steps, file = best.steps, self._folder / best.file
        write_file(self._folder / POLICY_FILE, file.read_bytes())
        self._learner.write_zip(self._folder / MODEL_FILE, Checkpoint.read(file).network)

    def commit(self) -> None:
        """Write the state, and then the `run.json` that makes it the one to resume from."""
        run = self._run
        steps = f"{run.steps:012d}" if run.pool else f"warm-{run.imitated_steps:012d}"
        run.state, run.seconds = f"state-{steps}.safetensors", self.seconds
        self._learner.write_state(self._folder / run.state, warm_start=not run.pool)
        run.write(self._folder)

    def usable(self) -> list[Save]:
        """Those whose files are there. A user may clear out the pool at any time."""
        folder, best = self._folder, self._run.best

        def is_usable(save: Save) -> bool:
            return save.file not in self._damaged and (folder / save.file).is_file()

        if not is_usable(best) and self._steps_in(POLICY_FILE) == best.steps:
            write_file(folder / best.file, (folder / POLICY_FILE).read_bytes())
            self._damaged.discard(best.file)
        return list(filter(is_usable, self._run.pool))

    def mend(self) -> None:
        """Bring back what a resumed run's folder has lost, and do without the rest."""
        run, folder = self._run, self._folder
        if not run.pool:
            return
        if self._steps_in(run.pool[-1].file) is None:  # The state holds the same weights.
            self._write_checkpoint(run.pool[-1])
        self._damaged = {save.file for save in run.pool if self._steps_in(save.file) is None}
        usable = self.usable()
        if lost := len(run.pool) - len(usable):
            note(f"{folder / 'pool'} has lost {lost} of its saves; the run goes on without them")
        if not is_published(run, folder):
            self.publish(run.best if run.best in usable else self.play_off())
            run.write(folder)
            note(
                f"wrote {folder / POLICY_FILE} and {MODEL_FILE} again, from step {run.best_steps:,}"
            )

    def _steps_in(self, file: str) -> Any:
        """The steps that a checkpoint of this run records, or None if the file is not one."""
        try:
            checkpoint = Checkpoint.read(self._folder / file)
        except CardclashError:
            return None
        fits = checkpoint.network.sizes == self._learner.network().sizes
        return checkpoint.training.get("steps") if fits else None

    def _write_checkpoint(self, save: Save) -> None:
        run, learner = self._run, self._learner
        imitated = run.settings["imitation_steps"] and not run.init
        training = {
            "command": next(iter(run.commands), None),
            "resumed_with": run.commands[1:],
            "steps": learner.steps,
            **run.model_dump(include={"seed", "settings", "opponents", "init", "shipped"}),
            "warm_start": run.settings["teacher"] if imitated else None,
            "versions": {name: version(name) for name in LIBRARIES},
        }
        made_for = run.game, run.game_version, run.options
        checkpoint = Checkpoint(*made_for, learner.network(), training, learner.value_network())
        checkpoint.write(self._folder / save.file)
