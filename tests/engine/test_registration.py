"""A game registers once, and brings its agents, training defaults and looks with it."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
from high_card import HIGH_CARD
from support import run_command, run_python, write_checkpoint

import cardclash
from cardclash import CardclashError
from cardclash.agents.spec import AgentSpec, built_in_agents
from cardclash.arena.entries import load_entries
from cardclash.envs import registry
from cardclash.envs.combat import COMBAT, rules
from cardclash.envs.contract import rule
from cardclash.envs.registry import set_up

pytestmark = [pytest.mark.xdist_group("high_card"), pytest.mark.usefixtures("own_registry")]

PACKAGE = """
from dataclasses import replace
from pathlib import Path

from high_card import HIGH_CARD

GAME = replace(
    HIGH_CARD,
    name="outside",
    heuristic="outside_bots:HEURISTIC",
    training={"steps": 512, "num_envs": 64, "batch_size": 128, "hidden": [7], "score_games": 20},
    checkpoints=Path(__file__).parent / "opponents",
)
"""
BOTS = """
from cardclash.agents.heuristics import Heuristic
from cardclash.envs.contract import rule

@rule
def redraw_low_cards(state, table, notes, mask):
    return int(state.card[state.player] <= 5)

HEURISTIC = Heuristic(redraw_low_cards)
"""


def test_an_installed_game_brings_its_heuristic_defaults_and_checkpoint(tmp_path, monkeypatch):
    (tmp_path / "outside.py").write_text(PACKAGE)
    (tmp_path / "outside_bots.py").write_text(BOTS)
    (tmp_path / "opponents").mkdir()
    info = tmp_path / "outside-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: outside\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[cardclash.games]\nmine = outside:GAME\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    registry._load_plugins.cache_clear()

    assert "Agents: random, heuristic, search\n" in run_command("games", "outside")[1]
    assert "outside_bots" not in sys.modules

    assert run_command("train", "outside", "--out=run")[0] == 0
    run = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (run["steps"], run["settings"]["hidden"]) == (512, [7])
    assert set(run["pool"][-1]["scores"]) == {"random", "heuristic"}

    shutil.copy(tmp_path / "run" / "policy.safetensors", "opponents/champion.safetensors")
    words = ["outside", "heuristic", "random", "champion", "--games=4000", "--json=result.json"]
    assert run_command("evaluate", *words)[0] == 0
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["pairs"][0]["ci95"][0] > 0.58
    assert result["agents"][2]["checkpoint_sha256"]


@pytest.mark.parametrize("change", [{"name": "long"}, {"version": 1}])
def test_a_variant_keeps_its_originals_agents(change):
    variant = replace(COMBAT, defaults={"hand_size": 2}, **change)
    cardclash.register(variant)
    assert built_in_agents(variant) == built_in_agents(COMBAT)
    result = cardclash.evaluate(variant.name, ["champion", "heuristic", "optimal"], 10)
    assert (result.game, result.game_version) == (variant.name, variant.version)
    assert result.agents[2]["exploitability"] < 1e-6


def test_a_name_brings_no_solver():
    impostor = replace(HIGH_CARD, name="combat", version=7)
    assert built_in_agents(impostor) == ["random", "search"]
    with pytest.raises(CardclashError, match="has no solver"):
        cardclash.load_agent("optimal", impostor)


@rule
def apply_other_rules(state, table, action, log):
    rules.apply(state, table, action, log)


def test_a_solver_does_not_follow_a_variant_with_other_rules():
    with pytest.raises(CardclashError, match="its own `apply`"):
        cardclash.load_agent("optimal", replace(COMBAT, name="other", apply=apply_other_rules))


@pytest.mark.parametrize(
    ("change", "spec", "message"),
    [
        ({"heuristic": "no_such_module:X"}, "heuristic", "cannot be imported"),
        ({"heuristic": apply_other_rules}, "heuristic", r"Heuristic\(rule\)"),
        ({"checkpoints": "no/such/folder"}, "champion", "should be a folder"),
        ({"payoff_range": (-2, 2)}, "random", "both `payoff` and `payoff_range`"),
    ],
)
def test_a_wrong_part_is_named(change, spec, message):
    with pytest.raises(CardclashError, match=message):
        cardclash.load_agent(spec, replace(COMBAT, **change))


def test_a_bare_level_is_its_newest_version(tmp_path):
    for name in ("champion", "champion-v2", "champion-v10", "champion-v11-3-players", "rookie"):
        write_checkpoint(tmp_path / f"{name}.safetensors")
    setup = set_up(replace(COMBAT, checkpoints=tmp_path))
    specs = ["champion", "champion-v0", "champion-v2@greedy", "rookie", "random"]
    versions = [entry.version for entry in load_entries(specs, setup)]
    assert versions == ["champion-v10", "champion-v0", "champion-v2", "rookie-v0", None]
    assert AgentSpec("champion-v0").weights(setup).name == "champion.safetensors"
    with pytest.raises(CardclashError, match="champion-v10"):
        cardclash.load_agent("champion-v3", setup)


def test_help_imports_no_engine():
    program = (
        "import sys, gymnasium; from cardclash.cli import main\n"
        "try: main(arguments=['--help'])\n"
        "finally: print('numba' in sys.modules, gymnasium.spec('cardclash/combat-v0').id)"
    )
    out = run_python("-c", program)
    assert "evaluate" in out and out.endswith("False cardclash/combat-v0\n")
