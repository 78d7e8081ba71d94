"""Games on the GPU for training, which folds forced moves away and restarts games itself."""

from typing import Any

import torch
from torch import Tensor

from ..engine.games import Games
from ..engine.setup import Setup
from .batch import CudaBatch
from .kernels import KEEP_GAME


class CudaGames(CudaBatch):
    """The batch as `training.tensor_games.TensorGames`. Only `on_host` copies games to the CPU."""

    def __init__(self, setup: Setup, count: int, device: torch.device) -> None:
        super().__init__(setup, count, 0, False, device)
        turn = self._turn
        self.player, self.rewards = turn.player, turn.rewards
        self.out, self.truncated = turn.out, turn.truncated
        self.losers = self._byte("losers")
        self._automatic = self._zeros(torch.int64, count)

    def _byte(self, field: str) -> Tensor:
        """By game, a field of the state that is one byte long."""
        fields: Any = self.setup.game.state.dtype.fields
        kind, offset = fields[field][:2]
        assert kind.itemsize == 1
        return self._states.view(self.num_envs, -1)[:, offset]

    def start(self, rows: Tensor, seeds: Tensor, automatic: Tensor) -> None:
        self._numbers.fill_(KEEP_GAME)
        self._numbers[rows], self._automatic[rows] = seeds, automatic
        self._launch(self._kernels.start, self._hidden, self._results, self._moves[0])
        self.player.copy_(self._byte("player"))

    def play(self, actions: Tensor) -> None:
        with self._on_device():
            moves = self._array(actions), self._array(self._automatic)
        self._launch(self._kernels.play, self._hidden, self._now, self._results, *moves)

    def observe(self, rows: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        setup, count = self.setup, len(rows)
        # Stored feature by feature, as the batch's own are.
        observations = self._zeros(torch.float32, setup.layout.size, count).T
        masks = self._zeros(torch.int8, len(setup.action_names), count).T
        for first in range(0, count, self.num_envs):  # A launch has a thread for each game.
            tensors = (rows, seats, observations, masks)
            with self._on_device():
                arrays = [self._array(each[first : first + self.num_envs]) for each in tensors]
            self._launch(self._kernels.look, self._hidden, *arrays)
        return observations.contiguous(), masks.bool().contiguous()

    def on_host(self) -> Games:
        return self._host_games()
