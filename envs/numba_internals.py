"""All that Cardclash uses of Numba beyond its documented interface.

`test_numba_internals.py` or `test_webassembly.py` fails if one of these changes. `pyproject.toml`
caps the version.
"""

# mypy: allow-untyped-calls

import itertools
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import bytecode, caching, codegen, compiler, types
from numba.core.typing import templates

#: Without the runtime (`_nrt`) nothing can allocate, and arrays carry no reference counts.
KERNEL_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
#: A rule is called only by other compiled code.
RULE_OPTIONS: dict[str, Any] = {"nopython": True, "no_cpython_wrapper": True}

#: Why each rule failed to compile, and its arguments' types. It comes before those that called it.
failed_rules: dict[Callable[..., Any], tuple[Exception, Sequence[Any]]] = {}


def _name_code_uniquely() -> None:
    """Numba names machine code after a counter. Kernels cached by different processes could then
    share a name, and the linker would call one game's code on another's records."""
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


_name_code_uniquely()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_name_code_uniquely)


def jit_is_disabled() -> bool:
    return bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]


def widened(kind: Any) -> Any:
    """Rules take every whole number as an int64, so that each is compiled once, not once for each
    width of field that is passed to it. A uint64 would not fit, and stays as it is."""
    return types.int64 if type(kind) is types.Integer and kind != types.uint64 else kind


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """Numba optimises each function, with all that it calls, and turns it into machine code. A rule
    only ever runs inside a kernel, so doing that once for the kernel is enough."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        whole = self._get_module_for_linking()
        # The one symbol that Numba writes to: where the function finds Python's objects.
        environments = [
            str(variable)
            for variable in whole.global_variables
            if variable.name.startswith("_ZN08NumbaEnv")
        ]
        self._final_module = llvm.parse_assembly("\n".join(environments))
        self._final_module.data_layout, self._final_module.triple = whole.data_layout, whole.triple
        super()._finalize_final_module()


class _RuleCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def compile_as(function: Callable[..., Any], choose: Callable[..., Any]) -> None:
    """Numba's `overload`, for rules: `choose` gets the arguments' types and returns the code."""
    overload: Any = templates.make_overload_template(function, choose, RULE_OPTIONS, False, "never")

    class RuleTemplate(overload):  # type: ignore[misc]
        def generic(self, arguments: Any, named: Any) -> Any:
            named = {name: widened(kind) for name, kind in named.items()}
            try:
                signature = super().generic(tuple(map(widened, arguments)), named)
            except Exception as error:  # An unknown field, for one, is a plain KeyError.
                failed_rules.setdefault(function, (error, arguments))
                raise
            failed_rules.pop(function, None)
            return signature

        def _get_jit_decorator(self) -> Any:
            jit = super()._get_jit_decorator()
            if jit is numba.jit:  # Not the GPU's.
                return partial(jit, pipeline_class=_RuleCompiler, no_cfunc_wrapper=True)
            return jit

    templates.infer(RuleTemplate)
    templates.infer_global(function, types.Function(RuleTemplate))


def overloads_of(function: Callable[..., Any]) -> Iterator[tuple[Any, str]]:
    """What compiled code runs in place of `function`, and with which options."""
    for overloaded, kind in templates.builtin_registry.globals:
        if overloaded is function:
            for template in kind.templates:
                if hasattr(template, "_overload_func"):
                    yield template._overload_func, repr(template._jit_options)


class _KernelCache(caching.FunctionCache):
    def _index_key(self, signature: Any, generator: Any) -> Any:
        """The file's name already stands for all the code. Numba would also hash a pickle of the
        closure, which differs in every process for a game that is defined in a script."""
        return signature, generator.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk only costs the next process its time.
            super().save_overload(signature, compiled)


def cached_dispatcher(function: Callable[..., Any], portable: bool = False) -> Any:
    """`numba.njit` with a cache that is kept by the function's name, and rebuilt if damaged.

    A `portable` one is not fitted to this CPU. It cannot be called, and is for `portable_code`.
    """
    for_linking = {"pipeline_class": _RuleCompiler, "no_cpython_wrapper": True} if portable else {}
    options: dict[str, Any] = KERNEL_OPTIONS | for_linking
    dispatcher: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def without_type_checks(dispatcher: Any, arguments: Sequence[Any]) -> Callable[..., Any]:
    """The machine code for arguments like these. It trusts that it gets the same types again."""
    entry: Callable[..., Any] = dispatcher.overloads[
        tuple(map(numba.typeof, arguments))
    ].entry_point
    return entry


def portable_code(dispatcher: Any) -> tuple[str, Any]:
    """The name of a dispatcher's one function, and an LLVM module with all that it calls.

    The function takes room for its result, room for an exception, and then `flattened` arguments.
    It returns a number above 0 if it has raised.
    """
    (compiled,) = dispatcher.overloads.values()
    return compiled.fndesc.mangled_name, compiled.library._get_module_for_linking().clone()


def flattened(value: Any, address_of: Callable[[Any], str]) -> list[str]:
    """An array, a number or a tuple of them as compiled code takes it, in LLVM's assembly."""
    if isinstance(value, tuple):
        return [part for each in value for part in flattened(each, address_of)]
    if isinstance(value, np.ndarray):
        numbers = [f"i64 {n}" for n in (value.size, value.itemsize, *value.shape, *value.strides)]
        return ["ptr null", "ptr null", *numbers[:2], f"ptr {address_of(value)}", *numbers[2:]]
    if isinstance(value, float):
        return [f"double 0x{np.float64(value).view(np.uint64):016X}"]
    return [f"i8 {int(value)}" if isinstance(value, bool) else f"i64 {value}"]


def import_cuda() -> Any:
    # NumPy 2.5 dropped this name, which numba-cuda 0.30 still imports.
    vars(np).setdefault("row_stack", np.vstack)
    from numba import cuda

    return cuda


@contextmanager
def rounding_as_the_cpu() -> Iterator[None]:
    """Compile GPU kernels without fused multiply-adds, which round once where the CPU rounds twice.

    numba-cuda has no option for this, though the compiler that it calls has.
    """
    nvvm: Any = import_module("numba.cuda.cudadrv.nvvm")
    compile_ir = nvvm.compile_ir
    nvvm.compile_ir = partial(compile_ir, fma=False)
    try:
        yield
    finally:
        nvvm.compile_ir = compile_ir
