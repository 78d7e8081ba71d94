"""Each cell of Podmobs' tables, each effect, and each way in which a game ends."""

from itertools import product

import numpy as np
import pytest
from podmobs_battles import (
    ADVANTAGE,
    DISADVANTAGE,
    HIT,
    NEUTRAL,
    battle,
    family,
    rolling,
    set_team,
    team,
)
from support import ROOT, assert_mean, score

import cardclash
from cardclash.envs.engine.actions import sample_legal
from cardclash.envs.engine.games import Games
from cardclash.envs.podmobs import shipped_cards
from cardclash.envs.podmobs.cards import MAX_ABILITIES, MOB_NUMBERS, SUPPORT_NUMBERS
from cardclash.envs.podmobs.observation.features import (
    MOB_COLUMNS,
    SUPPORT_COLUMNS,
    MobColumn,
    SupportColumn,
)
from cardclash.envs.podmobs.state import LAST_ROUND, Happening, Phase, Pile
from cardclash.envs.podmobs.table import MAX_MARGIN, mean_damage
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, Scenario, check_playthrough, random_play

REGIONS = ["fire", "ice", "grass", "sand", "void"]


@pytest.mark.parametrize(
    ("players", "order"),
    [(2, "0110011001"), (3, "012210012210012"), (4, "01233210012332100123")],
)
def test_set_up_order(players, order):
    game, movers = Scenario("podmobs", players=players), dict.fromkeys(Phase, "")
    while game.state.phase != Phase.ACTING:
        phase, action = game.state.phase, game.legal[-1]
        movers[phase] += str(game.state.player)
        game.play(action)
        assert phase == Phase.FIELDING or action not in game.legal
    seats = "0123"[:players]
    assert movers[Phase.DRAFTING] == order
    assert movers[Phase.PICKING_ITEMS] == seats * 2
    assert movers[Phase.FIELDING] == "".join(seat * 3 for seat in seats)
    assert (game.state.player, game.state.ap) == (0, 3)
    assert game.state.held.tolist()[:players] == [2] * players
    assert len(set(np.ravel(game.state.support[:players]))) == 5 * players


def test_any_three_mobs_can_be_fielded():
    game = Scenario("podmobs")
    while game.state.phase != Phase.FIELDING:
        game.play(game.legal[0])
    drafted = team(game, 0, "card")
    game.play("field_4", "field_3", "field_2")
    assert team(game, 0, "card")[:3] == [drafted[4], drafted[3], drafted[2]]


@pytest.mark.parametrize(("attacker", "defender"), list(product(REGIONS, REGIONS)))
def test_region_pairs(attacker, defender):
    advantages = "fire>grass ice>sand grass>sand sand>void void>fire"
    disadvantages = "fire>ice ice>fire grass>void sand>grass void>ice"
    pair = f"{attacker}>{defender}"
    edge = (pair in advantages) - (pair in disadvantages)
    game = battle((attacker, defender), card={"target": "enemy", "damage": 4})
    assert game.view()["matchup"][0, 0, 0] == edge
    game.play("play_0", "cast_with_0", "target_side_1_mob_1")
    assert team(game, 1)[1] == 20 - 4 - edge
    rolling(game, 5).play(HIT)
    assert game.state.phase == (Phase.DEFENDING if edge else Phase.ACTING)
    assert (game.state.damage if edge else 20 - team(game, 1)[0]) == 6 + edge


@pytest.mark.parametrize("die", range(1, 7))
@pytest.mark.parametrize(
    ("regions", "damages"),
    [
        (NEUTRAL, [0, 0, 5, 5, 6, 7]),
        (ADVANTAGE, [0, 5, 5, 6, 7, 7]),
        (DISADVANTAGE, [0, 0, 0, 5, 5, 6]),
    ],
)
def test_attack_table(regions, damages, die):
    game = rolling(battle(regions), die).play(HIT)
    if damages[die - 1] and regions != NEUTRAL:
        assert (game.state.player, game.legal) == (1, ["roll_defence", "take_hit"])
        assert game.view()["hit"] == damages[die - 1]
        game.play("take_hit")
    assert team(game, 1) == [20 - damages[die - 1], 20, 20, 20, 20]
    assert (game.state.player, game.state.ap) == (0, 2)


@pytest.mark.parametrize("die", range(1, 7))
@pytest.mark.parametrize(
    ("regions", "attack_die", "damages"),
    [(DISADVANTAGE, 4, [5, 5, 5, 5, 3, 0]), (ADVANTAGE, 2, [10, 5, 5, 5, 5, 3])],
)
def test_defence_table(regions, attack_die, damages, die):
    game = rolling(battle(regions), attack_die).play(HIT)
    rolling(game, die).play("roll_defence")
    assert (team(game, 1)[0], game.state.player) == (20 - damages[die - 1], 0)


def test_expected_damage_is_the_mean_of_the_tables():
    assert battle().view()["damage_dealt"][0, 0, 0] == pytest.approx(23 / 6, abs=1e-3)
    rolled = (2 * 23 + 27) / 36
    assert battle(DISADVANTAGE).view()["damage_dealt"][0, 0, 0] == pytest.approx(rolled, abs=1e-3)


def test_a_hit_does_at_least_one_damage():
    game = battle(DISADVANTAGE)
    game.state.mobs[1, 0].defence_change = 20
    rolling(game, 6).play(HIT, "take_hit")
    game.play("play_0", "cast_with_0", "target_side_1_mob_1")
    assert team(game, 1)[:2] == [19, 19]


def test_the_last_attack_of_a_turn_waits_for_the_defender():
    game = battle(ADVANTAGE, players=3)
    game.state.ap = 1
    rolling(game, 6).play("attack_side_2_mob_1_with_0")
    assert (game.state.player, game.state.active) == (2, 0)
    game.play("take_hit")
    assert (game.state.player, game.state.ap, team(game, 2)[1]) == (1, 3, 13)


@pytest.mark.parametrize(
    ("die", "ap", "held", "targets"),
    [(1, 1, 2, 0), (2, 2, 2, 6), (3, 2, 3, 0), (4, 3, 2, 0), (5, 2, 2, 3), (6, 2, 2, 6)],
)
def test_lucky_draw_table(die, ap, held, targets):
    game = rolling(battle(), die).play("lucky_draw")
    assert (game.state.ap, game.state.held[0], len(family(game, "target"))) == (ap, held, targets)
    assert "lucky_draw" not in game.legal


def test_lucky_damage_and_mana_reach_any_fielded_mob():
    for side in range(2):
        game = rolling(battle(), 2).play("lucky_draw", f"target_side_{side}_mob_2")
        assert team(game, side) == [20, 20, 17, 20, 20]
    for before, after in ((1, 3), (4, 5)):
        game = battle()
        game.state.mobs[1, 0].mana = before
        rolling(game, 6).play("lucky_draw", "target_side_1_mob_0")
        assert team(game, 1, "mana")[0] == after


def test_lucky_health_goes_first_and_lasts_until_the_next_turn():
    game = rolling(battle(), 5).play("lucky_draw", "target_side_0_mob_0", "end_turn")
    game.state.mobs[0, 0].defence_change, game.state.mobs[0, 0].defence_turns = 3, 1
    rolling(game, 3).play(HIT)
    assert (team(game, 0)[0], team(game, 0, "lucky_health")[0]) == (20, 1)
    assert team(game.play("end_turn"), 0, "lucky_health")[0] == 0


def test_the_lucky_draw_comes_first_but_for_a_forced_summon():
    assert "lucky_draw" not in battle().play(HIT).legal
    game = battle()
    set_team(game, 0, [20, 0, 0, 20, 20])
    assert "lucky_draw" not in game.play("summon_3").legal
    game = battle()
    set_team(game, 0, [0, 0, 0, 9, 8])
    assert game.legal == ["summon_3", "summon_4"]
    assert "lucky_draw" in game.play("summon_4").legal
    assert (team(game, 0), game.state.ap) == ([8, 0, 0, 9, 0], 2)
    assert rolling(game, 1).play("lucky_draw").state.player == 1


def test_a_swap_keeps_health_and_mana_and_ends_effects():
    boost = {"target": "ally", "shield": 3, "attack": 1, "defence": 1, "stun": 2, "turns": 4}
    game = battle(card=boost)
    assert not family(game, "summon")
    set_team(game, 0, [11, 12, 13, 14, 15])
    set_team(game, 0, [0, 1, 2, 3, 4], "mana")
    game.play("play_3", "target_side_0_mob_1", "swap_1_for_4")
    assert (team(game, 0), team(game, 0, "mana")) == ([11, 15, 13, 14, 12], [0, 4, 2, 3, 1])
    for effect in ("shield", "attack_change", "defence_change", "stun_turns"):
        assert not any(team(game, 0, effect))


def test_mana_returns_only_on_the_field_and_in_the_own_turn():
    game = battle()
    set_team(game, 0, [0, 4, 5, 0, 0], "mana")
    assert team(game.play("end_turn"), 0, "mana") == [0, 4, 5, 0, 0]
    assert team(game.play("end_turn"), 0, "mana") == [1, 5, 5, 0, 0]
    assert game.state.ap == 3


def test_one_attack_per_mob():
    assert HIT in battle().play(HIT).legal
    game = battle(one_attack_per_mob=True)
    game.state.ap = 5
    assert HIT not in game.play(HIT).legal
    assert HIT in game.play("swap_0_for_3").legal
    assert HIT not in game.play("swap_0_for_3").legal
    assert HIT in game.play("end_turn", "end_turn").legal


def test_an_ability_returns_after_the_rest_of_the_deck_and_an_item_never():
    game = battle(card={"ap": 1})
    game.play("play_0", "cast_with_1", "play_3")
    assert team(game, 0, "mana") == [5, 3, 5, 5, 5]
    assert (game.state.pile[0, 0], game.state.pile[0, 3]) == (Pile.UNDER_DECK, Pile.GONE)
    game.play("end_turn", "end_turn")
    hand = family(game, "play")
    assert len(hand) == 2 and "play_0" not in hand
    for action in hand:
        game.play(action)
        game.play(*family(game, "cast")[:1])
    game.play("end_turn", "end_turn")
    assert "play_0" in game.legal and "play_3" not in game.legal
    assert game.view(1)["support"][1, 0, SupportColumn.IN_HAND] == 1


def test_a_card_is_legal_only_if_it_can_be_completed():
    game = battle()
    set_team(game, 0, [1, 2, 2, 5, 5], "mana")
    game.state.mobs[0, 2].stun_turns = 1
    assert game.play("play_0").legal == ["cast_with_1"]
    game = battle()
    set_team(game, 0, [1, 1, 1, 5, 5], "mana")
    assert family(game, "play") == ["play_3"]
    set_team(game, 1, [0, 0, 0, 20, 20])
    assert not family(game, "play") and not family(game, "attack")


@pytest.mark.parametrize(
    ("effect", "field", "expected"),
    [
        ({"damage": 4}, "health", 6),
        ({"heal": 4}, "health", 14),
        ({"heal": 40}, "health", 20),
        ({"damage": 10, "heal": 4}, "health", 0),
        ({"mana": 2}, "mana", 4),
        ({"mana": 9}, "mana", 5),
        ({"mana": -9}, "mana", 0),
        ({"shield": 4, "turns": 2}, "shield", 4),
        ({"attack": -3, "turns": 2}, "attack_change", -3),
        ({"defence": 3, "turns": 2}, "defence_change", 3),
        ({"stun": 2}, "stun_turns", 2),
    ],
)
def test_effects(effect, field, expected):
    for moves in (["play_3"], ["play_0", "cast_with_0"]):
        game = battle(card={"target": "enemy", **effect})
        game.state.mobs[1, 2].health, game.state.mobs[1, 2].mana = 10, 2
        assert team(game.play(*moves, "target_side_1_mob_2"), 1, field)[2] == expected


def test_extra_ap_saves_a_turn_that_would_end():
    game = battle(card={"ap": 2})
    game.state.ap = 1
    assert (game.play("play_3").state.player, game.state.ap) == (0, 2)


@pytest.mark.parametrize(
    ("target", "choices", "reached"),
    [
        ("caster", 0, "010 000 000"),
        ("ally", 3, "001 000 000"),
        ("enemy", 6, "000 000 001"),
        ("allies", 0, "111 000 000"),
        ("enemies", 0, "000 111 111"),
        ("everyone", 0, "111 111 111"),
    ],
)
def test_targets(target, choices, reached):
    game = battle(players=3, card={"target": target, "damage": 1}).play("play_0", "cast_with_1")
    assert len(family(game, "target")) == choices
    game.play(*family(game, "target")[-1:])
    lost = ["".join(str(20 - health) for health in team(game, seat)) for seat in range(3)]
    assert lost == [f"{field}00" for field in reached.split()]


@pytest.mark.parametrize("die", range(1, 7))
def test_a_failed_roll_still_costs_the_mana(die):
    game = battle(card={"target": "enemies", "damage": 3, "roll": 4}).play("play_0")
    rolling(game, die).play("cast_with_0")
    assert (team(game, 1)[0], team(game, 0, "mana")[0]) == (17 if die >= 4 else 20, 3)


def test_items_ignore_regions_and_defence():
    game = battle(ADVANTAGE, card={"target": "enemy", "damage": 4})
    game.play("play_3", "target_side_1_mob_0")
    assert (team(game, 1)[0], game.state.player) == (16, 0)


def test_timed_changes_replace_older_ones_and_count_in_attacks():
    game = battle(card={"target": "ally", "attack": 3, "turns": 2})
    game.state.mobs[0, 0].attack_change, game.state.mobs[0, 0].attack_turns = 9, 9
    game.state.mobs[1, 0].defence_change, game.state.mobs[1, 0].defence_turns = -9, 1
    rolling(game.play("play_3", "target_side_0_mob_0"), 3).play(HIT)
    assert team(game, 1)[0] == 10
    changes = [team(game.play("end_turn"), 0, "attack_change")[0] for _ in range(3)]
    assert changes == [3, 3, 0]


def test_temporary_health_is_lost_first_and_runs_out():
    game = battle(card={"target": "ally", "shield": 8, "turns": 2})
    rolling(game.play("play_3", "target_side_0_mob_0", "end_turn"), 3).play(HIT)
    assert (team(game, 0)[0], team(game, 0, "shield")[0]) == (20, 3)
    assert team(game.play("end_turn", "end_turn"), 0, "shield")[0] == 0


def test_a_stun_lasts_for_the_turns_of_its_target():
    game = battle(card={"target": "enemy", "stun": 1})
    assert HIT not in game.play("play_3", "target_side_1_mob_0", "end_turn").legal
    assert "swap_0_for_3" in game.legal
    assert HIT in game.play("end_turn", "end_turn").legal


def test_the_last_player_with_mobs_wins():
    game = battle()
    set_team(game, 1, [5, 0, 0, 0, 0])
    assert rolling(game, 3).play(HIT).rewards == [1, -1]


def test_a_player_can_knock_themselves_out():
    game = battle(players=3)
    set_team(game, 0, [3, 0, 0, 0, 0])
    rolling(game, 2).play("lucky_draw", "target_side_0_mob_0")
    assert (game.rewards, game.state.player, game.state.ap) == ([-0.5, 0, 0], 1, 3)


def test_the_rest_play_on_without_a_player_who_is_out():
    game = battle(players=4)
    set_team(game, 1, [1, 0, 0, 0, 0])
    rolling(game, 3).play(HIT, "end_turn")
    assert (game.rewards, game.state.player) == ([0, -1 / 3, 0, 0], 2)


@pytest.mark.parametrize(
    ("healths", "rewards"),
    [
        ([3, 3], [0, 0]),
        ([3, 4], [-1, 1]),
        ([4, 3, 3], [1, -0.5, -0.5]),
        ([3, 3, 3], [0, 0, 0]),
        ([3, 0, 3], [0.25, -0.5, 0.25]),
    ],
)
def test_falling_together(healths, rewards):
    game = battle(players=len(healths), card={"target": "everyone", "damage": 3})
    for seat, health in enumerate(healths):
        set_team(game, seat, [health, 0, 0, 0, 0])
        game.state.losers |= (health == 0) << seat
    assert game.play("play_3").rewards == rewards
    assert game.state.status


@pytest.mark.parametrize(
    ("reserves", "rewards"),
    [([5, 6], [-1, 1]), ([5, 5], [0, 0]), ([9, 2, 9], [0.25, -0.5, 0.25])],
)
def test_most_health_wins_after_the_last_round(reserves, rewards):
    game = battle(players=len(reserves))
    for seat, health in enumerate(reserves):
        game.state.mobs[seat, 4].health = health
    game.play(*["end_turn"] * (LAST_ROUND * len(reserves) - 1))
    assert not game.state.status
    assert game.play("end_turn").rewards == rewards
    assert game.state.status


def test_a_player_put_out_on_another_turn_gets_a_reward_and_a_dead_step():
    env, generator = cardclash.make("podmobs", players=3), np.random.default_rng(0)
    heuristic, departures = cardclash.load_agent("heuristic", env.setup), []
    env.reset(seed=0)
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        if terminated:
            departures.append((reward, all(env.terminations.values())))
            env.step(None)
        elif agent == "player_2":
            env.step(int(generator.choice(np.flatnonzero(env.view().action_mask))))
        else:
            env.step(heuristic.act(env.view()))
    assert departures[0] == (-0.5, False)
    assert sorted(reward for reward, _ in departures) == [-0.5, -0.5, 1]


def test_others_see_items_and_played_abilities_but_no_hand():
    game = battle()
    assert game.view(1)["support"][1, :, SupportColumn.AVAILABLE].tolist() == [0, 0, 0, 1, 1]
    assert not game.view(1)["support"][1, :, SupportColumn.IN_HAND].any()
    assert game.view(0)["support"][0, :, SupportColumn.IN_HAND].tolist() == [1, 0, 0, 1, 0]
    secret = [e for e in game.events(1) if e.kind in (Happening.DEALT, Happening.DREW)]
    assert {event.seat for event in secret} == {1}
    game.play("play_0", "cast_with_0", "target_side_1_mob_0")
    assert game.view(1)["support"][1, 0, SupportColumn.UNDER_DECK] == 1


def test_column_numbers_match_their_names():
    for numbers, columns in ((MobColumn, MOB_COLUMNS), (SupportColumn, SUPPORT_COLUMNS)):
        assert [list(columns)[column] for column in numbers] == [c.name.lower() for c in numbers]


def test_the_offer_lines_up_with_the_draft_actions():
    view = Scenario("podmobs").play("draft_3").view()
    offer = view["offer"].reshape(40, 11)
    assert np.array_equal(offer.any(axis=1), view.action_mask[:40])
    assert offer[0, 5] * 4 == shipped_cards().mobs[0].attack


def test_trades_are_worked_out_from_the_stats():
    # Cinderpup (Fire, 6/1, 15 health) against Mossmonk (Grass, 5/2) and Floeguard (Ice, 5/3).
    view = Scenario("podmobs").play("draft_0", "draft_14", "draft_9").view()
    even, better, worse = mean_damage()[:, MAX_MARGIN:]
    dealt, taken = [better[4], worse[3]], [even[4], worse[4]]
    columns = [MobColumn.MEAN_DEALT, MobColumn.ENDURANCE, MobColumn.THREAT, MobColumn.DANGER]
    expected = [np.mean(dealt), 15 / np.mean(taken), max(dealt), max(taken)]
    assert view["mobs"][0, 0, columns] == pytest.approx(expected, abs=2e-3)
    assert view["mobs"][1, :2, MobColumn.THREAT] == pytest.approx(taken, abs=2e-3)
    assert view["best_attack"] == pytest.approx([max(dealt), max(taken)], abs=2e-3)
    assert view["endurance"][1] == pytest.approx(16 / dealt[0] + 12 / dealt[1], abs=2e-3)
    on_offer = Scenario("podmobs").play("draft_1", "draft_14", "draft_9").view()["offer"]
    assert on_offer[columns[:2]] * [2, 8] == pytest.approx(expected[:2], abs=1e-2)


def test_the_shipped_set_has_five_mobs_a_region_and_no_card_that_outclasses_another():
    cards = shipped_cards()
    assert sorted(mob.region for mob in cards.mobs) == sorted(REGIONS * 5)
    assert len(cards.abilities) >= 16 and len(cards.items) >= 12
    for one, other in product(cards.mobs, repeat=2):
        assert one is other or any(getattr(one, n) < getattr(other, n) for n in MOB_NUMBERS)

    def merits(card):
        good = -1 if card.target.startswith("enem") else 1
        signs = {"cost": -1, "roll": -1, "mana": good, "attack": good, "defence": good}
        return np.array([signs.get(name, 1) * getattr(card, name) for name in SUPPORT_NUMBERS])

    wider = {("ally", "caster"), ("allies", "caster"), ("allies", "ally"), ("enemies", "enemy")}
    for kind in (cards.abilities, cards.items):
        for one, other in product(kind, repeat=2):
            comparable = one.target == other.target or (one.target, other.target) in wider
            if one is not other and comparable:
                assert (merits(one) < merits(other)).any(), (one.name, other.name)


def test_components_name_what_each_seat_had():
    setup = set_up("podmobs", players=3)
    states = random_play(setup, 20).final_states
    components = setup.game.components(states, setup.options)
    for kind, each in (("mob", 5), ("ability", 3), ("item", 2)):
        assert (components[kind][1].sum(axis=2) == np.full((20, 3), each)).all()
    assert components["item"][1][0, 2, states["support"][0, 2, 4] - MAX_ABILITIES]
    first_region = shipped_cards().mobs[states["mobs"]["card"][0, 0, 0]].region
    assert components["region"][1][0, 0, REGIONS.index(first_region)]


def test_a_game_goes_on_from_a_redeal_in_every_phase():
    setup, generator = set_up("podmobs", players=3), np.random.default_rng(0)
    games = Games(setup, 16)
    games.start(games.rows, games.rows)
    while not games.states["status"].all():
        steps = games.states["steps"].copy()
        games.states[:] = games.redacted(games.rows, games.player)
        seeds = generator.integers(2**62, size=16)
        setup.kernels.redeal.run(games.states, setup.tables, games.player, seeds)
        games.states["steps"] = steps
        assert not list(setup.game.audit(setup.state_type(games.states[0]), setup.table))
        masks = games.observe(games.rows, games.player)[1]
        games.advance(games.rows, sample_legal(masks, generator))


def test_abilities_are_dealt_evenly():
    dealt = random_play("podmobs", 2000, max_steps=10).final_states["support"][:, 1, :3]
    for card in range(len(shipped_cards().abilities)):
        assert_mean((dealt == card).any(axis=1), 3 / len(shipped_cards().abilities))


def test_the_heuristic_beats_random():
    assert score("podmobs", "heuristic", "random", 200) > 0.95


@pytest.mark.parametrize(
    ("regions", "health", "choice"),
    [
        (DISADVANTAGE, 20, "roll_defence"),
        (ADVANTAGE, 20, "take_hit"),
        (ADVANTAGE, 7, "roll_defence"),
    ],
)
def test_the_heuristic_rolls_in_defence_when_that_helps(regions, health, choice):
    game = battle(regions)
    game.state.mobs[1, 0].health = health
    view = rolling(game, 6).play(HIT).view()
    assert (
        game.setup.action_names[cardclash.load_agent("heuristic", game.setup).act(view)] == choice
    )


def test_the_heuristic_focuses_fire():
    game = battle()
    game.state.mobs[1, 1].health = 8
    action = cardclash.load_agent("heuristic", game.setup).act(game.view())
    assert game.setup.action_names[action].startswith("attack_side_1_mob_1")


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("players", [3, 4])
def test_conformance_at_larger_tables(players, check):
    CHECKS[check](set_up("podmobs", players=players, one_attack_per_mob=players == 3))


@pytest.mark.parametrize("players", [3, 4])
def test_golden_playthrough_at_larger_tables(players):
    golden = ROOT / "tests" / "playthroughs" / f"podmobs-v0-{players}-players.txt"
    check_playthrough("podmobs", golden, players=players)
