"""Reading the policy out of a Stable-Baselines3 zip, without running its pickles."""

import io
import json
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

from ..envs.errors import CardclashError, require_extra
from .card_network import CardNetwork
from .checkpoint import Network
from .mlp import MLP, Layers

ACTOR_CRITIC_MODULES = ("stable_baselines3.common.policies", "sb3_contrib.common.maskable.policies")
CARD_POLICY_MODULE = "cardclash.training.card_policy"
#: What Stable-Baselines3 calls the hidden layers and the last one.
ACTOR, CRITIC = ("policy_net", "action_net"), ("value_net", "value_net")
SUPPORTED = "only the MlpPolicy of PPO, A2C and MaskablePPO can play"


def read_sb3_zip(path: Path) -> Network:
    require_extra("train", "a Stable-Baselines3 zip", "torch")
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
            stored = io.BytesIO(archive.read("policy.pth"))
        policy_module, settings = data["policy_class"]["__module__"], data["policy_kwargs"]
        weights = torch.load(stored, map_location="cpu", weights_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, RuntimeError, pickle.PickleError) as error:
        raise CardclashError(
            f"{path} is truncated, or is not a zip saved by Stable-Baselines3"
        ) from error
    if policy_module == CARD_POLICY_MODULE:
        return CardNetwork.checked(card_tensors(weights), path)
    if policy_module not in ACTOR_CRITIC_MODULES:
        raise CardclashError(f"{path} holds a policy from {policy_module}; {SUPPORTED}")
    # An extractor without weights leaves no trace among them, so look at the settings too.
    extractor = settings.get("features_extractor_class", "FlattenExtractor")
    if "FlattenExtractor" not in extractor or any("features_extractor" in key for key in weights):
        raise CardclashError(f"{path} has a features extractor of its own; {SUPPORTED}")
    if "log_std" in weights or "action_net.weight" not in weights:
        raise CardclashError(f"{path} was made for another game: its actions are not discrete")
    # Tanh and ReLU networks have the same keys. The class's name stands beside its pickle.
    activation = re.findall(r"\w+", settings.get("activation_fn", "Tanh"))[-1].lower()
    return MLP.checked(mlp_layers(weights, ACTOR), activation, path, mlp_layers(weights, CRITIC))


def card_tensors(weights: dict[str, Any]) -> dict[str, Any]:
    """A `CardPolicy`'s state dict, copied to NumPy."""
    return {key.removeprefix("cards."): each.cpu().numpy().copy() for key, each in weights.items()}


def mlp_layers(weights: dict[str, Any], part: tuple[str, str]) -> Layers:
    """The `ACTOR`'s or the `CRITIC`'s layers in a policy's state dict, copied to NumPy."""
    hidden = [key for key in weights if re.fullmatch(rf"mlp_extractor\.{part[0]}\.\d+\.bias", key)]
    names = [key.removesuffix(".bias") for key in hidden] + [part[1]]
    return [
        (
            weights[f"{name}.weight"].cpu().numpy().copy(),
            weights[f"{name}.bias"].cpu().numpy().copy(),
        )
        for name in names
    ]
