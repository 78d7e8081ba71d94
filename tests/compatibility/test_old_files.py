"""The second promise: whatever a release stored opens whole."""

import shutil

import breaks
import numpy as np
import promised
import pytest
import torch
from fastapi.testclient import TestClient
from recorded import each_entry, each_release, each_stored, read
from sb3_contrib import MaskablePPO

import cardclash
from cardclash.arena import reports
from cardclash.play import Replay
from cardclash.play.web import create_app


def game_of(run):
    return f"{run['game']}-v{run['game_version']}"


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(), base_url="http://localhost") as client:
        yield client


@each_stored("run-*")
@pytest.mark.parametrize("part", ["", "policy.safetensors", "model.zip"])
def test_a_run_plays_as_it_did(path, part):
    run, then = read(path / "run.json"), read(path.parents[1] / "stored.json")["runs"][path.name]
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


@each_stored("replay-*.json")
def test_a_replay_leads_to_its_ending(path):
    then = read(path)
    *earlier, last = Replay.read(path).positions()
    assert len(earlier) == len(then["actions"]) and last.rewards == then["rewards"]


@each_stored("view-*.json")
def test_a_view_is_answered_and_still_written_alike(path, client):
    then = read(path)
    reply = client.post("/api/move?agent=champion", json=then)
    assert reply.status_code == 200, reply.text
    assert reply.json()["action"] in then["legal_actions"]
    env = cardclash.make(then["game"])
    env.reset(seed=0)
    del then["format_version"]
    assert list(breaks.in_json(then, env.view().to_json())) == []


@each_stored("tournament.json")
def test_a_tournament_prints_and_todays_has_its_keys(path):
    then = read(path)
    score = f"{then['pairs'][0]['score']:.3f}".rstrip("0")
    assert score in reports.tournament_text(then) and score in reports.tournament_csv(then)
    assert score in reports.tournament_html(then, None)
    now = cardclash.evaluate("combat", ["heuristic", "random"], 20, exact=False).to_dict()
    del then["lengths"]["counts"]  # Its keys are lengths of games.
    assert list(breaks.in_json(then, now, values=False)) == []


@each_stored("balance.json")
def test_a_balance_study_prints_and_todays_has_its_keys(path):
    then = read(path)
    assert f"{then['settings'][0]['seats'][0]['score']:.3f}" in reports.balance_text(then)
    del then["settings"][0]["lengths"]["counts"]
    now = cardclash.balance("combat", "random", 20).to_dict()
    assert list(breaks.in_json(then, now, values=False)) == []


@each_entry("stored.json", lambda stored: stored["user_files"])
def test_teams_decks_and_card_sets_give_the_same_game(release, entry, monkeypatch):
    monkeypatch.chdir(release / "stored")
    assert promised.play(cardclash.make(entry["id"], **entry["options"]), 0) == entry["plays"]
