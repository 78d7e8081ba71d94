"""The second promise: whatever a release stored opens whole."""

import gzip
import json
import shutil

import breaks
import numpy as np
import promised
import pytest
import torch
from fastapi.testclient import TestClient
from recorded import each_release, each_stored, each_user_file, read, release_of
from sb3_contrib import MaskablePPO

import cardclash
from cardclash.arena.reports.balance import balance_text
from cardclash.arena.reports.review import review_html, review_text
from cardclash.arena.reports.tournament import tournament_csv, tournament_text
from cardclash.arena.reports.tournament_page import tournament_html
from cardclash.play import Replay
from cardclash.play.web import create_app


def game_of(run):
    return f"{run['game']}-v{run['game_version']}"


def meanings(path):
    """What the release that stored a file made of its files."""
    return read(release_of(path) / "stored.json")


def todays_view(path):
    """At the moment of a stored view or position. The first release stored only the deal's."""
    game = path.stem.partition("-")[2]
    return promised.view_after(f"{game}-v0", meanings(path).get("moves", {}).get(game, 0))


def lost_keys(path, tmp_path, monkeypatch):
    """Those of a stored result that the command that wrote it no longer writes."""
    monkeypatch.chdir(path.parent)
    promised.command(*promised.RESULTS[path.name].split(), f"--json={tmp_path / path.name}")
    return list(breaks.in_json(read(path), read(tmp_path / path.name), values=False))


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(), base_url="http://localhost") as client:
        yield client


@each_stored("run-*")
@pytest.mark.parametrize("part", ["", "policy.safetensors", "model.zip"])
def test_a_run_plays_as_it_did(path, part):
    run, then = read(path / "run.json"), meanings(path)["runs"][path.name]
    chances = promised.opinion(str(path / part), game_of(run), **run["options"])
    assert chances == pytest.approx(then, abs=2e-5)


@each_stored("run-*")
def test_stable_baselines3_loads_its_zip(path):
    run = read(path / "run.json")
    env = cardclash.make(game_of(run), **run["options"])
    env.reset(seed=0)
    view, policy = env.view(), MaskablePPO.load(path / "model.zip", device="cpu").policy
    with torch.no_grad():
        moves = policy.get_distribution(torch.tensor(view.observation[None]), view.action_mask)
    agent = cardclash.load_agent(path, game_of(run), **run["options"])
    np.testing.assert_allclose(moves.distribution.probs[0], agent.probabilities(view), atol=1e-5)


@each_stored("run-*")
def test_a_run_resumes(path, tmp_path):
    then, folder = read(path / "run.json"), shutil.copytree(path, tmp_path / "run")
    cardclash.train(game_of(then), folder, 2 * then["steps"], resume=True)
    now = read(folder / "run.json")
    assert now["steps"] == 2 * then["steps"]
    kept = {key: then[key] for key in ("game", "game_version", "options", "seed", "pool")}
    kept["settings"] = then["settings"] | {"steps": now["steps"]}
    if then["settings"].get("lookahead"):  # PPO starts at the same step of a longer run.
        kept["settings"]["value_share"] /= 2
    assert list(breaks.in_json(kept, now | {"pool": now["pool"][: len(then["pool"])]})) == []


@each_release
def test_a_training_config_gives_the_settings_that_it_did(release, tmp_path):
    stored = release / "stored"
    then = read(stored / "run-cards" / "run.json")
    words = ["--config", stored / "config.toml", "--steps", then["steps"], "--out", tmp_path]
    promised.command("train", game_of(then), *words)
    now = read(tmp_path / "run.json")["settings"]
    given = [name for name in then["settings"] if f"{name} =" in words[1].read_text("utf-8")]
    assert given and [now[name] for name in given] == [then["settings"][name] for name in given]


@each_stored("replays/*.json")
def test_a_replay_leads_to_its_ending(path):
    then = read(path)
    *earlier, last = Replay.read(path).positions()
    steps = len(then["actions"]) + (then["ending"]["how"] == "conceded")
    assert len(earlier) == steps and last.rewards == then["rewards"]
    assert last.ending.how == then["ending"]["how"]


@each_stored("views/*.json")
def test_a_view_is_answered_and_still_written_alike(path, client):
    then = read(path)
    reply = client.post("/api/move?agent=champion", json=then)
    assert reply.status_code == 200, reply.text
    assert reply.json()["action"] in then["legal_actions"]
    del then["format_version"]
    assert list(breaks.in_json(then, todays_view(path).to_json())) == []


@pytest.mark.slow
@each_stored("positions/*.json")
def test_a_position_gives_its_view_and_is_still_written_alike(path):
    then, view = read(path), todays_view(path)
    opened = cardclash.view_of(view.setup, then)
    assert np.array_equal(opened.observation, view.observation)
    assert opened.legal_actions == view.legal_actions
    del then["format_version"]
    assert list(breaks.in_json(then, opened.position())) == []
    assert list(breaks.in_json(then, view.position())) == []


@each_stored("tournament*.json")
def test_a_tournament_prints_and_todays_has_its_keys(path, tmp_path, monkeypatch):
    then = read(path)
    score = f"{then['pairs'][0]['score']:.3f}".rstrip("0")
    assert score in tournament_text(then) and score in tournament_csv(then)
    assert score in tournament_html(then, None)
    assert lost_keys(path, tmp_path, monkeypatch) == []


@each_stored("balance*.json")
def test_a_balance_study_prints_and_todays_has_its_keys(path, tmp_path, monkeypatch):
    then = read(path)
    assert f"{then['settings'][0]['seats'][0]['score']:.3f}" in balance_text(then)
    assert lost_keys(path, tmp_path, monkeypatch) == []


@each_stored("review.json")
def test_a_review_prints_and_todays_has_its_keys(path, tmp_path, monkeypatch):
    then = read(path)
    assert then["standing"] in review_text(then) and then["standing"] in review_html(then)
    assert lost_keys(path, tmp_path, monkeypatch) == []


@each_stored("dataset.npz")
def test_a_dataset_keeps_every_array(path, tmp_path):
    rollout = cardclash.Rollout.load(path)
    rollout.save(tmp_path / path.name)
    with np.load(path) as then, np.load(tmp_path / path.name) as now:
        assert np.array_equal(rollout.observations, then["observations"])
        for name in set(then) - {"format_version"}:
            np.testing.assert_array_equal(now[name], then[name], name)


@each_stored("dial")
def test_a_skill_dial_sets_the_same_skill(path):
    now = promised.opinion(f"{path / 'policy.safetensors'}+skill@15", "combat", hand_size=2)
    assert now == pytest.approx(meanings(path)["dial"], abs=2e-5)


@each_stored("export.json.gz")
def test_the_file_beside_an_onnx_model_still_holds(path, tmp_path):
    description = gzip.decompress(path.read_bytes())
    then, run = json.loads(description), path.with_name("run-mlp")
    agent = cardclash.load_agent(run, then["game"], **then["options"])
    for vector in then.pop("test_vectors"):
        view = cardclash.view_of(then["game"], vector["position"], **then["options"])
        np.testing.assert_allclose(view.observation, vector["observation"], atol=1e-5)
        np.testing.assert_array_equal(view.action_mask, vector["action_mask"])
        np.testing.assert_allclose(agent.probabilities(view), vector["probabilities"], atol=1e-5)

    # Exporting again knows the old files for its own, and tells programs all that they were told,
    # but for the formulas, whose job a WebAssembly module does.
    del then["terms"], then["constants"]
    for column in then["columns"]:
        del column["formula"]
    (tmp_path / "export.json").write_bytes(description)
    promised.command("export", run, "--onnx", shutil.copy(path.with_name("export.onnx"), tmp_path))
    now = read(tmp_path / "export.json")
    assert list(breaks.in_json(then, now, values=False)) == []
    for key in ("inputs", "outputs", "actions", "columns"):
        assert list(breaks.in_json(then[key], now[key])) == []


@pytest.mark.slow
@each_user_file()
def test_teams_decks_and_card_sets_give_the_same_game(release, entry, monkeypatch):
    monkeypatch.chdir(release / "stored")
    assert promised.play(cardclash.make(entry["id"], **entry["options"]), 0) == entry["plays"]
