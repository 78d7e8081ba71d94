"""Other libraries on our envs. RLlib is in `test_ray.py`, with the cluster."""

import re

import gymnasium
import numpy as np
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
