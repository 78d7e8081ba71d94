"""Podmobs' compiled rules agree, move by move, with a referee that was written from the docs."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from podmobs_referee import Referee

import cardclash
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.view import View
from cardclash.envs.podmobs import generate_cards
from cardclash.envs.podmobs.state import Pile
from cardclash.envs.registry import set_up

HOUSE_RULES = {
    "snake_draft": [False],
    "ap_per_turn": [1, 2, 4, 6],
    "first_turn_ap": [1, 2, 6],
    "hand_size": [1, 3, 5],
    "mana_per_turn": [0, 2, 5],
    "mana_in_reserve": [True],
    "one_attack_per_mob": [True],
    "chart_column": ["defender", "both"],
    "ability_matchups": [False],
    "abilities_once": [True],
    "lucky_draw": [False],
    "lucky_damage_to": ["enemy", "ally"],
    "lucky_card_from": ["leftovers"],
    "max_rounds": [1, 5, 12],
}
WORDS = {
    *("deal", "heal", "mana", "shield", "attack", "defence", "stun", "poison", "ap", "draw"),
    *("revive", "when hit", "when summoned", "when falls", "each turn", "caster", "ally", "enemy"),
    *("allies", "enemies", "everyone", "attacker", "opponent", "opponents", "dice"),
    *("fire", "ice", "grass", "sand", "void", "revived", "leftover", "last round"),
}


def engine_mob(mob):
    timed = {
        "shield": (mob["shield"], mob["shield_turns"]),
        "attack": (mob["attack_change"], mob["attack_turns"]),
        "defence": (mob["defence_change"], mob["defence_turns"]),
        "poison": (mob["poison"], mob["poison_turns"]),
        "stun": (min(mob["stun_turns"], 1), mob["stun_turns"]),
    }
    return {
        "number": mob["card"],
        **{key: mob[key] for key in ("health", "mana", "has_attacked", "lucky_health")},
        "gains": {"attack": mob["attack_gain"], "defence": mob["defence_gain"]},
        "timed": {verb: state for verb, state in timed.items() if state != (0, 0)},
    }


def compare_player(player, state):
    seat, names = player.seat, state["mobs"].dtype.names
    mobs = [dict(zip(names, mob, strict=True)) for mob in state["mobs"][seat].tolist()]
    for mob, theirs in zip(player.places, mobs, strict=False):
        assert bool(mob) == bool(theirs["health"])
        assert not mob or engine_mob(theirs).items() <= vars(mob).items()
    fallen = {mob["card"] for mob in mobs[: len(player.places)] if not mob["health"]}
    assert fallen == {mob.number for mob in player.fallen}
    assert state["support"][seat, : len(player.support)].tolist() == player.support
    assert state["next_ap"][seat] == player.next_ap
    assert state["losers"] >> seat & 1 == player.is_out
    piles = state["pile"][seat].tolist()
    if Pile.HAND in piles or state["rounds"]:
        ours = {Pile.SHUFFLED: player.shuffled, Pile.HAND: player.hand}
        ours |= {Pile.UNDER_DECK: player.under, Pile.IN_PLAY: player.in_play}
        where = {slot: pile for pile, slots in ours.items() for slot in slots}
        assert piles == [where.get(slot, Pile.GONE) for slot in range(5)]
        assert state["under"][seat, : state["under_count"][seat]].tolist() == player.under


def compare(referee, state):
    assert not referee.announced, "the engine had more chance"
    assert referee.is_over == bool(state["status"])
    for player in referee.players:
        compare_player(player, state)
    if referee.round and not referee.is_over:
        turn = [state[key] for key in ("rounds", "active", "ap", "ap_gained")]
        assert turn == [referee.round, referee.active.seat, referee.ap, referee.ap_gained]


def legal_actions(games):
    """By the rule as plain Python, since a kernel would be compiled for each number of players."""
    setup, mask = games.setup, np.zeros(len(games.setup.action_names), np.int8)
    setup.game.legal(setup.state_type(games.states[0]), setup.table, mask)
    return {setup.action_names[action] for action in np.flatnonzero(mask)}


def play_both(setup, seed, agent=None):
    """Play one game, at random unless there is an agent. Returns what the referee saw happen."""
    games, rng = Games(setup, 1, recording=True), Random(seed)
    games.start(games.rows, np.array([seed]))
    referee = Referee(setup.options.written_cards, setup.options)
    game, action = referee.play(), None
    while True:
        referee.hear(games.log.events(None))
        games.log.clear()
        try:
            mover, legal = game.send(action)
        except StopIteration:
            compare(referee, games.states[0])
            return referee.seen
        compare(referee, games.states[0])
        assert (games.player[0], legal_actions(games)) == (mover, legal)
        if agent:
            action = setup.action_names[agent.act(View.of(games, games.rows, games.player, False))]
        else:
            # First the kind of move, or else attacks and swaps would crowd out the cards.
            kind = rng.choice(sorted({name[:4] for name in legal} - {"end_"}) * 4 + ["end_"])
            action = rng.choice(sorted([n for n in legal if n.startswith(kind)] or legal))
        games.advance(games.rows, np.array([setup.action_ids[action]]))


def house_rules(seed):
    rng = Random(seed)
    return {name: rng.choice(values) for name, values in HOUSE_RULES.items() if rng.random() < 0.3}


@pytest.mark.slow
def test_the_referee_agrees_on_a_hundred_generated_sets():
    seen = Counter()
    for seed in range(100):
        players, cards = (2, 2, 3, 4)[seed % 4], generate_cards(seed, "all")
        # Whole games at a large table would take most of the time.
        rules = {"max_rounds": 10 if players > 2 else 40} | house_rules(seed)
        setup = set_up("podmobs_open", players=players, cards=cards, **rules)
        agent = cardclash.load_agent("heuristic", setup) if seed % 4 == 0 else None
        seen += play_both(setup, seed, agent)
    assert not WORDS - set(seen)
