"""Games that pay amounts, in tournaments, balance studies, matches and on the server."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient

import cardclash
from cardclash.arena.match import Played
from cardclash.arena.stats.ratings import rate
from cardclash.arena.stats.stakes import Stakes
from cardclash.arena.tally import Tally
from cardclash.envs.combat import COMBAT
from cardclash.envs.contract import rule
from cardclash.envs.registry import set_up
from cardclash.play import Match
from cardclash.play.roster import Roster
from cardclash.play.web import create_app


@rule
def lead_in_hits(state, table, seat):
    return float(state.hits[1 - seat] - state.hits[seat])


CHIPS = replace(COMBAT, name="chips", payoff=lead_in_hits, payoff_range=(-3, 3), solver=None)
POKER = Stakes(2, -13, 13, amounts=True)


def tally_of(returns):
    """Both games of a deal return the same to the first agent."""
    payoffs = (returns[:, None, None] * np.array([[1, -1], [-1, 1]])).astype(np.float32)
    ones, tally = np.ones((len(returns), 2), np.int32), Tally(0, 1, POKER)
    tally.add(Played(range(len(returns)), payoffs, ones, ones == 0))
    return tally


def test_ratings_go_by_the_return_and_wins_by_its_sign():
    tally = tally_of(np.tile([0.5, 0.5, 0.5, 0, -13], 100))
    assert tally.outcomes == {1.0: 600, 0.5: 200, 0.0: 200}
    assert POKER.describe(tally.score, tally.share)["mean_return"] == pytest.approx(-2.3)
    often_wins, wins_more = rate([(0, 1)], [tally.rated_shares], 2, POKER.odds, 0)
    assert often_wins < wins_more


def test_the_interval_allows_for_a_big_pot_that_a_few_deals_have_missed():
    generator, covered = np.random.default_rng(0), []
    for _ in range(200):
        returns = generator.choice([1.0, -13.0], 10, p=[0.9, 0.1])
        low, high = POKER.return_interval(tally_of(returns).share)
        covered.append(low <= 0.9 - 1.3 <= high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize(("worst", "best", "paid"), [(-3, 3, 3), (-2, 3, 2), (-5, 3, 3)])
def test_a_forfeit_is_zero_sum_and_within_the_range(worst, best, paid):
    match = Match(set_up(replace(CHIPS, payoff_range=(worst, best))), [None] * 2, ["a", "b"])
    match.give_up(1, "forfeited")
    assert match.rewards == [paid, -paid]


def test_every_game_has_a_mean_return():
    pair = cardclash.evaluate("combat", ["heuristic", "random"], 200, exact=False).pairs[0]
    assert pair["mean_return"] == pytest.approx(2 * pair["score"] - 1)
    assert pair["return_ci95"] == pytest.approx([2 * bound - 1 for bound in pair["ci95"]])


def test_reports_lead_with_the_return_and_precision_goes_by_it():
    result = cardclash.evaluate(CHIPS, ["heuristic", "random"], 100, precision=0.05)
    pair = result.pairs[0]
    low, high = pair["return_ci95"]
    assert 0.04 < (high - low) / 2 <= 0.05 and low > 2 * pair["score"] - 1
    for report in (str(result), result.to_html()):
        assert "mean return" in report and f"{pair['mean_return']:.3f}" in report
    row = next(csv.DictReader(io.StringIO(result.to_csv())))
    assert float(row["mean_return"]) == pair["mean_return"]


def test_a_forfeit_pays_the_worst_amount():
    pairs = cardclash.evaluate(CHIPS, ["random", lambda view: 99, "random"], 4).pairs
    assert (pairs[0]["mean_return"], pairs[2]["mean_return"]) == (3, -3)


def test_balance_says_the_amounts():
    study = cardclash.balance(CHIPS, "heuristic", 500)
    first, second = study.settings[0]["seats"]
    assert first["mean_return"] == pytest.approx(-second["mean_return"])
    row = next(line for line in str(study).splitlines() if "player_0's mean return" in line)
    assert f"{first['mean_return']:.3f}" in row


def test_a_match_says_the_amounts():
    setup = set_up(CHIPS)
    match = Match(setup, [cardclash.load_agent("random", setup)] * 2, ["a", "b"], seed=0)
    match.let_agents_move()
    hits = match.view(0)["hits"]
    assert match.rewards[0] == hits[1] - hits[0]
    assert f"{max(match.rewards):+g}" in match.standing
    conceded = Match(setup, [None, None], ["a", "b"], seed=0)
    conceded.give_up(0, "conceded")
    assert conceded.rewards == [-3, 3] and "pays 3" in conceded.standing
    assert conceded.replay().check(setup) == 2


def test_the_server_offers_such_a_game_and_pays_its_amounts():
    client = TestClient(create_app(Roster(CHIPS)), "http://localhost")
    listed = {game["name"]: game for game in client.get("/api/catalogue").json()["games"]}
    assert listed["chips"]["pays_amounts"] and not listed["combat"]["pays_amounts"]
    game = client.post("/api/games", json={"game": "chips", "players": ["human"] * 2}).json()
    token = {"authorization": f"Bearer {game['tokens'][1]}"}
    ended = client.post(f"/api/games/{game['id']}/concede", headers=token).json()
    assert ended["rewards"] == [3, -3]
