"""`skill@N`, from random to the champion."""

import tomllib

import numpy as np
import pytest
from support import run_command
from test_export import assert_same_chances
from test_server import connect, deal

import cardclash
from cardclash.agents.checkpoint import sha256_of
from cardclash.agents.shipped import find_shipped
from cardclash.agents.skill import DIAL_FILE
from cardclash.envs.registry import set_up


def chances(spec, game):
    batch = cardclash.make_batch(game, 64, 0)
    batch.reset()
    for _ in range(3):
        batch.step(batch.sample_actions())
    return cardclash.load_agent(spec, game).probabilities(batch.view())


@pytest.mark.parametrize("game", cardclash.games())
def test_the_dial_runs_from_random_to_the_champion_and_keeps_its_order_of_moves(game):
    champion, middle = chances("champion", game), chances("skill@50", game)
    assert np.allclose(chances("skill@0", game), chances("random", game), atol=1e-6)
    assert np.allclose(chances("skill@100", game), champion, atol=1e-5)
    assert (middle.argmax(axis=1) == champion.argmax(axis=1)).all()
    assert (middle.max(axis=1) <= champion.max(axis=1) + 1e-6).all()


@pytest.mark.parametrize("game", cardclash.games())
def test_every_champion_has_a_measured_dial(game):
    path = find_shipped("champion", set_up(game)).path
    dials = tomllib.loads(path.with_name(DIAL_FILE).read_text(encoding="utf-8"))["sharpness"]
    assert (np.diff(dials[sha256_of(path)]) > 0).all()


@pytest.mark.parametrize("spec", ["skill@101", "skill@-1", "skill@high"])
def test_a_skill_off_the_dial_is_refused(spec):
    with pytest.raises(cardclash.CardclashError, match="0 to 100"):
        cardclash.load_agent(spec, "combat")


def test_it_is_exported_and_served(tmp_path):
    assert (
        run_command("export", "skill@30", "--game=podmobs", "--onnx", tmp_path / "a.onnx")[0] == 0
    )
    assert_same_chances(tmp_path / "a.onnx", "skill@30", "podmobs")
    with connect() as client:
        seat = deal(client, players=["human", "skill@30"], seed=0)[0]
        hinted = seat.get("/hint", agent="skill@0").json()["probabilities"]
        assert list(hinted.values()) == pytest.approx([1 / len(hinted)] * len(hinted))
        assert seat.get("/hint", agent="skill@101").status_code == 422
