"""A game from another package gets everything, and the suite catches one that leaks."""

from dataclasses import replace

import high_card
import pytest
from high_card import HIGH_CARD, Action, Happening
from pig import PIG
from support import ROOT, run_python

import cardclash
from cardclash.envs.contract import emit, rule
from cardclash.envs.engine.setup import Setup
from cardclash.play import Match
from cardclash.testing import CHECKS, ConformanceError, check_game

pytestmark = pytest.mark.xdist_group("high_card")


@pytest.mark.slow
def test_it_passes_the_suite():
    check_game(HIGH_CARD)


@pytest.mark.slow
def test_a_game_for_three_needs_only_its_rules():
    check_game(PIG, players=3)
    match = Match(Setup.of(PIG, players=3), [None] * 3, list("ABC"), seed=0)
    match.give_up(0, "conceded")
    assert match.mover == 1 and "at_stake: 0" in str(match.view(1).in_words())


@pytest.mark.parametrize("given", [{"hidden": ("banked",)}, {"redeal": high_card.redeal}])
def test_a_game_with_secrets_cannot_leave_out_redact(given):
    with pytest.raises(cardclash.CardclashError, match="needs `redact` too"):
        replace(PIG, **given)


@pytest.mark.slow
def test_search_plays_it_without_a_heuristic():
    result = cardclash.evaluate(HIGH_CARD, ["search@200", "random"], 1000)
    assert result.pairs[0]["ci95"][0] > 0.55


@pytest.mark.slow
def test_it_trains(tmp_path):
    settings = {"num_envs": 256, "batch_size": 256, "rollout": 2, "score_games": 4000}
    run = cardclash.train(HIGH_CARD, tmp_path, 30_000, settings=settings)
    assert run.best.scores["random"] > 0.56


@pytest.mark.slow
def test_an_entry_point_reaches_the_command_line(tmp_path):
    info = tmp_path / "high_card-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: high_card\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[cardclash.games]\nmine = high_card:HIGH_CARD\n")
    paths = f"{tmp_path}:{ROOT / 'examples'}"
    assert "high_card-v0" in run_python("-m", "cardclash", "games", "high_card", PYTHONPATH=paths)


@rule
def observe_the_other_card(state, table, seat, out):
    out.card = state.card[1 - seat]


@rule
def legal_by_the_other_card(state, table, mask):
    mask[Action.KEEP] = 1
    mask[Action.REDRAW] = state.card[1 - state.player] > 5


@rule
def do_nothing(state, table, seat):
    pass


@rule
def redeal_the_same_card(state, table, seat):
    state.card[1 - seat] = 1 + state.card[seat] % high_card.CARDS


@rule
def redeal_an_impossible_card(state, table, seat):
    state.card[1 - seat] = 1 + high_card.below(state, high_card.CARDS)


@rule
def apply_and_tell_everyone(state, table, action, log):
    emit(log, Happening.DRAWS, state.player, state.card[state.player])
    high_card.apply(state, table, action, log)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"observe": observe_the_other_card}, "observation field card leaks"),
        ({"legal": legal_by_the_other_card}, "mask leaks"),
        ({"redact": do_nothing}, "redacted state leaks"),
        ({"redact": do_nothing, "redeal": do_nothing}, "never changes"),
        ({"redeal": redeal_the_same_card}, "never changes"),
        ({"redeal": redeal_an_impossible_card}, "same card"),
        ({"apply": apply_and_tell_everyone}, "event leaks"),
    ],
)
def test_the_suite_fails_on_a_game_that_leaks(change, complaint):
    with pytest.raises(ConformanceError, match=complaint):
        CHECKS["no_leak"](Setup.of(replace(HIGH_CARD, **change), compiled=False))
