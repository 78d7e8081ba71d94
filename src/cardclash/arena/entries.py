"""The agents in a tournament, each with a name of its own."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..agents import Agent, load_agent
from ..agents.checkpoint import POLICY_FILE, sha256_of
from ..agents.loading import name_of
from ..agents.spec import AgentSpec
from ..envs.engine.setup import Setup
from ..envs.errors import note

MAX_AGENTS = 64

#: Parsed specs or agents, each after its name or None.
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
    pairs = agents.items() if isinstance(agents, Mapping) else [(None, each) for each in agents]
    return [
        (label, AgentSpec.parse(each) if isinstance(each, str | os.PathLike) else each)
        for label, each in pairs
    ]


def load_entries(agents: Iterable[Any] | Mapping[str, Any], setup: Setup) -> list[Entry]:
    """`agents` are specs or agents, or a mapping from names to those."""
    return load_labelled(_labelled(agents), setup)


def load_labelled(labelled: Labelled, setup: Setup) -> list[Entry]:
    entries: list[Entry] = []
    for label, given in labelled:
        agent, path, version = load_agent(given, setup), None, None
        spec = name_of(given)
        if isinstance(given, AgentSpec):
            spec, label = str(given), label or given.label
            path, version = given.weights(setup), given.version(setup)
        name = first_choice = str(label or spec)
        copies = 1
        while any(entry.name == name for entry in entries):
            copies += 1
            name = f"{first_choice} ({copies})"
        entries.append(Entry(name, spec, agent, sha256_of(path) if path else None, version))
    return entries


def with_folders_opened(agents: Any, setup: Setup | None = None) -> Labelled:
    """Each agent with its label, and in place of a run's pool or a folder of seeds, what it holds.

    Where that is more than a tournament takes, the largest folders give an even spread.
    """
    given = _labelled([agents] if isinstance(agents, str | os.PathLike) else agents)
    groups = [_inside(label, each, setup) or [(label, each)] for label, each in given]
    most = MAX_AGENTS
    while most > 2 and sum(min(len(group), most) for group in groups) > MAX_AGENTS:
        most -= 1
    opened: Labelled = []
    for (_, folder), group in zip(given, groups, strict=True):
        places = np.linspace(0, len(group) - 1, min(len(group), most)).round().astype(int)
        opened += [group[place] for place in places]
        if len(group) > most:
            note(
                f"{folder.name} holds {len(group):,} agents, and a tournament takes {MAX_AGENTS}: "
                f"{most} of them play, evenly spread from the first to the last"
            )
    return opened


def _inside(label: str | None, spec: Any, setup: Setup | None) -> Labelled:
    if not isinstance(spec, AgentSpec) or (setup and spec.is_built_in(setup)):
        return []
    folder, label = spec.path, label or spec.label
    if not (folder and folder.is_dir()) or (folder / POLICY_FILE).exists():
        return []
    names = {run: f"{label or spec.name.rstrip('/')}/{run.name}" for run in seed_folders(folder)}
    if not names:
        saves = {int(p.stem): p for p in folder.glob("*.safetensors") if p.stem.isdecimal()}
        run = label or folder.resolve().parent.name
        names = {saves[steps]: f"{run} at {steps:,}" for steps in sorted(saves)}
    return [
        (None, replace(spec, name=str(path), label=name + spec.suffix))
        for path, name in names.items()
    ]


def seed_folders(folder: Path) -> list[Path]:
    """The runs that `--seeds` made in a folder, by seed."""
    runs = [path.parent for path in folder.glob(f"seed-*/{POLICY_FILE}")]
    seeds = {run: run.name.removeprefix("seed-") for run in runs}
    return sorted((run for run in runs if seeds[run].isdecimal()), key=lambda run: int(seeds[run]))
