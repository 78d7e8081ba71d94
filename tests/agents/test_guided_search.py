"""`champion+search`."""

import numpy as np
import pytest
from search_checks import assert_search_ignores_secrets
from support import write_checkpoint

import cardclash
from cardclash.envs.registry import set_up


@pytest.mark.slow
@pytest.mark.parametrize("game", cardclash.games())
def test_hidden_cards_and_the_true_generator_never_change_its_choice(game):
    assert_search_ignores_secrets(set_up(game), "champion+search@24")


@pytest.mark.slow
def test_it_improves_a_network_that_has_no_value_head(tmp_path):
    untrained = write_checkpoint(tmp_path / "a.safetensors", "dice_duel")
    result = cardclash.evaluate("dice_duel", [f"{untrained}+search", untrained], 64, exact=False)
    assert result.pairs[0]["ci95"][0] > 0.5
    assert result.agents[0]["checkpoint_sha256"] == result.agents[1]["checkpoint_sha256"]


def test_its_probabilities_cover_only_the_movers_legal_actions():
    batch = cardclash.make_batch("combat", 16, seed=0)
    batch.reset()
    batch.step(batch.sample_actions())
    view = batch.view(seat=1)
    chances = cardclash.load_agent("champion+search", "combat", 0).probabilities(view)
    assert np.allclose(chances.sum(axis=1), view.action_mask.any(axis=1))
    assert not chances[view.action_mask == 0].any()


@pytest.mark.parametrize(
    ("spec", "cause"), [("champion+search@0", "from 1 to"), ("random+search", "unknown agent")]
)
def test_a_wrong_spec_is_refused(spec, cause):
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.load_agent(spec, "combat")
