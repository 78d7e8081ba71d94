"""Each rule and ruling of Dice Duel, its data, and its known statistics."""

from hashlib import sha256

import numpy as np
import pytest
from support import assert_mean, score

import cardclash
from cardclash.envs.dice_duel.rules import is_super_effective
from cardclash.envs.dice_duel.species import all_species, type_chart
from cardclash.envs.dice_duel.state import Happening
from cardclash.envs.errors import CardclashError
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, Scenario, random_play

TEAMS = [
    ["Pikachu, 20", "Onix, 10", "Mew, 100"],
    ["Squirtle, 20", "Eevee, 5", "Abra, 30", "Ditto, 1"],
]
CALLS = [f"call_{place}" for place in range(6)]


def series(seed=0, **options):
    return Scenario("dice_duel", seed, teams=TEAMS, **{"duels": 3, **options})


def roll_out(game):
    while "attack" in game.legal:
        game.play("attack")
    return game


def rolls(game, seat):
    kinds = (Happening.HITS, Happening.MISSES)
    return [event.b for event in game.events() if event.kind in kinds and event.seat == seat]


@pytest.mark.parametrize(
    ("moves", "player", "legal"),
    [
        ("", 0, [*CALLS, "wait"]),
        ("call_2", 1, CALLS),
        ("call_2 call_0", 0, ["attack"]),
        ("call_2 call_0 attack", 1, ["attack"]),
        ("call_2 call_0 attack attack", 0, ["attack"]),
        ("wait", 1, CALLS),
        ("wait call_5", 0, CALLS),
        ("wait call_5 call_5", 1, ["attack"]),
    ],
)
def test_who_moves_and_what_is_legal(moves, player, legal):
    game = Scenario("dice_duel").play(*moves.split())
    assert (game.state.player, game.legal) == (player, legal)


@pytest.mark.parametrize(
    ("attacker", "defender", "damage"),
    [
        ("Eevee 19", "Ditto 10", 1),
        ("Eevee 20", "Ditto 10", 2),
        ("Eevee 29", "Ditto 10", 2),
        ("Eevee 30", "Ditto 10", 3),
        ("Eevee 39", "Ditto 10", 3),
        ("Eevee 40", "Ditto 10", 4),
        ("Eevee 100", "Ditto 1", 4),
        ("Eevee 1", "Ditto 100", 1),
        ("Squirtle 10", "Charmander 10", 2),
        ("Charmander 10", "Squirtle 10", 1),  # resisted
        ("Eevee 10", "Gastly 10", 1),  # immune
        ("Eevee 30", "Gastly 10", 3),
        ("Squirtle 10", "Onix 10", 2),  # twice over
        ("Squirtle 20", "Onix 10", 2),  # never added
        ("Squirtle 30", "Onix 10", 3),
        ("Charmander 10", "Dewgong 10", 1),  # one type cancels the other
        ("Sandshrew 10", "Charizard 10", 1),
        ("Charizard 10", "Machop 10", 2),  # by the second type
        ("Clefairy 10", "Dratini 10", 2),  # today's types
    ],
)
def test_damage_of_a_hit(attacker, defender, damage):
    game = Scenario("dice_duel", teams=[[attacker], [defender]]).play("call_0", "call_0")
    while game.state.hp[1] == 10:
        game.state.hp[0] = 10
        game.play("attack")
    assert game.state.hp[1] == 10 - damage


def test_odd_hits_even_misses_and_0_hp_loses():
    faces = set()
    for seed in range(5):
        game = series(seed, duels=1).play("call_0", "call_0")
        hp = [10, 10]
        while game.legal:
            seat = game.state.player
            assert min(hp) > 0
            die = rolls(game.play("attack"), seat)[-1]
            hp[1 - seat] = max(hp[1 - seat] - (2, 1)[seat] * (die % 2), 0)
            assert game.state.hp.tolist() == hp
            faces.add(die)
        assert game.rewards == [1 if left else -1 for left in hp]
    assert faces == {1, 2, 3, 4, 5, 6}


def test_giving_up_is_an_option_and_loses_the_duel():
    game = series(duels=1, give_up=True)
    assert "give_up" not in game.legal
    assert game.play("call_2", "call_3").legal == ["attack", "give_up"]
    assert game.play("give_up").rewards == [-1, 1]


def test_in_a_series_the_loser_opens_and_each_pokemon_fights_once():
    game = series(give_up=True).play("wait", "call_1", "call_0", "attack", "attack", "give_up")
    assert (game.state.player, game.legal) == (1, ["call_0", "call_2", "call_3", "wait"])
    assert game.play("call_0").legal == ["call_1", "call_2"]
    assert game.play("call_1").state.hp.tolist() == [10, 10]
    assert game.play("attack", "give_up").legal == ["call_2", "wait"]
    assert game.play("call_2", "call_2", "attack", "give_up").rewards == [1, -1]


@pytest.mark.parametrize(("duels", "needed"), [(1, 1), (3, 2), (5, 3)])
def test_more_than_half_of_the_duels_ends_the_game(duels, needed):
    played = random_play("dice_duel", 300, duels=duels)
    wins = played.final_states["wins"]
    assert np.array_equal(wins == needed, played.rewards == 1)
    assert set(wins.min(axis=1)) == set(range(needed))


def test_an_interrupted_battle_is_a_draw():
    game = series(max_steps=4).play("call_0", "call_0", "attack", "attack")
    assert (game.legal, game.rewards) == ([], [0, 0])


def test_a_seats_dice_do_not_depend_on_the_calls():
    first = roll_out(series().play("call_0", "call_2"))
    second = roll_out(series().play("wait", "call_0", "call_1"))
    for seat in range(2):
        assert rolls(first, seat)[:4] == rolls(second, seat)[:4]


def test_a_trainer_sees_the_match_ups_from_their_own_side():
    view = series().play("call_0").view()
    assert view["level"].tolist() == [[20, 5, 30, 1, 0, 0], [20, 10, 100, 0, 0, 0]]
    assert view["damage"][:, :4, 0].tolist() == [[1, 1, 1, 1], [2, 4, 1, 4]]
    assert view["called"][1].tolist() == [1, 0, 0, 0, 0, 0]
    assert view["odds"][0] == pytest.approx([0.024, 0.002, 0.467, 0.002, 0, 0], abs=1e-6)


def test_rolls_and_knock_outs_are_told_by_name():
    game = roll_out(series(duels=1).play("call_2", "call_3"))
    told = game.narrate(1)
    assert "player_0 calls Mew (Lv. 100)." in told
    assert told[-3].startswith("player_0's Mew rolls")
    assert told[-2:] == ["player_1's Ditto is knocked out.", "player_0 wins the duel."]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"duels": 2}, "duels must be 1, 3 or 5, not 2"),
        (
            {"duels": "5", "teams": TEAMS},
            "a series of 5 needs 5 Pokémon in each team, and one has 3",
        ),
        ({"teams": TEAMS[:1]}, "option teams takes two"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(CardclashError, match=message):
        cardclash.make("dice_duel", **options)


@pytest.mark.parametrize("check", ["declarations", "observations", "cards_conserved", "text"])
def test_own_teams_conform(check):
    teams = [[*TEAMS[0], ("Togetic", 12, "Fairy", "Flying")], TEAMS[1][:3]]
    CHECKS[check](set_up("dice_duel", teams=teams, duels=3, give_up=True))


def test_5262_pairs_of_species_are_super_effective():
    roster = list(set_up("dice_duel").table.roster)
    assert sum(is_super_effective(one, other) for one in roster for other in roster) == 5262


def test_species_and_chart_are_as_they_were_compared_with_pokeapi():
    species = [(each.name, each.types) for each in all_species()]
    assert len(species) == 151 and species[5] == ("Charizard", ("Fire", "Flying"))
    assert type_chart()["Normal"] == {"Rock": 0.5, "Steel": 0.5, "Ghost": 0}
    assert sha256(repr((species, type_chart())).encode()).hexdigest()[:16] == "0ce774aec239671a"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games", "wins", "decisions"),
    [
        ("dice_duel", 100_000, 0.51345239, 24.968903),
        ("dice_duel_tactical", 30_000, 0.50501059, 103.735657),
    ],
)
def test_random_play_matches_the_exact_values(game, games, wins, decisions):
    played = random_play(game, games)
    assert_mean(played.rewards[:, 0] == 1, wins)
    assert_mean(played.decisions, decisions)
    assert set(np.unique(played.final_states["species"])) == set(range(151))
    assert set(np.unique(played.final_states["level"])) == set(range(5, 51))


def test_components_name_each_team_and_plays_what_a_move_would_call():
    game = series(duels=1)
    states, options = game.state.to_array(), game.setup.options
    names, held = game.setup.game.components(states, options)["team member"]
    moves, called = game.setup.game.plays(states, options)["team member"]
    assert names[called[0, list(moves).index(1)]] == "Onix (team 1, place 2)"
    assert [name for name, has in zip(names, held[0, 0], strict=True) if has] == [
        name for name in names if "team 1" in name
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games", "floor"), [("dice_duel", 20_000, 0.75), ("dice_duel_tactical", 4000, 0.80)]
)
def test_heuristic_reaches_its_floor(game, games, floor):
    assert score(game, "heuristic", "random", games) >= floor


@pytest.mark.parametrize(
    ("rule", "damages"),
    [("larger", [2, 2, 3, 4]), ("add", [2, 4, 5, 6]), ("multiply", [2, 4, 6, 8])],
)
def test_level_and_type_may_combine(rule, damages):
    squirtles = [f"Squirtle {level}" for level in (10, 20, 30, 40)]
    game = Scenario("dice_duel", teams=[squirtles, ["Vulpix 10", "Eevee 10"]], level_and_type=rule)
    assert game.view()["damage"][0, :4, :2].T.tolist() == [damages, [1, 2, 3, 4]]


@pytest.mark.parametrize(("cancel", "damage"), [(True, 1), (False, 2)])
def test_a_second_type_need_not_cancel_a_weakness(cancel, damage):
    game = Scenario("dice_duel", teams=[["Squirtle 10"], ["Omanyte 10"]], types_cancel=cancel)
    assert game.state.damage[0, 0, 0] == damage


def test_the_hp_is_an_option_which_the_odds_follow():
    game = series(hp=1).play("call_0")
    assert game.view()["odds"][0, :4] == pytest.approx(1 / 3, abs=1e-3)
    assert series(hp=100).play("call_0", "call_0").state.hp.tolist() == [100, 100]


def test_waiting_may_be_barred():
    assert Scenario("dice_duel", may_wait=False).legal == CALLS


def test_dealt_levels_keep_to_their_range_and_own_teams_refuse_one():
    levels = Scenario("dice_duel", lowest_level=99, highest_level=100).state.level
    assert set(np.ravel(levels)) == {99, 100}
    with pytest.raises(CardclashError, match="is above"):
        set_up("dice_duel", lowest_level=51)
    with pytest.raises(CardclashError, match="their own levels"):
        series(highest_level=60)
