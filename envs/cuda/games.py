"""Games on the GPU for training, which folds forced moves away and restarts games itself."""

import torch
from torch import Tensor

from ..engine.games import Games
from ..engine.history import History, require_events
from ..engine.setup import Setup
from .batch import CudaBatch
from .kernels import KEEP_GAME


class CudaGames(CudaBatch):
    """The batch with the interface of training's `HostGames`. Only `on_host` copies to the CPU."""

    def __init__(self, setup: Setup, count: int, device: torch.device, history: int = 0) -> None:
        super().__init__(setup, count, 0, False, device, history)
        turn = self._turn
        self.player, self.rewards = turn.player, turn.rewards
        self.out, self.truncated = turn.out, turn.truncated
        self.losers = self._byte("losers")
        self._automatic, self._seats = self._zeros(torch.int64, 2, count)
        with self._on_device():
            self._played = self._moves[0], self._array(self._automatic)
            self._asked = self._moves[0], self._array(self._seats)

    def start(self, rows: Tensor, seeds: Tensor, automatic: Tensor) -> None:
        self._numbers.fill_(KEEP_GAME)
        self._numbers[rows], self._automatic[rows] = seeds, automatic
        self._launch(self._kernels.start, self._hidden, self._results, self._moves[0])
        self.player.copy_(self._byte("player"))

    def play(self, actions: Tensor) -> None:
        self._numbers.copy_(actions)
        self._launch(self._kernels.play, self._hidden, self._now, self._results, *self._played)

    def observe(self, rows: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        turn, count = self._turn, len(rows)
        observations = turn.observation.new_empty(count, self.setup.layout.size)
        masks = turn.out.new_empty(count, len(self.setup.action_names))
        for first in range(0, count, self.num_envs):  # A launch has a thread for each game.
            size = min(self.num_envs, count - first)
            part = slice(first, first + size)
            self._numbers[:size], self._seats[:size] = rows[part], seats[part]
            self._launch(self._kernels.look, self._hidden, self._now, *self._asked, size)
            observations[part], masks[part] = turn.observation[:size], turn.action_mask[:size]
        return observations, masks

    def recall(self, rows: Tensor, seats: Tensor, size: int) -> History:
        return self._recalled(rows, seats, require_events(size, self._kept))

    def on_host(self, with_history: bool = False) -> Games:
        return self._host_games(with_history)
