"""The agents in a tournament, each with a name of its own."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..agents import Agent, load_agent
from ..agents.checkpoint import sha256_of
from ..agents.loading import network_file, split_label, version_of
from ..envs.engine.setup import Setup


@dataclass(frozen=True)
class Entry:
    name: str
    spec: str
    agent: Agent
    checkpoint_sha256: str | None
    #: For a shipped opponent, the version that the spec meant, such as `champion-v0`.
    version: str | None = None


def load_entries(agents: Iterable[Any] | Mapping[str, Any], setup: Setup) -> list[Entry]:
    """`agents` are specs or agents, or a mapping from names to those."""
    labelled = agents.items() if isinstance(agents, Mapping) else [(None, each) for each in agents]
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
