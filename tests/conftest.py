import signal

import gymnasium
import pettingzoo
import pytest

from cardclash.envs import registry


def pytest_configure():
    """A script's background jobs ignore Ctrl-C, and so would the commands that tests stop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each game's tests in one process, so that its rules are compiled only once."""
    for item in items:
        for game in ("warriors", "dice_duel", "pokewar", "podmobs"):
            if game in item.nodeid:
                item.add_marker(pytest.mark.xdist_group(game))
                break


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
