"""Games whose results are torch tensors, so that one collector serves the CPU and the GPU."""

from typing import cast

import torch
from torch import Tensor

from ...envs.cuda.device import open_device
from ...envs.engine.games import Games
from ...envs.engine.history import History
from ...envs.engine.information_state import TrackedGames
from ...envs.engine.setup import Setup


class HostGames:
    """Games that never restart by themselves. `envs.cuda.games.CudaGames` is the GPU's twin.

    The tensors are the `Games`' own arrays, and `losers` has the seats that have lost, as bits.
    """

    def __init__(self, games: Games) -> None:
        self._games, self.setup, self.device = games, games.setup, torch.device("cpu")
        self.player, self.rewards = torch.from_numpy(games.player), torch.from_numpy(games.rewards)
        self.out, self.truncated = torch.from_numpy(games.out), torch.from_numpy(games.truncated)
        self.losers = torch.from_numpy(games.states["losers"])

    def start(self, rows: Tensor, seeds: Tensor, automatic: Tensor) -> None:
        """Begin new games. `automatic` has the seats whose forced moves are folded, as bits."""
        self._games.start(rows.numpy(), seeds.numpy())
        self._games.automatic[rows.numpy()] = automatic.numpy()

    def play(self, actions: Tensor) -> None:
        """Make a legal move in every game, and then any forced moves of its automatic seats."""
        self._games.advance(self._games.rows, actions.numpy())
        self._games.settle(self._games.rows)

    def observe(self, rows: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        """New tensors with these seats' observations, and their masks as booleans."""
        observations, masks = self._games.observe(rows.numpy(), seats.numpy())
        return torch.from_numpy(observations), torch.from_numpy(masks.view(bool))

    def recall(self, rows: Tensor, seats: Tensor, size: int) -> History:
        """New tensors with the last events that these seats saw."""
        return History(
            *map(torch.from_numpy, self._games.recall(rows.numpy(), seats.numpy(), size))
        )

    def on_host(self, with_history: bool = False) -> Games:
        """The games in the CPU's memory, to be read only."""
        return self._games


def tensor_games(
    setup: Setup, count: int, device: str, needs_history: bool, history: int
) -> HostGames:
    """Games that keep information states stay on the CPU."""
    gpu = None if device == "cpu" else open_device(device)
    if gpu and not needs_history:
        from ...envs.cuda.games import CudaGames

        return cast(HostGames, CudaGames(setup, count, gpu, history))
    return HostGames((TrackedGames if needs_history else Games)(setup, count, history=history))
