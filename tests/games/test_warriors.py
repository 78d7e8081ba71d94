"""Each rule and ruling of Warriors, and its known statistics."""

from itertools import product

import numpy as np
import pytest
from support import assert_mean, score

import cardclash
from cardclash.envs.registry import set_up
from cardclash.envs.warriors.cards import WHOLE_SUIT, has_caster, numbers_in, total_score
from cardclash.envs.warriors.state import BRONZE, NOBODY, SILVER
from cardclash.envs.warriors.table import expected_totals, totals_by_roll
from cardclash.testing import CHECKS, Scenario, random_play

WEAK = (2, 3, 4, 6)


def dealt(silver, bronze=WEAK, holder=NOBODY, seed=0, **options):
    """Each side's cards by suit: a number, or several for a larger hand."""
    hands = np.array([silver, bronze]).reshape(2, 4, -1)
    game = Scenario("warriors", seed, hand_size=hands.shape[-1], **options)
    state = game.state
    state.hand[:] = (1 << hands).sum(axis=-1)
    state.pile[:] = WHOLE_SUIT - np.sum(state.hand, axis=0)
    if hands.shape[-1] == 1:
        state.cards[:] = state.numbers[:] = hands[..., 0]
    state.spell_holder = holder
    return game


def finish_battle(game):
    fought = game.state.fought
    while game.state.fought == fought:
        game.play(game.legal[0])
    return game


def tactical(holder=NOBODY):
    silver = [(0, 5, 9), (2, 5, 13), (3, 5, 7), (1, 8, 12)]
    return dealt(silver, [(1, 2, 3), (3, 4, 6), (1, 2, 4), (2, 3, 4)], holder)


@pytest.mark.parametrize(
    ("numbers", "die", "total"),
    [
        ((2, 5, 7, 11), 1, 25),
        ((5, 5, 7, 11), 1, 38),
        ((5, 5, 11, 5), 1, 56),
        ((5, 5, 5, 5), 1, 80),
        ((5, 7, 7, 5), 1, 48),
        ((13, 13, 5, 2), 3, 111),
        ((1, 9, 4, 4), 6, 71),
        ((13, 13, 13, 13), 6, 468),
    ],
)
def test_scoring(numbers, die, total):
    assert total_score(numbers, die, False) == total


def test_action_ids():
    names = set_up("warriors").action_names
    assert [names[action] for action in (0, 13, 14, 26, 27, 28)] == [
        *("commit_0", "commit_13", "shift_1", "shift_13", "fight", "fight_with_spell")
    ]


def test_silver_makes_all_choices_and_then_bronze():
    game = dealt((0, 7, 0, 9), (3, 0, 4, 5))
    turns = []
    for action in ("shift_9", "shift_7", "fight", "shift_1", "fight"):
        turns.append((game.state.player, len(game.legal)))
        game.play(action)
    assert turns == [(SILVER, 13), (SILVER, 13), (SILVER, 1), (BRONZE, 13), (BRONZE, 1)]
    assert game.state.last_numbers.tolist() == [[9, 7, 7, 9], [3, 1, 4, 5]]
    assert game.state.last_total.tolist() == [64, 13]


def test_a_shift_may_name_a_card_that_is_set_aside_or_held():
    game = tactical().play("commit_9", "commit_2", "commit_3", "commit_1", "fight")
    finish_battle(game).play("commit_0", "commit_5", "commit_5", "commit_8")
    assert game.legal == [f"shift_{number}" for number in range(1, 14)]


@pytest.mark.parametrize("holder", [NOBODY, SILVER, BRONZE])
@pytest.mark.parametrize("number", range(1, 14))
def test_a_spell_needs_the_dice_and_a_caster_even_a_shifted_one(holder, number):
    allowed = holder == SILVER and number in (1, 12, 13)
    drawn = dealt((5, 5, 5, number), (0, 0, 0, 0), holder)
    shifted = dealt((0, 5, 5, 5), holder=holder).play(f"shift_{number}")
    assert drawn.legal == shifted.legal == ["fight", "fight_with_spell"][: 1 + allowed]


def test_a_spell_multiplies_one_highest_card_and_is_optional():
    rolls = set()
    for seed in range(40):
        game = dealt((13, 13, 5, 2), holder=SILVER, seed=seed).play("fight_with_spell", "fight")
        die = game.state.last_roll[SILVER]
        assert game.state.last_total[SILVER] == 26 * die + 33
        assert f"player_0 casts a spell and rolls {die}." in game.narrate(BRONZE)
        rolls.add(die)
    assert rolls == {1, 2, 3, 4, 5, 6}
    assert dealt((13, 13, 5, 2), holder=SILVER).play("fight", "fight").state.last_total[0] == 59


def test_a_spell_may_multiply_all_the_highest_cards():
    game = dealt((13, 13, 5, 2), holder=SILVER, spell_multiplies="all")
    assert game.view()["best_total"] == 52 * 3.5 + 7
    state = game.play("fight_with_spell", "fight").state
    assert state.last_roll[SILVER] > 1
    assert state.last_total[SILVER] == 52 * state.last_roll[SILVER] + 7


@pytest.mark.parametrize(("allowed", "best"), [(True, 144), (False, 94)])
def test_a_shift_to_a_used_card_may_be_barred(allowed, best):
    game = dealt((0, 9, 9, 9), shift_to_used=allowed)
    game.state.set_aside[BRONZE, 0], game.state.set_aside[BRONZE, 1] = 1 << 9, 1 << 13
    assert ("shift_9" in game.legal, "shift_13" in game.legal) == (allowed, True)
    assert game.view()["best_total"] == best


@pytest.mark.parametrize(
    ("tie_break", "silver", "holder", "discs"),
    [
        ("none", (1, 5, 2, 7), BRONZE, [0, 0]),
        ("highest_card", (1, 5, 2, 7), BRONZE, [1, 0]),
        ("highest_card", (1, 5, 3, 6), BRONZE, [1, 0]),
        ("highest_card", (6, 4, 3, 2), BRONZE, [0, 0]),
        ("spell_dice", (1, 5, 2, 7), BRONZE, [0, 1]),
        ("spell_dice", (1, 5, 2, 7), NOBODY, [0, 0]),
    ],
)
def test_a_tied_battle_may_be_broken(tie_break, silver, holder, discs):
    state = dealt(silver, holder=holder, tie_break=tie_break).play("fight", "fight").state
    assert (state.last_total.tolist(), state.discs.tolist()) == ([15, 15], discs)


@pytest.mark.parametrize(("rule", "rewards"), [("none", [0, 0]), ("spell_dice", [-1, 1])])
def test_equal_discs_may_go_to_the_spell_dice(rule, rewards):
    game = dealt((1, 5, 2, 7), holder=BRONZE, game_tie_break=rule)
    game.state.fought, game.state.discs[:] = 6, 3
    assert game.play("fight", "fight").rewards == rewards


def test_the_spell_dice_may_start_with_a_player():
    assert Scenario("warriors", first_spell_dice="bronze").state.spell_holder == BRONZE


def test_nobody_holds_the_spell_dice_at_first():
    assert Scenario("warriors").state.spell_holder == NOBODY


def test_the_higher_total_takes_a_disc_and_the_spell_dice():
    state = dealt(WEAK, (7, 8, 9, 10), holder=SILVER).play("fight", "fight").state
    assert (state.discs.tolist(), state.spell_holder, state.player) == ([0, 1], BRONZE, SILVER)


@pytest.mark.parametrize("holder", [NOBODY, SILVER, BRONZE])
def test_a_tie_gives_no_disc_and_leaves_the_spell_dice(holder):
    state = dealt((6, 4, 3, 2), holder=holder).play("fight", "fight").state
    assert (state.discs.tolist(), state.spell_holder, state.fought) == ([0, 0], holder, 1)


def test_all_seven_battles_are_played_and_more_discs_win():
    played = random_play("warriors", 2000)
    discs = played.final_states["discs"]
    assert (played.final_states["fought"] == 7).all()
    assert np.array_equal(played.rewards[:, 0], np.sign(discs[:, 0] - discs[:, 1]))
    assert set(played.rewards[:, 0]) == {-1, 0, 1}


def test_commits_go_by_suit_and_only_committed_cards_shift_or_cast():
    game = tactical(holder=SILVER)
    for offered, action in [("0 5 9", 5), ("2 5 13", 5), ("3 5 7", 5), ("1 8 12", 8)]:
        assert game.legal == [f"commit_{number}" for number in offered.split()]
        game.play(action)
    assert game.legal == ["fight"]


@pytest.mark.parametrize(
    ("hand_size", "held"), [(3, [3, 3, 3, 3, 3, 2, 1]), (7, [7, 6, 5, 4, 3, 2, 1])]
)
def test_hands_refill_while_the_piles_last_and_the_last_card_is_still_asked_for(hand_size, held):
    game, offered = Scenario("warriors", hand_size=hand_size), []
    for _ in range(7):
        offered.append(sum(action.startswith("commit") for action in game.legal))
        finish_battle(game)
    assert offered == held


def test_bronze_learns_nothing_of_silvers_choices():
    plain = tactical(SILVER).play("commit_5", "commit_5", "commit_5", "commit_8")
    fancy = tactical(SILVER).play("commit_0", "commit_13", "commit_7", "commit_1", "shift_13")
    assert plain.view(BRONZE).to_json() == tactical(SILVER).view(BRONZE).to_json()
    plain.play("fight"), fancy.play("fight_with_spell")
    assert plain.view().to_json() == fancy.view().to_json()
    assert plain.narrate(BRONZE) == fancy.narrate(BRONZE)
    assert plain.render(BRONZE) == fancy.render(BRONZE)


def test_a_player_sees_the_cards_set_aside_with_a_shifter_as_0():
    game = dealt((0, 7, 8, 9)).play("shift_9", "fight", "fight")
    view = game.view(BRONZE)
    aside = [np.flatnonzero(suit).tolist() for suit in view["set_aside"]]
    assert aside == [[0, 2], [3, 7], [4, 8], [6, 9]]
    assert (view["discs"].tolist(), view["spell_dice"].tolist()) == ([0, 1], [0, 1])
    assert view["battle"] == 2
    assert "player_0's Shape Shifter fights as Warrior (9)." in game.narrate(BRONZE)


def test_a_player_sees_what_each_choice_gives_up():
    view = tactical().view()
    # The best line-ups: 5 5 5 12 with the Dwarf, 13 13 7 12 by shifting, 9 5 5 12 with the Warrior.
    assert view["best_total"] == 71
    assert view["shortfall"][[0, 5, 9]].tolist() == [0, 71 - 57, 71 - 41]


def test_the_opposing_hand_is_known_once_the_piles_are_empty():
    game = Scenario("warriors_tactical")
    for _ in range(4):
        assert game.view()["opposing_best"] == 0
        finish_battle(game)
    assert game.view(SILVER)["opposing_best"] == game.view(BRONZE)["best_total"] > 0


def test_the_cards_dealt_do_not_depend_on_play():
    first, other = Scenario("warriors_tactical", 3), Scenario("warriors_tactical", 3)
    while first.legal:
        first.play(first.legal[0])
    while other.legal:
        other.play(other.legal[-1])
    assert first.state.set_aside.tolist() == other.state.set_aside.tolist()


def test_a_redeal_is_uniform_over_the_unseen_cards():
    game = tactical().play("commit_5", "commit_5", "commit_5", "commit_8", "fight")
    states = game.view().states.repeat(4000)
    seats, seeds = np.full(len(states), BRONZE), np.arange(len(states))
    game.setup.kernels.redeal.run(states, game.setup.tables, seats, seeds)
    for number in numbers_in(WHOLE_SUIT - game.state.hand[BRONZE, 0]):
        assert_mean(states["hand"][:, SILVER, 0] >> number & 1, 3 / 11)
    assert (states["numbers"][:, SILVER] > 0).all()


@pytest.mark.parametrize("hand_size", [2, 6])
@pytest.mark.parametrize("check", ["observations", "cards_conserved", "no_leak"])
def test_other_hand_sizes_conform(check, hand_size):
    CHECKS[check](set_up("warriors", hand_size=hand_size))


def test_the_table_of_totals_agrees_with_the_rule():
    for numbers in product((1, 2, 11, 12, 13), repeat=4):
        dice = range(1, 7) if has_caster(numbers) else [1] * 6
        assert totals_by_roll(False)[numbers].tolist() == [
            total_score(numbers, die, False) for die in dice
        ]


def test_mean_totals_match_the_exact_values():
    # A random shift makes every number from 1 to 13 equally likely.
    assert totals_by_roll(False)[1:, 1:, 1:, 1:, 0].mean() == pytest.approx(448 / 13)
    assert expected_totals(False)[0].mean(dtype=float) == pytest.approx(99481 / 2401)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games", "decisions"), [("warriors", 100_000, 18), ("warriors_tactical", 30_000, 74)]
)
def test_random_play_matches_the_known_values(game, games, decisions):
    played = random_play(game, games)
    assert_mean(played.rewards[:, 0] == 1, 0.4837, 0.0001)
    assert_mean(played.rewards[:, 0] == 0, 0.0325, 0.0001)
    assert (played.decisions == decisions).all()


def test_components_name_who_had_each_card():
    setup = set_up("warriors")
    states = random_play(setup, 50).final_states
    components = setup.game.components(states, setup.options)
    names, had = components["card"]
    assert (had.sum(axis=1) == 1).all()
    wizard = had[..., names.index("Wizard (Warriors 13)")]
    assert np.array_equal(wizard, states["set_aside"][..., 0] >> 13)
    assert (components["Shape Shifters dealt"][1].argmax(axis=2).sum(axis=1) == 4).all()


def test_heuristic_keeps_a_shape_shifter_that_it_does_not_need():
    silver = [(0, 2, 12), (3, 4, 12), (5, 6, 12), (0, 7, 8)]
    game = dealt(silver, [(1, 3, 4), (1, 2, 5), (1, 2, 3), (1, 2, 3)])
    heuristic = cardclash.load_agent("heuristic", game.setup)
    for _ in range(4):
        game.play(heuristic.act(game.view()))
    assert game.state.cards[SILVER].tolist() == [12, 12, 12, 7]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games", "floor"), [("warriors", 60_000, 0.755), ("warriors_tactical", 6000, 0.97)]
)
def test_heuristic_reaches_its_floor(game, games, floor):
    assert score(game, "heuristic", "random", games) >= floor
