"""What each of Podmobs' house rules changes."""

import numpy as np
import pytest
from podmobs_battles import ADVANTAGE, battle, family, rolling, set_team, team

from cardclash.envs.podmobs.cards import MAX_ABILITIES
from cardclash.envs.podmobs.observation.features import HOUSE_RULES
from cardclash.envs.podmobs.options import PodmobsOptions
from cardclash.envs.podmobs.state import Phase, Pile
from cardclash.envs.validation import choices_of
from cardclash.testing import Scenario


def first_turn(**options):
    game = Scenario("podmobs", **options)
    while game.state.phase != Phase.ACTING:
        game.play(game.legal[0])
    return game


def test_a_draft_in_seat_order():
    game = Scenario("podmobs", snake_draft=False)
    assert [game.play(game.legal[0]).state.player for _ in range(9)] == [1, 0] * 4 + [1]


def test_ap_for_a_turn_and_for_the_first():
    game = battle(ap_per_turn=5, first_turn_ap=1)
    assert [game.state.ap, *(game.play("end_turn").state.ap for _ in range(2))] == [1, 5, 5]
    assert battle(ap_per_turn=2).state.ap == 2


def test_the_hands_size():
    assert first_turn(hand_size=4).state.held.tolist()[:2] == [4, 4]


@pytest.mark.parametrize(
    ("options", "mana"),
    [({"mana_in_reserve": True}, [1, 5, 0, 1, 1]), ({"mana_per_turn": 2}, [2, 5, 0, 0, 0])],
)
def test_mana(options, mana):
    game = battle(**options)
    set_team(game, 0, [0, 4, 0, 0, 0], "mana")
    set_team(game, 0, [20, 20, 0])
    assert team(game.play("end_turn", "end_turn"), 0, "mana") == mana


@pytest.mark.parametrize(
    ("regions", "leans"),
    [
        (("fire", "grass"), [1, 0, 1]),
        (("grass", "fire"), [0, -1, -1]),
        (("fire", "ice"), [-1, 1, 0]),
        (("grass", "sand"), [1, 1, 1]),
    ],
)
def test_whose_column_of_the_chart_counts(regions, leans):
    for column, lean in zip(("attacker", "defender", "both"), leans, strict=True):
        game = battle(regions, chart_column=column)
        assert game.view()["matchup"][0, 0, 0] == lean
        assert rolling(game, 6).play("attack_side_1_mob_0_with_0").state.player == abs(lean)


def test_abilities_without_match_ups():
    game = battle(ADVANTAGE, ability_matchups=False)
    assert game.view()["matchup"][0, 0, 0] == 1
    assert team(game.play("play_0", "cast_with_0", "target_side_1_mob_0"), 1)[0] == 19


def test_abilities_that_work_once():
    game = battle(abilities_once=True).play("play_0", "cast_with_0", "target_side_1_mob_0")
    assert (game.state.pile[0, 0], game.state.under_count[0]) == (Pile.GONE, 0)


def test_whom_the_lucky_draw_hits():
    assert "lucky_draw" not in battle(lucky_draw=False).legal
    for whom, side in (("ally", 0), ("enemy", 1)):
        game = rolling(battle(lucky_damage_to=whom), 2).play("lucky_draw")
        assert game.legal == family(game, f"target_side_{side}") != []
    game = battle(lucky_damage_to="enemy")
    set_team(game, 1, [0, 0, 0])
    assert "end_turn" in rolling(game, 2).play("lucky_draw").legal


def test_the_lucky_draw_takes_a_card_that_nobody_took():
    game = first_turn(lucky_card_from="leftovers")
    before = np.array(game.state.support)[:2]
    rolling(game, 3).play("lucky_draw")
    ((seat, slot),) = np.argwhere(before != np.array(game.state.support)[:2]).tolist()
    found = game.state.support[seat, slot]
    assert found not in before and (found < MAX_ABILITIES) == (slot < 3)
    assert (seat, game.state.held[0], game.state.shuffled[0]) == (0, 3, 2)
    assert game.view(1).state["support"][0, slot] == found
    worlds = game.view(1).sample_worlds(200, 0).records()
    assert before[0, slot] not in worlds["support"]


def test_a_leftover_takes_the_slot_of_a_used_card():
    game = first_turn(lucky_card_from="leftovers")
    game.state.pile[0] = [Pile.HAND, Pile.HAND, Pile.SHUFFLED, Pile.SHUFFLED, Pile.GONE]
    game.state.shuffled[0] = 2
    rolling(game, 3).play("lucky_draw")
    assert (game.state.pile[0, 4], game.state.shuffled[0]) == (Pile.HAND, 2)


def test_the_cap_on_turns():
    game = battle(max_rounds=2)
    assert not game.play(*["end_turn"] * 3).state.status
    assert game.play("end_turn").state.status


def test_the_open_id_observes_every_house_rule():
    fields = PodmobsOptions.model_fields
    usual = Scenario("podmobs_open").view().observation
    others = ("max_steps", "players")
    rules = [name for name in fields if choices_of(fields[name]) and name not in others]
    assert [name for name in rules if name != "one_attack_per_mob"] == list(HOUSE_RULES)
    for name in rules:
        values = choices_of(fields[name])
        ends = [values[0], values[-1]] if isinstance(values, range) else values
        games = [Scenario("podmobs_open", **{name: value}) for value in ends]
        seen = {game.view().observation.tobytes() for game in games}
        assert len(seen) == len(ends) and seen != {usual.tobytes()}, name
        assert all(game.view().observation in game.setup.observation_space() for game in games)
