"""Other libraries on our envs. RLlib is in `test_ray.py`, with the cluster."""

import re
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from moviepy import VideoFileClip
from stable_baselines3.common.vec_env import VecVideoRecorder
from support import ROOT, run_python

import cardclash


def test_plain_maskable_ppo_learns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "mine.zip" in run_python(ROOT / "examples" / "maskable_ppo.py")
    result = cardclash.evaluate("combat", ["mine.zip", "random"], 4000, exact=False)
    assert result.pairs[0]["ci95"][0] > 0.55


def test_torchrl():
    out = run_python(ROOT / "examples" / "with_torchrl.py")
    assert sorted(re.findall(r"gets (\S+)", out)) == ["+1", "-1"]


def size_of_video(folder):
    [path] = folder.glob("*.mp4")
    with VideoFileClip(path) as clip:
        assert clip.duration >= 1
        return list(clip.size)


def test_gymnasiums_video_recorder(tmp_path):
    env = gymnasium.make("cardclash/combat-v0", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "video")
    _, info = env.reset(seed=0)
    for _ in range(2):
        *_, info = env.step(np.argmax(info["action_mask"]))
    env.close()
    assert size_of_video(tmp_path / "video") == [1280, 720]


def test_stable_baselines_video_recorder(tmp_path):
    games = cardclash.make_sb3_vec("combat", 64, seed=0, render_mode="rgb_array")
    env = VecVideoRecorder(games, str(tmp_path), lambda step: step == 0, video_length=2)
    env.reset()
    for _ in range(3):
        env.step(games.action_masks().argmax(axis=1))
    env.close()
    assert size_of_video(tmp_path) == [2560, 1440]


def test_self_play_ppo_in_one_file_learns():
    example = ROOT / "examples" / "self_play_ppo.py"
    exploitability = re.search(r"^mine .* (0\.\d{4})", run_python(example, 60), re.MULTILINE)[1]
    assert float(exploitability) < 0.1 and len(example.read_text().splitlines()) < 150


@pytest.mark.parametrize("name", ["mmd", "nfsp", "psro"])
def test_a_learner_makes_leduc_harder_to_exploit_than_random_play(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "24"])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    header, *_, last = capsys.readouterr().out.splitlines()
    assert header == "step,seconds,exploitability" and float(last.split(",")[2]) < 2.2


def test_recurrent_ppo_meets_its_snapshots_in_a_league():
    out = run_python(ROOT / "examples" / "recurrent_league.py", 2)
    assert re.search(r"step 16,384: 0\.\d+ in", out) and "forfeit" not in out


def test_an_optuna_sweep():
    assert "The lowest exploitability was 0." in run_python(
        ROOT / "examples/optuna_sweep.py", 2, 8192
    )
