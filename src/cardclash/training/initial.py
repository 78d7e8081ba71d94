"""The network that `--init` starts a run from."""

from typing import Any

from ..agents.checkpoint import Checkpoint, Network, sha256_of
from ..agents.loading import network_file, read_networks
from ..agents.networks import ValueNetwork
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError


def initial_networks(
    spec: str, setup: Setup
) -> tuple[Network, ValueNetwork | None, dict[str, Any]]:
    """The networks, and what the new run records about where they came from."""
    path = network_file(spec, setup)
    if path is None:
        raise CardclashError(
            f"--init takes a shipped level, a checkpoint, a run folder or a zip; {spec!r} is none"
        )
    networks = read_networks(path, setup)
    training = None if path.suffix.lower() == ".zip" else Checkpoint.read(path).training
    return *networks, {"spec": spec, "sha256": sha256_of(path), "training": training}
