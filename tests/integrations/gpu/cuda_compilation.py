"""Compile and link a game's real GPU kernels for an H100, which takes no GPU.

A real batch is driven as far as each launch, so the kernels get the types that they get there.
"""

import gc
import re
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import torch
from cuda_comparison import fullest

from cardclash.envs.cuda import batch as gpu
from cardclash.envs.cuda.games import CudaGames
from cardclash.envs.numba_internals import import_cuda
from cardclash.envs.registry import set_up

cuda = import_cuda()
HOPPER = (9, 0)


def device_array(tensor, sync):
    """What `as_cuda_array` gives, but pointing at the CPU's memory."""
    from numba.cuda.cudadrv.devicearray import DeviceNDArray
    from numba.cuda.cudadrv.driver import MemoryPointer

    array = tensor.numpy()
    memory = MemoryPointer(None, tensor.data_ptr(), array.nbytes, owner=tensor)
    return DeviceNDArray(array.shape, array.strides, array.dtype, gpu_data=memory)


def compile_kernels(game, fused, history):
    """Returns each kernel's PTX and machine code, and whether each launch was configured once."""
    from numba.cuda import dispatcher
    from numba.cuda.codegen import CUDACodeLibrary

    from cardclash.envs.cuda.kernels import cuda_kernels

    cuda_kernels.cache_clear()
    built, streams = {}, []

    def launch(kernel, arguments, *where):
        for kind, value in zip(kernel.argument_types, arguments, strict=True):
            assert kind == dispatcher.typeof(value)
            kernel._prepare_args(kind, value, None, [], [])
        library = kernel._codelibrary
        code = library.get_asm_str(), library.get_cubin().code
        assert built.setdefault(kernel.py_func.__name__, code) == code, "compiled twice"

    def external_stream(handle):
        streams.append(handle)
        return 0

    hopper = SimpleNamespace(compute_capability=HOPPER)
    with (
        patch.object(torch.cuda, "mem_get_info", return_value=(2**36, 2**36)),
        patch.object(torch.cuda, "current_stream", return_value=SimpleNamespace(cuda_stream=7)),
        patch.object(gpu.CudaBatch, "_on_device", nullcontext),
        patch.object(cuda, "as_cuda_array", device_array),
        patch.object(cuda, "external_stream", external_stream),
        patch.object(dispatcher, "get_current_device", return_value=hopper),
        patch.object(dispatcher.driver, "_to_core_stream", lambda stream: stream),
        patch.object(dispatcher._Kernel, "bind"),
        patch.object(dispatcher._Kernel, "launch", launch),
        patch.object(CUDACodeLibrary, "_ensure_cc", return_value=HOPPER),
        patch.object(gpu, "rounding_as_the_cpu", nullcontext) if fused else nullcontext(),
    ):
        batch = gpu.CudaBatch(
            set_up(game, **fullest(game)), 256, 0, True, torch.device("cpu"), history
        )
        batch.reset()
        for _ in range(3):
            turn = batch.step(batch.sample_actions())
            assert not history or turn.history.shape == (256, history, 6)
        configured = len(streams) == len(built)
        training, rows = CudaGames(batch.setup, 256, batch.device, history), torch.arange(256)
        training.start(rows, rows, rows)
        training.play(rows)
        for count in (256, 1, 300):  # Arrays of these lengths have different layouts.
            training.observe(*torch.zeros(2, count, dtype=torch.int64))
            if history:
                training.recall(*torch.zeros(2, count, dtype=torch.int64), 1)
    return built, configured


def report(game, fused, history):
    built, configured = compile_kernels(game, fused, history)
    assert configured, "a launch was configured more than once"
    assert all(code.startswith(b"\x7fELF") and "sm_90" in ptx for ptx, code in built.values())
    # The assembler may also fuse a product that is written without a rounding mode.
    fusable = re.findall(
        r"\b(?:fma\.rn|mul)\.f(?:32|64)", "".join(ptx for ptx, _ in built.values())
    )
    print(*sorted(built), f"fusable={len(fusable)}")


if __name__ == "__main__":
    gc.disable()  # Numba makes millions of objects that all stay.
    for word in sys.argv[1:]:
        game, _, variant = word.partition(":")
        report(game, fused=variant == "fused", history=64 * (variant == "history"))
