"""Generated card sets, and a set for each game."""

import hashlib
import json

import numpy as np
import pytest
from support import run_command

import cardclash
from cardclash.envs.podmobs import generate_cards, read_cards
from cardclash.envs.podmobs.cards import as_document
from cardclash.envs.podmobs.effects import Verb
from cardclash.envs.podmobs.language import verbs_of
from cardclash.envs.registry import set_up
from cardclash.play import Match, Replay
from cardclash.testing import CHECKS

SEEDS = [0, 1, 2, 3, 7, 99_999, 2**63 - 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("effects", "game", "digest"),
    [("basic", "podmobs", "bda46fc64b6c"), ("all", "podmobs_open", "e9004a441ada")],
)
def test_a_seed_gives_one_legal_set_for_good(effects, game, digest):
    sets = [generate_cards(seed, effects) for seed in SEEDS]
    assert len(set(sets)) == len(SEEDS)
    for cards in sets:
        assert set_up(game, cards=cards, players=4).options.cards == cards
    text = json.dumps(list(map(as_document, sets)))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest
    assert (set().union(*map(verbs_of, sets)) == set(Verb)) == (effects == "all")


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (7, "7"),
        (np.int64(7), "7"),
        (" 0 .. 99 ", "0..99"),
        (range(3, 6), "3..5"),
        ([9, 1, 2, "3..4", 2], "1..4,9"),
        (np.arange(3), "0..2"),
        (range(0, 5, 2), "0,2,4"),
    ],
)
def test_card_seeds_are_kept_in_one_spelling(given, text):
    assert set_up("podmobs", card_seeds=given).options_json["card_seeds"] == text


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        *(({"card_seeds": bad}, "such as 7") for bad in ("9..1", -1, "", 1.5, True, range(0))),
        ({"card_seeds": []}, "no seed"),
        ({"card_seeds": f"0..{2**32}"}, "up to 4,294,967,296"),
        ({"card_seeds": range(0, 10**15, 2)}, "256 unbroken runs"),
        ({"card_seeds": 1, "cards": generate_cards(1)}, "only one set"),
        ({"card_effects": "basic"}, "needs card_seeds"),
        ({"card_seeds": 1, "card_effects": "all"}, "podmobs_open"),
    ],
)
def test_wrong_card_seeds_are_refused(options, problem):
    with pytest.raises(cardclash.CardclashError, match=problem):
        set_up("podmobs", **options)


@pytest.mark.parametrize("game", ["podmobs", "podmobs_open"])
def test_the_command_line_writes_a_generated_set(tmp_path, game):
    code, out, _ = run_command("games", game, "--option=card_seeds=7", "--write-cards", tmp_path)
    wanted = generate_cards(7, "all" if game == "podmobs_open" else "basic")
    assert code == 0 and [read_cards(path) for path in out.split()] == [wanted] * 3
    code, _, errors = run_command("games", game, "--option=card_seeds=1..2", "--write-cards=x")
    assert code and "one seed" in errors


@pytest.mark.slow
@pytest.mark.parametrize("effects", ["basic", "all"])
def test_each_game_of_a_batch_is_that_of_its_own_set(effects):
    options = {"card_seeds": "5,1000..1002", "card_effects": effects}
    batch = cardclash.make_batch("podmobs_open", 24, seed=0, auto_reset=False, **options)
    turn = batch.reset()
    drawn, alone = batch.records()["drawn"]["seed"], {}
    assert set(drawn) == {5, 1000, 1001, 1002}
    for seed in set(drawn.tolist()):
        rows, cards = np.flatnonzero(drawn == seed), generate_cards(seed, effects)
        alone[seed] = (
            rows,
            cardclash.make_batch("podmobs_open", len(rows), auto_reset=False, cards=cards),
        )
        alone[seed][1].reset(seed=turn.seed[rows])
    while not turn.out.all():
        actions = batch.sample_actions()
        turn = batch.step(actions)
        for rows, fixed in alone.values():
            assert np.array_equal(fixed.step(actions[rows]).observation, turn.observation[rows])
    batch.reset()
    assert not np.array_equal(batch.records()["drawn"]["seed"], drawn)


@pytest.mark.slow
def test_a_replay_holds_the_set_that_was_drawn(tmp_path):
    setup = set_up("podmobs_open", card_seeds="0..99999")
    match = Match(setup, [cardclash.load_agent("heuristic", setup)] * 2, ["A", "B"], seed=3)
    match.let_agents_move()
    match.replay().write(tmp_path / "game.json")
    replay = Replay.read(tmp_path / "game.json")
    *_, last = replay.positions()
    assert replay.options["card_seeds"] is None and last.log(None) == match.log(None)
    assert last.setup.options.cards == generate_cards(match.view(0).position()["card_seed"], "all")


@pytest.mark.slow
@pytest.mark.parametrize(
    "check",
    ["observations", "cards_conserved", "text", "staging", "positions", "outcomes", "uncompiled"],
)
def test_conformance_with_a_set_for_each_game(check):
    CHECKS[check](set_up("podmobs_open", card_seeds="0..11", lucky_card_from="leftovers"))


def test_kernels_are_kept_apart_for_the_two_kinds_of_state():
    """Search and play-outs keep theirs by the dynamics."""
    assert set_up("podmobs", card_seeds=1).dynamics is not set_up("podmobs").dynamics
    assert set_up("podmobs", card_seeds=1).dynamics is set_up("podmobs", card_seeds=2).dynamics
