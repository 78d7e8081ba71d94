"""Rollouts, and the buffer in which decisions wait until it is known what they led to."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...envs.cuda.device import on_host
from ...envs.engine.games import available_memory
from ...envs.errors import CardclashError, whole_number
from ...envs.storage import check_format, replacing

DATASET_FORMAT = 1
LONGEST_SEQUENCE = 10_000
#: In place of the number of a decision, and of an opponent.
NOTHING = -1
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
    moves are no decisions. The arrays are NumPy's or torch's, as the collector was asked. A
    column that was not collected is None.

    Attributes:
        game: The game's id.
        options: Its options.
        observations: What the seat saw.
        masks: Its legal actions, as booleans.
        states: Every seat's observation end to end, the decider's first and then in turn order. It
            is for a critic alone, and has no columns unless `full_state` was asked for.
        history: The last events that it saw, if the collector keeps a `history`.
        history_length: How many rows of that are filled.
        policy_states: The state that the policy had before it decided, if it has one.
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
        labels: A teacher's advice, which only the trainer's warm start collects.

    Example:
        >>> cardclash.Collector("combat", 8, seed=0).collect_games("heuristic", 10).save("ten.npz")
        >>> len(set(cardclash.Rollout.load("ten.npz").games))
        10
    """

    game: str
    options: dict[str, Any]
    observations: Any = None
    masks: Any = None
    states: Any = None
    actions: Any = None
    log_chances: Any = None
    rewards: Any = None
    next_observations: Any = None
    next_masks: Any = None
    terminated: Any = None
    truncated: Any = None
    values: Any = None
    advantages: Any = None
    returns: Any = None
    seats: Any = None
    games: Any = None
    seeds: Any = None
    labels: Any = None
    history: Any = None
    history_length: Any = None
    policy_states: Any = None

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> Self:
        """Some of the decisions, such as a minibatch."""
        return replace(self, **{name: each[rows] for name, each in columns_of(self).items()})

    def __repr__(self) -> str:
        return f"Rollout({self.game}, {len(self):,} decisions)"

    def sequences(self, length: int) -> "PaddedRollout":
        """Cut each seat's decisions in each game into sequences, for truncated backpropagation.

        Args:
            length: The most decisions in one. A shorter one repeats its last, as padding.

        Returns:
            Every decision once, in arrays by sequence and time.
        """
        length = whole_number("length", length, 1, LONGEST_SEQUENCE)
        games, seats = (on_host(each) for each in (self.games, self.seats))
        order = np.lexsort((seats, games))  # It is stable, so a seat's decisions stay in order.
        begins = np.diff(games[order], prepend=-1) | np.diff(seats[order], prepend=-1) != 0
        places = np.arange(len(self))
        firsts = np.flatnonzero((places - np.maximum.accumulate(places * begins)) % length == 0)
        needed = len(firsts) * length * sum(each[:1].nbytes for each in columns_of(self).values())
        if needed > available_memory():
            raise CardclashError(
                f"padded to {length:,}, these sequences need {needed / 2**30:,.1f} GiB, which is "
                "more than is free: ask for a shorter length"
            )
        sizes, times = np.diff(firsts, append=len(self))[:, None], np.arange(length)
        padded, valid = self[order[firsts[:, None] + np.minimum(times, sizes - 1)]], times < sizes
        if hasattr(self.masks, "new_tensor"):
            valid = self.masks.new_tensor(valid)
        return PaddedRollout(padded, valid)

    def save(self, path: str | Path) -> None:
        """Write it as a dataset, which `numpy.load` reads too.

        Args:
            path: The `.npz` file. Missing folders are made.
        """
        columns = {name: getattr(self, name) for name in DATASET_COLUMNS}
        if lacking := [name for name, each in columns.items() if each is None]:
            raise CardclashError(f"this rollout has no {lacking[0]}, so it is no whole dataset")
        columns |= {name: each for name, each in columns_of(self).items() if name in MEMORY_COLUMNS}
        arrays = {name: on_host(each) for name, each in columns.items()}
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
                names = [*DATASET_COLUMNS, *(name for name in MEMORY_COLUMNS if name in stored)]
                columns = {name: stored[name] for name in names}
                if len({len(each) for each in columns.values()}) > 1:
                    raise ValueError("its columns differ in length")
                return cls(*about, **columns)
        except CardclashError:
            raise
        except OSError as error:
            raise CardclashError(f"cannot read {path}: {error.strerror or error}") from error
        except DAMAGE as error:
            raise CardclashError(f"{path} is damaged, or is no dataset of Cardclash's") from error


COLUMNS = [each.name for each in fields(Rollout)][2:]
#: A dataset has these only if its rollout had.
MEMORY_COLUMNS = ("history", "history_length", "policy_states")
DATASET_COLUMNS = [name for name in COLUMNS if name not in ("labels", *MEMORY_COLUMNS)]


@dataclass(frozen=True, repr=False)
class PaddedRollout:
    """Sequences of one seat's decisions in one game. `Rollout.sequences` returns this.

    Its length is the number of sequences, and indexing it picks some, such as a minibatch.

    Attributes:
        steps: A rollout whose arrays are by sequence and time.
        valid: By sequence and time: False for padding.

    Example:
        >>> rollout = cardclash.Collector("combat", 8, seed=0).collect("heuristic", 100)
        >>> sequences = rollout.sequences(4)
        >>> sequences.steps.actions.shape[1], int(sequences.valid.sum())
        (4, 100)
    """

    steps: Rollout
    valid: Any

    def __len__(self) -> int:
        return len(self.valid)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, steps=self.steps[rows], valid=self.valid[rows])

    def __repr__(self) -> str:
        return f"PaddedRollout({self.steps.game}, {len(self):,} sequences)"

    @property
    def first_states(self) -> Any:
        """By sequence: the state that the policy began it with, or None if it has none."""
        return self.at(0).policy_states

    def at(self, time: int) -> Rollout:
        """Take one step of every sequence.

        Args:
            time: Its place in them, from 0.

        Returns:
            A rollout with a row for each sequence.
        """
        return self.steps[:, time]

    def decisions(self) -> Rollout:
        """Take the padding away.

        Returns:
            A rollout in the order that indexing by `valid` gives.
        """
        return self.steps[self.valid]


def columns_of(rollout: Rollout) -> dict[str, Any]:
    return {name: each for name in COLUMNS if (each := getattr(rollout, name)) is not None}


class RolloutBuffer:
    """The decisions that a collector has not handed out yet, oldest first, in torch."""

    #: What a decision has until it is closed. `following` is the same seat's next decision, and
    #: `final_values` is what was left of a game that was cut short.
    OPEN = (
        ("open", True),
        ("following", NOTHING),
        ("rewards", 0.0),
        ("truncated", False),
        ("final_values", 0.0),
    )

    def __init__(self, device: Any) -> None:
        import torch  # Reading a dataset does not need it.

        self._count = self.closed_count = 0
        self._held = {name: torch.tensor([value], device=device) for name, value in self.OPEN}

    def __getitem__(self, name: str) -> Any:
        return self._held[name][: self._count]

    def columns(self) -> dict[str, Any]:
        return {name: self[name] for name in self._held}

    def reserve(self, capacity: int) -> None:
        for column in self._held.values():
            column.resize_(max(capacity, len(column)), *column.shape[1:])

    def add(self, columns: Mapping[str, Any]) -> int:
        """Note open decisions, and return the first one's number."""
        new = slice(self._count, self._count + len(columns["actions"]))
        if new.stop > len(self._held["open"]):
            self.reserve(2 * new.stop)
        for name, column in columns.items():
            if name not in self._held:
                self._held[name] = column.new_empty(len(self._held["open"]), *column.shape[1:])
        for name, column in (*columns.items(), *self.OPEN):
            self._held[name][new] = column
        self._count = new.stop
        return int(new.start)

    def close(self, numbers: Any, **outcomes: Any) -> None:
        """Note what these decisions led to."""
        for name, outcome in (*outcomes.items(), ("open", False)):
            self._held[name][numbers] = outcome
        self.closed_count += len(numbers)

    def closed(self) -> Any:
        return (~self["open"]).nonzero()[:, 0]

    def transitions(self) -> dict[str, Any]:
        """By decision: what its seat saw next, or whether its game was over."""
        following, goes_on = self["following"], self["following"] != NOTHING
        return {
            "next_observations": self["observations"][following] * goes_on[:, None],
            "next_masks": self["masks"][following] * goes_on[:, None],
            "terminated": ~goes_on & ~self["truncated"],
        }

    def estimate(self, rewards: Any, gamma: float, gae_lambda: float) -> dict[str, Any]:
        """GAE. An open decision's advantage is 0, so those before it end with its value."""
        values, following = self["values"], self["following"]
        goes_on = following != NOTHING
        later = values[following].where(goes_on, self["final_values"])
        sums = (rewards + gamma * later - values).masked_fill(self["open"], 0)
        weights = gamma * gae_lambda * goes_on
        # Each pass doubles how many of the seat's later errors are in a sum.
        while weights.any():
            sums = sums + weights * sums[following]
            weights, following = weights * weights[following], following[following]
        return {"advantages": sums, "returns": sums + values}

    def drop(self, numbers: Any, links: Any) -> Any:
        """Forget these closed decisions. Returns `links`, which name others, renumbered."""
        stays = self["open"].new_ones(self._count).index_fill_(0, numbers, False)
        kept, new_numbers = stays.nonzero()[:, 0], stays.cumsum(0) - 1

        def renumbered(old: Any) -> Any:
            return new_numbers[old].masked_fill(old == NOTHING, NOTHING)

        for column in self._held.values():
            column[: len(kept)] = column.index_select(0, kept)
        self._count, self.closed_count = len(kept), self.closed_count - len(numbers)
        self["following"].copy_(renumbered(self["following"]))
        return renumbered(links)
