"""Tournaments, balance studies and seeds on a local Ray cluster."""

import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest
import ray
from support import ROOT, run_command, run_python

import cardclash
from cardclash.envs.runtime.cluster import Cluster
from cardclash.envs.runtime.processes import open_workers
from cardclash.training.run.folder import Run

pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as home:
        # Unless a cluster's file names its provider, Ray asks the clouds' metadata servers.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        patch.setenv("HOME", home)
        ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=10**8)
        yield ray.get_runtime_context().gcs_address
        ray.shutdown()


def test_results_are_the_same_as_on_one_machine(address):
    arguments = ("combat", ["heuristic", "random"], 10_000)
    here, there = (cardclash.evaluate(*arguments, exact=False, ray=on) for on in (None, address))
    assert here.to_dict() == there.to_dict()
    here, there = (cardclash.balance("combat", "random", 5000, ray=on) for on in (None, address))
    assert here.to_dict() == there.to_dict()


def test_a_worker_that_dies_changes_nothing(address, tmp_path):
    fuse = tmp_path / "fuse"

    def kills_its_process_once(view):
        if fuse.exists():
            fuse.unlink()
            os._exit(1)
        return view.legal_actions[0]

    arguments = ("combat", [kills_its_process_once, "random"], 100)
    expected = cardclash.evaluate(*arguments, exact=False).to_dict()
    fuse.touch()
    assert cardclash.evaluate(*arguments, exact=False, ray=address).to_dict() == expected
    assert not fuse.exists()


@pytest.mark.parametrize("loss", ["OutOfMemoryError", "NodeDiedError"])
def test_a_job_that_ray_gives_up_on_is_run_again(address, monkeypatch, loss):
    losses, get = [2], ray.get

    def lossy_get(reference):
        if losses[0]:
            losses[0] -= 1
            raise getattr(ray.exceptions, loss)("simulated")
        return get(reference)

    monkeypatch.setattr(ray, "get", lossy_get)
    with open_workers(ray=address) as run_all:
        assert list(run_all(partial(abs, -n) for n in range(3))) == [0, 1, 2]
    losses[0] = 6
    with (
        pytest.raises(cardclash.CardclashError, match=f"lost 6 times.*{loss}"),
        open_workers(ray=address) as run_all,
    ):
        list(run_all([int]))


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ConnectionError("none is running"), "no Ray cluster answers at auto: none is running"),
        (RuntimeError("Version mismatch"), "cannot be used: Version mismatch"),
        (Exception("it is shutting down"), "cannot be used: it is shutting down"),
        (ray.exceptions.AuthenticationError("wrong token"), "cannot be used: wrong token"),
    ],
)
def test_whatever_stops_ray_from_connecting_is_reported(monkeypatch, error, words):
    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray, "init", Mock(side_effect=error))
    monkeypatch.setattr(ray, "shutdown", Mock())
    with pytest.raises(cardclash.CardclashError, match=words), open_workers(ray="auto"):
        pass
    ray.shutdown.assert_called_once()


@pytest.mark.parametrize("error", [ray.exceptions.LocalRayletDiedError(), ConnectionError("gone")])
def test_a_cluster_that_fails_is_reported(error):
    failing = Mock(exceptions=ray.exceptions, get=Mock(side_effect=error), cluster_resources=dict)
    cluster = Cluster(failing, stoppable=False)
    with pytest.raises(cardclash.CardclashError, match="the Ray cluster failed"):
        cluster.collect(cluster.submit(int))


def test_a_client_address_says_what_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "grpc", None)
    monkeypatch.setattr("socket.create_connection", lambda *_: pytest.fail("it tried to connect"))
    code, _, errors = run_command("evaluate", "combat", "random", "random", "--ray=ray://head:1")
    assert code == 2 and "ray[client]" in errors


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_seeds_that_are_stopped_bring_their_saves_back(address, tmp_path, how):
    # An opponent that moves has been loaded by a run that has begun.
    (tmp_path / "spy.py").write_text(
        "import os, pathlib\n"
        "def play(view):\n"
        f"    pathlib.Path({str(tmp_path)!r}, f'began-{{os.getpid()}}').touch()\n"
        "    return view.legal_actions[0]\n"
    )
    words = ["train", "combat", f"--out={tmp_path}", "--seeds=2", f"--ray={address}"]
    words += ["--steps=99999999", "--set=num_envs=32", "--set=score_games=8"]
    words += ["--option=hand_size=2", f"--opponent={tmp_path / 'spy.py'}:play"]
    command = [sys.executable, "-m", "cardclash", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while len(list(tmp_path.glob("began-*"))) < 2:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.send_signal(how)
        try:
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and "--resume" in errors, errors
    assert all(Run.read(tmp_path / f"seed-{seed}").pool for seed in range(2))


def test_seeds_come_back_as_run_folders(address, tmp_path):
    small = ["--steps=256", "--set=num_envs=32", "--set=score_games=8", "--option=hand_size=2"]
    words = ["train", "combat", f"--out={tmp_path}", "--seeds=2", f"--ray={address}", *small]
    code, _, errors = run_command(*words)
    assert code == 0, errors
    assert [Run.read(tmp_path / f"seed-{seed}").seed for seed in range(2)] == [0, 1]


def test_the_command_line_connects_by_address(address):
    words = ["evaluate", "combat", "random", "random", "--games=100", "--no-exact"]
    assert run_python("-m", "cardclash", *words, f"--ray={address}") == run_command(*words)[1]


def test_rllib_trains_under_its_pettingzoo_wrapper(address, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / "with_rllib.py"))
    assert len(re.findall(r"[1-9]\d* games of [1-9]\d* moves", capsys.readouterr().out)) == 2
