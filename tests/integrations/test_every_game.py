"""What takes too long to compile for `make test`."""

import promised
import pytest
from recorded import as_it_was, each_game
from search_checks import assert_search_ignores_secrets

import cardclash
from cardclash.envs.registry import set_up

TABLES = [(game, {}) for game in cardclash.games()] + [("podmobs", {"players": 4})]


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_search_ignores_hidden_cards_and_the_true_generator(game, options):
    assert_search_ignores_secrets(set_up(game, **options))


@each_game
def test_master_keeps_its_probabilities(entry):
    """Rounding on another processor may move a few of a search's visits."""
    if (entry["id"], entry["options"]) == ("podmobs-v0", {}):
        pytest.skip("it searched with guide-v1, which is no longer shipped")
    now = promised.opinion(as_it_was("master", entry), entry["id"], **entry["options"])
    assert now == pytest.approx(entry["probabilities"]["master"], abs=0.02)


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_it_trains_with_its_defaults(tmp_path, game, options):
    small = {"num_envs": 32, "score_games": 8, "imitation_steps": 64}
    run = cardclash.train(game, tmp_path, 1, settings=small, **options)
    result = cardclash.evaluate(game, [tmp_path, "random"], 8, exact=False, **options)
    assert run.steps > 0 and result.pairs[0]["games"] == 8


# `podmobs_open` would play the very games of `podmobs`.
@pytest.mark.parametrize("game", [game for game in cardclash.games() if game != "podmobs_open"])
def test_openspiel_simulates_it(game):
    pyspiel = pytest.importorskip("pyspiel")
    pyspiel.random_sim_test(cardclash.to_openspiel(game), 2, serialize=True, verbose=False)


def test_a_users_expectimax_beats_random_at_podmobs():
    from expectimax import expectimax

    result = cardclash.evaluate("podmobs", [expectimax, "random"], 20)
    assert not result.agents[0]["forfeits"] and result.pairs[0]["ci95"][0] > 0.5
