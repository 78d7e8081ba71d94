"""The examples of `docs/memory/lab.md`. A script that notes its words stands in for `scontrol`."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, run_python

LAB = ROOT / "examples" / "lab"
SMALL = [
    "--set=num_envs=64",
    "--set=score_games=20",
    "--set=imitation_steps=0",
    "--set=value_after=0",
]


def test_mlflow_gets_one_run_from_a_job_that_ran_twice(tmp_path):
    store = tmp_path / "store"
    environment = {"MLFLOW_TRACKING_URI": store.as_uri(), "MLFLOW_ALLOW_FILE_STORE": "true"}
    environment["MLFLOW_DISABLE_TELEMETRY"] = "true"
    program = (
        "import runpy, sys; main = runpy.run_path(sys.argv[1])['main']\n"
        "import cardclash; cardclash.register(runpy.run_path(sys.argv[2])['KUHN'])\n"
        "for steps in '16384', '32768': main('kuhn', sys.argv[3], '0', steps)"
    )
    game, folder = ROOT / "examples" / "kuhn.py", tmp_path / "runs" / "job"
    assert "32,768 steps" in run_python(
        "-c", program, LAB / "with_mlflow.py", game, folder, **environment
    )
    (scores,) = store.rglob("metrics/score/heuristic")
    assert [line.split()[2] for line in scores.read_text().splitlines()] == ["16384", "32768"]
    assert list(store.rglob("metrics/train/loss")) and list(store.rglob("policy.safetensors"))


@pytest.mark.skipif(sys.platform == "win32", reason="it is a script for bash")
def test_a_slurm_job_carries_on_after_its_time_limit_and_after_preemption(tmp_path):
    (tmp_path / "scontrol").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n')
    (tmp_path / "scontrol").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "3"}
    folder = tmp_path / "runs" / "seed-3"

    def start(steps):
        words = ["bash", LAB / "seeds.sbatch", "combat", folder.parent, f"--steps={steps}", *SMALL]
        return subprocess.Popen(words, env=environment, start_new_session=True)

    def steps_after(stop):
        def rows():
            progress = folder / "progress.csv"
            return len(progress.read_text().splitlines()) if progress.exists() else 0

        before, job = rows(), start(10**9)
        try:
            while rows() < before + 4:
                assert job.poll() is None
                time.sleep(0.05)
            stop(job)
            assert job.wait(120) != 0
        finally:
            if job.poll() is None:
                os.killpg(job.pid, signal.SIGKILL)
        return json.loads((folder / "run.json").read_text())["steps"]

    first = steps_after(lambda job: job.send_signal(signal.SIGUSR1))
    second = steps_after(lambda job: os.killpg(job.pid, signal.SIGTERM))
    assert 0 < first < second and start(second).wait(120) == 0
    assert (tmp_path / "asked").read_text() == "requeue 7_3\n"
    assert json.loads((folder / "run.json").read_text())["seed"] == 3
