"""All that leans on the internals of Stable-Baselines3 and sb3-contrib.

`LeanPPO` feeds MaskablePPO's own `train` from our collector and shares its gradients out among the
cores. `CardPolicy` puts our own network inside MaskablePPO. `test_sb3_overrides.py` fails
when either library changes what they rely on. A `model.zip` names this module, so it must not move.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import ConstantSchedule, update_learning_rate
from torch import Tensor

from ..agents import load_agent
from ..agents.networks import own
from ..agents.networks.torch_form import CardModule
from ..envs.adapters.sb3 import SB3VecEnv
from ..envs.contract.wiring import Wiring
from ..envs.engine.setup import Setup
from .compiled_module import CompiledModule
from .cores import in_shards
from .masked import log_chances_and_entropy
from .rollout.buffer import Rollout

#: The samples in a shard of a gradient step, such that its layers' outputs stay in the cache.
SHARD = 1024


class _Buffer:
    """A rollout, with as much of a `MaskableRolloutBuffer` as `MaskablePPO.train` uses."""

    def __init__(self, rollout: Rollout, device: torch.device, shuffler: torch.Generator):
        self.values, self.returns = rollout.values.cpu().numpy(), rollout.returns.cpu().numpy()
        self._shuffler = shuffler
        samples = MaskableRolloutBufferSamples(
            observations=rollout.observations,
            actions=rollout.actions,
            old_values=rollout.values,
            old_log_prob=rollout.log_chances,
            advantages=rollout.advantages,
            returns=rollout.returns,
            action_masks=rollout.masks,
        )
        self._columns = [column.to(device) for column in samples]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        order = torch.randperm(len(self.values), generator=self._shuffler)
        for rows in torch.split(order.to(self._columns[0].device), batch_size):
            columns = (each.index_select(0, rows) for each in self._columns)
            yield MaskableRolloutBufferSamples(*columns)


class LeanPPO(MaskablePPO):
    """MaskablePPO without an env: it is handed each rollout, and learns from it as ever."""

    def __init__(
        self,
        policy: Any,
        setup: Setup,
        games: int,
        cores: int,
        has_own_policy: bool = False,
        **settings: Any,
    ) -> None:
        # As `MaskablePPO.load` builds a model that has no env.
        super().__init__(policy, None, _init_setup_model=False, **settings)  # type: ignore[arg-type]
        self.observation_space, self.action_space = setup.observation_space(), setup.action_space()
        self.n_envs, self._cores, self.has_own_policy = games, cores, has_own_policy
        self._setup_model()
        self._shuffler = torch.Generator().manual_seed(settings["seed"])
        self._compiled: CompiledModule | None = None
        if policy is CardPolicy and self.device.type == "cpu" and not has_own_policy:
            self._compiled = CompiledModule(cast(CardPolicy, self.policy).cards, cores)
        # On the object alone, so that `model.zip` names a policy class that anyone has.
        self.policy.evaluate_actions = self.evaluate  # type: ignore[assignment,method-assign]

    def _excluded_save_params(self) -> list[str]:
        ours = ("_compiled", "_cores", "_shuffler", "has_own_policy")
        return [*super()._excluded_save_params(), *ours]

    def blank_policy(self) -> Any:
        """Another policy of the same shape, on the CPU."""
        spaces = self.observation_space, self.action_space
        return self.policy_class(*spaces, ConstantSchedule(0), **self.policy_kwargs)

    def assess(self, observations: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values."""
        policy = self.policy
        if self.has_own_policy:
            return own.assess(policy, observations, legal)
        if self._compiled:
            logits, values = torch.split(
                self._compiled(observations, legal), [legal.shape[1], 1], 1
            )
        elif isinstance(policy, CardPolicy):
            logits, values = policy.cards(observations, legal)
        else:
            for_actor, for_critic = policy.mlp_extractor(observations)
            logits, values = policy.action_net(for_actor), policy.value_net(for_critic)
        return logits, values[:, 0]

    def evaluate(self, obs: Tensor, actions: Tensor, action_masks: Tensor) -> Sequence[Tensor]:
        """As the policy's `evaluate_actions`: the values, log chances and entropies.

        With lookahead a sample has a row of actions and of advantages. The library flattens the
        actions, and its loss is then the mean over them all.
        """
        if len(actions) > len(obs):
            actions = actions.view(len(obs), -1)

        def of_shard(seen: Tensor, taken: Tensor, legal: Tensor) -> Sequence[Tensor]:
            logits, values = self.assess(seen, legal)
            return values, *log_chances_and_entropy(logits, legal, taken)

        return self.in_shards(of_shard, (obs, actions, action_masks))

    def in_shards(
        self, function: Callable[..., Sequence[Tensor]], inputs: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        """A function of the policy's weights and of these rows, with the work shared out."""
        # A user's policy may keep state, or use a batch's statistics. A compiled one shares out.
        if self.has_own_policy or self._compiled:
            return function(*inputs)
        weights = self.policy.optimizer.param_groups[0]["params"]
        return in_shards(function, inputs, weights, SHARD, self._cores)

    def set_rates(self, learning_rate: float, entropy: float, total_steps: int) -> None:
        """Those of the coming update, wherever `train` and callbacks look for them."""
        self.learning_rate, self.lr_schedule = learning_rate, ConstantSchedule(learning_rate)
        self.ent_coef, self._total_timesteps = entropy, total_steps
        self._update_current_progress_remaining(self.num_timesteps, total_steps)
        update_learning_rate(self.policy.optimizer, learning_rate)

    def take(self, rollout: Rollout) -> None:
        """Make it the one that `train` learns from."""
        self.rollout_buffer = _Buffer(rollout, self.device, self._shuffler)  # type: ignore[assignment]


class Callbacks:
    """Called as `learn` would. A rollout is played all at once, so its steps are told after it."""

    def __init__(self, given: Any, model: LeanPPO, setup: Setup) -> None:
        if given is not None:  # Callbacks look at the model's env, though nothing is played in it.
            model.env = SB3VecEnv(setup, model.n_envs, load_agent("random", setup))
        self._given, self._model = given, model
        self._callback: BaseCallback | None = None
        #: Whether one has asked for the run to end.
        self.stopped = False

    def before_rollout(self) -> None:
        model = self._model
        if self._callback is None:
            self._callback = model._init_callback(self._given)
            known = {"self": model, "total_timesteps": model._total_timesteps}
            self._callback.on_training_start(known, {})
        self._callback.on_rollout_start()

    def after_rollout(self, rollout: Rollout) -> None:
        model, callback, before = self._model, self._callback, self._model.num_timesteps
        assert callback
        callback.update_locals({"rollout": rollout})
        for _ in range(model.n_steps):
            model.num_timesteps += model.n_envs
            self.stopped = self.stopped or not callback.on_step()
        callback.on_rollout_end()
        model.num_timesteps = before

    def finish(self) -> None:
        if self._callback:
            self._callback.on_training_end()


class CardPolicy(MaskableActorCriticPolicy):
    """A `CardModule` in place of the extractors and heads that the library would build."""

    def __init__(
        self, *arguments: Any, wiring: Wiring, card_width: int, pair_width: int = 0, **keywords: Any
    ) -> None:
        self.wiring, self.card_width, self.pair_width = wiring, card_width, pair_width
        super().__init__(*arguments, **keywords)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"wiring": self.wiring, "card_width": self.card_width, "pair_width": self.pair_width}
        return super()._get_constructor_parameters() | own

    def _build(self, lr_schedule: Any) -> None:
        assert isinstance(self.net_arch, list)
        widths = self.card_width, self.pair_width
        self.cards = CardModule(self.wiring, self.features_dim, self.net_arch, *widths)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _assess(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        shape = len(observations), len(self.wiring.named)
        legal = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
        legal = legal.to(observations.device, torch.bool)
        logits, values = self.cards(observations.float(), legal)
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(legal)
        return distribution, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._assess(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.cards.values(obs.float())
