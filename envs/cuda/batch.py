"""The GPU batch. It has the CPU batch's methods, with torch tensors in place of arrays."""

import warnings
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch

from ..contract import Record
from ..contract.events import EVENT_WIDTH
from ..engine.actions import as_actions, sampling_key
from ..engine.batch import BaseBatch, Outcomes, Turn
from ..engine.compile.jit import stand_in
from ..engine.compile.moves import Results
from ..engine.games import Games, Numbers, check_memory, log_type_for
from ..engine.history import History
from ..engine.setup import Setup
from ..engine.view import View
from ..numba_internals import rounding_as_the_cpu
from .device import on_host, simulating
from .kernels import KEEP_GAME, Hidden, Now, cuda, cuda_kernels

THREADS_PER_BLOCK = 128


class CudaBatch(BaseBatch[View]):
    """Steps run on torch's current stream and never wait for the GPU.

    So an illegal action cannot raise: it loses the game, and sets `turn.illegal`.
    """

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        seed: int | None,
        auto_reset: bool,
        device: torch.device,
        history: int = 0,
    ) -> None:
        free = None if simulating() else torch.cuda.mem_get_info(device)[0]
        count = check_memory(setup, num_envs, free, history)
        super().__init__(setup, count, View.of, seed, auto_reset, history)
        self.device = device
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
        log_bytes = self._log_type.dtype.itemsize
        self._logs = self._zeros(torch.uint8, count if history else 1, log_bytes)
        self._logs[:, self._log_type.dtype.fields["recording"][1]] = bool(history)
        self._states = self._zeros(torch.uint8, count * setup.state_type.dtype.itemsize)
        self._numbers = self._zeros(torch.int64, count)
        self._paid = self._zeros(torch.uint8, count)
        self._bind()

    @property
    def _log_type(self) -> Any:
        return log_type_for(self.setup, self._kept)

    def _zeros(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.zeros(shape, dtype=dtype, device=self.device)

    def _bind(self) -> None:
        """Show the tensors to Numba, once."""
        setup, turn, state = self.setup, self._turn, self.setup.state_type

        def uploaded(array: Any, kind: type[Record]) -> Any:
            return self._array(torch.tensor(array.view(np.uint8), device=self.device), kind)

        with self._on_device():
            self._hidden = Hidden(
                self._array(self._states, state),
                uploaded(setup.tables, type(setup.table)),
                self._array(self._logs.view(-1), self._log_type),
                uploaded(np.zeros(1, state.dtype), state),
            )
            now = (turn.observation, turn.action_mask, turn.player, turn.seed)
            self._now = Now(*map(self._array, now))
            self._results = Results(*map(self._array, self._result_tensors))
            self._moves = self._array(self._numbers), self._array(turn.illegal)
        self._launches: dict[tuple[Any, int], Any] = {}
        observation: Any = setup.layout.record
        self._kernels = cuda_kernels(setup.dynamics, setup.players, observation, self._log_type)

    def __getstate__(self) -> dict[str, Any]:
        bound = ("_hidden", "_now", "_results", "_moves", "_kernels", "_launches")
        return {key: kept for key, kept in vars(self).items() if key not in bound}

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
        """A kernel's arguments must keep their types, which are read only at its first launch.

        Reading them, and configuring the launch for torch's stream, take longer than the launch.
        """
        threads = min(THREADS_PER_BLOCK, self.num_envs)
        grid = (-(-self.num_envs // threads), threads)
        if simulating():
            kernel[grid](*arguments)
            return
        stream = torch.cuda.current_stream(self.device).cuda_stream
        with self._on_device():
            if launch := self._launches.get((kernel, stream)):
                launch(*arguments)
                return
            with warnings.catch_warnings(), rounding_as_the_cpu():
                # A small batch is the user's choice.
                warnings.filterwarnings("ignore", ".*Grid size")
                launch = kernel.specialize(*arguments)[(*grid, cuda.external_stream(stream))]
                launch(*arguments)
            self._launches[kernel, stream] = launch

    @property
    def turn(self) -> Turn:
        # Views, so that even a change of shape stays with the caller.
        return self._turn_of([tensor[:] for tensor in vars(self._turn).values()])

    def _byte(self, field: str) -> torch.Tensor:
        """By game, a field of the state that is one byte long."""
        fields: Any = self.setup.state_type.dtype.fields
        kind, offset = fields[field][:2]
        assert kind.itemsize == 1
        return self._states.view(self.num_envs, -1)[:, offset]

    def _movers_history(self) -> History:
        rows = torch.arange(self.num_envs, device=self.device)
        return self._recalled(rows, self._byte("player").long(), self._kept)

    def _recalled(self, rows: torch.Tensor, seats: torch.Tensor, size: int) -> History:
        events = rows.new_empty(len(rows), size * EVENT_WIDTH, dtype=torch.int32)
        lengths = rows.new_empty(len(rows))
        with self._on_device():
            arrays = [self._array(each.contiguous()) for each in (rows, seats, events, lengths)]
        self._launch(self._kernels.recall, self._hidden, *arrays)
        return History(events.view(len(rows), size, EVENT_WIDTH), lengths)

    @property
    def _result_tensors(self) -> Results:
        turn = self._turn
        return Results(turn.rewards, turn.out, turn.terminated, turn.truncated, self._paid)

    def reset(self, which: Any = None, *, seed: Any = None) -> Turn:
        return super().reset(on_host(which), seed=on_host(seed))

    def _start(self, rows: Numbers, seeds: Numbers) -> None:
        wanted = np.full(self.num_envs, KEEP_GAME, np.int64)
        wanted[rows] = seeds
        self._numbers.copy_(torch.from_numpy(wanted))
        self._turn.illegal.logical_and_(self._numbers == KEEP_GAME)
        self._launch(self._kernels.start, self._hidden, self._results, self._moves[0])
        self._launch(self._kernels.show, self._hidden, self._now)

    def step(self, actions: Any) -> Turn:
        self._require_reset()
        fits = torch.is_tensor(actions) and actions.shape == (self.num_envs,)
        if not fits or actions.is_floating_point():
            actions = torch.from_numpy(as_actions(self.setup, on_host(actions), self.num_envs))
        self._numbers.copy_(actions)
        self._is_recalled = False
        arrays = (self._hidden, self._now, self._results, *self._moves)
        self._launch(self._kernels.step, *arrays, self.auto_reset, self.setup.payoff_range[0])
        return self.turn

    def sample_actions(self) -> torch.Tensor:
        self._require_reset()
        key = sampling_key(self._sampler)
        self._launch(self._kernels.sample, self._hidden, self._now, key, self._moves[0])
        return self._numbers.clone()

    def state(self) -> torch.Tensor:
        return torch.from_numpy(super().state()).to(self.device)

    def clone(self, rows: Any = None) -> BaseBatch[View]:
        return super().clone(on_host(rows))

    def outcomes(self, actions: Any, **how: Any) -> Outcomes:
        return super().outcomes(on_host(actions), **how)

    def _host_games(self, with_history: bool = True) -> Games:
        states = self._states.cpu().numpy().view(self.setup.state_type.dtype)
        games = Games.holding(self.setup, states)
        if self._kept and with_history:
            games.history = self._kept
            games.rings = self._logs.view(-1).cpu().numpy().view(self._log_type.dtype)
        for array, tensor in zip(games.results, self._result_tensors, strict=True):
            array[:] = tensor.cpu().numpy()
        return games

    def _holding(self, games: Games) -> "CudaBatch":
        twin = CudaBatch(
            self.setup,
            len(games.rows),
            self._first_seed,
            self.auto_reset,
            self.device,
            games.history,
        )
        if games.rings is not None:
            twin._logs.view(-1).copy_(torch.from_numpy(games.rings.view(np.uint8)))
        twin._states.copy_(torch.from_numpy(games.states.view(np.uint8)))
        for tensor, array in zip(twin._result_tensors, games.results, strict=True):
            tensor.copy_(torch.from_numpy(array))
        twin._launch(twin._kernels.show, twin._hidden, twin._now)
        twin._started = True
        return twin
