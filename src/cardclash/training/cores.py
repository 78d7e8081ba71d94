"""Sharing training out among the cores, with results that do not depend on how many there are.

Work is cut into pieces by its size alone. Each piece is done by one thread, and the results are
put together in the order of the pieces, so the number of threads changes only the time.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from ..envs.runtime.threads import thread_map

#: Fewer games or samples than this do not repay a thread's share of Python's time.
SMALLEST_PIECE = 256


@contextmanager
def single_threaded_torch() -> Iterator[None]:
    """Torch's own threads round differently by their number, and spin on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def pieces(count: int, largest: int) -> list[slice]:
    """Equal slices that cover `count` items. A power of two of them keeps most machines busy."""
    parts = 1 if count < 2 * SMALLEST_PIECE else 2
    while parts * largest < count:
        parts *= 2
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def torch_map(work: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """`thread_map` for work in torch, whose number of threads each thread sets for itself."""

    def in_one_thread(item: Any) -> Any:
        if torch.get_num_threads() != 1:
            torch.set_num_threads(1)
        return work(item)

    return thread_map(in_one_thread, items, threads)


def in_shards(
    function: Callable[..., Sequence[Tensor]],
    inputs: Sequence[Tensor],
    parameters: Sequence[Tensor],
    largest: int,
    threads: int,
) -> Sequence[Tensor]:
    """`function(*inputs)`, a shard of the rows at a time. Its gradients are worked out likewise."""
    shards = pieces(len(inputs[0]), largest)
    if len(shards) == 1 or parameters[0].device.type != "cpu":
        return function(*inputs)
    outputs = torch_map(lambda rows: function(*(each[rows] for each in inputs)), shards, threads)
    joined: Sequence[Tensor] = _Concatenated.apply(  # type: ignore[no-untyped-call]
        list(zip(shards, outputs, strict=True)), threads, *parameters
    )
    return joined


class _Concatenated(torch.autograd.Function):
    """The shards' outputs end to end. Torch would go back through the shards one by one."""

    @staticmethod
    def forward(context: Any, shards: Any, threads: int, *parameters: Tensor) -> Any:
        context.shards, context.threads, context.parameters = shards, threads, parameters
        return tuple(map(torch.cat, zip(*(outputs for _, outputs in shards), strict=True)))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        def of_shard(shard: tuple[slice, Sequence[Tensor]]) -> Any:
            rows, outputs = shard
            own = [each[rows] for each in gradients]
            return torch.autograd.grad(outputs, context.parameters, own)

        by_shard = torch_map(of_shard, context.shards, context.threads)
        return None, None, *(sum(rest, first) for first, *rest in zip(*by_shard, strict=True))
