"""The wheel, in a clean environment outside the checkout and without the `train` extra."""

import subprocess
import venv

from support import ROOT, run_python


def test_the_wheel_plays_checkpoints_without_torch(tmp_path):
    run_python("-m", "build", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "venv", with_pip=True)

    def run(program, *words):
        command = [tmp_path / "venv" / "bin" / program, *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    installed = run("pip", "install", "--no-compile", *tmp_path.glob("*.whl"))
    assert installed.returncode == 0, installed.stderr
    played = run("cardclash", "evaluate", "combat", "champion", "random", "--html=a", "--no-exact")
    assert played.returncode == 0 and "champion" in played.stdout, played.stderr
    for game in ("dice_duel", "pokewar", "podmobs"):
        assert run("cardclash", "games", game).returncode == 0
    assert run("cardclash", "play", "combat", "--terminal", "--watch", "--save=a.json").stdout
    assert run("cardclash", "replay", "a.json", "--gif=a.gif").returncode == 0
    assert list(tmp_path.glob("venv/**/cardclash/play/web/static/main.js"))
    for extra, words in {
        "train": "train combat",
        "web": "serve",
        "onnx": "export a --onnx=b",
    }.items():
        refused = run("cardclash", *words.split())
        assert refused.returncode == 2 and f"[{extra}]" in refused.stderr
