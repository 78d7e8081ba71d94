"""The training loop. `docs/training.md` has a map of one update."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.logger import configure

from ..agents import load_agent
from ..agents.checkpoint import POLICY_FILE, Checkpoint
from ..agents.league import League
from ..agents.mix import Mix
from ..agents.network import NetworkAgent
from ..arena.entries import Entry
from ..envs.engine.seeds import derived_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, note
from ..envs.runtime.signals import deferred_stop
from ..envs.runtime.threads import single_threaded_blas
from ..envs.storage import write_file
from .callbacks import Callbacks
from .distillation import distil
from .imitation import imitate, imitation_optimizer
from .initial import initial_networks
from .learner import Learner
from .rollout.collector import Lineup
from .rollout.opponents import Opponents, as_opponent
from .rollout.rollouts import Rollouts
from .run.evaluator import Judge
from .run.folder import MODEL_FILE, Run, Save, is_published
from .run.logging import ProgressLog
from .run.own_code import OwnCode
from .settings import Settings
from .valuing import fit_value_network

LIBRARIES = ("cardclash", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba")
LEARNER_SEEDS, SCORING_SEEDS, OPPONENT_SEEDS, SECOND_STAGE_SEEDS, VALUING_SEEDS = range(5)

#: Called after every update with the steps done and the run as last saved.
Progress = Callable[[int, Run], None]


class Trainer:
    """Carries a run on from its last save, or from nothing."""

    def __init__(
        self,
        setup: Setup,
        run: Run,
        folder: Path,
        baselines: list[Entry],
        device: str,
        own: OwnCode,
    ) -> None:
        self.setup, self.run, self.folder, self.own = setup, run, folder, own
        # The user's policy may not be safe in several threads.
        alone: dict[str, Any] = {"threads": 1} if own.has_policy else {}
        self.settings = settings = Settings(**run.settings | alone)
        # By the step count too, or a resumed run would meet the first games again.
        self.seed = seed = derived_seed(run.seed, LEARNER_SEEDS, run.steps)
        self.generator = np.random.default_rng(seed)
        agents = {each.name: each.agent for each in baselines}
        self.league = League(
            setup,
            agents,
            latest_share=settings.latest_share,
            baseline_share=settings.baseline_share,
            rivals=settings.rivals,
            seed=self.generator,
        )
        self.league.records = run.league
        mix = Mix(agents, [1.0] * len(agents)) if run.opponents else self.league
        self.opponents = Opponents(
            mix, setup.players, settings.num_envs, derived_seed(seed, OPPONENT_SEEDS)
        )
        self.learner = Learner(setup, settings, seed, device, own)
        self.judge = Judge(
            setup, run, baselines, derived_seed(run.seed, SCORING_SEEDS), self._saved
        )
        self.callbacks: Callbacks | None = None
        # A state from before the first save of the pool is the warm start's.
        policy = self.learner.model.policy
        self._optimizer = policy.optimizer if run.pool else imitation_optimizer(self.learner)
        if run.state:
            self.learner.read_state(folder / run.state, self._optimizer, run.steps)
        self._damaged: set[str] = set()
        self._clock = time.monotonic()

    def _saved(self, file: str) -> NetworkAgent:
        return NetworkAgent(self.learner.playable(Checkpoint.read(self.folder / file).network))

    def train(self, progress: Progress) -> None:
        """Raises KeyboardInterrupt, after saving, if it was asked to stop."""
        learner, run, settings = self.learner, self.run, self.settings
        logger = configure(str(self.folder / "tensorboard"), ["tensorboard"])
        baselines = [each.name for each in self.judge.baselines]
        kinds = ("score", "return") if self.setup.game.payoff else ("score",)
        figures = [f"{kind}/{name}" for kind in kinds for name in baselines]
        logger.output_formats.append(
            ProgressLog(self.folder, figures, run.steps if run.pool else None)
        )
        learner.model.set_logger(logger)
        with deferred_stop() as stopped, single_threaded_blas(), closing(logger):
            if not run.pool:
                self._warm_start(stopped)
                self._optimizer = learner.model.policy.optimizer
                self._save()
            self._draw_rivals()
            if self.own.callback is not None:
                self.callbacks = Callbacks(self.own.callback, learner.model, self.setup, settings)

            def is_done() -> bool:
                return stopped() or bool(self.callbacks and self.callbacks.stopped)

            for until in (settings.value_steps, settings.steps):
                if learner.steps < until and not is_done():
                    self._train_until(until, progress, is_done)
            if learner.steps > run.steps:
                self._save()
            if self.callbacks:
                self.callbacks.finish()
            progress(learner.steps, run)

    def _train_until(self, steps: int, progress: Progress, stopped: Callable[[], bool]) -> None:
        """One stage of the run: the value network's, or PPO's."""
        learner, run, settings = self.learner, self.run, self.settings
        # A policy that already plays well is left as it is, and the value network learns from it.
        is_fresh = not (run.init or settings.imitation_steps)
        leading = is_fresh and learner.steps < settings.value_steps
        met, seed = filter(None, self.opponents.lineup()), self.seed
        if learner.steps >= settings.value_steps > 0:
            seed = derived_seed(seed, SECOND_STAGE_SEEDS)
        rollouts = Rollouts(
            self.setup, settings, met, seed, learner.gpu, None, leading, self.own.shape_rewards
        )
        while learner.steps < steps and not stopped():
            progress(learner.steps, run)
            self._update(rollouts, leading)
            if learner.steps >= min(run.steps + settings.save_every, settings.steps):
                self._save()
                self._draw_rivals()

    def _update(self, rollouts: Rollouts, leading: bool) -> None:
        """Play one rollout, and learn from it."""
        learner, logger, began = self.learner, self.learner.model.logger, time.perf_counter()
        if learner.values:
            rollouts.judge_by(learner.values.network())
        lineup: Lineup = (
            {None: 1.0} if leading and not self.run.opponents else self.opponents.lineup()
        )
        if self.callbacks:
            self.callbacks.before_rollout()
        rollout = rollouts.collect(learner.actor(bool(rollouts.gpu)), lineup)
        results = rollouts.results
        self.opponents.record(results)
        if self.callbacks:
            self.callbacks.after_rollout(rollout)
        if learner.values:
            done = learner.steps / self.settings.steps
            error = learner.values.improve(rollouts.positions, done, self.generator)
            logger.record("train/value_network_error", error)
        if leading:
            distil(learner, rollout, self.generator)
        if learner.steps < self.settings.value_steps:
            learner.count(rollout)
        else:
            learner.improve(rollout)
        if ended := sum(map(len, results.values())):
            paid = sum(float(payoffs.sum()) for payoffs in results.values())
            logger.record("rollout/ep_rew_mean", paid / ended)
        logger.record("time/fps", len(rollout.actions) / (time.perf_counter() - began))
        logger.record("time/seconds", self._seconds)
        logger.dump(learner.steps)

    @property
    def _seconds(self) -> float:
        """Spent on the run so far."""
        return self.run.seconds + time.monotonic() - self._clock

    def mend(self) -> None:
        """Bring back what a resumed run's folder has lost, and do without the rest."""
        run, folder = self.run, self.folder
        if not run.pool:
            return
        self._damaged = {save.file for save in run.pool if self._steps_in(save.file) is None}
        if run.pool[-1].file in self._damaged:  # The state holds the same weights.
            self._write_checkpoint(run.pool[-1])
        usable = self._usable_saves()
        if lost := len(run.pool) - len(usable):
            note(f"{folder / 'pool'} has lost {lost} of its saves; the run goes on without them")
        if not is_published(run, folder):
            self._publish(run.best if run.best in usable else self.judge.play_off(usable))
            run.write(folder)
            note(
                f"wrote {folder / POLICY_FILE} and {MODEL_FILE} again, from step {run.best_steps:,}"
            )

    def _steps_in(self, file: str) -> Any:
        """The steps that a checkpoint of this run records, or None if the file is not one."""
        try:
            checkpoint = Checkpoint.read(self.folder / file)
        except CardclashError:
            return None
        fits = checkpoint.network.sizes == self._sizes
        return checkpoint.training.get("steps") if fits else None

    @cached_property
    def _sizes(self) -> list[int]:
        return self.learner.network().sizes

    def _usable_saves(self) -> list[Save]:
        """Those whose files are there. A user may clear out the pool at any time."""

        def usable(save: Save) -> bool:
            return save.file not in self._damaged and (self.folder / save.file).is_file()

        best = self.run.best
        if not usable(best) and self._steps_in(POLICY_FILE) == best.steps:
            write_file(self.folder / best.file, (self.folder / POLICY_FILE).read_bytes())
            self._damaged.discard(best.file)
        return list(filter(usable, self.run.pool))

    def _warm_start(self, stopped: Callable[[], bool]) -> None:
        run, settings = self.run, self.settings
        if run.init:
            network, value_network, _ = initial_networks(run.as_meant(run.init["spec"]), self.setup)
            self.learner.adopt(network)
            if value_network and self.learner.values:
                self.learner.values.adopt(value_network)
        elif settings.imitation_steps:
            begun = run.imitated_steps
            seed = derived_seed(self.seed, begun)
            agent = load_agent(run.as_meant(settings.teacher), self.setup)
            teacher = as_opponent("teacher", agent, self.setup.players, settings.num_envs, seed)
            for steps in imitate(self.learner, self._optimizer, self.setup, teacher, begun, seed):
                due = min(run.imitated_steps + settings.save_every, settings.imitation_steps)
                stopping = stopped()
                if stopping or steps >= due:
                    run.imitated_steps = steps
                    self._commit(f"state-warm-{steps:012d}.safetensors")
                if stopping:
                    raise KeyboardInterrupt

    def _draw_rivals(self) -> None:
        self.league.pool = {
            save.file: partial(self._saved, save.file) for save in self._usable_saves()
        }
        self.league.draw_rivals()
        self.opponents.lineup()  # It loads the rivals while their files are surely there.

    def _save(self) -> None:
        run, steps = self.run, self.learner.steps
        network, logger = self.learner.network(), self.learner.model.logger
        if not all(np.isfinite(tensor).all() for tensor in network.tensors.values()):
            raise CardclashError(
                f"training diverged; the save at step {run.steps:,} is intact, so --resume with a "
                "lower learning_rate"
            )
        save = self.judge.assess(network, steps, f"pool/{steps:012d}.safetensors")
        save.seconds = self._seconds
        self._write_checkpoint(save)
        run.pool.append(save)
        run.steps = steps
        if steps >= self.settings.steps:
            self._finish(self.judge.play_off(self._usable_saves()))
        elif len(run.pool) <= 2 or save.merit >= run.best.merit:
            self._publish(save)
        self._commit(f"state-{steps:012d}.safetensors")
        for name, score in save.scores.items():
            logger.record(f"score/{name}", score)
        for name, mean in save.returns.items():
            logger.record(f"return/{name}", mean)
        if save.exploitability is not None:
            logger.record("score/exploitability", save.exploitability)
        logger.record("time/seconds", save.seconds)
        logger.dump(steps)

    def _finish(self, best: Save) -> None:
        settings, file = self.settings, self.folder / best.file
        if settings.value_after and not (settings.lookahead or self.own.has_policy):
            checkpoint, seed = Checkpoint.read(file), derived_seed(self.run.seed, VALUING_SEEDS)
            value_network = fit_value_network(self.setup, settings, checkpoint.network, seed)
            replace(checkpoint, value_network=value_network).write(file)
        self._publish(best)

    def _write_checkpoint(self, save: Save) -> None:
        """Put the learner's present weights in the pool."""
        game, network, values = self.setup.game, self.learner.network(), self.learner.values
        made_for, value_network = (game.name, game.version, self.run.options), None
        if values:
            value_network = values.network()
        checkpoint = Checkpoint(*made_for, network, self._provenance(), value_network)
        checkpoint.write(self.folder / save.file)
        self._damaged.discard(save.file)

    def _commit(self, state: str) -> None:
        """Write the state, and then the `run.json` that makes it the one to resume from."""
        self.learner.write_state(self.folder / state, self._optimizer)
        self.run.state = state
        self.run.seconds, self._clock = self._seconds, time.monotonic()
        self.run.write(self.folder)

    def _publish(self, best: Save) -> None:
        """`policy.safetensors` and `model.zip` always hold the same policy."""
        self.run.best_steps, file = best.steps, self.folder / best.file
        write_file(self.folder / POLICY_FILE, file.read_bytes())
        self.learner.write_zip(self.folder / MODEL_FILE, Checkpoint.read(file).network)

    def _provenance(self) -> dict[str, Any]:
        run, settings = self.run, self.settings
        imitated = settings.imitation_steps and not run.init
        return {
            "command": next(iter(run.commands), None),
            "resumed_with": run.commands[1:],
            "seed": run.seed,
            "steps": self.learner.steps,
            "settings": run.settings,
            "opponents": run.opponents,
            "init": run.init,
            "shipped": run.shipped,
            "warm_start": settings.teacher if imitated else None,
            "versions": {name: version(name) for name in LIBRARIES},
        }
