"""The agents in a tournament, each with a name of its own."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..agents import Agent, load_agent
from ..agents.checkpoint import POLICY_FILE, sha256_of
from ..agents.loading import network_file, split_label, version_of
from ..agents.shipped import MANNER
from ..envs.engine.setup import Setup

#: Specs or agents, each after its name or None.
Labelled = list[tuple[str | None, Any]]


@dataclass(frozen=True)
class Entry:
    name: str
    spec: str
    agent: Agent
    checkpoint_sha256: str | None
    #: For a shipped opponent, the version that the spec meant, such as `champion-v0`.
    version: str | None = None


def _labelled(agents: Iterable[Any] | Mapping[str, Any]) -> Labelled:
    return (
        list(agents.items()) if isinstance(agents, Mapping) else [(None, each) for each in agents]
    )


def load_entries(agents: Iterable[Any] | Mapping[str, Any], setup: Setup) -> list[Entry]:
    """`agents` are specs or agents, or a mapping from names to those."""
    return load_labelled(_labelled(agents), setup)


def load_labelled(labelled: Labelled, setup: Setup) -> list[Entry]:
    entries: list[Entry] = []
    for label, given in labelled:
        agent, path, version = load_agent(given, setup), None, None
        if isinstance(given, str | os.PathLike):
            own_label, spec = split_label(os.fspath(given))
            label, path = label or own_label, network_file(spec, setup)
            version = version_of(spec, setup)
        else:
            spec = getattr(given, "__name__", type(given).__name__)
        name = first_choice = str(label or spec)
        copies = 1
        while any(entry.name == name for entry in entries):
            copies += 1
            name = f"{first_choice} ({copies})"
        entries.append(Entry(name, spec, agent, sha256_of(path) if path else None, version))
    return entries


def with_folders_opened(agents: Any) -> Labelled:
    """Each agent with its label, and in place of a run's pool or a folder of seeds, all in it."""
    opened: Labelled = []
    for label, given in _labelled([agents] if isinstance(agents, str | os.PathLike) else agents):
        inside = _inside(os.fspath(given), label) if isinstance(given, str | os.PathLike) else []
        opened += inside or [(label, given)]
    return opened


def _inside(spec: str, label: str | None) -> Labelled:
    own_label, spec = split_label(spec)
    name, label = MANNER.sub("", spec), label or own_label
    folder, manner = Path(name).expanduser(), spec.removeprefix(name)
    if not name or not os.path.isdir(folder) or (folder / POLICY_FILE).exists():  # noqa: PTH112
        return []
    if seeds := seed_folders(folder):
        return [
            (f"{label or name.rstrip('/')}/{run.name}{manner}", f"{run}{manner}") for run in seeds
        ]
    saves = [path for path in sorted(folder.glob("*.safetensors")) if path.stem.isdecimal()]
    run = label or folder.resolve().parent.name
    return [(f"{run} at {int(path.stem):,}{manner}", f"{path}{manner}") for path in saves]


def seed_folders(folder: Path) -> list[Path]:
    """The runs that `--seeds` made in a folder, by seed."""
    runs = [path.parent for path in folder.glob(f"seed-*/{POLICY_FILE}")]
    return sorted(runs, key=lambda run: (len(run.name), run.name))
