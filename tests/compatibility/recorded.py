"""The releases that `record.py` has recorded."""

import json
from pathlib import Path

import pytest

from cardclash.agents.shipped import find_shipped
from cardclash.agents.spec import AgentSpec
from cardclash.envs.registry import set_up

RELEASES = sorted(
    (path for path in (Path(__file__).parent / "releases").iterdir() if path.is_dir()),
    key=lambda release: [int(part) for part in release.name.split(".")],
)
#: It kept all that the earlier ones showed, but for what its changelog lists.
NEWEST = RELEASES[-1]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def read(path):
    return json.loads(path.read_bytes())


def release_of(path):
    return next(release for release in RELEASES if path.is_relative_to(release))


def each_stored(pattern):
    """Run a test with the `path` of each stored file whose name matches."""
    paths = [path for release in RELEASES for path in sorted(release.glob(f"stored/{pattern}"))]
    assert paths, pattern
    # `conftest.py` groups tests by the game in their id, and a run folder's name has none.
    names = [
        read(path / "run.json")["game"] if "run-" in path.name else path.stem for path in paths
    ]
    ids = [f"{release_of(path).name}-{name}" for path, name in zip(paths, names, strict=True)]
    return pytest.mark.parametrize("path", paths, ids=ids)


def each_user_file():
    """Run a test with the `release` and `entry` of each use of a team, deck list or card set."""
    cases = [
        pytest.param(release, entry, id=f"{release.name}-{entry['id']}-{place}")
        for release in RELEASES
        for place, entry in enumerate(read(release / "stored.json")["user_files"])
    ]
    return pytest.mark.parametrize(("release", "entry"), cases)


each_game = pytest.mark.parametrize(
    "entry",
    read(NEWEST / "games.json"),
    ids=lambda entry: "-".join([entry["id"], *map(str, entry["options"].values())]),
)


def as_it_was(spec, entry):
    """`skill@N` and `master` follow the champion, so where it is newer they name the old one."""
    setup = set_up(entry["id"], **entry["options"])
    newest = find_shipped("champion", setup).id
    if newest in entry["weights"] or not spec.startswith(("skill@", "master")):
        return spec
    then = max(each for each in entry["weights"] if each.startswith("champion-v"))
    return str(AgentSpec.parse(spec).resolve(setup)).replace(newest, then)
