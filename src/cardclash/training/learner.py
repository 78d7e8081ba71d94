"""MaskablePPO through its public interface, and its state without pickles."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn
from torch.optim import Optimizer

from ..agents.networks import Network, OwnNetwork, ValueNetwork, torch_form, value_wiring
from ..envs.cuda.device import open_device, simulating
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, MissingExtraError, note, unknown
from ..envs.storage import replacing, write_file
from .compiled_module import CompiledModule
from .rollout.parallel import Policy
from .run.request import OwnCode
from .sb3_overrides import CardPolicy, LeanPPO
from .settings import Settings
from .soap import Soap, blank_state

STATE_FORMAT = 1
#: As a policy's arguments.
OPTIMIZERS: dict[str, dict[str, Any]] = {
    "adam": {"optimizer_kwargs": {"eps": 1e-5, "fused": True}},
    "soap": {"optimizer_class": Soap},
}


def _devices(device: str) -> tuple[torch.device | str, str]:
    """Where the networks learn, and where the games are played."""
    if not device.startswith("cuda"):
        return device, "cpu"
    try:
        return open_device(device), device
    except MissingExtraError:
        note("without the 'cuda' extra only the network is on the GPU, and the games on the CPU")
        return device, "cpu"


def check_device(device: str) -> None:
    if device.partition(":")[0] not in ("cpu", "cuda", "mps"):
        raise unknown("device", device, ["cpu", "cuda", "cuda:N", "mps"])
    try:
        torch.zeros(1, device="cpu" if simulating() else device)
    except (AssertionError, RuntimeError) as error:
        raise CardclashError(f"torch cannot use {device} on this machine; use cpu") from error


def check_policy(kind: Any) -> None:
    is_maskable = isinstance(kind, type) and issubclass(kind, MaskableActorCriticPolicy)
    if not (is_maskable or kind in (None, "MlpPolicy")):
        raise CardclashError(
            f"policy must be a subclass of sb3-contrib's MaskableActorCriticPolicy, not {kind!r}"
        )


def _policy(setup: Setup, settings: Settings, own: OwnCode) -> tuple[Any, dict[str, Any]]:
    shape: dict[str, Any] = {"net_arch": list(settings.hidden)}
    if own.policy:  # A class of the user's may not take our arguments.
        return own.policy, dict(own.policy_kwargs or {})
    if settings.network == "mlp":
        shape["activation_fn"] = torch_form.ACTIVATIONS[settings.activation]
        return "MlpPolicy", shape | dict(own.policy_kwargs or OPTIMIZERS[settings.optimizer])
    assert setup.game.wiring
    wiring = setup.game.wiring(setup.layout.positions())
    widths = {"card_width": settings.card_width, "pair_width": settings.pair_width}
    return CardPolicy, shape | {"wiring": wiring} | widths | OPTIMIZERS[settings.optimizer]


def _values_times(factor: float, weights: Mapping[str, Any]) -> Mapping[str, Any]:
    """The critic learns payoffs over the largest stake, but is stored in the game's units."""
    heads = (f"{torch_form.PREFIX}value.", f"{torch_form.CRITIC[1]}.")
    return {key: each * factor if key.startswith(heads) else each for key, each in weights.items()}


def inference_actor(network: Network) -> Policy:
    def assess(observations: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        seen, masks = observations.numpy(), legal.numpy().view(np.int8)
        logits, values = network.logits_and_values(seen, masks)
        return torch.from_numpy(logits), torch.from_numpy(values)

    return assess


class Learner:
    """The policy, with MaskablePPO around it, and the value network if the run has one."""

    def __init__(
        self, setup: Setup, settings: Settings, seed: int, device: str, own: OwnCode | None = None
    ) -> None:
        self.setup, self.settings, own = setup, settings, own or OwnCode()
        network_device, self.games_device = _devices(device)
        policy, shape = _policy(setup, settings, own)
        self.model = LeanPPO(
            policy,
            setup,
            settings.num_envs,
            settings.cores,
            own.has_policy,
            learning_rate=settings.learning_rate,
            ent_coef=settings.entropy,
            n_steps=settings.rollout,
            batch_size=min(settings.batch_size, settings.rollout * settings.num_envs),
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            # Without the luck, advantages shrink as the policy grows sure. Were they scaled up
            # again, they would outweigh the entropy bonus, and it would stop trying other moves.
            normalize_advantage=not settings.lookahead,
            policy_kwargs=shape,
            seed=seed % 2**32,
            device=network_device,
        )
        #: The warm start's own, so that PPO's begins without its momentum.
        self.warm_optimizer = self._optimizer_of(self.model.policy)
        self.value_module: torch_form.ValueModule | None = None
        if settings.lookahead:
            self._add_value_network(self.model.device)

    def _optimizer_of(self, module: nn.Module) -> Optimizer:
        if self.settings.optimizer == "soap":
            return Soap(module.parameters())
        return torch.optim.Adam(module.parameters(), fused=True)

    def _add_value_network(self, device: torch.device) -> None:
        shape = value_wiring(self.setup), self.setup.layout.size, self.settings.value_hidden
        self.value_module = torch_form.ValueModule(*shape, self.settings.value_width).to(device)
        #: From observations to its logits, in a way that can be learned from.
        self.value_logits: Callable[[Tensor], Tensor] = self.value_module
        if device.type == "cpu":
            compiled = CompiledModule(self.value_module, self.settings.cores)
            self.value_logits = lambda observations: compiled(observations)[:, 0]
        self.value_optimizer = self._optimizer_of(self.value_module)

    def with_value_network(self) -> Self:
        """A twin with a new value network on the CPU, which this one's state knows nothing of."""
        twin = copy.copy(self)
        twin._add_value_network(torch.device("cpu"))
        return twin

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def actor(self, on_gpu: bool) -> Policy:
        """The policy as it is now, for playing games on the GPU or on the CPU."""
        if on_gpu:
            self.model.policy.set_training_mode(False)
            return self.model.assess
        return inference_actor(self._as_numpy(self.model.policy.state_dict()))

    def check_finite(self, saved_steps: int) -> None:
        if not torch.nn.utils.parameters_to_vector(self.model.policy.parameters()).isfinite().all():
            raise CardclashError(
                f"training diverged; the save at step {saved_steps:,} is intact, so --resume with "
                "a lower learning_rate"
            )

    def _as_numpy(self, weights: Mapping[str, Any]) -> Network:
        if not self.model.has_own_policy:
            return torch_form.to_numpy(weights, self.settings.activation)
        tensors = {name: each.cpu().numpy().copy() for name, each in weights.items()}
        sizes = [self.setup.layout.size, len(self.setup.action_names)]
        return self.playable(OwnNetwork(tensors, sizes))

    def _as_weights(self, network: Network) -> Mapping[str, Any]:
        if isinstance(network, OwnNetwork):
            return {name: torch.tensor(each) for name, each in network.tensors.items()}
        return torch_form.from_numpy(network, self.model.policy.state_dict())

    def playable(self, network: Network) -> Network:
        """A network from one of this run's files. The user's own gets its code back."""
        if not isinstance(network, OwnNetwork):
            return network
        policy = self.model.blank_policy()
        policy.load_state_dict(self._as_weights(network))
        policy.set_training_mode(False)
        return replace(network, policy=policy)

    def network(self) -> Network:
        """A NumPy copy of the policy as it is now, whose values are in the game's own units."""
        weights = self.model.policy.state_dict()
        return self._as_numpy(_values_times(self.setup.largest_stake, weights))

    def value_network(self) -> ValueNetwork | None:
        return self.value_module.to_numpy() if self.value_module else None

    def adopt(self, network: Network, value_network: ValueNetwork | None = None) -> None:
        """Take the weights of these networks, which its own may be wider than."""
        weights = _values_times(1 / self.setup.largest_stake, self._as_weights(network))
        self.model.policy.load_state_dict(weights)
        if value_network and self.value_module:
            self.value_module.adopt(value_network)

    def write_zip(self, path: Path, network: Network) -> None:
        """Save the model with this network in place of its present weights."""
        policy = self.model.policy
        present = copy.deepcopy(policy.state_dict())
        policy.load_state_dict(self._as_weights(network))
        with replacing(path) as temporary, temporary.open("wb") as file:
            self.model.save(file)
        policy.load_state_dict(present)

    def _parts(self, warm_start: bool) -> Iterator[tuple[str, nn.Module, str, Optimizer]]:
        """Each network and its optimiser, after their names in a state file."""
        policy = self.model.policy
        yield "policy", policy, "optimizer", self.warm_optimizer if warm_start else policy.optimizer
        if self.value_module:
            yield "value", self.value_module, "value_optimizer", self.value_optimizer

    def write_state(self, path: Path, warm_start: bool) -> None:
        """Save the weights, with the moments of PPO's optimiser or of the warm start's."""
        tensors: dict[str, Tensor] = {}
        for network_name, network, optimizer_name, optimizer in self._parts(warm_start):
            tensors |= network.state_dict(prefix=f"{network_name}.")
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {
                    f"{optimizer_name}.{index}.{name}": each for name, each in moments.items()
                }
        tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
        write_file(path, save(tensors, {"format_version": str(STATE_FORMAT)}))

    def read_state(self, path: Path, steps: int, warm_start: bool) -> None:
        """Undo `write_state`, and count on from `steps`."""
        try:
            stored = defaultdict[str, dict[str, Tensor]](dict)
            for key, tensor in load_file(path).items():
                part, name = key.split(".", 1)
                stored[part][name] = tensor
            for network_name, network, optimizer_name, optimizer in self._parts(warm_start):
                network.load_state_dict(stored[network_name])
                _load_moments(optimizer, stored[optimizer_name])
        except (SafetensorError, RuntimeError, ValueError, IndexError) as error:
            raise CardclashError(f"{path} is damaged, so the run cannot be resumed") from error
        self.model.num_timesteps = steps


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: each.shape for name, each in tensors.items()}


def _load_moments(optimizer: Optimizer, stored: Mapping[str, Tensor]) -> None:
    saved = optimizer.state_dict()
    for key, tensor in stored.items():
        index, moment = key.split(".")
        saved["state"].setdefault(int(index), {})[moment] = tensor
    for number, moments in saved["state"].items():
        # Fused Adam would write past the end of moments of another shape.
        weight = optimizer.param_groups[0]["params"][number]
        if isinstance(optimizer, Soap):
            blank = blank_state(weight)
        elif optimizer.defaults.get("fused"):
            blank = {"step": torch.zeros(()), "exp_avg": weight, "exp_avg_sq": weight}
        else:
            continue
        if _shapes(moments) != _shapes(blank):
            raise ValueError("the moments do not fit the weights")
    optimizer.load_state_dict(saved)
