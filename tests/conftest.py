import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each game's tests in one process, so that its rules are compiled only once."""
    for item in items:
        for game in ("warriors", "dice_duel", "pokewar", "podmobs"):
            if game in item.nodeid:
                item.add_marker(pytest.mark.xdist_group(game))
                break
