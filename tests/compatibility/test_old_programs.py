"""The first promise: a program that was written against a release keeps working."""

import shutil

import breaks
import gymnasium
import pettingzoo
import promised
import pytest
from fastapi.testclient import TestClient
from recorded import each_entry, each_release, read

import cardclash
from cardclash.play.web import create_app

each_game = each_entry("games.json", list)


def broken(recorded, describe, compare):
    """One line for each way in which something recorded has changed for its users."""
    found = []
    for name, then in recorded.items():
        try:
            now = describe(name)
        except (ImportError, AttributeError, KeyError) as error:
            found.append(f"{name} is gone: {error!r}")
        else:
            found += [f"{name} {each}" for each in compare(then, now)]
    return found


@each_release
def test_names_keep_their_paths_and_arguments(release):
    recorded = read(release / "interface.json")["names"]
    assert broken(recorded, promised.describe_name, breaks.in_name) == []


@each_release
def test_returned_objects_keep_their_members(release, tmp_path):
    folder = shutil.copytree(release / "stored" / "run-mlp", tmp_path / "run")
    objects = promised.returned_objects(cardclash.train("combat", folder, resume=True))
    recorded = read(release / "interface.json")["objects"]
    assert broken(recorded, lambda name: promised.members(objects[name]), breaks.in_members) == []


@each_release
def test_commands_keep_their_flags(release):
    recorded = read(release / "interface.json")["commands"]
    assert recorded.keys() <= {"", *promised.command_names()}
    now = {name: promised.describe_command(*name.split()) for name in recorded}
    assert broken(recorded, now.__getitem__, breaks.in_command) == []


@each_release
def test_routes_keep_their_fields(release):
    with TestClient(create_app(), base_url="http://localhost") as client:
        assert [client.get(page).status_code for page in ("/", "/docs")] == [200, 200]
        now = promised.describe_routes(client.get("/openapi.json").json())
    assert (
        broken(read(release / "interface.json")["routes"], now.__getitem__, breaks.in_route) == []
    )


@each_game
def test_an_id_keeps_its_actions_observation_and_deals(release, entry):
    assert promised.describe_game(entry["id"], **entry["options"]) == entry["rules"]


@each_game
def test_an_id_stays_registered_with_its_agents(release, entry):
    public_id = f"cardclash/{entry['id']}"
    assert entry["id"].rpartition("-v")[0] in cardclash.games()
    assert gymnasium.make(public_id).action_names == pettingzoo.make("aec", public_id).action_names
    assert promised.loadable(entry["agents"], entry["id"]) == entry["agents"]


@each_game
def test_versioned_opponents_keep_their_weights_and_play(release, entry):
    game_id, options, weights = entry["id"], entry["options"], entry["weights"]
    played = promised.weights_played(list(weights), game_id, **options)
    for agent, (spec, then) in zip(played, weights.items(), strict=True):
        assert agent["checkpoint_sha256"] == then["sha256"], spec
        chances = promised.opinion(spec, game_id, **options)
        assert chances == pytest.approx(then["chances"], abs=1e-3), spec
