"""Kernels and the arrays that they work on, as one WebAssembly module."""

import re
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from ....envs.engine.compile.jit import portable_code
from ....envs.errors import CardclashError
from ....envs.numba_internals import flattened
from .linker import link

TRIPLE = "wasm32-unknown-unknown"
#: All are part of WebAssembly 2.0.
FEATURES = "+simd128,+bulk-memory,+bulk-memory-opt,+sign-ext,+nontrapping-fptoint,+mutable-globals"
#: Numba has laid its structures out for pointers of 8 bytes. Ours take as much room while the
#: optimiser takes those structures apart.
NARROW_POINTERS, PADDED_POINTERS = "-p:32:32-", "-p:32:64-"
FUNCTION = re.compile(r'^define [^@\n]*@"?([^"(]+)"?\(.*?^}', re.DOTALL | re.MULTILINE)
STORES_A_POINTER = re.compile(r"store (ptr|[{[].*\bptr\b.*[]}]) %\S+, ptr %(?!excinfo)")
STRUCTURE_WITH_A_POINTER = re.compile(r"= alloca [{[].*\bptr\b")
JUMP = re.compile(r"\n  (?:br .*|switch (?s:.*?)\n  \])")
TARGET = re.compile(r'label %("[^"]*"|[-\w.$]+)')
BYTE_ESCAPES = [f"\\{byte:02X}" for byte in range(256)]
WHOLE_NUMBER, SEED = "i32", "i64"

#: Every export begins with this, so that a host has nothing to set up.
PREPARING = """
@is_unpacked = global i1 false
declare void @unpack(ptr, i32, ptr, i32)
declare void @llvm.trap()
define void @prepare() alwaysinline {
  %done = load i1, ptr @is_unpacked
  br i1 %done, label %ready, label %first
first:
  store i1 true, ptr @is_unpacked
  call void @unpack_all()
  br label %ready
ready:
  ret void
}
"""
#: Far more turns of loops than one imagined game takes, and about a second at most.
FUEL = 10**8
REFUELLING = f"store i32 {FUEL}, ptr @fuel"
BURNING = """
@fuel = global i32 0
define void @burn_fuel() alwaysinline {
  %before = load i32, ptr @fuel
  %after = sub i32 %before, 1
  store i32 %after, ptr @fuel
  %is_spent = icmp eq i32 %after, 0
  br i1 %is_spent, label %spent, label %left
spent:
  call void @llvm.trap()
  unreachable
left:
  ret void
}
"""


class WasmModule:
    """A module in the making. Each array that a kernel gets becomes a fixed part of its memory.

    Arrays that begin at one address stay the same memory. Kernels keep what they write there.
    """

    def __init__(self, about: str) -> None:
        """`about` names what the user is waiting for while it compiles."""
        self._about = about
        self._arrays: dict[int, tuple[str, NDArray[Any]]] = {}
        self._exports: list[str] = []
        self._kernels: list[Any] = []
        self._assembly = [PREPARING, BURNING]

    def share(self, name: str, array: NDArray[Any]) -> None:
        """Export an array's address as a global. Do so before a kernel gets the array."""
        self._arrays[array.ctypes.data] = name, array
        self._exports.append(name)

    def export_text(self, name: str, text: bytes) -> None:
        """Export a function that gives the address of this text, which gets a 0 at its end."""
        address = self._address_of(np.frombuffer(text + b"\0", np.uint8))
        self._exports.append(name)
        self._assembly.append(f"define ptr @{name}() {{ call void @prepare() ret ptr {address} }}")

    def export(
        self,
        name: str,
        kernel: Callable[..., int],
        *fixed: Any,
        takes: Sequence[str] = (),
        may_hang: bool = False,
        refuelled_by: Sequence[str] = (),
    ) -> None:
        """Export a kernel, which gets the `fixed` arguments and then the host's whole numbers.

        One that `may_hang` traps instead, once it has used up its `FUEL`. It gets that anew at each
        call of a rule that `refuelled_by` names, so long work is told from endless work.
        """
        symbol, code = portable_code(kernel, (*fixed, *[0] * len(takes)), self._about)
        numbers = range(len(takes))
        arguments = ["ptr %result", "ptr %exception", *flattened(fixed, self._address_of)]
        arguments += [f"i64 %wide{each}" for each in numbers]
        widening = {WHOLE_NUMBER: "sext", SEED: "bitcast"}
        lines = [
            f'declare i32 @"{symbol}"({", ".join(each.split()[0] for each in arguments)})',
            f"define i32 @{name}({', '.join(f'{takes[n]} %given{n}' for n in numbers)}) {{",
            "%result = alloca i64",
            "%exception = alloca ptr",
            "call void @prepare()",
            REFUELLING if may_hang else "",
            *(f"%wide{n} = {widening[takes[n]]} {takes[n]} %given{n} to i64" for n in numbers),
            f'%status = call i32 @"{symbol}"({", ".join(arguments)})',
            "%has_raised = icmp sgt i32 %status, 0",
            "br i1 %has_raised, label %raised, label %returned",
            "raised: call void @llvm.trap() unreachable",
            "returned: %wide = load i64, ptr %result",
            "%narrow = trunc i64 %wide to i32",
            "ret i32 %narrow }",
        ]
        self._exports.append(name)
        self._kernels.append(_burning_fuel(code, symbol, refuelled_by) if may_hang else code)
        self._assembly += lines

    def build(self) -> bytes:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        machine = llvm.Target.from_triple(TRIPLE).create_target_machine(
            cpu="mvp", features=FEATURES, opt=3, reloc="static", codemodel="default"
        )
        layout = str(machine.target_data)
        whole = llvm.parse_assembly("\n".join([*self._assembly, *self._data()]))
        for part in (whole, *self._kernels):
            part.triple, part.data_layout = TRIPLE, layout.replace(NARROW_POINTERS, PADDED_POINTERS)
        for part in self._kernels:
            whole.link_in(part, preserve=True)
        self._optimise(whole, machine)
        whole.data_layout = layout
        return link(machine.emit_object(whole), [*self._exports, "__stack_pointer"])

    def _optimise(self, whole: Any, machine: Any) -> None:
        for each in (*whole.functions, *whole.global_variables):
            if not (each.is_declaration or each.name in self._exports):
                each.linkage = "internal"
        # A rule hands back an array or a record through a structure, which only inlining removes.
        for function in FUNCTION.finditer(str(whole)):
            if STORES_A_POINTER.search(function[0]):
                whole.get_function(function[1]).add_function_attribute("alwaysinline")
        whole.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = True
        # Kernels that different processes have cached each bring their own copies of the rules.
        merging = llvm.create_new_module_pass_manager()
        merging.add_constant_merge_pass()
        merging.add_merge_functions_pass()
        merging.run(whole, llvm.create_pass_builder(machine, tuning))
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(whole, builder)
        if STRUCTURE_WITH_A_POINTER.search(str(whole)):
            raise CardclashError(
                "a rule keeps arrays or records in a way that does not compile to WebAssembly; "
                "keep their indices instead"
            )

    def _address_of(self, array: NDArray[Any]) -> str:
        name, known = self._arrays.setdefault(array.ctypes.data, (f"a{len(self._arrays)}", array))
        assert array.flags.c_contiguous and array.nbytes <= known.nbytes
        return f"@{name}"

    def _data(self) -> list[str]:
        """The arrays. Those that zlib can halve are stored so, and unpacked at the first call."""
        lines, unpacking = [], []
        for name, array in self._arrays.values():
            content = array.reshape(-1).view(np.uint8)
            size, initial = len(content), "zeroinitializer"
            if content.any() and 2 * len(packed := zlib.compress(content.data, 9)) < size:
                lines.append(f"@{name}.packed = constant [{len(packed)} x i8] {_text(packed)}")
                source = f"ptr @{name}.packed, i32 {len(packed)}"
                unpacking.append(f"call void @unpack({source}, ptr @{name}, i32 {size})")
            elif content.any():
                initial = _text(content.tobytes())
            lines.append(f"@{name} = global [{size} x i8] {initial}, align 64")
        return [*lines, "define void @unpack_all() noinline cold {", *unpacking, "ret void }"]


def _burning_fuel(code: Any, symbol: str, refuelled_by: Sequence[str]) -> Any:
    """A copy that pays for every turn of a loop, and shares no rule with the other kernels."""
    text = FUNCTION.sub(lambda function: _paying_for_loops(function[0]), str(code))
    # LLVM has noted which rules touch only their arguments, and they now touch the fuel too.
    text = re.sub(r"(?m)^(attributes .*) memory\(argmem[^)]*\)", r"\1", text)
    for name in refuelled_by:
        start = rf"(?m)^define [^@\n]*@\S*{len(name)}{name}B.*\n\S+:.*"  # As Numba mangles it.
        text, found = re.subn(start, rf"\g<0>\n  {REFUELLING}", text)
        assert found, name
    copy = llvm.parse_assembly(f"{text}\ndeclare void @burn_fuel()\n@fuel = external global i32")
    for function in copy.functions:
        if not (function.is_declaration or function.name == symbol):
            function.linkage = "internal"
    return copy


def _paying_for_loops(function: str) -> str:
    """However the blocks are ordered, every loop has a jump that leads back."""

    def paying(jump: re.Match[str]) -> str:
        labels = (f"\n{each}:" for each in TARGET.findall(jump[0]))
        leads_back = any(function.find(label, 0, jump.start()) >= 0 for label in labels)
        return f"\n  call void @burn_fuel(){jump[0]}" if leads_back else jump[0]

    return JUMP.sub(paying, function)


def _text(content: bytes) -> str:
    return f'c"{"".join(map(BYTE_ESCAPES.__getitem__, content))}"'
