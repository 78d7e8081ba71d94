"""Who can enter a tournament, cycles among them, and the learning curves of runs."""

import csv
import json
import shutil

import numpy as np
import pytest
from support import run_command

import cardclash
from cardclash.arena.stats.equilibrium import nash_weights, shortest_cycles

ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], float)
SMALL = {"num_envs": 32, "rollout": 2, "score_games": 20, "save_every": 64}


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    for seed in range(2):
        cardclash.train("combat", folder / f"seed-{seed}", 128, seed, settings=SMALL, hand_size=2)
    return folder


def test_a_copy_of_an_agent_shares_its_nash_weight():
    order = [0, 1, 2, 2]
    weights = nash_weights(ROCK_PAPER_SCISSORS[order][:, order])
    assert weights == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6], abs=1e-5)
    assert nash_weights(np.zeros((4, 4))) == pytest.approx([0.25] * 4)


@pytest.mark.parametrize("seed", range(20))
def test_nobody_beats_the_nash_mix(seed):
    generator = np.random.default_rng(seed)
    leads = generator.integers(-2, 3, (seed + 2, seed + 2)) / 7
    weights = nash_weights(leads - leads.T)
    assert weights.sum() == pytest.approx(1) and weights.min() >= 0
    assert ((leads - leads.T) @ weights).max() < 1e-7


def test_cycles_are_found_at_any_length():
    assert shortest_cycles([(0, 1), (1, 2), (0, 2)]) == []
    assert shortest_cycles([(3, 1), (1, 2), (2, 0), (0, 3), (0, 4)]) == [[0, 3, 1, 2]]


def test_a_tournament_reports_a_circle():
    class Duellist:
        """It gives up to one rival, whom it knows by the Pokémon that it calls."""

        def __init__(self, place):
            self.place = place

        def act(self, view):
            if "attack" not in view.legal_actions:
                return self.place
            rival = view.state.called[1 - view.seat]
            return "give_up" if rival == (self.place + 1) % 3 else "attack"

    agents = {name: Duellist(place) for place, name in enumerate("abc")}
    result = cardclash.evaluate("dice_duel", agents, 40, exact=False, give_up=True)
    assert result.cycles == [["a", "c", "b"]]
    assert [each["nash_weight"] for each in result.agents] == pytest.approx([1 / 3] * 3, abs=0.05)
    assert "a beats c, which beats b, which beats a" in str(result)
    assert "does not clearly beat" in result.to_html()


def test_the_page_says_who_is_better_and_explains_its_figures():
    page = cardclash.evaluate("combat", ["heuristic", "random"], 2000).to_html()
    assert "heuristic is almost certainly better than random" in page
    assert "<dt>Exploitability</dt>" in page and "<dt>Regret</dt>" not in page
    close = cardclash.evaluate("combat", ["random", "random"], 20, exact=False).to_html()
    assert "cannot tell random" in close


def test_one_agent_alone_gets_its_exploitability():
    result = cardclash.evaluate("combat", "random")
    assert result.pairs == [] and "0.3026" in str(result) and "0.3026" in result.to_html()
    assert cardclash.evaluate("dice_duel", "random", 20).agents[0]["regret"]["mean"] > 0.1
    with pytest.raises(cardclash.CardclashError, match="add another agent"):
        cardclash.evaluate("warriors", "random")


@pytest.mark.slow
def test_a_pool_and_a_folder_of_seeds_enter_whole(seeds):
    agents = [f"all={seeds}", seeds / "seed-1" / "pool", "random"]
    result = cardclash.evaluate("combat", agents, 2, exact=False, hand_size=2)
    assert [each["name"] for each in result.agents] == [
        *("all/seed-0", "all/seed-1", "seed-1 at 0", "seed-1 at 64", "seed-1 at 128", "random")
    ]


def test_a_run_logs_its_losses_and_scores_across_a_resumption(seeds, tmp_path):
    shutil.copytree(seeds / "seed-0", tmp_path / "run")
    run = cardclash.train("combat", tmp_path / "run", 192, resume=True)
    rows = list(csv.DictReader((tmp_path / "run" / "progress.csv").read_text().splitlines()))
    assert [row["steps"] for row in rows if row["train/value_loss"]] == ["64", "128", "192"]
    scores = [float(row["score/random"]) for row in rows if row["score/random"]]
    assert scores == pytest.approx([save.scores["random"] for save in run.pool])


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["score", "exploitability"])
def test_compare_gives_the_mean_of_the_seeds_in_a_band(seeds, tmp_path, measure):
    files = [f"--{kind}={tmp_path}/curves.{kind}" for kind in ("png", "pdf", "csv")]
    names = [f"$both_$={seeds}", f"+one={seeds}/seed-0"]
    code, out, errors = run_command("compare", *names, "--measure", measure, *files)
    assert code == 0 and "$both_$" in out, errors
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text("utf-8-sig").splitlines()))
    lasts = [json.loads(path.read_text())["pool"][-1] for path in seeds.glob("*/run.json")]
    ends = [last["scores"]["random"] if measure == "score" else last[measure] for last in lasts]
    figures = [float(rows[2][key]) for key in ("ci95_low", "mean", "ci95_high")]
    assert figures[1] == pytest.approx(np.mean(ends))
    assert 0 <= figures[0] <= min(ends) <= max(ends) <= figures[2] <= 1
    assert (rows[3]["name"], rows[3]["ci95_low"]) == ("'+one", "")


def test_compare_goes_by_time_and_names_what_is_wrong(seeds):
    assert "seconds" in run_command("compare", f"a={seeds}/seed-[0]", "--by=time")[1]
    assert "there is no folder or CSV" in run_command("compare", f"a={seeds}/nothing")[2]
    assert "unknown axis" in run_command("compare", seeds, "--by=moons")[2]


def compared(*words):
    code, out, errors = run_command("compare", *words)
    return " ".join((errors if code else out).split())


def test_compare_reads_anybodys_csv(seeds, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Step,seed,Exploitability\n9,x,0.4\n0,x,1\n0,y,1\n9,y,0.2\n12,y,\n"
    )
    (tmp_path / "b.csv").write_text("seconds;global_step;train/loss;remark\n1;5;-3;ok\n2;7;-4;ok\n")
    both = compared(f"mine={tmp_path}/a.csv", f"ours={seeds}")
    assert "Exploitability" in both and "mine 2 9 0.3000" in both and "ours 2 128" in both
    assert "theirs 1 2 -4.0000" in compared(f"theirs={tmp_path}/b.*", "--by=time")
    assert "ours 2 128" in compared(f"b={tmp_path}/b.csv", f"ours={seeds}", "--measure=loss")
    log = compared(f"run={seeds}/seed-0/progress.csv", f"run={seeds}/seed-1")
    assert "Score against heuristic" in log and "run 2 128" in log


@pytest.mark.parametrize(
    ("text", "flag", "message"),
    [
        ("", "--by=steps", "no column step"),
        ("step,loss\n", "--by=steps", "no rows"),
        ("step,loss\n1,2\n", "--by=time", "no column seconds"),
        ("step,loss\n1,2\nten,3\n", "--by=steps", "line 3: its steps must be a number"),
        ("step,loss\n1,2\n", "--measure=gain", "has no gain; it has loss"),
        ("step,loss\n1,2\n", "--csv=a.csv", "is being read"),
    ],
)
def test_compare_says_what_is_wrong_with_a_csv(tmp_path, monkeypatch, text, flag, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(text)
    assert message in compared("a.csv", flag)
