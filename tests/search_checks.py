"""The check that search cannot cheat, shared by the quick and the slow tests."""

import numpy as np

import cardclash
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.view import View
from cardclash.testing.support import random_positions


def assert_search_ignores_secrets(setup, spec="search@60"):
    true = np.concatenate([games.states.copy() for games in random_positions(setup, 3)])
    true = np.random.default_rng(0).permutation(true[true["status"] == 0])[:60]
    games = Games.holding(setup, true)
    other = games.redacted(games.rows, games.player)
    setup.kernels.redeal.run(other, setup.tables, games.player, games.rows + 99)
    assert (other["generator"] != true["generator"]).all()
    for field in setup.game.hidden:
        assert not np.array_equal(other[field], true[field])
    choices = []
    for world in (games, Games.holding(setup, other)):
        view = View.of(world)
        choices.append(cardclash.load_agent(spec, setup, seed=0).act(view))
        assert view.masks[world.rows, choices[-1]].all()
    assert np.array_equal(*choices)
