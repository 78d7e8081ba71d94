"""The GPU batch. It has the CPU batch's methods, with torch tensors in place of arrays."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch

from ..adapters.batch import BaseBatch, Turn
from ..contract import Log, Record
from ..engine.actions import as_actions, sampling_key
from ..engine.games import Games, Numbers
from ..engine.history import History
from ..engine.jit import stand_in
from ..engine.memory import check_room
from ..engine.setup import Setup
from .device import simulating
from .kernels import KEEP_GAME, cuda, cuda_kernels

THREADS_PER_BLOCK = 128


class CudaBatch(BaseBatch):
    """Steps run on torch's current stream and never wait for the GPU.

    So an illegal action cannot raise: it loses the game, and sets `turn.illegal`.
    """

    def __init__(
        self, setup: Setup, num_envs: int, seed: int | None, auto_reset: bool, device: torch.device
    ) -> None:
        free = None if simulating() else torch.cuda.mem_get_info(device)[0]
        super().__init__(setup, check_room(setup, num_envs, free), seed, auto_reset)
        self.device, count = device, self.num_envs
        # Stored feature by feature, and shown game by game.
        self._turn = Turn(
            observation=self._zeros(torch.float32, setup.layout.size, count).T,
            action_mask=self._zeros(torch.int8, len(setup.action_names), count).T,
            player=self._zeros(torch.int64, count),
            seed=self._zeros(torch.int64, count),
            terminated=self._zeros(torch.bool, count),
            truncated=self._zeros(torch.bool, count),
            rewards=self._zeros(torch.float32, count, setup.players),
            out=self._zeros(torch.bool, count, setup.players),
            illegal=self._zeros(torch.bool, count),
        )
        self._states = self._zeros(torch.uint8, count * setup.game.state.dtype.itemsize)
        self._numbers = self._zeros(torch.int64, count)
        self._bind()

    def _zeros(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.zeros(shape, dtype=dtype, device=self.device)

    def _bind(self) -> None:
        """Show the tensors to Numba, once."""
        setup, turn, state = self.setup, self._turn, self.setup.game.state

        def uploaded(array: Any, kind: type[Record]) -> Any:
            return self._array(torch.tensor(array.view(np.uint8), device=self.device), kind)

        with self._on_device():
            games = (
                self._array(self._states, state),
                uploaded(setup.tables, type(setup.table)),
                uploaded(History(recording=False).logs, Log),
                uploaded(np.zeros(1, state.dtype), state),
            )
            now = tuple(
                map(self._array, (turn.observation, turn.action_mask, turn.player, turn.seed))
            )
            results = tuple(
                map(self._array, (turn.rewards, turn.out, turn.terminated, turn.truncated))
            )
            self._arrays = (
                games,
                now,
                results,
                self._array(self._numbers),
                self._array(turn.illegal),
            )
        observation: Any = setup.layout.record
        self._kernels = cuda_kernels(setup.moves, observation, len(setup.action_names))

    def __getstate__(self) -> dict[str, Any]:
        return {key: kept for key, kept in vars(self).items() if key not in ("_arrays", "_kernels")}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._bind()

    @staticmethod
    def _array(tensor: torch.Tensor, kind: type[Record] | None = None) -> Any:
        array = tensor.numpy() if simulating() else cuda.as_cuda_array(tensor, sync=False)
        if kind:
            array = array.view(kind.dtype)
        return stand_in(array, [kind] if kind else []) if simulating() else array

    def _on_device(self) -> Any:
        return nullcontext() if simulating() else cuda.gpus[self.device.index]

    def _launch(self, kernel: Any, *arguments: Any) -> None:
        threads = min(THREADS_PER_BLOCK, self.num_envs)
        with self._on_device():
            stream = 0
            if not simulating():
                stream = cuda.external_stream(torch.cuda.current_stream(self.device).cuda_stream)
            kernel[-(-self.num_envs // threads), threads, stream](*arguments)

    @property
    def turn(self) -> Turn:
        return self._turn

    def reset(self, which: Any = None, *, seed: Any = None) -> Turn:
        which, seed = (
            each.cpu().numpy() if torch.is_tensor(each) else each for each in (which, seed)
        )
        return super().reset(which, seed=seed)

    def _seeds(self) -> Numbers:
        seeds: Numbers = self._turn.seed.cpu().numpy()
        return seeds

    def _start(self, rows: Numbers, seeds: Numbers) -> None:
        wanted = np.full(self.num_envs, KEEP_GAME, np.int64)
        wanted[rows] = seeds
        self._numbers.copy_(torch.from_numpy(wanted))
        self._turn.illegal.logical_and_(self._numbers == KEEP_GAME)
        self._launch(self._kernels.start, *self._arrays[:4])

    def step(self, actions: Any) -> Turn:
        self._require_reset()
        fits = torch.is_tensor(actions) and actions.shape == (self.num_envs,)
        if not fits or actions.is_floating_point():
            given = actions.cpu() if torch.is_tensor(actions) else actions
            actions = torch.from_numpy(as_actions(self.setup, given, self.num_envs))
        self._numbers.copy_(actions)
        self._launch(self._kernels.step, *self._arrays, self.auto_reset)
        return self._turn

    def sample_actions(self) -> torch.Tensor:
        self._require_reset()
        _, now, _, numbers, _ = self._arrays
        self._launch(self._kernels.sample, now[1], sampling_key(self._sampler), numbers)
        return self._numbers.clone()

    def _host_games(self) -> Games:
        return Games.holding(
            self.setup, self._states.cpu().numpy().view(self.setup.game.state.dtype)
        )
