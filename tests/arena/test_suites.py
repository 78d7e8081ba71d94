"""The benchmark suites."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, run_command, write_checkpoint

import cardclash
from cardclash.agents.checkpoint import Checkpoint, sha256_of
from cardclash.arena.match import Block
from cardclash.arena.reports.suite import suite_text
from cardclash.arena.stats.intervals import Mean, interval_of_least, interval_over_strata
from cardclash.arena.suites.catalogue import SUITES
from cardclash.arena.suites.definition import FIRST_SEED, Suite, Task, sha256_of_json
from cardclash.arena.suites.entrants import load_entrants
from cardclash.envs.podmobs import generate_cards
from cardclash.envs.registry import set_up
from cardclash.training.rollout.variety import TRAINING_SEEDS

CHANGED = (
    "A released suite never changes. Keep the old cards, rules and heuristic for it, and give the "
    "new ones to a new version."
)
#: The start of each hash of `play_in`. Never record these again.
CLASSIC_PLAY = {
    "combat": "c70ff7273d45",
    "warriors": "bed87a698f56",
    "warriors_tactical": "d74c483f7c25",
    "dice_duel": "6fd276cf72e7",
    "dice_duel_tactical": "4f22c9d7abfc",
    "pokewar": "e998efe7cb4f",
    "pokewar_tactical": "41343b3d2ae5",
    "podmobs": "27806fcdd561",
    "podmobs_open": "368365c21af1",
}
UNSEEN_PLAY = "1aa7d3047699"
SUITE_HASHES = {"classic-v1": "5fc52f83c596", "unseen-cards-v1": "e751d96d6f26"}


def play_in(task, deals, opponents):
    """A hash of how the task's first deals go for the heuristic. One other move would change it."""
    setup, seen = task.set_up(), []
    for opponent in opponents:
        agents = [cardclash.load_agent(each, setup) for each in (opponent, "heuristic")]
        block = Block(setup, *agents, task.seed, range(deals))
        played = block.play()
        seen += [each.tolist() for each in (block.game_seeds(), played.payoffs, played.lengths)]
    return sha256_of_json(seen)[:12]


@pytest.mark.parametrize("task", SUITES["classic-v1"].tasks, ids=lambda task: task.name)
def test_classic_v1_deals_and_plays_as_released(task):
    assert play_in(task, 64, ["heuristic", "random"]) == CLASSIC_PLAY[task.name], CHANGED


def test_unseen_podmobs_cards_v1_deals_and_plays_as_released():
    found = [play_in(task, 4, ["heuristic"]) for task in SUITES["unseen-cards-v1"].tasks]
    assert sha256_of_json(found)[:12] == UNSEEN_PLAY, CHANGED


@pytest.mark.parametrize("name", SUITES, ids=lambda name: f"podmobs in {name}")
def test_a_suite_has_the_tasks_and_cards_that_it_was_released_with(name):
    def stop(played, planned):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        cardclash.run_suite(name, "random", progress=stop)
    result = stopped.value.partial_result
    assert result.sha256[:12] == SUITE_HASHES[name], CHANGED
    assert "no score" in str(result) and "no score" in result.to_html()


def test_unseen_podmobs_sets_are_distinct_and_beyond_training():
    suite = SUITES["unseen-cards-v1"]
    assert len({task.options["card_seeds"] for task in suite.tasks}) == 64
    assert sum(task.options["card_effects"] == "all" for task in suite.tasks) == 32
    assert not suite.leaks({"card_seeds": TRAINING_SEEDS})


def test_a_podmobs_checkpoint_that_saw_the_sets_is_marked(tmp_path, monkeypatch):
    whole, path = SUITES["unseen-cards-v1"], tmp_path / "policy.safetensors"
    suite = replace(whole, tasks=whole.tasks[:2], games=2)
    monkeypatch.setitem(SUITES, suite.name, suite)
    clean = Checkpoint.read(write_checkpoint(path, "podmobs_open", card_seeds="0..999999999"))
    setups = [suite.tasks[0].set_up()]
    assert not load_entrants(path, suite, setups)[0].trained_on_suite
    one_set = set_up("podmobs_open", cards=generate_cards(FIRST_SEED + 40, "all")).options_json
    origin = {"init": {"options": {"card_seeds": f"5,{FIRST_SEED + 63}"}, "training": None}}
    for changes in ({"options": one_set}, {"training": {"init": {"training": origin}}}):
        replace(clean, **changes).write(path)
        assert load_entrants(path, suite, setups)[0].trained_on_suite
    result = cardclash.run_suite(suite.name, path)
    assert not result.official and "was trained on this suite's sets" in str(result)
    assert result.tasks[0]["agent"]["sha256"] == sha256_of(path)
    assert result.ci95[1] - result.ci95[0] > 0.5  # Two sets say little about all.


@pytest.fixture
def small(monkeypatch):
    tasks = (
        Task("usual", "combat-v0", 5),
        Task("short", "combat-v0", 6, {"hits_to_lose": 1}),
        Task("dice_duel", "dice_duel-v0", 7),
    )
    monkeypatch.setitem(SUITES, "small-v1", Suite("small-v1", "Small", tasks, 60, "game"))
    return "small-v1"


def test_the_headline_is_the_mean_of_what_evaluate_finds(small):
    result = cardclash.run_suite(small, "medium")
    for task in result.tasks:
        asked = {"exact": False, **task["options"]}
        alone = cardclash.evaluate(task["game"], ["medium", "heuristic"], 60, task["seed"], **asked)
        assert (task["wins"], task["ci95"]) == (alone.pairs[0]["wins"], alone.pairs[0]["ci95"])
        assert task["agent"]["played_as"] == "medium-v0"
        assert task["agent"]["sha256"] == alone.agents[0]["checkpoint_sha256"]
    scores = [task["score"] for task in result.tasks]
    assert result.official and result.score == pytest.approx(np.mean(scores))
    assert result.worst["score"] == min(scores) < max(scores)


def test_another_opponent_or_size_is_not_official(small):
    def heuristic(view):
        return view.legal_actions[0]

    assert cardclash.run_suite(small, "random", opponent="heuristic", games=59).official
    for asked in ({"opponent": "random"}, {"opponent": heuristic}, {"games": 4}):
        result = cardclash.run_suite(small, "random", **asked)
        assert not result.official and len(result.caveats) == 1
        assert "NOT THE OFFICIAL" in str(result) and "NOT THE OFFICIAL" in result.to_html()


@pytest.mark.parametrize(
    ("agent", "complaint"),
    [
        ({"combat": "random"}, "also needs an agent for dice_duel"),
        ({"combat": "random", "dice_duel": "random", "chess": "random"}, "unknown game of"),
        (ROOT / "checkpoints/combat/easy.safetensors", "for dice_duel: .* trained on combat"),
        (3, "for combat: an agent is a function"),
    ],
)
def test_an_agent_that_does_not_fit_is_refused_before_any_game(small, agent, complaint):
    with pytest.raises(cardclash.CardclashError, match=complaint):
        cardclash.run_suite(small, agent, progress=lambda *_: pytest.fail("it began to play"))


def test_stopping_keeps_the_games_and_gives_no_headline(small):
    def stop(played, planned):
        if played:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        cardclash.run_suite(small, "random", progress=stop)
    result = stopped.value.partial_result
    assert [task["games"] for task in result.tasks] == [60, 0, 0]
    assert (result.score, result.worst, result.official) == (None, None, False)
    assert "after 60 games" in str(result) and "60 games" in result.to_html()


def test_the_command_takes_an_agent_by_game_and_reports_forfeits(small, tmp_path):
    bot, stored, page = (tmp_path / name for name in ("bot.py", "r.json", "r.html"))
    bot.write_text("def play(view):\n    raise ValueError('<b>no')\n", encoding="utf-8")
    words = [ROOT / "checkpoints/{game}/easy.safetensors", "--for", f"dice_duel={bot}:play"]
    code, out, _ = run_command("suite", small, *words, "--json", stored, "--html", page)
    result = json.loads(stored.read_text(encoding="utf-8"))
    first, _, last = (task["agent"] for task in result["tasks"])
    assert code == 0 and out.strip() == suite_text(result) and "forfeited 60 games" in out
    assert first["sha256"] == sha256_of(ROOT / "checkpoints/combat/easy.safetensors")
    assert (last["sha256"], last["forfeits"], result["worst"]["score"]) == (sha256_of(bot), 60, 0)
    assert "&lt;b&gt;no" in page.read_text(encoding="utf-8")
    assert "did you mean 'classic-v1'" in run_command("suite", "classic", "random")[2]


def test_the_interval_over_sets_allows_for_a_rare_failure_and_not_for_the_gap_between_halves():
    rng = np.random.default_rng(0)
    samples = 0.75 * (rng.random((400, 2, 32)) > 0.03)
    bounds = np.array([interval_over_strata(list(each)) for each in samples])
    assert np.mean((bounds[:, 0] <= 0.75 * 0.97) & (bounds[:, 1] >= 0.75 * 0.97)) > 0.93
    low, high = interval_over_strata([np.full(32, 0.9), np.full(32, 0.1)])
    assert 0.48 < low < 0.5 < high < 0.52


def test_the_worst_of_many_equal_tasks_is_not_called_worse_than_they_are():
    rng, held = np.random.default_rng(0), 0
    for _ in range(100):
        wins = rng.binomial(256, 0.6, 64).tolist()
        low, high = interval_of_least([Mean(256, each, each) for each in wins])
        held += low <= 0.6 <= high
    assert held >= 93
