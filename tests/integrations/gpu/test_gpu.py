"""The GPU path, as far as it can be checked without a GPU."""

import re
from importlib.metadata import distribution
from importlib.util import find_spec

import pytest
from support import ROOT, run_python

import cardclash

HERE = ROOT / "tests" / "integrations" / "gpu"
needs_compiler = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs numba-cuda")


def test_every_id_plays_the_same_games_under_the_simulator():
    out = run_python(HERE / "cuda_comparison.py", 2, 60, NUMBA_ENABLE_CUDASIM="1")
    assert out.split() == [*cardclash.games(), "identical"]


@needs_compiler
def test_the_real_kernels_compile_and_link_without_fused_multiply_adds():
    games = ["combat", "warriors", "dice_duel", "pokewar", "podmobs_open"]
    variants = ["combat:history", "warriors:fused"]
    *lines, history, fused = run_python(
        HERE / "cuda_compilation.py", *games, *variants
    ).splitlines()
    assert history == "look play recall_rows sample show start step fusable=0"
    assert lines == ["look play sample show start step fusable=0"] * len(games)
    assert re.search("fusable=[1-9]", fused), "the compiler would not fuse even if it were let"


@needs_compiler
def test_numba_cuda_still_needs_numpys_old_name():
    """When this fails, take the patch out of `import_cuda`."""
    source = distribution("numba-cuda").locate_file("numba_cuda/numba/cuda/np/arrayobj.py")
    assert "np.row_stack" in source.read_text(encoding="utf-8")
    program = (
        "import numpy; vars(numpy).pop('row_stack', None)\n"
        "from cardclash.envs.numba_internals import import_cuda\n"
        "import_cuda(); import numba.cuda.np.arrayobj"
    )
    run_python("-c", program)


def test_gpu_check_runs_under_the_simulator():
    words = [ROOT / "benchmarks" / "gpu_check.py", "combat", "--seconds=0.1"]
    out = run_python(*words, NUMBA_ENABLE_CUDASIM="1")
    assert "combat plays the same games" in out and "combat trains" in out
    assert "Training steps/s" in out
