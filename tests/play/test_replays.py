"""Matches, replays, pictures and the terminal."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from support import run_command, run_python

import cardclash
from cardclash.envs.podmobs import options as podmobs_options
from cardclash.envs.podmobs import shipped_cards
from cardclash.envs.pokewar.display.text import PHRASES, phrase
from cardclash.envs.pokewar.effects import Does, attack_effects
from cardclash.envs.registry import set_up
from cardclash.play import Match, Replay


def played(game, seed=0, **options):
    setup = set_up(game, **options)
    agents = [cardclash.load_agent("random", setup)] * setup.players
    match = Match(setup, agents, ["random"] * setup.players, seed)
    match.let_agents_move()
    return match


@pytest.mark.parametrize("game", cardclash.games())
def test_a_replay_plays_the_same_game(game, tmp_path):
    match = played(game)
    match.replay().write(tmp_path / "game.json")
    *_, last = Replay.read(tmp_path / "game.json").positions()
    assert (last.log(None), last.rewards) == (match.log(None), match.rewards)
    assert sum(match.rewards) == 0
    code, out, _ = run_command("replay", tmp_path / "game.json")
    assert code == 0 and all(line in out for line in (*match.log(None), match.standing))


@pytest.mark.parametrize("game", ["dice_duel", "pokewar", "podmobs"])
@pytest.mark.slow
def test_a_fresh_process_still_reads_its_own_cards(game, tmp_path):
    match = played(game)
    match.replay().write(tmp_path / "game.json")
    assert match.standing in run_python("-m", "cardclash", "replay", tmp_path / "game.json")


def test_a_podmobs_replay_outlives_a_change_to_the_shipped_cards(monkeypatch):
    match, cards = played("podmobs"), shipped_cards()
    text, log = match.replay().to_text(), match.log(None)
    later = type(cards)(cards.mobs[::-1], cards.abilities, cards.items)
    monkeypatch.setattr(podmobs_options, "shipped_cards", lambda: later)
    *_, last = Replay.from_json(json.loads(text)).positions()
    assert last.log(None) == log


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game_version": 7}, "is of combat-v7, and this Cardclash has combat-v0"),
        ({"format_version": 3}, "format version 3"),
        ({"game": "chess"}, "unknown game"),
        ({"seed": -1}, "damaged replay: its seed"),
        ({"seed": 12345}, "the replay is damaged"),
        ({"actions": ["take_hit"]}, "action 1 is an illegal action"),
        ({"actions": []}, "do not lead to the ending"),
        ({"rewards": [0, 0]}, "do not lead to the ending"),
        ({"players": []}, "names 0 players"),
        ({"options": {"hand_size": 99}}, "hand_size must be"),
        ({"game": "dice_duel", "options": {"teams": ["a.txt", "b.txt"]}}, "file cannot be named"),
    ],
)
def test_a_damaged_replay_gets_one_clear_line(tmp_path, change, cause):
    path = tmp_path / "game.json"
    path.write_text(json.dumps(played("combat").replay().model_dump() | change))
    code, out, errors = run_command("replay", path)
    assert (code, out) == (2, "") and cause in errors and errors.count("\n") == 1


@pytest.mark.parametrize("text", ["", "[]", '{"a": 1}', '{"format_version": 1, "actions": ['])
def test_another_file_is_no_replay(tmp_path, text):
    (tmp_path / "game.json").write_text(text)
    code, _, errors = run_command("replay", tmp_path / "game.json")
    assert code == 2 and "game.json" in errors


def test_a_seat_is_shown_only_its_own_side(tmp_path):
    played("combat").replay().write(tmp_path / "game.json")
    out = run_command("replay", tmp_path / "game.json", "--seat=1", "--tables")[1]
    assert "player_1 is dealt" in out and "player_0 is dealt" not in out and "5 hidden" in out


def test_a_gif_has_a_frame_for_each_move_and_never_replaces_its_replay(tmp_path):
    match, path = played("combat", hits_to_lose=1), tmp_path / "game.json"
    match.replay().write(path)
    assert run_command("replay", path, "--gif", tmp_path / "game.gif")[0] == 0
    assert Image.open(tmp_path / "game.gif").n_frames == len(match.actions) + 1
    assert run_command("replay", path, "--gif", path)[0] == 2 and Replay.read(path).check()


def test_a_tournament_saves_samples_with_forfeits_and_truncations(tmp_path):
    (tmp_path / "mine.py").write_text("def fails(view):\n    raise KeyError\n")
    agents = ["random", "../heuristic=heuristic", f"{tmp_path}/mine.py:fails"]
    flags = ["--games=4", "--no-exact", "--option=max_steps=6", "--replays", tmp_path / "saved"]
    assert run_command("evaluate", "combat", *agents, *flags)[0] == 0
    replays = [Replay.read(path) for path in (tmp_path / "saved").iterdir()]
    assert len(replays) == 12 and all(replay.check() for replay in replays)
    assert {replay.ending.how for replay in replays} == {"truncated", "forfeited"}


def test_every_adapter_draws_frames_that_hide_what_the_seat_cannot_see():
    frames = {}
    for seat in (0, 1, "all"):
        env = cardclash.make("combat", render_mode="rgb_array", render_seat=seat)
        env.reset(seed=0)
        frames[seat] = env.render()
    assert len({frame.tobytes() for frame in frames.values()}) == 3
    single = cardclash.make_single("combat", seat=0, render_mode="rgb_array")
    single.reset(seed=0)
    assert np.array_equal(single.render(), frames[0]) and frames[0].shape == (720, 1280, 3)
    vector = cardclash.make_vector("combat", 2, render_mode="rgb_array")
    vector.reset(seed=0)
    assert [frame.shape for frame in vector.render()] == [(720, 1280, 3)] * 2


@pytest.mark.parametrize(
    ("typed", "how"), [("hint\nrules\nnonsense\n" + "a\n" * 200, "played_out"), ("a\n", "conceded")]
)
def test_the_terminal_plays_to_the_end_or_concedes(monkeypatch, tmp_path, typed, how):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    flags = ["--terminal", "--seat=1", "--seed=0", "--agent=easy", "--save", tmp_path / "game.json"]
    code, out, _ = run_command("play", "combat", *flags)
    replay = Replay.read(tmp_path / "game.json")
    assert (code, replay.ending.how, replay.players) == (0, how, ["easy", "human"])
    assert replay.check() and "player_0 is dealt" not in out
    assert ("%" in out and "3 hits" in out) == (how == "played_out")


def test_every_pokewar_effect_has_a_phrase():
    assert PHRASES.keys() == set(Does)
    effects = attack_effects("status paralyzed if heads and recoil 10")
    assert list(map(phrase, effects)) == ["foe is Paralyzed on heads", "takes 10 itself"]
