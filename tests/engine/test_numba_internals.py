"""What we lean on inside Numba, and the cache of compiled kernels."""

import itertools
import os

import numba
import numpy as np
import pytest
from numba.core import bytecode, event

from cardclash.envs import numba_internals
from cardclash.envs.contract import rule
from cardclash.envs.engine.compile import prefetch
from cardclash.envs.engine.compile.fingerprint import fingerprint, ingredients
from cardclash.envs.engine.compile.jit import Kernel

SOURCE = """
from enum import IntEnum
import numba
import numpy as np
from numba.extending import intrinsic, overload
from cardclash.envs.contract import rule

class Suit(IntEnum):
    CLUBS = 1

LIMIT, WEIGHTS, NARROW = 2, np.array([3]), np.int8

def overloaded(): pass

@overload(overloaded)
def _overloaded():
    return lambda: 4

@intrinsic
def by_hand(typing):
    return numba.int64(), lambda context, *_: context.get_constant(numba.int64, 5)

@numba.njit
def jitted(): return 6

@rule
def inner(bonus=7): return Suit.CLUBS + LIMIT + WEIGHTS[0] + NARROW(200) + bonus + 8

def loop(out):
    out[0] = inner() + overloaded() + by_hand() + jitted()
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def loop_of(tmp_path, source=SOURCE):
    (tmp_path / "rules.py").write_text(source)
    module = {"__name__": "rules", "__file__": str(tmp_path / "rules.py")}
    exec(compile(source, module["__file__"], "exec"), module)
    return module["loop"]


def run(function):
    """Its result, and whether it had to be compiled."""
    out = np.zeros(1, np.int64)
    with event.install_recorder("numba:compile") as compiled:
        Kernel(function).run(out)
    return out[0], bool(compiled.buffer)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CLUBS = 1", "CLUBS = 2"),
        ("= 2, np", "= 3, np"),
        ("[3]", "[4]"),
        ("np.int8", "np.int16"),
        ("lambda: 4", "lambda: 5"),
        ("(overloaded)", "(overloaded, jit_options={'fastmath': True})"),
        ("int64, 5)", "int64, 6)"),
        ("return 6", "return 7"),
        ("bonus=7", "bonus=8"),
        ("+ 8", "- 8"),
    ],
)
def test_editing_any_compiled_source_changes_the_fingerprint(tmp_path, old, new):
    first, again, edited = (
        fingerprint(ingredients(loop_of(tmp_path, source)))
        for source in (SOURCE, f"# A comment.\n{SOURCE}", SOURCE.replace(old, new))
    )
    assert first == again != edited


def test_the_cache_line_is_part_of_the_fingerprint(monkeypatch):
    before = fingerprint(ingredients(prefetch.prefetch))
    monkeypatch.setattr(prefetch, "CACHE_LINE", 128)
    assert fingerprint(ingredients(prefetch.prefetch)) != before


BONUS = 1


@rule
def with_bonus(value):
    return value + BONUS


def adding(amount):
    def add(out):
        out[0] = with_bonus(amount)

    return add


def test_a_kernel_is_cached_by_what_it_freezes_in():
    assert [run(adding(amount)) for amount in (1, 1, 2)] == [(2, True), (2, False), (3, True)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_cache_is_rebuilt(cache, suffix, kept):
    run(adding(1))
    (path,) = cache.rglob(f"*.{suffix}")
    os.truncate(path, int(path.stat().st_size * kept))
    assert [run(adding(1)), run(adding(1))] == [(2, True), (2, False)]


def test_machine_code_is_named_by_our_counter(monkeypatch):
    assert next(bytecode.FunctionIdentity._unique_ids) > 2**24
    monkeypatch.setattr(bytecode.FunctionIdentity, "_unique_ids", itertools.count(987_654_321_000))
    kernel = Kernel(adding(5))
    kernel.run(np.zeros(1, np.int64))
    (compiled,) = kernel.run.overloads.values()
    assert "987654321000" in compiled.fndesc.mangled_name


def test_a_kernel_counts_no_references_and_cannot_allocate():
    def allocate(out):
        out[0] = [1, 2][out[0]]

    with pytest.raises(numba.core.errors.NumbaError, match="NRT"):
        run(allocate)


def test_a_bound_kernel_runs_its_machine_code_directly():
    def add(out, amount):
        out[0] += amount

    kernel, out = Kernel(add), np.zeros(1, np.int64)
    bound = kernel.bind(out, later=(0,))
    bound(4)
    assert out[0] == 4 and bound.func is next(iter(kernel.run.overloads.values())).entry_point


def test_a_rule_is_compiled_once_for_all_widths_and_gets_no_machine_code():
    @rule
    def difference(first, second):
        return first - second

    def loop(out):
        out[0] = difference(np.uint8(1), np.uint8(2)) + difference(np.int8(1), np.int32(3)) < 0

    with event.install_recorder("numba:compile") as compiled:
        assert run(loop)[0] == 1
    started = [each.data["dispatcher"] for _, each in compiled.buffer if each.is_start]
    (dispatcher,) = [each for each in started if each.py_func.__name__ == "difference"]
    (result,) = dispatcher.overloads.values()
    assert isinstance(result.library, numba_internals._LinkOnlyLibrary)
    assert not result.library.get_pointer_to_function(result.fndesc.mangled_name)
