"""`cardclash.Collector`: the trainer's own collector, for users' algorithms."""

from collections.abc import Callable
from numbers import Real
from typing import Any

from ...envs.contract import Game
from ...envs.engine.games import check_memory
from ...envs.engine.seeds import checked_seed, derived_seed
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, require_extra, true_or_false, unknown, whole_number
from ...envs.registry import set_up
from .buffer import Rollout, Transitions

ARRAYS = ("numpy", "torch")
MOST_DECISIONS = 10**8


class Collector:
    """Plays many games, and gives each seat's decisions with their returns and advantages.

    In a game of turns, a reward belongs to a decision that was made some moves ago, and the next
    observation is usually an opponent's. The collector follows each seat through its own decisions,
    so that your algorithm can treat them as one player's. It needs the `train` extra.

    A *policy* is a function from observations and masks to logits by action, or to a pair of those
    and values. The collector applies the masks and draws the moves. An agent without memory, or its
    spec, is a policy too.

    Args:
        game: A game's id, a `Game`, or an env's `setup`.
        num_envs: The number of games that are played at once.
        opponent: Who plays the other seats, as for `make_single`. Without one the policy plays them
            all. In a `League` it plays them all in the latest snapshot's share of the games.
        seed: Decides the deals and the moves.
        gamma: The discount from one decision of a seat to its next.
        gae_lambda: Bias against variance in the advantages. At 1, the returns of finished games are
            plain sums of rewards. It needs a critic to be less.
        full_state: Whether the critic is given, and the rollout keeps, every seat's observation.
        shape_rewards: A function from `Transitions` to the rewards to use in place of theirs.
        arrays: `"numpy"` or `"torch"`: what the policy is given and the rollout holds.
        device: `"cpu"`, or `"cuda"` to play on a GPU, with the `cuda` extra.
        **options: The game's options.

    Attributes:
        setup: The game with its options.
        observation_size: The numbers in an observation.
        state_size: The numbers that the critic is given.
        action_count: The number of action ids.

    Example:
        >>> import numpy as np
        >>> collector = cardclash.Collector("combat", 64, seed=0, gae_lambda=0.9)
        >>> def policy(observations, masks):
        ...     return np.zeros(masks.shape), np.zeros(len(masks))
        >>> collector.collect(policy, 500).advantages.shape
        (500,)
    """

    def __init__(
        self,
        game: str | Game | Setup,
        num_envs: int = 1024,
        opponent: Any = None,
        seed: int | None = None,
        *,
        gamma: float = 1.0,
        gae_lambda: float = 1.0,
        full_state: bool = False,
        shape_rewards: Callable[[Transitions], Any] | None = None,
        arrays: str = "numpy",
        device: str = "cpu",
        **options: Any,
    ) -> None:
        self.setup = setup = set_up(game, **options)
        for name, value in (("gamma", gamma), ("gae_lambda", gae_lambda)):
            if not (isinstance(value, Real) and 0 <= value <= 1):
                raise CardclashError(f"{name} must be from 0 to 1, not {value!r}")
        if arrays not in ARRAYS:
            raise unknown("kind of arrays", arrays, ARRAYS)
        full_state, self._count = (
            true_or_false("full_state", full_state),
            check_memory(setup, num_envs),
        )
        self.observation_size, self.action_count = setup.layout.size, len(setup.action_names)
        self.state_size = self.observation_size * (setup.players if full_state else 1)
        require_extra("train", "the collector", "torch")
        from .gathering import Gathering, Wishes

        self._wishes = Wishes(gamma, gae_lambda, full_state, shape_rewards, arrays, str(device))
        self._opponent, self._seed, self._datasets = opponent, checked_seed(seed), 0
        self._endless = Gathering(setup, self._count, opponent, self._seed, self._wishes)

    def collect(self, policy: Any, decisions: int, critic: Any = None) -> Rollout:
        """Play on until it is known what this many decisions led to.

        The games go on in the next call, and every decision is given out once.

        Args:
            policy: Plays the learner's seats.
            decisions: The length of the rollout.
            critic: A function from observations, or with `full_state` from states, to values. It
                is not needed if the policy gives them.

        Returns:
            The rollout.
        """
        count = whole_number("decisions", decisions, 1, MOST_DECISIONS)
        return self._endless.some_decisions(policy, critic, count)

    def collect_games(self, policy: Any, games: int, critic: Any = None) -> Rollout:
        """Play this many new games to their ends, as for a dataset.

        Args:
            policy: Plays the learner's seats.
            games: How many games.
            critic: As for `collect`.

        Returns:
            All the learner's decisions in them.
        """
        from .gathering import Gathering

        games = whole_number("games", games, 1, MOST_DECISIONS)
        self._datasets += 1
        seed, count = derived_seed(self._seed, self._datasets), min(self._count, games)
        gathering = Gathering(self.setup, count, self._opponent, seed, self._wishes)
        return gathering.whole_games(policy, critic, games)
