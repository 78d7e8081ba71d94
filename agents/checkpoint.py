"""The checkpoint format: one `.safetensors` file, which plays with NumPy alone."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..envs.errors import CardclashError, printable
from ..envs.storage import check_format, write_file
from ..envs.validation import explain
from .networks import MLP, CardNetwork, Network, OwnNetwork, ValueNetwork
from .networks.inference import misfit

CHECKPOINT_FORMAT = 1
METADATA_KEY = "cardclash"
POLICY_FILE = "policy.safetensors"
#: Before the names of the value network's tensors, in a file that has one.
VALUE_PREFIX = "value_network."

Model = TypeVar("Model", bound=BaseModel)
#: Errors quote these, and must stay one line.
Name = Annotated[str, Field(pattern=r"^\P{Cc}*$", max_length=200)]


class _Shape(BaseModel):
    kind: Name
    activation: Name
    sizes: list[int]


class _Metadata(BaseModel):
    format_version: int
    game: Name
    game_version: int
    options: dict[str, Any]
    network: _Shape
    training: dict[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    """A network, with what it plays and how it was made.

    Attributes:
        game: The name of the game that it was trained on.
        game_version: That game's version, which is 0 for `combat-v0`.
        options: The game's options in training.
        network: The weights, in NumPy.
        training: How it was made: command, seed, steps, settings and library versions.
        value_network: What lookahead judges positions by, if the run trained one.
    """

    game: str
    game_version: int
    options: dict[str, Any]
    network: Network
    training: dict[str, Any] = field(default_factory=dict)
    value_network: ValueNetwork | None = None

    def write(self, path: Path) -> None:
        """Save it at `path`. A crash leaves the old file or the new one."""
        network = self.network
        metadata = _Metadata(
            format_version=CHECKPOINT_FORMAT,
            game=self.game,
            game_version=self.game_version,
            options=self.options,
            network=_Shape(kind=network.kind, activation=network.activation, sizes=network.sizes),
            training=self.training,
        )
        tensors = dict(network.tensors)
        if self.value_network:
            tensors |= {
                VALUE_PREFIX + key: each for key, each in self.value_network.tensors.items()
            }
        write_file(path, save(tensors, {METADATA_KEY: metadata.model_dump_json()}))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        """Load the file at `path`, or raise a `CardclashError` that says what is wrong."""
        try:
            with safe_open(path, "np") as file:
                metadata = _read_metadata(path, file.metadata() or {})
                tensors = {key: file.get_tensor(key) for key in file.offset_keys()}
        # The last two are for tensors of a type that NumPy lacks.
        except (SafetensorError, OSError, TypeError, AttributeError) as error:
            raise CardclashError(
                f"{path} is truncated, or is not a checkpoint ({error}); an agent's file is a "
                "Cardclash .safetensors checkpoint or a Stable-Baselines3 .zip"
            ) from error
        valuing = {
            key.removeprefix(VALUE_PREFIX): tensors.pop(key)
            for key in list(tensors)
            if key.startswith(VALUE_PREFIX)
        }
        network = _network_of(tensors, metadata.network, path)
        value_network = ValueNetwork(valuing).validated(path) if valuing else None
        if network.sizes != metadata.network.sizes:
            raise CardclashError(f"{path} is damaged: its metadata does not describe its layers")
        if value_network and value_network.inputs != network.sizes[0]:
            raise misfit(path)
        made_for = metadata.game, metadata.game_version, metadata.options
        return cls(*made_for, network, metadata.training, value_network)


def _network_of(tensors: dict[str, Any], shape: _Shape, path: Path) -> Network:
    if shape.kind == CardNetwork.kind:
        return CardNetwork(tensors).validated(path)
    if shape.kind == OwnNetwork.kind:
        return OwnNetwork(tensors, shape.sizes)
    if shape.kind != MLP.kind:
        raise CardclashError(f"{path} holds a {shape.kind!r} network: upgrade Cardclash")

    def layers(part: str) -> list[tuple[Any, Any]]:
        count = sum(key.startswith(f"{part}.") and key.endswith(".weight") for key in tensors)
        names = [f"{part}.{index}" for index in range(count)]
        try:
            return [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
        except KeyError as error:
            raise CardclashError(f"{path} is damaged: it lacks the tensor {error}") from error

    critic = MLP(layers("critic"), shape.activation) if layers("critic") else None
    return MLP(layers("layers"), shape.activation, critic).validated(path)


def _read_metadata(path: Path, header: dict[str, str]) -> _Metadata:
    if METADATA_KEY not in header:
        raise CardclashError(
            f"{path} is a safetensors file but no Cardclash checkpoint; "
            f"use the {POLICY_FILE} that `cardclash train` writes"
        )
    return parse_record(_Metadata, header[METADATA_KEY], path, CHECKPOINT_FORMAT)


def parse_record(
    model: type[Model], text: str | bytes, path: Path, newest: int, loads: Any = json.loads
) -> Model:
    """Text with a `format_version` of at most `newest`, or one line on what is wrong with it."""
    try:
        fields = loads(text)
        check_format(path, fields.get("format_version"), newest)
        record = model.model_validate(fields)
        record.model_dump_json()  # It will be written again, which half a surrogate pair cannot be.
    except CardclashError:
        raise
    except ValidationError as error:
        cause = printable(str(explain(error.errors(), "its")))
        raise CardclashError(f"{path} is damaged: {cause}") from error
    except (ValueError, AttributeError, RuntimeError) as error:
        raise CardclashError(f"{path} is damaged: its text cannot be read") from error
    return record


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
