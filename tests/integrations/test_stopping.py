"""However a command is stopped, its workers save what they have and none is left behind."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from cardclash.training.run.folder import Run, locked

# It counts its moves in a file for each process, and so shows how far each worker has come.
SPY = """
import os, pathlib, time
def play(view):
    with open(pathlib.Path(__file__).with_name(f"moves-{os.getpid()}"), "a") as file:
        file.write(".")
    return view.legal_actions[0]
def hang(view):
    play(view)
    time.sleep(3600)
"""


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def running(folder, *words):
    (folder / "spy.py").write_text(SPY)
    with subprocess.Popen(
        [sys.executable, "-m", "cardclash", *words],
        cwd=folder,
        env=os.environ | {"CARDCLASH_THREADS": "2"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_moves(process, folder, workers, moves):
    def moved():
        assert process.poll() is None, process.stderr.read()
        return sum(path.stat().st_size >= moves for path in folder.glob("moves-*")) >= workers

    wait_until(moved)


def stop(process, send, how):
    """Returns what it printed, once every process of its own has gone."""
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) >= 2
    send(process.pid, how)
    errors = process.communicate(timeout=300)[1]
    wait_until(lambda: not any(map(alive, family)))
    assert "Traceback" not in errors
    return errors


SEEDS = ["train", "combat", "--out=runs", "--seeds=3", "--steps=99999999", "--set=num_envs=16"]
SEEDS += ["--set=score_games=2", "--set=save_every=99999999", "--opponent=spy.py:play"]
SEEDS += ["--option=hand_size=2"]  # Each save is then quick to judge.


@pytest.mark.parametrize(
    ("send", "how"),
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGINT),
        (os.killpg, signal.SIGTERM),
        (os.killpg, signal.SIGHUP),
        (os.kill, signal.SIGKILL),
    ],
)
def test_every_seed_saves(tmp_path, send, how):
    with running(tmp_path, *SEEDS) as process:
        wait_for_moves(process, tmp_path, workers=2, moves=2000)
        errors = stop(process, send, how)
    assert how == signal.SIGKILL or (process.returncode == 130 and "--resume" in errors)
    for seed in range(2):
        with locked(tmp_path / "runs" / f"seed-{seed}"):
            assert Run.read(tmp_path / "runs" / f"seed-{seed}").steps > 0


def test_ctrl_c_while_the_workers_start_is_quiet(tmp_path):
    def workers():
        children = psutil.Process(process.pid).children()
        return sum("LokyProcess" in " ".join(child.cmdline()) for child in children)

    with running(tmp_path, *SEEDS) as process:
        wait_until(lambda: workers() == 2)
        time.sleep(0.3)  # Python then has its handler, and is still importing.
        stop(process, os.killpg, signal.SIGINT)
    assert process.returncode == 130


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_tournament_s_workers_end_with_it_even_if_an_agent_hangs(tmp_path, how):
    words = ["evaluate", "combat", "spy.py:hang", "random", "--workers=2", "--no-exact"]
    with running(tmp_path, *words) as process:
        wait_for_moves(process, tmp_path, workers=1, moves=1)
        stop(process, os.kill, how)
    assert process.returncode != 0


def test_a_closed_terminal_loses_no_tournament(tmp_path):
    """Its progress bar and its report are then printed to a terminal that has gone."""
    (tmp_path / "spy.py").write_text(SPY)
    words = ["evaluate", "combat", "spy.py:play", "random", "--games=99999999", "--json=kept.json"]
    terminal, its_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    with subprocess.Popen(
        [sys.executable, "-m", "cardclash", *words], cwd=tmp_path, **streams
    ) as run:
        os.close(its_end)
        wait_until(lambda: sum(path.stat().st_size for path in tmp_path.glob("moves-*")) > 3000)
        os.close(terminal)
        time.sleep(0.3)  # The bar is drawn again before the signal comes.
        for _ in range(2):  # From the system, and from the shell.
            run.send_signal(signal.SIGHUP)
    kept = json.loads((tmp_path / "kept.json").read_text())
    assert run.returncode == 130 and kept["partial"] and kept["pairs"][0]["games"] > 0
