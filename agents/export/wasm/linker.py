"""Linking a WebAssembly object with Zig, which also brings `exp`, `log` and zlib's inflate."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from ....envs.errors import CardclashError, joined

STACK_BYTES = 2**17
#: The C functions that Zig's compiler runtime lacks, as its standard library has them.
MATH = {
    **{name: f"{name}(x)" for name in "tanh sinh cosh asin acos atan expm1 log1p cbrt".split()},  # noqa: SIM905
    "atan2": "atan2(x, y)",
    "hypot": "hypot(x, y)",
    "pow": "pow(@TypeOf(x), x, y)",
}


def link(code: bytes, exports: Iterable[str]) -> bytes:
    """The module of an object file. It imports nothing."""
    with tempfile.TemporaryDirectory(prefix="cardclash-") as name:
        folder = Path(name)
        (folder / "code.o").write_bytes(code)
        (folder / "library.a").write_bytes(_library())
        flags = ["--no-entry", "--strip-all", "--stack-first", "-z", f"stack-size={STACK_BYTES}"]
        flags += [f"--export={each}" for each in exports]
        _zig(folder, "wasm-ld", *flags, "code.o", "library.a", "-o", "module.wasm")
        return (folder / "module.wasm").read_bytes()


@cache
def _library() -> bytes:
    lines = [files(__package__).joinpath("static", "unpack.zig").read_text("utf-8")]
    for name, call in MATH.items():
        for suffix, kind in (("", "f64"), ("f", "f32")):
            takes = f"x: {kind}, y: {kind}" if "y)" in call else f"x: {kind}"
            lines.append(f"export fn {name}{suffix}({takes}) {kind} {{ return std.math.{call}; }}")
    with tempfile.TemporaryDirectory(prefix="cardclash-") as name:
        folder = Path(name)
        (folder / "library.zig").write_text("\n".join(lines), encoding="utf-8")
        flags = ["-target", "wasm32-freestanding", "-O", "ReleaseSmall", "-fcompiler-rt"]
        _zig(folder, "build-lib", "library.zig", *flags, "-femit-bin=library.a")
        return (folder / "library.a").read_bytes()


def _zig(folder: Path, *words: str) -> None:
    """It runs in `folder`, and keeps its caches there too."""
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(folder / "cache"))
    done = subprocess.run(
        [sys.executable, "-m", "ziglang", *words],
        cwd=folder,
        env=os.environ | caches,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if missing := sorted(set(re.findall(r"undefined symbol: (\S+)", done.stderr))):
        if any(each.startswith(("Py", "numba_gil")) for each in missing):
            raise CardclashError("a rule needs Python, as `print` does; take that out to export it")
        raise CardclashError(f"a rule calls {joined(missing)}, which WebAssembly does not have")
    if done.returncode:
        raise CardclashError(f"zig {words[0]} failed: {' '.join(done.stderr.split())[:300]}")
