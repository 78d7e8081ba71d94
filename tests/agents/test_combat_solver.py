"""Combat's exact values."""

import numpy as np
import pytest
from support import assert_mean

import cardclash
from cardclash.agents.solvers import combat, solver_for
from cardclash.envs.registry import set_up

pytestmark = pytest.mark.xdist_group("solved")
PRIORITY = ["power_blast", "strike", "block", "dodge", "run", "pursue", "pass", "take_hit"]


class FirstLegal:
    batched = True

    def probabilities(self, view):
        order = np.array([view.setup.action_ids[name] for name in PRIORITY])
        return np.eye(8)[order[view.action_mask[:, order].argmax(axis=1)]]

    def act(self, view):
        return self.probabilities(view).argmax(axis=1)


def exploitability(spec, **options):
    return cardclash.exploitability("combat", spec, **options)


def test_the_equilibrium_has_the_known_values():
    values = list(combat.describe(set_up("combat")).values())[:4]
    assert values == pytest.approx([0.62949271, 0.56997094, 36_327, 37_005], abs=1e-7)


def test_best_responses_have_the_known_values():
    setup = set_up("combat")
    random = cardclash.load_agent("random", setup)
    wins = [combat.best_response_wins(setup, random, seat) for seat in range(2)]
    assert wins == pytest.approx([0.75976956, 0.54280596], abs=1e-7)
    assert exploitability("random") == pytest.approx(0.30257552, abs=1e-7)
    assert exploitability(FirstLegal) == pytest.approx(0.10332955, abs=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hand_size": 3, "lead": "alternate", "hits_to_lose": 2, "dodges": 2, "pursuit_hits": True},
    ],
)
def test_optimal_cannot_be_exploited_and_real_games_agree(options):
    assert exploitability("optimal", **options) < 1e-6
    value = combat.describe(set_up("combat", **options))["player_0 wins"]
    seat = cardclash.evaluate("combat", ["optimal"] * 2, 20_000, exact=False, **options).seats[0]
    assert_mean([seat["score"]], value, (seat["ci95"][1] - seat["ci95"][0]) / 4)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("combat", {"hand_size": 6}, "up to hand_size=5"),
        ("combat", {"max_rounds": 1}, "cardclash solve"),
        ("warriors", {}, "no solver"),
    ],
)
def test_what_is_too_large_is_refused(game, options, message):
    with pytest.raises(cardclash.CardclashError, match=message):
        solver_for(set_up(game, **options))


def test_a_long_enough_limit_on_rounds_gives_the_whole_tree_the_same_figure():
    """With these cards no round is a stand-off, so three always end the game."""
    deck = {"hand_size": 1, "hits_to_lose": 2, "blocks": 1, "strikes": 0, "dodges": 0, "runs": 0}
    options = deck | {"power_blasts": 3, "lead": "alternate"}
    wins = cardclash.solve("combat", 1, max_rounds=3, **options).value / 2 + 0.5
    assert combat.describe(set_up("combat", **options))["player_0 wins"] == pytest.approx(wins)


def test_a_figure_that_max_steps_could_falsify_is_refused():
    assert exploitability("random", max_steps=1000) == pytest.approx(0.30257552, abs=1e-7)
    with pytest.raises(cardclash.CardclashError, match="max_steps may cut"):
        exploitability("random", max_steps=60)
