"""The network that `--init` starts a run from."""

from typing import Any

from ..agents.checkpoint import Checkpoint, Network, sha256_of
from ..agents.loading import network_file, read_any_network
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError


def initial_network(spec: str, setup: Setup) -> tuple[Network, dict[str, Any]]:
    """The network, and what the new run records about where it came from."""
    path = network_file(spec, setup)
    if path is None:
        raise CardclashError(
            f"--init takes a shipped level, a checkpoint, a run folder or a zip; {spec!r} is none"
        )
    network = read_any_network(path, setup)
    training = None if path.suffix.lower() == ".zip" else Checkpoint.read(path).training
    return network, {"spec": spec, "sha256": sha256_of(path), "training": training}
