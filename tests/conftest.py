import gc
import os
import signal
from pathlib import Path

# The libraries read these as they are imported. Their threads spin while they wait for each other,
# which beside another test process makes small jobs many times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gymnasium
import pettingzoo
import pytest

from cardclash.envs import registry

INTEGRATIONS = Path(__file__).parent / "integrations"
GAMES = ("warriors", "dice_duel", "pokewar", "podmobs")
#: These go first, so that no worker is left waiting for one of them at the end.
LONGEST = {"test_gpu.py", "test_installing.py", "test_game_files.py"}


def pytest_configure():
    # A script's background jobs ignore Ctrl-C, and so would the commands that tests stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):  # Likewise under `nohup`.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    # Torch and Numba leave millions of objects that are never garbage.
    gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes a game's tests, to compile its rules once, and one takes the browser's."""
    items.sort(key=lambda item: item.path.name not in LONGEST)
    for item in items:
        if item.path.is_relative_to(INTEGRATIONS):
            item.add_marker(pytest.mark.slow)
        if item.path.is_relative_to(INTEGRATIONS / "table"):
            item.add_marker(pytest.mark.xdist_group("table"))
        elif game := next((game for game in GAMES if game in item.nodeid), None):
            item.add_marker(pytest.mark.xdist_group(game))


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Servers keep their games here, and not among the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture
def own_registry(monkeypatch):
    """Games that a test registers are forgotten afterwards."""
    monkeypatch.setattr(registry, "_games", dict(registry._games))
    libraries = (gymnasium.registry, pettingzoo.aec_registry)
    before = list(map(set, libraries))
    yield
    for library, known in zip(libraries, before, strict=True):
        for name in set(library) - known:
            del library[name]
    registry._load_plugins.cache_clear()
