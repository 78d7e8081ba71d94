"""Reading the policy out of a Stable-Baselines3 zip, without running its pickles."""

import io
import json
import pickle
import re
import zipfile
from pathlib import Path

from ..envs.errors import CardclashError, require_extra
from .networks import MLP, CardNetwork, Network

ACTOR_CRITIC_MODULES = ("stable_baselines3.common.policies", "sb3_contrib.common.maskable.policies")
CARD_POLICY_MODULES = ("cardclash.training.card_policy", "cardclash.training.sb3_overrides")
SUPPORTED = "only the MlpPolicy of PPO, A2C and MaskablePPO can play"


def read_sb3_zip(path: Path) -> Network:
    require_extra("train", "a Stable-Baselines3 zip", "torch")
    import torch

    from .networks.cards import torch_form as cards
    from .networks.mlp import torch_form as mlp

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
    if policy_module in CARD_POLICY_MODULES:
        return CardNetwork.checked(cards.to_numpy(weights).tensors, path)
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
    actor, critic = mlp.layers(weights, mlp.ACTOR), mlp.layers(weights, mlp.CRITIC)
    return MLP.checked(actor, activation, path, critic)
