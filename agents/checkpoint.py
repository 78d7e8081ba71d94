"""The checkpoint format: one `.safetensors` file, which plays with NumPy alone."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..envs.errors import CardclashError
from ..envs.storage import check_format, write_file
from .networks import MLP, CardNetwork
from .networks import Network as Network
from .networks.mlp.numpy_form import Layers

CHECKPOINT_FORMAT = 1
METADATA_KEY = "cardclash"
POLICY_FILE = "policy.safetensors"


class _Shape(BaseModel):
    kind: str
    activation: str
    sizes: list[int]


class _Metadata(BaseModel):
    format_version: int
    game: str
    game_version: int
    options: dict[str, Any]
    network: _Shape
    training: dict[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    game: str
    game_version: int
    options: dict[str, Any]
    network: Network
    #: How it was made: command, seed, steps, settings and library versions.
    training: dict[str, Any] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        network = self.network
        metadata = _Metadata(
            format_version=CHECKPOINT_FORMAT,
            game=self.game,
            game_version=self.game_version,
            options=self.options,
            network=_Shape(kind=network.kind, activation=network.activation, sizes=network.sizes),
            training=self.training,
        )
        write_file(path, save(dict(network.tensors), {METADATA_KEY: metadata.model_dump_json()}))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "np") as file:
                metadata = _read_metadata(path, file.metadata() or {})
                network = _read_network(path, file, metadata.network)
        except (SafetensorError, OSError) as error:
            raise CardclashError(
                f"{path} is truncated, or is not a checkpoint ({error}); an agent's file is a "
                "Cardclash .safetensors checkpoint or a Stable-Baselines3 .zip"
            ) from error
        return cls(
            metadata.game, metadata.game_version, metadata.options, network, metadata.training
        )


def _read_network(path: Path, file: Any, shape: _Shape) -> Network:
    if shape.kind == CardNetwork.kind:
        return CardNetwork.checked({key: file.get_tensor(key) for key in file.offset_keys()}, path)
    if shape.kind != MLP.kind:
        raise CardclashError(f"{path} holds a {shape.kind!r} network: upgrade Cardclash")

    def layers(part: str, count: int) -> Layers:
        names = (f"{part}.{index}" for index in range(count))
        return [
            (file.get_tensor(f"{name}.weight"), file.get_tensor(f"{name}.bias")) for name in names
        ]

    critic = layers("critic", sum(key.startswith("critic.") for key in file.offset_keys()) // 2)
    return MLP.checked(layers("layers", len(shape.sizes) - 1), shape.activation, path, critic)


def _read_metadata(path: Path, header: dict[str, str]) -> _Metadata:
    if METADATA_KEY not in header:
        raise CardclashError(
            f"{path} is a safetensors file but no Cardclash checkpoint; "
            f"use the {POLICY_FILE} that `cardclash train` writes"
        )
    try:
        fields = dict(json.loads(header[METADATA_KEY]))
        check_format(path, fields.get("format_version"), CHECKPOINT_FORMAT)
        metadata = _Metadata.model_validate(fields)
    except (json.JSONDecodeError, TypeError, ValidationError) as error:
        raise CardclashError(f"{path} is damaged: its metadata cannot be read") from error
    return metadata


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
