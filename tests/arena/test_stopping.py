"""Tournaments that are stopped, and agents that keep them waiting."""

import csv
import io
import json
import signal
import threading
import time
import tracemalloc

import pytest
from support import run_command

import cardclash
from cardclash.envs.runtime import clock
from cardclash.envs.runtime.signals import interruptible

AGENTS = ["heuristic", "random", "easy"]


def stop_after(games):
    def progress(played, planned):
        if played >= games:
            raise KeyboardInterrupt

    return progress


def stopped(study, *arguments, after, **more):
    with pytest.raises(KeyboardInterrupt) as caught:
        study("combat", *arguments, progress=stop_after(after), **more)
    return caught.value.partial_result


def test_a_partial_result_has_every_pair_and_is_what_a_shorter_tournament_gives():
    partial = stopped(cardclash.evaluate, AGENTS, 10**6, after=3 * 4096, hits_to_lose=1)
    short = cardclash.evaluate("combat", AGENTS, 4096, exact=False, hits_to_lose=1)
    assert (partial.pairs, partial.agents) == (short.pairs, short.agents)
    assert partial.to_dict()["partial"] is True and short.to_dict()["partial"] is False
    for report in (str, type(short).to_csv, type(short).to_html):
        assert "partial" in report(partial).split("</style>")[-1]
        assert "partial" not in report(short).split("</style>")[-1]


@pytest.mark.parametrize(("after", "rated"), [(0, 0), (1, 2)])
def test_agents_that_have_not_played_get_no_rating(after, rated):
    partial = stopped(cardclash.evaluate, AGENTS, 100, after=after)
    assert sum(agent["rating"] is not None for agent in partial.agents) == rated
    assert "easy" in str(partial).split("Yet to play")[1] and "Yet to play" in partial.to_html()
    assert next(csv.DictReader(io.StringIO(partial.to_csv())))["result"] == "partial"


@pytest.mark.parametrize(("after", "columns"), [(1, 1), (4 * 4096, 2)])
def test_a_partial_balance_study_shares_its_games_among_the_settings(after, columns):
    partial = stopped(cardclash.balance, "random", 10**6, after=after, compare={"hand_size": 2})
    assert partial.partial and "partial" in str(partial) and json.dumps(partial.to_dict())
    assert sum(setting["games"] == 4096 for setting in partial.settings) == columns
    assert all(setting["skill"] for setting in partial.settings) == (columns == 2)


@pytest.mark.parametrize(
    ("study", "agents"), [(cardclash.evaluate, AGENTS), (cardclash.balance, "random")]
)
def test_a_billion_games_begin_in_little_memory(study, agents):
    stopped(study, agents, 10, after=1)  # Imports and compiling are not to be counted.
    tracemalloc.start()
    try:
        stopped(study, agents, 10**9, after=1)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("command", ["evaluate combat random", "balance combat --agent"])
def test_a_signal_keeps_what_was_played_and_exits_with_130(tmp_path, command, name):
    (tmp_path / "agent.py").write_text(
        "import itertools, signal\n"
        "moves = itertools.count()\n"
        "def play(view):\n"
        f"    if next(moves) == 2000: signal.raise_signal(signal.{name})\n"
        "    return view.legal_actions[0]\n"
    )
    before, path = signal.getsignal(signal.SIGTERM), tmp_path / "result.json"
    code, out, _ = run_command(*command.split(), f"{tmp_path}/agent.py:play", "--json", path)
    written = json.loads(path.read_text())
    assert code == 130 and "partial" in out and written["partial"]
    assert 0 < (written.get("pairs") or written["settings"])[0]["games"] < 10_000
    assert signal.getsignal(signal.SIGTERM) is before


@pytest.fixture
def hang():
    released = threading.Event()
    yield released.wait
    released.set()


def test_a_late_agent_forfeits_only_the_games_in_which_it_hangs(hang):
    def sulks(view):
        if view.rows[0] == 1 and view.seat == 0:
            hang()
        return view.legal_actions[0]

    result = cardclash.evaluate("combat", [sulks, "random"], 6, exact=False, move_time=0.5)
    assert result.pairs[0]["forfeits"] == 1 and "move time of 0.5 s" in str(result)
    assert "--move-time 0.5" in result.to_html()


@pytest.mark.parametrize("method", ["act", "reset", "seed"])
@pytest.mark.parametrize("batched", [False, True])
def test_every_call_into_an_agent_is_timed(hang, method, batched):
    members = {"batched": batched, "act": lambda self, view: view.action_mask.argmax(-1)}
    agent = type("Hangs", (), members | {method: lambda self, given: hang()})
    study = cardclash.balance("combat", agent, 2, move_time=0.02).settings[0]
    assert study["forfeits"] == 4 and study["skill"]["score"] == 0


def test_an_abandoned_loop_is_ended():
    ended = threading.Semaphore(0)

    def spins(view):
        try:
            while True:
                time.monotonic()
        finally:
            ended.release()

    cardclash.evaluate("combat", [spins, "random"], 2, exact=False, move_time=0.1)
    assert ended.acquire(timeout=30)


def test_the_agent_that_is_waited_for_is_named(monkeypatch, capsys):
    monkeypatch.setattr(clock, "PATIENCE", 0.01)
    said, deadline = [], time.monotonic() + 30

    def dawdles(view):
        while "Waiting for Sleepy" not in "".join(said) and time.monotonic() < deadline:
            time.sleep(0.05)
            said.append(capsys.readouterr().err)
        return view.legal_actions[0]

    cardclash.evaluate("combat", {"Sleepy": dawdles, "other": "random"}, 2, exact=False)
    assert "Waiting for Sleepy" in "".join(said) and "--move-time" in "".join(said)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "2"])
def test_a_senseless_move_time_is_refused(seconds):
    with pytest.raises(cardclash.CardclashError, match="move time"):
        cardclash.evaluate("combat", AGENTS, move_time=seconds)


def test_ctrl_c_while_an_agent_thinks_concedes_and_saves_the_terminals_game(tmp_path):
    (tmp_path / "agent.py").write_text("def play(view):\n    raise KeyboardInterrupt\n")
    words = ["play", "combat", "--terminal", "--seat=1", f"--agent={tmp_path}/agent.py:play"]
    assert run_command(*words, "--save", tmp_path / "game.json")[0] == 0
    ending = json.loads((tmp_path / "game.json").read_text())["ending"]
    assert ending == {"how": "conceded", "seat": 1}


def test_under_nohup_a_closed_terminal_stops_nothing():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with interruptible():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)
