"""Search on Combat. `integrations/` covers the games that take longer to compile."""

import pytest
from search_checks import assert_search_ignores_secrets

import cardclash
from cardclash.envs.registry import set_up

pytestmark = pytest.mark.xdist_group("search")


def test_hidden_cards_and_the_true_generator_never_change_its_choice():
    assert_search_ignores_secrets(set_up("combat"))


def test_it_beats_random():
    result = cardclash.evaluate("combat", ["search@200", "random"], 400, exact=False)
    assert result.pairs[0]["ci95"][0] > 0.5


@pytest.mark.parametrize("spec", ["search@0", "search@many", "search@99999999999"])
def test_a_wrong_count_is_refused(spec):
    with pytest.raises(cardclash.CardclashError, match="from 1 to 10,000,000"):
        cardclash.load_agent(spec, "combat")
