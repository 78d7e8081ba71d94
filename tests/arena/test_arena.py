"""Tournaments, their reports, and balance studies."""

import csv
import io
import json
import sys
import threading

import pytest
from rich.cells import cell_len

import cardclash
from cardclash.arena.match import Block
from cardclash.arena.reports.layout import table


def evaluate(agents, games=200, **more):
    return cardclash.evaluate("combat", agents, games, exact=False, **more)


def test_the_json_has_the_promised_fields():
    found = json.loads(json.dumps(evaluate(["best=heuristic", "random", "random"], 201).to_dict()))
    assert found["format_version"] == 1 and found["version"] == cardclash.__version__
    assert (found["game"], found["seed"], found["options"]["hand_size"]) == ("combat", 0, 5)
    assert [agent["name"] for agent in found["agents"]] == ["best", "random", "random (2)"]
    assert {"spec", "checkpoint_sha256", "rating", "exploitability"} < found["agents"][0].keys()
    assert len(found["pairs"]) == 3
    for pair in found["pairs"]:
        assert pair["games"] == pair["wins"] + pair["draws"] + pair["losses"] == 202
        assert pair["ci95"][0] < pair["score"] == pair["wins"] / 202 < pair["ci95"][1]


def test_duplicate_deals_cancel_luck_between_equal_strategies():
    pair = evaluate(["heuristic", "heuristic"], 2000).pairs[0]
    assert pair["score"] == 0.5 and pair["variance_ratio"] == 0
    assert pair["by_seat"][0]["score"] > 0.55


def test_a_truncated_game_is_a_draw():
    pair = evaluate(["random", "random"], max_steps=3).pairs[0]
    assert pair["draws"] == pair["truncated"] == 200 and pair["score"] == 0.5


def test_precision_plays_until_the_interval_is_tight():
    pair = evaluate(["heuristic", "random"], precision=0.01).pairs[0]
    assert 0.008 < (pair["ci95"][1] - pair["ci95"][0]) / 2 <= 0.01


def never_blocks(view):
    if "block" in view.legal_actions and view["hits"][0] == 2:
        raise RuntimeError("no <b>blocks</b>")
    return view.legal_actions[0]


def test_an_agent_that_fails_forfeits_with_a_way_to_reproduce_it():
    result = evaluate([never_blocks, lambda view: 99, "random"])
    raising, illegal, sound = result.agents
    assert 0 < result.pairs[1]["forfeits"] < 200 and sound["forfeits"] == 0
    assert (
        result.pairs[2]["losses"] == 200
        and "illegal action 99" in illegal["first_forfeit"]["error"]
    )
    first = evaluate([never_blocks, "random"]).agents[0]["first_forfeit"]
    env = cardclash.make("combat")
    env.reset(seed=first["seed"])
    for action in first["actions"]:
        env.step(action)
    with pytest.raises(RuntimeError):
        never_blocks(env.view())
    assert str(raising["first_forfeit"]["seed"]) in str(result)
    assert "<b>blocks" not in result.to_html()


def test_names_stay_text_in_reports():
    names = ["<script>alert(1)</script>", '=HYPERLINK("x")', "\x1b[31mred"]
    result = evaluate(dict.fromkeys(names, "random"))
    page = result.to_html()
    assert "<script" not in page and "&lt;script&gt;" in page and "://" not in page
    cells = [cell for row in csv.reader(io.StringIO(result.to_csv())) for cell in row[:2]]
    assert any("HYPERLINK" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells) and "\x1b" not in str(result)


@pytest.mark.parametrize("players", [3, 4])
def test_podmobs_tables_rotate_one_agent_among_copies_of_the_other(players):
    result = cardclash.evaluate("podmobs", ["heuristic", "random"], 120, players=players)
    strong, weak = result.pairs
    assert (strong["a"], weak["a"]) == ("heuristic", "random")
    assert weak["score"] < 1 / players < strong["score"] and len(strong["by_seat"]) == players


def test_dice_duel_regret_is_zero_only_for_perfect_play():
    optimal, loose = cardclash.evaluate("dice_duel", ["optimal", "random"], 4000).agents
    assert optimal["regret"]["mean"] == 0
    assert loose["regret"]["mean"] == pytest.approx(0.7796 - 0.5, abs=0.015)


def test_balance_compares_two_settings():
    study = cardclash.balance("combat", "heuristic", 4000, compare={"lead": "alternate"})
    first, alternate = (setting["seats"][0] for setting in study.settings)
    assert alternate["ci95"][1] < first["ci95"][0]
    assert study.settings[0]["skill"]["score"] > 0.55 and "lead=alternate" in str(study)


@pytest.mark.slow
def test_threads_do_not_change_a_tournament_or_a_study(monkeypatch):
    def play(threads):
        monkeypatch.setenv("CARDCLASH_THREADS", threads)
        result = cardclash.evaluate(
            "combat", ["champion", "heuristic", "random"], 9000, exact=False
        )
        return result.to_dict(), cardclash.balance("combat", "champion", 9000).to_dict()

    assert play("1") == play("3")


def test_built_in_agents_play_in_other_threads_and_a_users_in_ours(monkeypatch):
    monkeypatch.setenv("CARDCLASH_THREADS", "2")
    threads, play = set(), Block.play

    def noting(block):
        threads.add((block.thread_safe, threading.current_thread() is threading.main_thread()))
        return play(block)

    monkeypatch.setattr(Block, "play", noting)
    agents = ["heuristic", "random", lambda view: view.legal_actions[0]]
    cardclash.evaluate("combat", agents, 20, exact=False)
    assert threads == {(True, False), (False, True)}


ROWS = [["agent", "95% interval", "games"], ["[red]a[/] :smile: 火", "[0.125, 0.875]", "10,000"]]


def test_a_piped_table_keeps_each_row_on_a_line_and_reads_no_markup(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    header, rule, row = table(ROWS).splitlines()
    assert row == "  ".join(ROWS[1]) and header.endswith(" 95% interval   games")
    assert set(rule) == {"-", " "}


@pytest.mark.parametrize("width", [5, 28, 36])
def test_a_narrow_terminal_wraps_cells_and_cuts_no_word(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    lines = table(ROWS).splitlines()
    assert set(" ".join(ROWS[0] + ROWS[1]).split()) <= set(" ".join(lines).split())
    assert max(map(cell_len, lines)) <= max(width, 25)  # The longest words take that much.
