"""The first promise: a program that follows a release's user docs keeps working."""

import shutil
from pkgutil import resolve_name

import breaks
import gymnasium
import pettingzoo
import promised
import pytest
from fastapi.testclient import TestClient
from recorded import NEWEST, as_it_was, each_game, read
from support import ROOT

import cardclash
from cardclash.play.web import create_app

SHOWN = read(NEWEST / "interface.json")
#: What has been broken on purpose since. A complaint that has one of these words is excused.
ON_PURPOSE = (
    "two_player_master",
    "vary",
    "guide-v1",
)


def broken(recorded, describe, compare):
    """One line for each way in which something recorded has changed for its users."""
    found = []
    for name, then in recorded.items():
        try:
            now = describe(name)
        except (ImportError, AttributeError, KeyError) as error:
            found.append(f"{name} is gone: {error!r}")
        else:
            found += [f"{name}: {each}" for each in compare(then, now)]
    return [line for line in found if not any(word in line for word in ON_PURPOSE)]


def test_the_changelog_tells_of_each_break_on_purpose():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [word for word in ON_PURPOSE if word not in changelog] == []


def test_names_keep_their_paths_and_arguments():
    def describe(path):
        return promised.stub(path.rpartition(".")[2], resolve_name(path))

    assert broken(SHOWN["names"], describe, breaks.in_stub) == []


def test_returned_objects_keep_their_members(tmp_path):
    folder = shutil.copytree(NEWEST / "stored" / "run-mlp", tmp_path / "run")
    objects = promised.returned_objects(cardclash.train("combat", folder, resume=True))
    stubs = {name: promised.stub(name, thing) for name, thing in objects.items()}
    assert broken(SHOWN["objects"], stubs.__getitem__, breaks.in_stub) == []


def test_commands_keep_their_flags():
    assert SHOWN["commands"].keys() <= {"", *promised.command_names()}
    now = {name: promised.describe_command(*name.split()) for name in SHOWN["commands"]}
    assert broken(SHOWN["commands"], now.__getitem__, breaks.in_command) == []


def test_routes_keep_their_fields():
    with TestClient(create_app(), base_url="http://localhost") as client:
        assert [client.get(page).status_code for page in ("/", "/docs")] == [200, 200]
        now = promised.describe_routes(client.get("/openapi.json").json())
    assert broken(SHOWN["routes"], now.__getitem__, breaks.in_route) == []


@each_game
def test_an_id_keeps_its_actions_observation_and_deals(entry):
    assert promised.describe_game(entry["id"], **entry["options"]) == entry["rules"]


@pytest.mark.slow
@each_game
def test_an_id_stays_registered_with_its_agents(entry):
    public_id = f"cardclash/{entry['id']}"
    assert entry["id"].rpartition("-v")[0] in cardclash.games()
    assert gymnasium.make(public_id).action_names == pettingzoo.make("aec", public_id).action_names
    assert promised.loadable(entry["agents"], entry["id"]) == entry["agents"]


@pytest.mark.slow
@each_game
def test_versioned_opponents_keep_their_weights(entry):
    kept = {spec: each for spec, each in entry["weights"].items() if spec not in ON_PURPOSE}
    played = promised.weights_played(list(kept), entry["id"], **entry["options"])
    assert {agent["spec"]: agent["checkpoint_sha256"] for agent in played} == kept


@each_game
def test_shipped_agents_keep_their_probabilities(entry):
    """`master` searches, which is slow to compile, so `integrations/` asks that one."""
    for spec, then in entry["probabilities"].items():
        if spec not in ("master", *ON_PURPOSE):
            now = promised.opinion(as_it_was(spec, entry), entry["id"], **entry["options"])
            assert now == pytest.approx(then, abs=1e-4), spec
