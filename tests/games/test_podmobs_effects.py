"""What each sentence of a Podmobs card does."""

from dataclasses import replace

import numpy as np
import pytest
from podmobs_battles import ADVANTAGE, HIT, battle, family, rolling, set_team, team

import cardclash
from cardclash.envs.contract.scene import Sight
from cardclash.envs.engine.batch import Batch
from cardclash.envs.engine.view import View
from cardclash.envs.podmobs import shipped_cards
from cardclash.envs.podmobs.effects import Trigger, Verb
from cardclash.envs.podmobs.language import effects_of, verbs_of
from cardclash.envs.podmobs.state import Pile
from cardclash.envs.registry import set_up

ENEMY, ALLY = "target_side_1_mob_0", "target_side_0_mob_1"
A_ROUND = ("end_turn", "end_turn")


@pytest.mark.parametrize("slot", ["play_0", "play_3"])
def test_a_drain_hurts_the_enemy_and_heals_its_caster(slot):
    game = battle(card="deal 3 to enemy; heal 3 to caster")
    set_team(game, 0, [10, 10])
    game.play(slot, "cast_with_1", ENEMY)
    assert (team(game, 0)[:2], team(game, 1)[0]) == ([10, 13], 17)
    assert team(game, 0, "mana")[1] == (3 if slot == "play_0" else 5)


def test_a_card_on_an_enemy_and_an_ally_asks_for_both():
    game = battle(card="heal 2 to ally; deal 4 to enemy").play("play_3")
    set_team(game, 0, [10, 10])
    assert game.legal == family(game, "target_side_1")
    view = game.play(ENEMY).view()
    assert game.legal == family(game, "target_side_0") and view["aimed"][1, 0] == 1
    assert np.array_equal(cardclash.view_of(game.setup, view.position())["aimed"], view["aimed"])
    assert "whose enemy target is Mob 1" in game.render(0)
    assert (team(game.play(ALLY), 0)[:2], team(game, 1)[0]) == ([10, 12], 16)


def test_dice_are_rolled_once_and_their_outcomes_are_listed():
    game = battle(card="deal 1d6 to enemies")
    found = Batch.holding(game._games.take(np.array([0])), View.of, 0).outcomes(["play_3"])
    healths = found.games.records()["mobs"]["health"][:, 1, :3]
    assert found.exact[0] and found.chance == pytest.approx([1 / 6] * 6)
    assert healths.tolist() == [[20 - die] * 3 for die in range(1, 7)]
    assert "player_0 rolls 4 with 1d6." in rolling(game, 4).play("play_3").narrate()


def test_a_match_up_changes_an_abilitys_damage_but_not_its_poison():
    game = battle(ADVANTAGE, card="deal 2 to enemy; poison 2 to enemy for 3")
    assert team(game.play("play_0", "cast_with_0", ENEMY), 1)[0] == 17
    healths = [team(game.play("end_turn"), 1)[0] for _ in range(8)]
    assert healths == [15, 15, 13, 13, 11, 11, 11, 11]


def test_poison_can_end_the_game_as_a_turn_begins_and_a_swap_cures_it():
    game = battle(card="poison 5 to enemy").play("play_3", ENEMY, "end_turn", "swap_0_for_3")
    assert team(game.play(*A_ROUND), 1) == [20, 20, 20, 15, 20]
    game = battle(card="poison 5 to enemy")
    set_team(game, 1, [5, 0, 0, 0, 0])
    assert game.play("play_3", ENEMY, "end_turn").rewards == [1, -1]


def test_a_player_whom_poison_puts_out_passes_the_turn_on():
    game = battle(players=3, card="poison 5 to enemy", compiled=False)
    set_team(game, 1, [5, 0, 0, 0, 0])
    game.play("play_3", ENEMY, "end_turn")
    assert (game.rewards, game.state.player, game.state.ap) == ([0, -0.5, 0], 2, 3)


def test_a_region_limits_an_effect():
    game = battle(("fire", "sand"), card="attack +2 to fire everyone for 2").play("play_3")
    assert team(game, 0, "attack_change") == [2, 2, 2, 0, 0]
    assert not any(team(game, 1, "attack_change"))


def test_changes_for_good_add_up_outlast_a_swap_and_stay_in_range():
    game = battle(card="defence +1 to ally; attack +9 to ally")
    game.play("play_3", ALLY, "play_0", "cast_with_0", ALLY, "swap_1_for_4", *A_ROUND)
    assert game.view(0)["mobs"][0, 4, 5:7].tolist() == [20, 4]


def test_a_shield_without_turns_lasts_until_it_is_used_up():
    game = battle(card="shield 6 to ally").play("play_3", "target_side_0_mob_0", *A_ROUND * 11)
    assert game.view()["mobs"][0, 0, 14] == 6
    assert game.view().observation in game.setup.observation_space()
    rolling(game.play("end_turn"), 3).play(HIT)
    assert (team(game, 0)[0], team(game, 0, "shield")[0]) == (20, 1)


def test_a_revival_takes_the_first_empty_place_with_no_mana():
    game = battle(card="revive 8")
    first = team(game, 0, "card")[1]
    set_team(game, 0, [20, 0, 20, 0, 20])
    assert team(game.play("play_3"), 0) == [20, 8, 20, 0, 20]
    assert (team(game, 0, "card")[1], team(game, 0, "mana")[1]) == (first, 0)
    assert team(game.play("play_0", "cast_with_0"), 0) == [20, 8, 20, 8, 20]
    assert "player_0 has no mob to revive." in battle(card="revive 8").play("play_3").narrate()


def test_the_table_names_the_fallen_even_with_nobody_in_reserve():
    game = battle(card="revive 8")
    set_team(game, 0, [20, 20, 20, 0, 0])
    side = game.setup.game.scene(game.state, game.setup.options, Sight(None, [], [])).sides[0]
    assert "Fallen: Mob 7, Mob 8" in [zone.note for zone in side.zones if zone.cards]


def test_a_card_draws_from_the_deck():
    assert battle(card="draw 2").play("play_3").state.held[0] == 3


def test_a_fallen_mob_cannot_draw_the_ability_that_felled_it():
    game = battle(card="deal 99 to ally", mobs=["when falls: draw 5", ""])
    assert game.play("play_0", "cast_with_0", ALLY).state.pile[0, 0] == Pile.UNDER_DECK


def test_ap_that_cannot_be_paid_now_are_owed_and_a_turn_keeps_one():
    game = battle(card="ap -1 to opponent").play("play_3")
    assert [game.play("end_turn").state.ap for _ in range(3)] == [2, 3, 3]
    assert battle(card="ap -3 to opponent").play("play_3", "end_turn").state.ap == 1
    game = battle(card="ap -3").play("play_3")
    assert (game.state.player, game.play("end_turn").state.ap) == (1, 2)


def test_no_turn_lasts_for_ever():
    game, swaps = battle(mobs=["when summoned: ap +3", ""]), 0
    while game.state.player == 0:
        game.play("swap_0_for_3")
        swaps += 1
    assert swaps == 3 + 15


def test_only_an_attack_that_does_damage_is_a_hit():
    thorns = ["when hit: deal 9 to attacker", "when hit: deal 1 to attacker"]
    game = rolling(battle(mobs=thorns), 1).play(HIT, "play_3", ENEMY)
    assert (team(game, 0)[0], team(game, 1)[0]) == (20, 19)
    rolling(game, 3).play(HIT)
    assert (team(game, 0)[0], team(game, 1)[0]) == (19, 14)


def test_a_mob_is_summoned_from_the_reserve_only():
    game = battle(mobs=["when summoned: shield 3 to allies for 2", ""])
    assert not any(team(game, 0, "shield"))
    assert team(game.play("swap_0_for_3"), 0, "shield") == [3, 3, 3, 0, 0]


def test_a_fall_sets_off_effects_but_those_set_off_no_others():
    game = battle(mobs=["when falls: deal 4 to enemies"] * 2)
    set_team(game, 0, [4, 5, 20])
    set_team(game, 1, [1])
    game.play("play_3", ENEMY)
    assert (team(game, 0)[:3], team(game, 1)[:3]) == ([0, 1, 16], [0, 20, 20])


def test_the_last_mob_may_revive_another_as_it_falls_but_never_itself():
    game = battle(mobs=["", "when falls: revive 6"])
    set_team(game, 1, [1, 0, 0, 0, 0])
    last = team(game, 1, "card")[0]
    assert team(game.play("play_3", ENEMY), 1) == [6, 0, 0, 0, 0]
    assert team(game, 1, "card")[0] != last and not game.state.status


def test_each_turn_acts_on_the_field_in_the_owners_turn():
    game = battle(mobs=["each turn: heal 1 to self", ""])
    set_team(game, 0, [10] * 5)
    assert team(game.play("end_turn"), 0) == [10] * 5
    assert team(game.play("end_turn"), 0) == [11, 11, 11, 10, 10]


def test_chance_picks_the_one_target_of_a_mobs_effect():
    game = battle(mobs=["when summoned: deal 2 to enemy", ""])
    found = Batch.holding(game._games.take(np.array([0])), View.of, 0).outcomes(["swap_0_for_3"])
    hurt = found.games.records()["mobs"]["health"][:, 1].argmin(axis=1)
    assert sorted(hurt) == [0, 1, 2] and found.chance == pytest.approx([1 / 3] * 3)


SENTENCES = [
    *("deal 4 to enemy", "deal 1d7 to enemy", "deal 1d8 to enemy", "deal 2d3 to enemy"),
    *("deal 4 to fire enemy", "deal 4 to ice enemy", "poison 2 to enemy for 2", "revive 4"),
    *("poison 2 to enemy for 9", "poison 2 to enemy", "draw 2", "draw 3", "ap -1 to opponent"),
    *("ap -1 to opponents", "ap -1", "attack +1 to ally", "attack +1 to ally for 9"),
]


def test_the_observation_tells_every_two_effects_apart():
    def offered(**cards):
        env = cardclash.make("podmobs_open", cards=replace(shipped_cards(), **cards))
        env.reset(seed=0)
        while "items" in cards and not env.view().legal_actions[0].startswith("pick"):
            env.step(env.view().legal_actions[0])
        assert env.view().observation in env.setup.observation_space()
        return env.view().observation.tobytes()

    (mob, *mobs), (item, *items) = shipped_cards().mobs, shipped_cards().items
    texts = [f"{when}: {text}" for when in ("when hit", "each turn") for text in SENTENCES]
    seen = {offered(mobs=(replace(mob, effects=text), *mobs)) for text in texts}
    blank = type(item)(item.name)
    seen |= {offered(items=(replace(blank, effects=text), *items)) for text in SENTENCES}
    assert len(seen) == 3 * len(SENTENCES)


def test_with_plain_cards_the_open_id_adds_only_zeros_and_shares_the_champion():
    batches = [cardclash.make_batch(game, 16, seed=0) for game in ("podmobs", "podmobs_open")]
    champions = [cardclash.load_agent("champion-v1", batch.setup) for batch in batches]
    plain, wide = (batch.reset() for batch in batches)
    for _ in range(80):
        size, actions = plain.observation.shape[1], batches[0].sample_actions()
        assert np.array_equal(wide.observation[:, :size], plain.observation)
        assert not wide.observation[:, size:].any()
        chances = [each.probabilities(b.view()) for each, b in zip(champions, batches, strict=True)]
        np.testing.assert_allclose(*chances, atol=1e-6)
        plain, wide = (batch.step(actions) for batch in batches)


@pytest.mark.parametrize(
    ("card", "prepare", "is_played"),
    [
        ("revive 12", lambda game: set_team(game, 0, [20, 0]), True),
        ("revive 12", lambda game: None, False),
        ("poison 5 to enemies for 3", lambda game: None, True),
        ("poison 5 to allies for 3", lambda game: None, False),
        ("deal 2d6 to sand enemies", lambda game: None, True),
        ("deal 2d6 to ice enemies", lambda game: None, False),
        ("attack +4 to ally", lambda game: None, True),
        ("ap -2 to opponent", lambda game: None, True),
        ("ap +2 to opponent", lambda game: None, False),
        ("deal 2 to enemy; deal 19 to caster", lambda game: None, False),
    ],
)
def test_the_heuristic_plays_a_card_only_when_it_helps(card, prepare, is_played):
    game = battle(card=card)
    prepare(game)
    game.state.pile[0, 0], game.state.held[0] = Pile.SHUFFLED, 1
    action = cardclash.load_agent("heuristic", game.setup).act(game.view())
    assert (game.setup.action_names[action] == "play_3") == is_played


def test_the_carnival_shows_off_the_whole_language():
    cards = set_up("podmobs_open", cards="Carnival", players=4).options.cards
    assert verbs_of(cards) == set(Verb)
    assert {each.trigger for mob in cards.mobs for each in effects_of(mob)} == {*Trigger} - {0}
