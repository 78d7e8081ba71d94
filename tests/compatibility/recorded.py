"""The releases that `record.py` has recorded."""

import json
from pathlib import Path

import pytest

RELEASES = sorted(path for path in (Path(__file__).parent / "releases").iterdir() if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def read(path):
    return json.loads(path.read_bytes())


def each_stored(pattern):
    """Run a test with the `path` of each stored file whose name matches."""
    paths = [path for release in RELEASES for path in sorted(release.glob(f"stored/{pattern}"))]
    assert paths, pattern
    # `conftest.py` groups tests by the game in their id, and a run folder's name has none.
    names = [read(path / "run.json")["game"] if path.is_dir() else path.stem for path in paths]
    ids = [f"{path.parents[1].name}-{name}" for path, name in zip(paths, names, strict=True)]
    return pytest.mark.parametrize("path", paths, ids=ids)


def each_entry(name, entries_of):
    """Run a test with the `release` and `entry` of each entry about a game in a JSON file."""
    cases = [
        pytest.param(release, entry, id=f"{release.name}-{entry['id']}-{place}")
        for release in RELEASES
        for place, entry in enumerate(entries_of(read(release / name)))
    ]
    return pytest.mark.parametrize(("release", "entry"), cases)
