"""Each row of Combat's rules, and its known statistics."""

import numpy as np
import pytest
from support import assert_mean, score

from cardclash.envs.combat.state import MAX_ROUND, Phase
from cardclash.envs.contract.state import Status
from cardclash.envs.errors import CardclashError
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, Scenario, random_play

LETTERS = "SPBDR"  # Strike, Power Blast, Block, Dodge, Run


def dealt(first, second, **options):
    game = Scenario("combat", hand_size=len(first), **options)
    for seat, hand in enumerate((first, second)):
        game.state.hand[seat] = [hand.count(letter) for letter in LETTERS]
    game.state.stock[:] = game.setup.options.deck - np.sum(game.state.hand, axis=0)
    return game


@pytest.mark.parametrize(
    ("first", "second", "moves", "player", "legal"),
    [
        # Attack turn
        ("SPB", "BBB", "", 0, "strike power_blast"),
        ("SBD", "BBB", "", 0, "strike"),
        ("PDR", "BBB", "", 0, "power_blast"),
        ("BDR", "SBB", "", 0, "pass"),
        ("BDR", "SBB", "pass", 1, "strike"),
        # Facing a Strike
        ("SSS", "BDR", "strike", 1, "block dodge run"),
        ("SSS", "BSS", "strike", 1, "block"),
        ("SSS", "DRS", "strike", 1, "dodge run"),
        ("SSS", "RSS", "strike", 1, "run take_hit"),
        ("SSS", "PSS", "strike", 1, "take_hit"),
        ("SSS", "BDP", "strike block", 1, "power_blast"),
        ("SSS", "BDP", "strike dodge", 1, "power_blast"),
        # Facing a Power Blast
        ("PSS", "BDR", "power_blast", 1, "dodge"),
        ("PSS", "BRR", "power_blast", 1, "take_hit"),
        ("PSS", "BDS", "power_blast dodge", 1, "strike"),
        # Chasing
        ("SSPR", "RRRR", "strike run", 0, "power_blast pursue pass"),
        ("SSBB", "RRRR", "strike run", 0, "pass"),
        ("SRBB", "RRRR", "strike run", 0, "pass"),
        ("SPBB", "RRDB", "strike run power_blast", 1, "dodge"),
        ("SPBB", "RRRB", "strike run power_blast", 1, "take_hit"),
        ("SSRB", "RRDB", "strike run pursue", 1, "block dodge run"),
        ("SSRP", "RRDB", "strike run pursue run", 0, "power_blast pass"),
        ("SSRP", "RSDB", "strike run pass", 1, "strike"),
    ],
)
def test_who_moves_and_what_is_legal(first, second, moves, player, legal):
    game = dealt(first, second).play(*moves.split())
    assert (game.state.player, game.legal) == (player, legal.split())


def test_pursuing_spends_a_run_and_a_strike():
    game = dealt("SSRB", "RRDB").play("strike", "run", "pursue")
    assert game.state.hand[0].tolist() == [0, 0, 1, 0, 0]


def test_a_hit_ends_the_round_and_all_fifty_cards_are_dealt_again():
    game = dealt("PSSSS", "BBBBB").play("power_blast", "take_hit")
    state = game.state
    assert (state.hits.tolist(), state.rounds, state.history_length) == ([0, 1], 2, 0)
    assert (state.hand[0].sum(), state.hand[1].sum(), state.stock.sum()) == (5, 5, 40)
    assert (state.player, state.phase) == (0, Phase.ATTACKING)


def test_two_passed_attack_turns_end_the_round_without_a_hit():
    state = dealt("BB", "DD").play("pass", "pass").state
    assert (state.hits.tolist(), state.rounds) == ([0, 0], 2)


def test_an_attack_resets_the_count_of_passes():
    game = dealt("BB", "SD").play("pass", "strike", "block", "pass")
    assert game.state.rounds == 1
    assert game.play("pass").state.rounds == 2


def test_giving_up_a_chase_is_not_a_passed_attack_turn():
    game = dealt("SB", "RB").play("strike", "run", "pass", "pass")
    assert game.state.rounds == 1
    assert game.play("pass").state.rounds == 2


@pytest.mark.parametrize("hits_to_lose", [1, 3, 9])
def test_the_last_hit_loses(hits_to_lose):
    game = dealt("P", "B", hits_to_lose=hits_to_lose)
    game.state.hits[1] = hits_to_lose - 1
    assert game.play("power_blast", "take_hit").rewards == [1, -1]
    assert game.legal == []


@pytest.mark.parametrize(("lead", "leader"), [("first", 0), ("alternate", 1)])
@pytest.mark.parametrize(("hand", "moves"), [("P", "power_blast take_hit"), ("B", "pass pass")])
def test_who_leads_the_second_deal(lead, leader, hand, moves):
    assert dealt(hand, "B", lead=lead).play(*moves.split()).state.player == leader


@pytest.mark.parametrize(
    ("hits", "hand", "moves", "rewards"),
    [
        ([0, 0], "P", "power_blast take_hit", [1, -1]),
        ([1, 0], "P", "power_blast take_hit", [0, 0]),
        ([2, 0], "P", "power_blast take_hit", [-1, 1]),
        ([0, 0], "B", "pass pass", [0, 0]),
        ([1, 0], "B", "pass pass", [-1, 1]),
    ],
)
def test_after_the_last_round_fewer_hits_win(hits, hand, moves, rewards):
    game = dealt(hand, "B", max_rounds=3)
    game.state.hits[:], game.state.rounds = hits, 3
    assert game.play(*moves.split()).rewards == rewards
    assert (game.state.status, game.state.rounds) == (Status.FINISHED, 3)
    assert dealt(hand, "B", max_rounds=2).play(*moves.split()).legal


def test_hands_are_dealt_from_the_deck_that_is_asked_for():
    state = Scenario("combat", strikes=7, power_blasts=0, blocks=3, dodges=1, runs=0).state
    assert (np.sum(state.hand, axis=0) + state.stock).tolist() == [7, 0, 3, 1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strikes": 0, "power_blasts": 0}, "nobody can be hit"),
        ({"strikes": 0, "blocks": 0, "dodges": 0, "runs": 1, "hand_size": 6}, "11 cards is too"),
    ],
)
def test_a_deck_that_cannot_be_played_is_refused(options, message):
    with pytest.raises(CardclashError, match=message):
        set_up("combat", **options)


def test_a_pursuit_may_hit_outright_which_shows_nothing_of_the_hand():
    game = dealt("SSRB", "RRDB", pursuit_hits=True, hits_to_lose=1).play("strike", "run", "pursue")
    assert game.legal == ["take_hit"]
    assert game.play("take_hit").rewards == [1, -1]
    assert not game.view(0)["lacks"].any()


def test_a_free_pass_shows_nothing_of_the_hand():
    game = dealt("SP", "SB", must_attack=False)
    assert game.legal == ["strike", "power_blast", "pass"]
    assert not game.play("pass").view(1)["lacks"].any()


def test_the_longest_round_fits_the_history():
    game = dealt("R" * 10, "S" * 10).play("pass", *["strike", "run", "pass", "pass"] * 10)
    assert game.state.history_length == MAX_ROUND - 1
    assert game.play("pass").state.rounds == 2


def test_a_player_sees_their_hand_and_the_round_in_order():
    view = dealt("SSPRB", "RDDBB").play("strike", "run", "pursue").view(1)
    assert view["hand"].tolist() == [0, 0, 2, 2, 0]
    assert view["history"][:4].tolist() == [1, 5, 6, 0]
    assert view["played"].tolist() == [[0, 0, 0, 0, 1], [2, 0, 0, 0, 1]]
    assert (view["seat"], view["led"], view["held"].tolist()) == (1, 0, [4, 2])


def test_later_deals_do_not_depend_on_earlier_play():
    hit = dealt("P", "B").play("power_blast", "take_hit")
    stand_off = dealt("B", "B").play("pass", "pass")
    assert hit.state.hand.tolist() == stand_off.state.hand.tolist()


@pytest.mark.parametrize("options", [{"hand_size": 10, "lead": "alternate"}, {"hand_size": 1}])
@pytest.mark.parametrize("check", ["observations", "cards_conserved", "no_leak", "uncompiled"])
def test_extreme_options_conform(check, options):
    CHECKS[check](set_up("combat", **options))


def test_random_play_matches_the_exact_values():
    played = random_play("combat", 200_000)
    assert_mean(played.rewards[:, 0] == 1, 0.61701903)
    assert_mean(played.decisions, 45.126736)
    assert (played.rewards != 0).all()


@pytest.mark.slow
def test_heuristic_reaches_its_floor():
    assert score("combat", "heuristic", "random", 40_000) >= 0.58
