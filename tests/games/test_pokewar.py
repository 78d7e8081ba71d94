"""PokéWar's rules around the fight, what a player sees, and its known statistics."""

import numpy as np
import pytest
from support import assert_mean, score

import cardclash
from cardclash.envs.engine.actions import sample_legal
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.view import View
from cardclash.envs.pokewar.observation import FIRST_TRAIT, CardColumn, Where
from cardclash.envs.pokewar.state import Action, Phase
from cardclash.envs.pokewar.table import Trait
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, Scenario, random_play

pytestmark = pytest.mark.filterwarnings("ignore::cardclash.envs.errors.CardclashNote")


def stacked(first, second, hand_size=1, **options):
    """A game whose decks lie in this order, the top card first."""
    orders = [first.split(), second.split()]
    game = Scenario("pokewar", decks=orders, hand_size=hand_size, **options)
    decks, cards = game.setup.options.in_play
    for seat, order in enumerate(orders):
        names = [card.name for card in cards if card.id in dict(decks[seat].counts)]
        kinds, held = [names.index(name) for name in order], game.state.held[seat]
        game.state.hand[seat, :held] = kinds[:held]
        game.state.deck[seat, : len(kinds) - held] = kinds[held:][::-1]
    return game


def bouts(game, count):
    return game.play(*["play_0"] * 2 * count)


def piles(game):
    return game.state.won.tolist(), game.state.lost.tolist()


def test_cards_go_to_their_owners_piles():
    assert piles(bouts(stacked("Charmander Seel Seel", "Squirtle Seel Seel"), 1)) == (
        [0, 1],
        [1, 0],
    )
    assert piles(bouts(stacked("Seel Seel Seel", "Seel Seel Seel"), 1)) == ([1, 1], [0, 0])


def test_a_player_without_cards_loses_and_two_draw():
    assert bouts(stacked("Charmander", "Squirtle"), 1).rewards == [-1, 1]
    game = bouts(stacked("Abra", "Mewtwo"), 1)
    assert (game.rewards, game.legal) == ([0, 0], [])


def test_an_empty_deck_is_refilled_from_the_shuffled_winner_pile():
    tops = set()
    for seed in range(12):
        game = stacked("Seel Voltorb Dratini", "Porygon Porygon Porygon")
        game.state.seed = seed
        assert piles(bouts(game, 3)) == ([0, 0], [0, 0])
        assert game.state.deck_size.tolist() == [2, 2]
        tops.add(game.state.hand[0, 0])
    assert len(tops) == 3


def test_an_unshuffled_winner_pile_comes_back_in_order_and_both_know_it():
    game = stacked("Voltorb Seel Dratini", "Porygon Porygon Porygon", shuffle_winners=False)
    assert bouts(game, 2).view(1).position()["players"][0]["winners"] == ["Voltorb", "Seel"]
    view = bouts(game, 1).view(1)
    side = view.position()["players"][0]
    assert (side["known"], side["deck_order"]) == (["Voltorb"], ["Seel", "Dratini"])
    assert "Deck from the top: Seel, Dratini" in game.render(1)
    worlds = view.sample_worlds(20, 0).records()
    assert (worlds["deck"] == game.state.deck).all() and (worlds["hand"] == game.state.hand).all()
    assert "player_0 turns up Voltorb." in bouts(game, 1).narrate(1)[-15:]


@pytest.mark.parametrize("shuffled", [True, False])
def test_an_imagined_hand_has_its_older_card_first(shuffled):
    first, second = "Voltorb Seel Dratini", "Porygon Porygon Porygon"
    game = bouts(stacked(first, second, hand_size=2, shuffle_winners=shuffled), 2)
    worlds = game.view(1).sample_worlds(20, 0).records()
    assert (worlds["hand"][:, 0, 0] == game.state.hand[0, 0]).all()


def test_a_retreat_shuffles_a_deck_whose_order_was_known():
    first = "Seel Porygon Dratini Charmeleon"
    game = stacked(first, "Porygon Porygon Porygon", hand_size=2, shuffle_winners=False)
    assert bouts(game, 3).state.in_order[0]
    game.play("play_0", "play_0", "pay_retreat")
    assert "deck_order" not in game.view(1).position()["players"][0]
    assert not game.view(1).states["deck"][0, 0].any()


@pytest.mark.parametrize(("base_only", "dealt"), [(False, {0, 30, 60, 90, 120}), (True, {60})])
def test_base_damage_only_ignores_coins(base_only, dealt):
    coins = {"name": "Flurry", "damage": 30, "effects": "coins 2 and recoil 10"}
    cards = [
        {"id": "a", "name": "Hitter", "hp": 500, "types": ["Dragon"], "attacks": [coins]},
        {"id": "b", "name": "Wall", "hp": 500, "types": ["Dragon"]},
    ]
    game = Scenario("pokewar", decks=[["a"], ["b"]], cards=cards, base_damage_only=base_only)
    hitter, wall = zip(
        *([each.damage for each in bouts(game, 1).state.arena.fighters] for _ in range(29)),
        strict=True,
    )
    assert (set(hitter), set(wall)) == ({20}, dealt)


def test_the_cap_on_quiet_bouts_is_an_option():
    game = bouts(stacked("Seel", "Seel Seel", max_quiet_bouts=50), 49)
    assert game.view()["quiet_bouts"] == 49
    assert bouts(game, 1).rewards == [-1, 1]


def test_evolutions_may_be_free_and_retreats_barred():
    decks = "Charmeleon Seel Seel", "Seel Seel"
    assert bouts(stacked(*decks), 1).legal == ["discard", "pay_retreat"]
    assert bouts(stacked(*decks, max_retreats=0), 1).legal == ["discard"]
    assert bouts(stacked(*decks, lock_evolutions=False), 1).state.bouts == 2
    with pytest.raises(cardclash.CardclashError, match="nobody retreats"):
        stacked(*decks, lock_evolutions=False, max_retreats=3)


def test_damage_does_not_outlast_the_bout():
    assert piles(bouts(stacked("Seel", "Seel"), 20))[1] == [0, 0]


def test_the_hand_closes_up_and_new_cards_join_at_the_end():
    game = stacked("Seel Onix Dratini Abra", "Seel Seel", hand_size=3)
    assert game.legal == ["play_0", "play_1", "play_2"]
    assert game.play("play_1").legal == ["play_0", "play_1"]
    assert game.play("play_0").view()["hand"][:, FIRST_TRAIT].tolist() == [60, 40, 30, 0, 0]


def test_the_first_card_stays_face_down_until_both_are_played():
    game = stacked("Onix Seel", "Seel Seel", hand_size=2).play("play_0")
    assert not game.view(1)["active"].any()
    assert game.view(0)["active"][0, FIRST_TRAIT + Trait.HP] == 90
    assert "Face down: a card" in game.render(1)
    assert game.narrate(1)[-1] == "player_0 plays a card face down."


def test_player_0_settles_evolution_completely_before_player_1():
    game = bouts(stacked("Dewgong Kadabra Seel", "Raichu Seel"), 1)
    for player, action in [(0, "discard"), (0, "play_0")] * 2 + [(1, "discard"), (1, "play_0")]:
        assert game.state.player == player
        game.play(action)
    assert (game.state.bouts, game.state.lost.tolist()) == (2, [2, 1])


@pytest.mark.parametrize(
    ("first", "second", "locked"),
    [
        ("Seel Dewgong", "Seel Seel", False),  # From the Winner pile
        ("Seel Dewgong", "Voltorb Seel", False),  # From the Loser pile
        ("Onix Dewgong", "Seel Seel", True),  # Not from the opponent's piles
        ("Squirtle Blastoise", "Seel Seel", True),  # Only the stage just below counts
        ("Seel Kabuto", "Seel Seel", False),  # It evolves from a Trainer
    ],
)
def test_what_unlocks_an_evolution(first, second, locked):
    assert (bouts(stacked(first, second), 2).state.phase == Phase.SETTLING) == locked


def test_an_evolution_stays_unlocked_after_a_reshuffle():
    game = bouts(stacked("Seel Dewgong", "Onix Onix"), 2)
    assert game.state.won[0] == 0
    assert (game.view(0)["deck_lists"][0, :2] > 0).all()


def test_any_card_of_the_name_unlocks():
    game = Scenario("pokewar", decks=[["Pikachu JU 60", "Raichu BS 14"], ["Seel"]])
    assert game.table.decks[0].kinds[1].unlocks == 0b01


def test_a_discarded_stage_1_unlocks_its_stage_2():
    game = bouts(stacked("Wartortle Blastoise", "Seel Seel"), 1).play("discard", "play_0")
    assert game.state.bouts == 2


def test_paying_loses_the_top_cards_and_keeps_the_evolution():
    game = bouts(stacked("Dewgong Seel Onix Abra Machop", "Seel"), 1).play("pay_retreat")
    assert "Loser pile: 1 Seel, 1 Abra, 1 Onix" in game.render(1)
    assert "Deck and hand: 1 Dewgong, 1 Machop" in game.render(1)
    assert game.play("play_0").state.bouts == 2  # Paying with Seel has unlocked Dewgong.


def test_paying_needs_more_cards_in_the_deck_itself_than_the_cost():
    assert bouts(stacked("Dewgong Onix Onix Onix", "Seel"), 1).legal == ["discard"]
    assert bouts(stacked("Onix Onix Onix Dewgong Onix", "Seel"), 4).legal == ["discard"]
    assert "pay_retreat" in bouts(stacked("Dewgong Onix Onix Onix Onix", "Seel"), 1).legal


def test_at_most_ten_retreats_in_a_bout():
    game = bouts(stacked("Persian Persian Persian", "Seel"), 1).play(
        *["pay_retreat", "play_0"] * 10
    )
    assert game.legal == ["discard"]


def test_the_count_of_retreats_starts_again_with_each_bout():
    game = stacked("Seel Persian Seel", "Seel")
    game.state.retreats[0] = 10
    assert "pay_retreat" in bouts(game, 2).legal


def test_discarding_the_last_card_loses_at_once():
    assert bouts(stacked("Dewgong", "Dewgong"), 1).play("discard").rewards == [-1, 1]


@pytest.mark.parametrize(("second", "rewards"), [("Seel", [1, -1]), ("Seel Seel", [0, 0])])
def test_thirty_quiet_bouts_end_the_game_by_count(second, rewards):
    game = bouts(stacked("Seel Seel", second), 29)
    assert game.legal
    assert (bouts(game, 1).rewards, game.legal) == (rewards, [])


def test_a_bout_with_a_discard_is_not_quiet():
    game = bouts(stacked("Seel Persian Seel", "Seel"), 2)
    assert game.state.quiet_bouts == 1
    assert game.play("discard", "play_0").state.quiet_bouts == 0


def test_a_player_sees_both_lists_and_all_four_piles():
    game = bouts(stacked("Charmander Charmeleon Dewgong", "Squirtle Seel Seel"), 1)
    view = game.view(0)
    assert view["deck_lists"][:, :4].tolist() == [[24, -25, 46, 0], [41, 41, 63, 0]]
    assert view["places"][:, :3].tolist() == [
        [Where.HAND, Where.UNSEEN, Where.LOSER_PILE],
        [Where.UNSEEN, Where.UNSEEN, Where.WINNER_PILE],
    ]
    assert (view["lead"], view["deck_size"].tolist()) == (-1, [1, 1])


def test_each_hand_slot_shows_its_odds_and_what_it_unlocks():
    hand = stacked("Charmander Voltorb Charmeleon", "Seel Seel", hand_size=3).view()["hand"][:3]
    assert hand[:, CardColumn.KNOCKS_OUT].tolist() == [0, 1, 0]
    assert hand[:, CardColumn.FALLS].tolist() == [1, 0, 1]
    assert hand[:, CardColumn.UNLOCKS].tolist() == [1, 0, 0]
    assert hand[:, CardColumn.LOCKED].tolist() == [0, 0, 1]


def test_a_card_that_missed_the_reshuffle_is_known_to_be_in_the_hand():
    game = bouts(stacked("Seel", "Seel Dratini Onix", hand_size=2), 2)
    assert game.view(0)["places"][1, :3].tolist() == [Where.UNSEEN, Where.UNSEEN, Where.HAND]


def test_every_coin_attack_and_knock_out_is_narrated():
    game = bouts(stacked("Hitmonchan", "Caterpie"), 1)
    told = " ".join(game.narrate())
    assert "for the lead." in told
    assert (
        "player_0's Hitmonchan uses Jab. player_1's Caterpie takes 20 damage (20 in all)." in told
    )
    assert "player_1's Caterpie is knocked out and goes to the Loser pile." in told


def test_a_whole_game_of_forced_moves_is_narrated():
    env = cardclash.make_single(
        "pokewar", decks=[["3 Seel"], ["2 Seel"]], seat=0, render_mode="ansi"
    )
    env.reset(seed=0)
    assert env.step(0)[1:3] == (1, True)


def test_decks_are_dealt_independently_and_uniformly():
    played = random_play("pokewar", 8100, max_steps=1)
    setup = set_up("pokewar")
    components = setup.game.components(played.final_states, setup.options)
    names, dealt = components["deck"]
    assert len(names) == 9
    assert_mean(dealt[:, 0, 3], 1 / 9)
    assert_mean((dealt[:, 0] == dealt[:, 1]).all(axis=1), 1 / 9)
    cards, holds = components["card"]
    assert np.array_equal(
        holds[..., cards.index("Mewtwo (base1-10)")], dealt[..., names.index("Zap!")]
    )


@pytest.mark.slow
@pytest.mark.parametrize("check", ["declarations", "observations", "cards_conserved", "no_leak"])
def test_the_largest_decks_and_hands_conform(check):
    decks = [[f"base1-{number}" for number in range(1, 61)], [f"base2-{n}" for n in range(4, 64)]]
    CHECKS[check](set_up("pokewar", decks=decks, hand_size=5, max_steps=160))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "wins", "draws", "decisions"),
    [("pokewar", 0.4822, 0.0352, 166.22), ("pokewar_tactical", 0.4823, 0.0346, 166.57)],
)
def test_random_play_matches_the_known_statistics(game, wins, draws, decisions):
    played = random_play(game, 12_000)
    assert_mean(played.rewards[:, 0] == 1, wins, 0.0004)
    assert_mean(played.rewards[:, 0] == 0, draws, 0.0001)
    assert_mean(played.decisions, decisions, 0.06)
    assert_mean(played.final_states["quiet_bouts"] == 30, 0.213, 0.001)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "floor"), [("pokewar", 0.51), ("pokewar_tactical", 0.58)])
def test_heuristic_reaches_its_floor(game, floor):
    assert score(game, "heuristic", "random", 2_000) >= floor


@pytest.mark.slow
@pytest.mark.parametrize("hand_size", [3, 5])
def test_a_retreated_card_is_imagined_in_the_hand_as_often_as_it_is_there(hand_size):
    setup, rng = set_up("pokewar", hand_size=hand_size), np.random.default_rng(0)
    games, gaps = Games(setup, 2000), []
    games.start(games.rows, games.rows)
    while not games.states["status"].all():
        actions = sample_legal(games.observe(games.rows, games.player)[1], rng)
        rows = np.flatnonzero((actions == Action.PAY_RETREAT) & (games.states["status"] == 0))
        seats = games.player[rows]
        kinds = games.states["active"][rows, seats]
        games.advance(games.rows, actions)
        worlds = View.of(games, rows, 1 - seats).sample_worlds(1, rng.integers(2**31)).records()
        copies = []
        for states in (worlds, games.states[rows]):
            hands, held = (states[name][np.arange(len(rows)), seats] for name in ("hand", "held"))
            copies.append(((hands == kinds[:, None]) & (np.arange(5) < held[:, None])).sum(axis=1))
        gaps.extend(copies[0] - copies[1])
    assert len(gaps) > 2000
    assert_mean(gaps, 0)
