"""Who plays as `champion` under other options."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, run_command, write_checkpoint

import cardclash
from cardclash import CardclashError, CardclashNote
from cardclash.agents.checkpoint import sha256_of
from cardclash.agents.spec import AgentSpec
from cardclash.arena.judges import find_judge
from cardclash.envs.combat import COMBAT
from cardclash.envs.registry import set_up
from cardclash.play.roster import Roster
from cardclash.play.web.catalogue import describe_setup
from cardclash.play.web.schemas import ProposedSetup

TACTICAL = "warriors_tactical/champion-v1"


def meant(spec, game, **options):
    return str(AgentSpec.parse(spec).resolve(set_up(game, **options)))


def notes_of(spec, game, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CardclashNote)
        cardclash.load_agent(spec, game, **options)
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("game", cardclash.games())
def test_the_default_options_keep_the_network(game):
    assert meant("champion", game).startswith("champion-v")
    assert notes_of("champion", game) == []


@pytest.mark.parametrize(
    ("game", "options", "player", "searcher", "network"),
    [
        ("combat", {"hand_size": 7}, "champion-v1", "champion-v1+search", "champion-v1"),
        ("combat", {"must_attack": False}, "heuristic", "search@256", "champion-v1"),
        ("warriors", {"hand_size": 5}, TACTICAL, f"{TACTICAL}+search", TACTICAL),
        ("dice_duel", {"duels": 5}, "optimal", "optimal", "dice_duel_tactical/champion-v1"),
        ("dice_duel", {"give_up": True}, "optimal", "optimal", "champion-v1"),
        ("pokewar", {"hand_size": 4}, "master", "master", "pokewar_tactical/champion-v1"),
    ],
)
def test_each_way_to_ask_for_the_champion_loads(game, options, player, searcher, network):
    expected = {
        "champion": player,
        "skill@30": f"{player}+skill@30",
        "champion+search": searcher,
        "champion+lookahead": f"{network}+lookahead",
        "champion-v1": "champion-v1",
    }
    setup = set_up(game, **options)
    for spec, fixed in expected.items():
        assert meant(spec, setup) == meant(fixed, setup) == fixed
        assert type(cardclash.load_agent(spec, setup)) is type(cardclash.load_agent(fixed, setup))
    cardclash.load_agent("champion@greedy", setup)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("podmobs", {"cards": ROOT / "examples/tidepool.csv", "ap_per_turn": 2}),
        ("podmobs", {"card_seeds": 3, "players": 3}),
        ("podmobs", {"abilities_once": True}),
        ("podmobs_open", {"cards": "carnival", "lucky_draw": False}),
    ],
)
def test_the_heuristic_drafts_for_podmobs_network_from_other_cards(game, options):
    setup = set_up(game, **options)
    for spec, fixed in {
        "champion": "champion-v2+autodraft",
        "master": "champion-v2+autodraft+search@192",
        "skill@30": "champion-v2+autodraft+skill@30",
        "champion+lookahead": "champion-v2+autodraft+lookahead",
        "champion-v2": "champion-v2",
    }.items():
        assert meant(spec, setup) == meant(fixed, setup) == fixed
    assert notes_of("champion", setup) == [
        "under these options, champion plays as champion-v2+autodraft"
    ]
    assert find_judge(setup).describe()["name"] == "champion-v2"
    assert meant("champion", game, lucky_draw=False) == "champion-v2"


def test_podmobs_autodraft_picks_as_the_heuristic_and_fights_as_the_network():
    batch = cardclash.make_batch("podmobs", 4, seed=0, card_seeds=7)
    batch.reset()
    specs = ("champion-v2+autodraft", "heuristic", "champion-v2", "skill@0", "random")
    with pytest.warns(CardclashNote, match="plays as"):
        agents = [cardclash.load_agent(spec, batch.setup, seed=0) for spec in specs]
    phases = set()
    for _ in range(24):
        view = batch.view()
        both, rule, network, lowest, evenly = (each.probabilities(view) for each in agents)
        phases.add(picking := bool(batch.setup.game.drafting(view.states)[0]))
        np.testing.assert_allclose(both, rule if picking else network)
        np.testing.assert_allclose(lowest, evenly, atol=1e-6)
        batch.step(agents[0].act(view))
    assert phases == {True, False}
    with pytest.raises(CardclashError, match="needs a draft"):
        cardclash.load_agent("champion+autodraft", "combat")


def test_podmobs_results_say_who_drafted():
    result = cardclash.evaluate("podmobs", ["champion@greedy", "champion-v2"], 2, card_seeds=7)
    assert [each["version"] for each in result.agents] == ["champion-v2+autodraft", "champion-v2"]
    assert "champion@greedy=champion-v2+autodraft@greedy" in result.to_html()


def test_notes_say_who_plays_and_warn_only_of_a_doubtful_network():
    assert notes_of("champion", "combat", hand_size=7) == []
    assert notes_of("champion", "warriors", hand_size=5) == [
        f"under these options, champion plays as {TACTICAL}"
    ]
    (warning,) = notes_of("champion-v1", "combat", pursuit_hits=True)
    assert warning.endswith("pursuit_hits=False; it may play them badly")
    assert "hand_size=5" in notes_of("easy", "combat", hand_size=7)[0]


def test_a_podmobs_network_that_met_generated_sets_gets_no_note_about_cards(tmp_path):
    path = write_checkpoint(tmp_path / "net.safetensors", "podmobs", card_seeds="0..99")
    assert notes_of(path, "podmobs", card_seeds=500) == notes_of(path, "podmobs") == []
    assert "hand_size" in notes_of(path, "podmobs", hand_size=1)[0]


def test_dice_duel_results_say_who_played():
    result = cardclash.evaluate(
        "dice_duel", ["champion", "champion-v1"], 40, exact=False, give_up=True
    )
    assert [each["version"] for each in result.agents] == ["optimal", "champion-v1"]
    assert result.agents[0]["checkpoint_sha256"] is None and result.pairs[0]["score"] > 0.9
    assert "champion=optimal" in result.to_html()


def test_a_warriors_twin_is_named_with_its_hash_and_only_for_its_own_kind():
    result = cardclash.evaluate("warriors", ["champion", "random"], 2, exact=False, hand_size=2)
    weights = ROOT / "checkpoints" / f"{TACTICAL}.safetensors"
    assert [result.agents[0][key] for key in ("version", "checkpoint_sha256")] == [
        TACTICAL,
        sha256_of(weights),
    ]
    for spec, game in [(TACTICAL, "combat"), ("warriors_tactical/champion", "warriors")]:
        with pytest.raises(CardclashError, match="unknown agent"):
            cardclash.load_agent(spec, game)


def test_the_dial_runs_from_random_to_the_substitute():
    batch = cardclash.make_batch("combat", 16, seed=0, must_attack=False)
    batch.reset()
    found = {
        spec: cardclash.load_agent(spec, batch.setup).probabilities(batch.view())
        for spec in ("random", "skill@0", "skill@50", "skill@100", "heuristic")
    }
    np.testing.assert_allclose(found["skill@0"], found["random"])
    np.testing.assert_allclose(found["skill@100"], found["heuristic"])
    np.testing.assert_allclose(found["skill@50"], (found["random"] + found["heuristic"]) / 2)
    with pytest.raises(CardclashError, match="from 0 to 100"):
        cardclash.load_agent("skill@101", batch.setup)


def test_a_study_has_one_player_for_all_columns():
    assert cardclash.balance("combat", "champion", 2, compare={"runs": 3}).agent == "champion"
    with pytest.warns(CardclashNote, match="suits every column"):
        study = cardclash.balance("combat", "champion", 2, compare={"pursuit_hits": True})
    assert study.agent == "heuristic"


def test_the_table_names_the_substitute_and_takes_no_hint_from_a_doubtful_judge():
    roster, options = Roster("combat", ["strong=champion"]), {"must_attack": False}
    setup = roster.setup("combat", options)
    assert roster.match(setup, ["strong", "skill@9"], 0, None).versions == ["heuristic"] * 2
    assert roster.judge(setup) is None and roster.judge(roster.usual["combat"]) is not None
    assert find_judge(setup).describe() == {"name": "champion-v1", "exact": False, "doubtful": True}
    proposed = ProposedSetup(game="combat", options=options, players=["human", "champion"])
    notes = describe_setup(roster, proposed)["notes"]
    assert notes == ["With these options, champion plays as heuristic."]


def test_export_takes_the_network_and_warns(tmp_path):
    words = ["--game", "combat", "--option", "must_attack=false", "--onnx", tmp_path / "net.onnx"]
    code, out, errors = run_command("export", "champion", *words)
    assert code == 0 and "The network is champion-v1." in out and "may play them badly" in errors


def test_a_variant_keeps_a_champion_that_was_trained_on_its_options(tmp_path):
    write_checkpoint(tmp_path / "champion.safetensors", must_attack=False)
    lazy = replace(COMBAT, name="lazy", defaults={"must_attack": False})
    assert meant("champion", lazy) == "heuristic"
    assert meant("champion", replace(lazy, checkpoints=tmp_path)) == "champion-v0"
    assert meant("champion", replace(lazy, heuristic=None)) == "champion-v1"
    assert meant("champion", replace(lazy, champion=None)) == "champion-v1"
    assert meant("champion", replace(lazy, champion=lambda _: ["optimal", "easy"])) == "easy-v0"


@pytest.mark.slow
def test_a_run_starts_from_the_network_and_meets_the_substitute(tmp_path):
    asked = {"init": "champion", "opponents": ["champion@greedy"], "must_attack": False}
    sizes = {"num_envs": 8, "rollout": 8, "batch_size": 32, "score_games": 2}
    run = cardclash.train("combat", tmp_path, 64, settings=sizes, **asked)
    assert run.init["sha256"] == sha256_of(ROOT / "checkpoints/combat/champion-v1.safetensors")
    assert run.init["options"]["hand_size"] == 5 and run.steps >= 64
