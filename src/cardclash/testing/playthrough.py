"""Golden playthroughs, which turn any change of behaviour into a readable diff."""

import difflib
import hashlib
import os
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..envs.registry import set_up
from ..envs.storage import write_file
from ..factories import AnyGame, make
from .support import require

RENDER_EVERY = 40
UPDATE_VARIABLE = "CARDCLASH_UPDATE_GOLDEN"


def playthrough(game: AnyGame, seed: int = 0, **options: Any) -> str:
    """Write down one game of random moves, so that any change of behaviour shows as a diff.

    Args:
        game: An id, a `Game`, or an env's `setup`.
        seed: Decides the game and the moves.
        **options: The game's options.

    Returns:
        Each decision with a hash of its observation, and each event, as lines of text.

    Example:
        >>> from cardclash.testing import playthrough
        >>> playthrough("combat").splitlines()[0]
        'combat-v0, seed 0'
    """
    env = make(set_up(game, **options), render_mode="ansi", render_seat="all")
    env.reset(seed=seed)
    # Raw bits, because NumPy may change how its distributions use them.
    bits = np.random.PCG64(seed)
    fields = (f"{name}[{part.start}:{part.stop}]" for name, part in env.observation_fields.items())
    lines = [
        f"{env.setup.game.id}, seed {seed}",
        f"actions: {' '.join(env.action_names)}",
        f"observation: {' '.join(fields)}",
        *env.narrate("all"),
    ]
    told = len(env.events("all"))
    for step, agent in enumerate(env.agent_iter()):
        _, reward, terminated, truncated, _ = env.last(observe=False)
        if terminated or truncated:
            lines.append(f"{agent} leaves with {reward:+.3f}")
            env.step(None)
            continue
        if step % RENDER_EVERY == 0:
            lines += [f"| {line}".rstrip() for line in str(env.render()).splitlines()]
        view = env.view()
        legal = view.legal_actions
        action = legal[bits.random_raw() % len(legal)]
        digest = hashlib.sha256((view.observation.round(4) + 0).tobytes()).hexdigest()[:8]
        lines.append(f"{agent} [{digest}] {action} of {' '.join(legal)}")
        env.step(action)
        narrated = env.narrate("all")
        lines += [f"  {line}" for line in narrated[told:]]
        told = len(narrated)
    return "\n".join(lines) + "\n"


def check_playthrough(game: AnyGame, golden: str | Path, **options: Any) -> None:
    """Raise `ConformanceError` with a diff if a game no longer plays as it was written down.

    Args:
        game: An id, a `Game`, or an env's `setup`.
        golden: The file. It is written anew if `CARDCLASH_UPDATE_GOLDEN` is set.
        **options: The game's options.

    Example:
        >>> from pathlib import Path
        >>> from cardclash.testing import check_playthrough, playthrough
        >>> _ = Path("combat.txt").write_text(playthrough("combat"), encoding="utf-8")
        >>> check_playthrough("combat", "combat.txt")
    """
    path, played = Path(golden), playthrough(game, **options)
    if os.environ.get(UPDATE_VARIABLE):
        write_file(path, played)
    require(path.is_file(), f"there is no {path}: set {UPDATE_VARIABLE}=1 to write it")
    recorded = path.read_text(encoding="utf-8").splitlines()
    diff = difflib.unified_diff(recorded, played.splitlines(), str(path), "now", lineterm="")
    shown = "\n".join(islice(diff, 30))
    require(not shown, f"the game changed; if on purpose, set {UPDATE_VARIABLE}=1\n{shown}")
