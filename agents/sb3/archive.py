"""Reading the policy out of a Stable-Baselines3 zip, without running its pickles.

Only the weights are read, so a zip is refused if its policy depends on anything else. The zip's
`data` is JSON, which has the names of the classes as text beside each pickle.
"""

import base64
import io
import json
import pickle
import pickletools
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, require_extra
from ..networks import Floats, Network

ACTOR_CRITIC_MODULES = ("stable_baselines3.common.policies", "sb3_contrib.common.maskable.policies")
CARD_POLICY_MODULES = ("cardclash.training.card_policy", "cardclash.training.sb3_overrides")
FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
TANH = "<class 'torch.nn.modules.activation.Tanh'>"
PLAIN_ACTIVATION = re.compile(
    r"(?:functools\.partial\()?<class 'torch\.nn\.modules\.activation\.(Tanh|ReLU)'>\)?"
)
PLAIN_LAYER = re.compile(r"mlp_extractor\.(policy|value)_net\.\d+\.(weight|bias)")
#: What reading a zip raises when it holds something other than it should.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, pickle.PickleError, EOFError, RuntimeError),
    *(LookupError, ValueError, TypeError, AttributeError),
)
ROUNDING = 1e-3


def is_sb3_zip(path: Path) -> bool:
    """Stable-Baselines3 adds no `.zip` to a name with a dot, such as `ppo_lr0.001`."""
    return path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)


def is_rescaled(inputs: Floats, setup: Setup) -> bool:
    """Whether these numbers cannot be the game's observations, laid out by rows or by columns."""
    low, high = setup.layout.low - ROUNDING, setup.layout.high + ROUNDING
    if inputs.size % len(low):
        return True
    layouts = (inputs.reshape(-1, len(low), order=order) for order in ("C", "F"))
    return not any(((low <= rows) & (rows <= high)).all() for rows in layouts)


def needs_its_library(path: Path | str, reason: str) -> CardclashError:
    """The refusal of a zip whose weights alone would play another policy."""
    return CardclashError(
        f"{path} {reason}, so its weights alone would play another policy. If you trust the file, "
        f"give it as sb3:{path}, which runs the code in it, or load it and call cardclash.from_sb3"
    )


def read_sb3_zip(path: Path) -> Network:
    """The network of a plain `MlpPolicy`, or of a `model.zip` that `cardclash train` wrote."""
    require_extra("train", "a Stable-Baselines3 zip", "torch")
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
            stored = io.BytesIO(archive.read("policy.pth"))
        weights = torch.load(stored, map_location="cpu", weights_only=True)
        if reason := _unplayable(data, weights):
            raise needs_its_library(path, reason)
        return replace(_network(data, weights, path), last_inputs=_last_inputs(data))
    except CardclashError:
        raise
    except DAMAGE as error:
        raise CardclashError(
            f"{path} is truncated, or is not a zip saved by Stable-Baselines3"
        ) from error


def _unplayable(data: dict[str, Any], weights: dict[str, Any]) -> str | None:
    """Why the weights are not the whole policy, if they are not."""
    module, settings = data["policy_class"]["__module__"], data["policy_kwargs"]
    if module not in ACTOR_CRITIC_MODULES + CARD_POLICY_MODULES:
        return f"holds a policy class from {module}, not the MlpPolicy of PPO, A2C or MaskablePPO"
    # An extractor without weights leaves no trace among them, so look at the settings too.
    extractor = settings.get("features_extractor_class", FLATTEN)
    if extractor != FLATTEN or any("features_extractor" in key for key in weights):
        return "has a features extractor of its own"
    if any(key.startswith("mlp_extractor.") and not PLAIN_LAYER.fullmatch(key) for key in weights):
        return "has layers that a plain MlpPolicy lacks"
    if not PLAIN_ACTIVATION.fullmatch(activation := settings.get("activation_fn", TANH)):
        return f"uses the activation {activation:.80}, not torch's own Tanh or ReLU"
    if _parts(data["observation_space"].get("spaces", "")) > 1:
        return "reads a dictionary of observations"
    actions = data["action_space"]
    if "MultiBinary" in actions[":type:"] or len(actions.get("nvec", "").split()) > 1:
        return "chooses several actions at a time"
    # With the last inputs, `check_fit` can tell whether it scaled them or only the rewards.
    if data.get("_last_original_obs") and not data.get("_last_obs"):
        return "was trained under VecNormalize, whose statistics are not in the zip"
    return None


def _parts(spaces: str) -> int:
    return len(re.findall(r"(?:Box|Discrete|Binary)\(", spaces))


def _network(data: dict[str, Any], weights: dict[str, Any], path: Path) -> Network:
    from ..networks.torch_form import to_numpy

    if "log_std" in weights:
        raise CardclashError(f"{path} was made for another game: its actions are not discrete")
    # Tanh and ReLU networks have the same keys, so only the settings tell them apart.
    (activation,) = PLAIN_ACTIVATION.findall(data["policy_kwargs"].get("activation_fn", TANH))
    return to_numpy(weights, activation.lower()).validated(path)


def _last_inputs(data: dict[str, Any]) -> Floats | None:
    """The numbers that the policy was last fed, picked out of their pickle without running it."""
    if not data.get("_last_obs"):
        return None
    stream = base64.b64decode(data["_last_obs"][":serialized:"])
    parts = [part for _, part, _ in pickletools.genops(stream)]
    buffers = [part for part in parts if isinstance(part, bytes | bytearray)]
    types = [part for part in parts if isinstance(part, str) and re.fullmatch(r"[fiub]\d", part)]
    return np.frombuffer(max(buffers, key=len), types[0]).astype(np.float32)
