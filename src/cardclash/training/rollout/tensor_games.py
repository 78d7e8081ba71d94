"""Games whose results are torch tensors, so that one collector serves the CPU and the GPU."""

from typing import Protocol

import torch
from torch import Tensor

from ...envs.engine.games import Games
from ...envs.engine.information_state import TrackedGames
from ...envs.engine.setup import Setup


class TensorGames(Protocol):
    """Games that never restart by themselves. `envs.cuda.games.CudaGames` is the GPU's kind.

    Attributes:
        setup: The game with its options.
        device: Where the tensors are.
        player: By game: the seat that is to move.
        rewards: By game and seat: what the last `play` paid.
        out: By game and seat: whether the seat has left the game, as all have when it is over.
        truncated: By game: whether `max_steps` cut it short.
        losers: By game: the seats that have lost, as bits.
    """

    setup: Setup
    device: torch.device
    player: Tensor
    rewards: Tensor
    out: Tensor
    truncated: Tensor
    losers: Tensor

    def start(self, rows: Tensor, seeds: Tensor, automatic: Tensor) -> None:
        """Begin new games. `automatic` has the seats whose forced moves are folded, as bits."""

    def play(self, actions: Tensor) -> None:
        """Make a legal move in every game, and then any forced moves of its automatic seats."""

    def observe(self, rows: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        """New tensors with these seats' observations, and their masks as booleans."""

    def on_host(self) -> Games:
        """The games in the CPU's memory, to be read only."""


class HostGames:
    """`TensorGames` on the CPU. The tensors share their memory with the `Games`."""

    def __init__(self, games: Games) -> None:
        self._games, self.setup, self.device = games, games.setup, torch.device("cpu")
        self.player, self.rewards = torch.from_numpy(games.player), torch.from_numpy(games.rewards)
        self.out, self.truncated = torch.from_numpy(games.out), torch.from_numpy(games.truncated)
        self.losers = torch.from_numpy(games.states["losers"])

    def start(self, rows: Tensor, seeds: Tensor, automatic: Tensor) -> None:
        self._games.start(rows.numpy(), seeds.numpy())
        self._games.automatic[rows.numpy()] = automatic.numpy()

    def play(self, actions: Tensor) -> None:
        self._games.advance(self._games.rows, actions.numpy())
        self._games.settle(self._games.rows)

    def observe(self, rows: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        observations, masks = self._games.observe(rows.numpy(), seats.numpy())
        return torch.from_numpy(observations), torch.from_numpy(masks.view(bool))

    def on_host(self) -> Games:
        return self._games


def tensor_games(setup: Setup, count: int, gpu: torch.device | None, tracked: bool) -> TensorGames:
    """Games that keep their histories stay on the CPU."""
    if gpu and not tracked:
        from ...envs.cuda.games import CudaGames

        return CudaGames(setup, count, gpu)
    return HostGames((TrackedGames if tracked else Games)(setup, count))
