"""The wheel, in a clean environment outside the checkout and without the `train` extra."""

import shutil
import subprocess
import venv
import zipfile

import pytest
from support import ROOT, run_python


def git(*words, folder):
    return subprocess.run(["git", *map(str, words)], cwd=folder, capture_output=True, check=True)


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {entry.filename: entry.CRC for entry in archive.infolist()}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A repository that holds the working tree as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("origin")
    listed = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=ROOT)
    for name in filter(None, listed.stdout.decode().split("\0")):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git("init", folder=folder)
    git("add", ".", folder=folder)
    git("-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m.", folder=folder)
    return folder


def test_a_clone_without_links_builds_the_same_wheel(origin, tmp_path):
    wheels = []
    for links in (True, False):
        clone = tmp_path / f"links-{links}"
        git("clone", "-c", f"core.symlinks={links}", origin, clone, folder=tmp_path)
        assert (clone / "src" / "cardclash" / "envs").is_symlink() == links
        # Without `--wheel`, the wheel is built from the sdist.
        for out, *words in (["from-sdist"], ["direct", "--wheel"]):
            run_python("-m", "build", "--no-isolation", "--outdir", clone / out, *words, clone)
            wheels.append(files_of(next((clone / out).glob("*.whl"))))
    assert all(wheel == wheels[0] for wheel in wheels)
    for folder in ("envs", "agents", "checkpoints"):
        sources = [path for path in (origin / folder).rglob("*") if path.is_file()]
        assert {f"cardclash/{p.relative_to(origin).as_posix()}" for p in sources} <= set(wheels[0])


def test_the_wheel_plays_checkpoints_without_torch(origin, tmp_path):
    venv.create(tmp_path / "venv")
    git("clone", origin, "clone", folder=tmp_path)
    pip = ["-m", "pip", "--python", tmp_path / "venv" / "bin" / "python"]
    run_python(*pip, "install", "--no-compile", tmp_path / "clone")
    shutil.rmtree(tmp_path / "clone")

    def run(program, *words):
        command = [tmp_path / "venv" / "bin" / program, *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    played = run("cardclash", "evaluate", "combat", "champion", "random", "--html=a", "--no-exact")
    assert played.returncode == 0 and "champion" in played.stdout, played.stderr
    for game in ("dice_duel", "pokewar", "podmobs"):
        assert run("cardclash", "games", game).returncode == 0
    assert run("cardclash", "play", "combat", "--terminal", "--watch", "--save=a.json").stdout
    assert run("cardclash", "replay", "a.json", "--gif=a.gif").returncode == 0
    assert list(tmp_path.glob("venv/**/cardclash/play/web/static/main.js"))
    assert list(tmp_path.glob("venv/**/cardclash/agents/export/wasm/static/index.js"))
    for extra, words in {
        "train": "train combat",
        "web": "serve",
        "onnx": "export a --onnx=b",
        "wasm": "export a --wasm=b",
    }.items():
        refused = run("cardclash", *words.split())
        assert refused.returncode == 2 and f"[{extra}]" in refused.stderr
