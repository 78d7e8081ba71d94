"""Experience as users get it: rollouts, and the transitions that rewards are shaped from."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...envs.errors import CardclashError
from ...envs.storage import check_format, replacing

DATASET_FORMAT = 1
#: What NumPy and zipfile raise for a file that is not what it should be.
DAMAGE = (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Transitions:
    """Decisions with what they led to, as a function that shapes rewards is given them.

    Every array is NumPy's, and has a row for each decision.

    Attributes:
        before: What the seat saw as it decided: each field of the observation by name, in its own
            shape and in natural numbers.
        actions: What it chose.
        rewards: What the game paid it before its next decision, over the game's largest stake.
        after: What it saw at its next decision, or zeros if it had none.
        done: Whether it had none, because the game was over for it or was cut short.

    Example:
        >>> def dislike_hits(step):
        ...     taken = step.after["hits"][:, 0] - step.before["hits"][:, 0]
        ...     return step.rewards - 0.1 * taken * ~step.done
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> run = cardclash.train("combat", "shy", 64, settings=small, shape_rewards=dislike_hits)
    """

    before: Mapping[str, Any]
    actions: Any
    rewards: Any
    after: Mapping[str, Any]
    done: Any


@dataclass(frozen=True, repr=False)
class Rollout:
    """The decisions that a `Collector` gathered. Every array has a row for each.

    A seat's decisions are in the order made, but those of all games and seats are mixed. Forced
    moves are no decisions. The arrays are NumPy's or torch's, as the collector was asked.

    Attributes:
        game: The game's id.
        options: Its options.
        observations: What the seat saw.
        masks: Its legal actions, as booleans.
        states: Every seat's observation end to end, the decider's first and then in turn order. It
            is for a critic alone, and has no columns unless `full_state` was asked for.
        actions: The action that it took.
        log_chances: The log of that action's chance.
        rewards: What the seat was paid before its next decision, over the game's largest stake.
        next_observations: What it saw at its next decision, or zeros if it had none.
        next_masks: Its legal actions then.
        terminated: Whether it had none because the game was over for it.
        truncated: Whether it had none because `max_steps` cut the game short.
        values: The critic's value at the time, or 0 without a critic.
        advantages: The generalised advantage estimate, along that seat's decisions.
        returns: The value plus the advantage. In a game that goes on, the critic stands in for the
            rest. Without a critic, both are NaN there.
        seats: The seat that decided.
        games: Which game it was, counted from 0 in the order begun.
        seeds: The seed that dealt that game.

    Example:
        >>> cardclash.Collector("combat", 8, seed=0).collect_games("heuristic", 10).save("ten.npz")
        >>> len(set(cardclash.Rollout.load("ten.npz").games))
        10
    """

    game: str
    options: dict[str, Any]
    observations: Any
    masks: Any
    states: Any
    actions: Any
    log_chances: Any
    rewards: Any
    next_observations: Any
    next_masks: Any
    terminated: Any
    truncated: Any
    values: Any
    advantages: Any
    returns: Any
    seats: Any
    games: Any
    seeds: Any

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> Self:
        """Some of the decisions, such as a minibatch."""
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    def __repr__(self) -> str:
        return f"Rollout({self.game}, {len(self):,} decisions)"

    def save(self, path: str | Path) -> None:
        """Write it as a dataset, which `numpy.load` reads too.

        Args:
            path: The `.npz` file. Missing folders are made.
        """
        arrays = {name: getattr(self, name) for name in COLUMNS}
        arrays = {
            name: each.cpu() if hasattr(each, "cpu") else each for name, each in arrays.items()
        }
        about: dict[str, Any] = {
            "format_version": DATASET_FORMAT,
            "game": self.game,
            "options": json.dumps(self.options),
        }
        with replacing(Path(path).expanduser()) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, **about | arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a dataset.

        Args:
            path: A file that `save` wrote.

        Returns:
            The rollout, in NumPy.
        """
        try:
            with np.load(Path(path).expanduser()) as stored:
                check_format(path, stored["format_version"].item(), DATASET_FORMAT)
                about = stored["game"].item(), json.loads(stored["options"].item())
                return cls(*about, **{name: stored[name] for name in COLUMNS})
        except CardclashError:
            raise
        except OSError as error:
            raise CardclashError(f"cannot read {path}: {error.strerror or error}") from error
        except DAMAGE as error:
            raise CardclashError(f"{path} is damaged, or is no dataset of Cardclash's") from error


COLUMNS = [each.name for each in fields(Rollout)][2:]
