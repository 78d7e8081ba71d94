"""The training loop. `docs/training.md` has a map of one update."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from ..agents import Agent, load_agent
from ..agents.checkpoint import Checkpoint, sha256_of
from ..agents.league import League
from ..agents.mix import Mix
from ..agents.network import read_networks
from ..agents.networks import Network, ValueNetwork
from ..envs.engine.seeds import derived_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.runtime.signals import deferred_stop
from ..envs.runtime.threads import single_threaded_blas
from .learner import Learner, inference_actor
from .rollout.buffer import Rollout
from .rollout.opponents import Opponents
from .rollout.parallel import ParallelCollector
from .run.folder import Run
from .run.logging import open_logger
from .run.request import Request, initial_weights
from .run.saves import Saves
from .sb3_overrides import Callbacks
from .settings import Settings
from .stages import distil, distillation_rate, fit_values, imitate

LEARNER_SEEDS, SCORING_SEEDS, OPPONENT_SEEDS, SECOND_STAGE_SEEDS, VALUING_SEEDS = range(5)
#: For a value network after PPO. Values spread back from a game's end a little with each update,
#: so it needs many small ones.
VALUING_GAMES, VALUING_ROLLOUT, VALUING_LOOKAHEAD = 512, 8, 4


class Trainer:
    """Carries a run on from its last save, or from nothing."""

    def __init__(
        self, request: Request, setup: Setup, run: Run, baselines: dict[str, Agent], device: str
    ) -> None:
        self.setup, self.run, self.baselines = setup, run, baselines
        self.folder, self.own = folder, own = request.folder, request.own
        self.settings = settings = Settings(**run.settings)
        if own.has_policy:  # It may not be safe in several threads.
            self.settings = settings = settings.model_copy(update={"threads": 1})
        # By the step count too, or a resumed run would meet the first games again.
        self.seed = derived_seed(run.seed, LEARNER_SEEDS, run.steps)
        self.rng = np.random.default_rng(self.seed)
        self.league = League(
            setup,
            self.baselines,
            latest_share=settings.latest_share,
            baseline_share=settings.baseline_share,
            rivals=settings.rivals,
            seed=self.rng,
        )
        self.league.records = run.league
        self.learner = Learner(setup, settings, self.seed, device, own)
        scoring_seed = derived_seed(run.seed, SCORING_SEEDS)
        self.saves = Saves(self.learner, run, folder, self.baselines, scoring_seed)
        self.callbacks = Callbacks(own.callback, self.learner.model, setup)

    def train(self, progress: Callable[[int, Run], None]) -> None:
        """Raises KeyboardInterrupt, after saving, if it was asked to stop."""
        logger = open_logger(self.folder, self.run, self.baselines, bool(self.setup.game.payoff))
        self.learner.model.set_logger(logger)
        self._progress = progress
        # Each stage does what the run has not yet had of it, which may be nothing.
        stages = [self._warm_start, self._enter_league, self._pretrain_values, self._ppo]
        with deferred_stop() as self._interrupted, single_threaded_blas(), closing(logger):
            for stage in stages:
                stage()
            if self.learner.steps >= self.settings.steps:
                self._finish()
            elif self.learner.steps > self.run.steps:
                self.saves.save()
            self.callbacks.finish()
            progress(self.learner.steps, self.run)

    def _warm_start(self) -> None:
        """Take the weights of `init`, or imitate a teacher. The result is the first save."""
        run, settings = self.run, self.settings
        if run.pool:
            return
        if run.init:
            self.learner.adopt(*self._initial_networks())
        elif settings.imitation_steps:
            # An opponent may be an object, which no spec could load.
            teacher = dict(zip(run.opponents, self.baselines.values(), strict=False)).get(
                settings.teacher
            )
            teacher = teacher or load_agent(run.as_meant(settings.teacher), self.setup)
            seed = derived_seed(self.seed, run.imitated_steps)
            for steps in imitate(self.learner, teacher, run.imitated_steps, seed):
                due = min(run.imitated_steps + settings.save_every, settings.imitation_steps)
                stopping = self._interrupted()
                if stopping or steps >= due:
                    run.imitated_steps = steps
                    self.saves.commit()
                if stopping:
                    raise KeyboardInterrupt
        self.saves.save()

    def _initial_networks(self) -> tuple[Network, ValueNetwork | None]:
        assert self.run.init
        path = initial_weights(self.run.as_meant(self.run.init["spec"]), self.setup)
        if self.run.pool and sha256_of(path) != self.run.init.get("sha256"):
            raise CardclashError(f"{path} has changed since the run began")
        return read_networks(path, self.setup)

    def _enter_league(self) -> None:
        """Or meet the fixed opponents, if the run has some."""
        self._draw_rivals()
        fixed = Mix(self.baselines, [1.0] * len(self.baselines))
        mix = fixed if self.run.opponents else self.league
        seed = derived_seed(self.seed, OPPONENT_SEEDS)
        self.opponents = Opponents(mix, self.setup, self.settings.num_envs, seed)

    def _pretrain_values(self) -> None:
        """The value network learns first, and the policy learns to rank moves as it does."""
        settings, opponents, seed = self.settings, self.opponents, self.seed
        if self.run.init or settings.imitation_steps:
            rates = settings.learning_rate, settings.entropy
            for _ in self._updates(settings.value_steps, opponents, seed, lambda steps: rates):
                pass  # A policy that already plays well is left as it is.
            return

        def schedule(steps: int) -> tuple[float, float]:
            return distillation_rate(steps / settings.value_steps), 0.0

        if not self.run.opponents:
            opponents = Opponents(None, self.setup, settings.num_envs, seed)
        for rollout in self._updates(settings.value_steps, opponents, seed, schedule, True):
            distil(self.learner, rollout, self.rng)

    def _ppo(self) -> None:
        settings = self.settings
        seed = derived_seed(self.seed, SECOND_STAGE_SEEDS) if settings.value_steps else self.seed
        for _ in self._updates(settings.steps, self.opponents, seed, settings.schedule):
            self.learner.model.train()

    def _finish(self) -> None:
        """The last save, a play-off for the best, and a value network for that one if need be."""
        settings = self.settings
        self.saves.add()
        best = self.saves.play_off()
        if settings.value_after and not (settings.lookahead or self.own.has_policy):
            checkpoint = Checkpoint.read(self.folder / best.file)
            value_network = self._value_network_for(checkpoint.network)
            replace(checkpoint, value_network=value_network).write(self.folder / best.file)
        self.saves.publish(best)
        self.saves.commit()

    def _value_network_for(self, policy: Network) -> ValueNetwork | None:
        """The policy plays itself for `value_after` of the run's steps, and does not change."""
        count = min(self.settings.num_envs, VALUING_GAMES)
        seed = derived_seed(self.run.seed, VALUING_SEEDS)
        changes = {"num_envs": count, "rollout": VALUING_ROLLOUT, "lookahead": VALUING_LOOKAHEAD}
        changes["decided_lead"] = 1
        settings, rng = self.settings.model_copy(update=changes), np.random.default_rng(seed)
        torch.manual_seed(seed)
        learner = self.learner.with_value_network()
        with suppress(CardclashError):  # It saves time, but its file may have gone or changed.
            if self.run.init and learner.value_module and (start := self._initial_networks()[1]):
                learner.value_module.adopt(start)
        self_play = Opponents(None, self.setup, count, seed)
        games, actor = (
            ParallelCollector(self.setup, settings, self_play, seed),
            inference_actor(policy),
        )
        updates = settings.value_after * settings.steps / (count * settings.rollout)
        for done in np.arange(0, 1, 1 / updates).tolist():
            games.collect(actor, learner.value_network())
            fit_values(learner, games, done, rng)
        return learner.value_network()

    def _updates(
        self,
        until: int,
        opponents: Opponents,
        seed: int,
        schedule: Callable[[int], tuple[float, float]],
        distilling: bool = False,
    ) -> Iterator[Rollout]:
        """Yield rollouts for the policy to learn from, and do all else that an update needs."""
        learner, settings, model = self.learner, self.settings, self.learner.model
        if learner.steps >= until:
            return
        games = ParallelCollector(
            self.setup, settings, opponents, seed, learner.games_device, self.own.shape_rewards
        )
        while learner.steps < until and not (self._interrupted() or self.callbacks.stopped):
            self._progress(learner.steps, self.run)
            began, done = time.perf_counter(), learner.steps / settings.steps
            model.set_rates(*schedule(learner.steps), settings.steps)
            self.callbacks.before_rollout()
            rollout = games.collect(
                learner.actor(games.on_gpu), learner.value_network(), distilling
            )
            model.take(rollout)
            self.callbacks.after_rollout(rollout)
            if settings.lookahead:
                error = fit_values(learner, games, done, self.rng)
                model.logger.record("train/value_network_error", error)
            yield rollout
            model.num_timesteps += len(rollout)
            learner.check_finite(self.run.steps)
            if payoffs := [each for met in opponents.payoffs.values() for each in met if len(each)]:
                model.logger.record("rollout/ep_rew_mean", float(torch.cat(payoffs).mean()))
            model.logger.record("time/fps", len(rollout) / (time.perf_counter() - began))
            model.logger.record("time/seconds", self.saves.seconds)
            model.logger.dump(learner.steps)
            if self.run.steps + settings.save_every <= learner.steps < settings.steps:
                self.saves.save()
                self._draw_rivals()
                self.opponents.refresh()  # It loads the rivals while their files are surely there.

    def _draw_rivals(self) -> None:
        usable = self.saves.usable()
        self.league.pool = {save.file: partial(self.saves.agent, save.file) for save in usable}
        self.league.draw_rivals()
