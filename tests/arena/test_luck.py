"""Scores with the luck taken out, and the losses of moves."""

import csv
import io
import json
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from support import assert_mean, run_command

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.networks import ValueNetwork
from cardclash.agents.shipped import find_shipped
from cardclash.agents.solvers.dice_duel import action_values
from cardclash.arena.aivat import Aivat
from cardclash.arena.judges import find_judge
from cardclash.arena.match import Block
from cardclash.arena.stats.intervals import AdjustedMean
from cardclash.envs.pokewar import POKEWAR
from cardclash.envs.registry import set_up
from cardclash.play import Match


def pair_of(game, agents, games, **more):
    return cardclash.evaluate(game, agents, games, exact=False, **more).pairs[0]


def luck_of(setup, deals, agent="random"):
    """The first seat's results and luck, as shares."""
    player = cardclash.load_agent(agent, setup)
    block = Block(setup, player, player, 0, range(deals), False, luck_judge=find_judge(setup))
    played = block.play()
    return (played.payoffs[:, 0, 0] + 1) / 2, played.luck[:, 0]


def finished(game, agent, seed=0, **options):
    setup = set_up(game, **options)
    agents = [cardclash.load_agent(agent, setup, seat) for seat in range(setup.players)]
    match = Match(setup, agents, ["<b>Ann</b>", "Bo", "Cy"][: setup.players], seed=seed)
    match.let_agents_move()
    return match.replay()


@pytest.mark.slow
@pytest.mark.parametrize("game", cardclash.games())
def test_luck_has_a_mean_of_zero_and_tells_who_wins(game):
    results, luck = luck_of(set_up(game), 200, "heuristic")
    assert_mean(luck, 0)
    assert np.corrcoef(results, luck)[0, 1] > 0.3


@pytest.mark.slow
def test_the_luck_of_a_draw_in_pokewar_shows_only_with_a_reshuffle():
    replay = finished("pokewar", "random")
    actions = [np.array([set_up("pokewar").action_id(each)]) for each in replay.actions[:40]]
    found = []
    for setup in (set_up(POKEWAR), set_up(replace(POKEWAR, reshuffle=None))):
        aivat = Aivat(setup, np.array([replay.seed]))
        (moves,) = aivat.moves([(np.array([0]), each) for each in actions], folded=False)
        discards = moves.actions == setup.action_id("discard")
        found.append(np.abs(aivat.luck(find_judge(setup), moves)[discards]).min())
    assert found[0] > 0 == found[1]


def test_with_perfect_play_and_an_exact_judge_a_dice_duel_is_all_luck():
    results, luck = luck_of(set_up("dice_duel", teams=[["Onix 9"], ["Abra 12"]]), 50, "optimal")
    assert results.std() > 0.3 and (results - luck).std() < 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_the_raw_figures_of_podmobs_stay_beside_narrower_ones(players):
    agents = ["heuristic", "easy"]
    with pytest.warns(cardclash.CardclashNote) if players > 2 else nullcontext():
        raw = pair_of("podmobs", agents, 120, players=players)
        both = pair_of("podmobs", agents, 120, players=players, adjust_luck=True)
    assert raw.items() < both.items()
    assert np.diff(both["adjusted_ci95"]) < np.diff(both["ci95"])
    assert both["adjusted_variance_ratio"] < both["variance_ratio"]


def test_a_users_agent_is_adjusted_like_ours_in_dice_duel():
    optimal = cardclash.load_agent("optimal", "dice_duel")
    ours = pair_of("dice_duel", ["optimal", "heuristic"], 60, adjust_luck=True)
    theirs = pair_of(
        "dice_duel", [lambda view: optimal.act(view), "heuristic"], 60, adjust_luck=True
    )
    assert theirs["adjusted_score"] == pytest.approx(ours["adjusted_score"], abs=0.01)


def test_a_bad_judge_neither_misleads_nor_blurs(tmp_path):
    setup, generator = set_up("combat"), np.random.default_rng(0)
    shipped = Checkpoint.read(find_shipped("champion", setup).path)
    noise = {
        name: generator.normal(0, 0.5, each.shape).astype(np.float32)
        if each.dtype == np.float32
        else each
        for name, each in shipped.value_network.tensors.items()
    }
    replace(shipped, value_network=ValueNetwork(noise)).write(path := tmp_path / "bad.safetensors")
    pair = pair_of("combat", ["random", "random"], 4000, adjust_luck=True, judge=path)
    low, high = pair["adjusted_ci95"]
    assert low < 0.5 < high and high - low < 1.05 * np.diff(pair["ci95"])


@pytest.mark.parametrize(("deals", "chance"), [(15, 0.5), (60, 0.7), (200, 0.98)])
def test_adjusted_intervals_cover_the_truth(deals, chance):
    generator, covered = np.random.default_rng(0), []
    for _ in range(400):
        results = (generator.random((deals, 2)) < chance).mean(axis=1)
        luck = 0.8 * (results - chance) + generator.normal(0, 0.1, deals)
        adjusted = AdjustedMean()
        adjusted.add(np.arange(deals), results, luck)
        low, high = adjusted.interval()
        covered.append(low <= chance <= high)
    assert np.mean(covered) > 0.93


def test_precision_and_ratings_go_by_the_adjusted_score_in_dice_duel():
    raw, adjusted = (
        cardclash.evaluate("dice_duel", ["heuristic", "easy"], 100, precision=0.02, adjust_luck=on)
        for on in (False, True)
    )
    assert adjusted.games_played < 0.7 * raw.games_played
    gap = adjusted.agents[0]["rating"] - adjusted.agents[1]["rating"]
    assert 1 / (1 + 10 ** (-gap / 400)) == pytest.approx(
        adjusted.pairs[0]["adjusted_score"], abs=0.002
    )
    row = next(csv.DictReader(io.StringIO(adjusted.to_csv())))
    assert float(row["adjusted_score"]) == adjusted.pairs[0]["adjusted_score"]
    assert "adjusted score" in str(adjusted) and "--adjust-luck" in adjusted.to_html()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"adjust_luck": True, "judge": "champion-v0"}, "has no value network"),
        ({"adjust_luck": True, "judge": "optimal"}, "values no moves"),
        ({"judge": "champion"}, "only to adjust luck or to review"),
        ({"adjust_luck": "no"}, "True or False"),
    ],
)
def test_what_cannot_judge_is_refused(arguments, cause):
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.evaluate("combat", ["random", "random"], 2, **arguments)


def test_losses_by_phase_add_up_to_the_regret_in_dice_duel():
    result = cardclash.evaluate("dice_duel_tactical", ["random", "optimal"], 100, review=True)
    loose, perfect = result.agents
    phases = loose["loss"]["by_phase"].values()
    total = sum(each["mean"] * each["decisions"] for each in phases)
    assert len(phases) == 2 and total / 100 == pytest.approx(loose["regret"]["mean"])
    assert perfect["loss"]["mean"] == 0 and "answering" in str(result)


@pytest.mark.slow
def test_a_weaker_podmobs_player_loses_more_in_every_decision():
    good, bad = cardclash.evaluate("podmobs", ["champion", "random"], 4, review=True).agents
    assert good["loss"]["mean"] < bad["loss"]["mean"]
    assert {"draft", "turn"} < good["loss"]["by_phase"].keys()


@pytest.mark.parametrize("seed", range(3))
def test_a_reviews_losses_are_the_regret_of_dice_duels_solver(seed):
    replay = finished("dice_duel_tactical", "random", seed)
    env, regrets = cardclash.make("dice_duel_tactical"), []
    env.reset(seed=seed)
    for action in replay.actions:
        (values,) = action_values(env.view())
        regrets.append(np.nanmax(values) - values[env.setup.action_id(action)])
        env.step(action)
    review = cardclash.review(replay)
    assert [move.get("loss", 0) for move in review.moves] == pytest.approx(regrets)
    first, second = review.seats
    assert first["play"] == pytest.approx(second["loss"] - first["loss"], abs=1e-6)
    assert review.costliest(1)[0]["loss"] == pytest.approx(max(regrets))
    assert "exact" in str(review) and "estimate" not in str(review)


@pytest.mark.slow
def test_a_review_of_three_podmobs_players_accounts_for_the_result(tmp_path):
    replay = finished("podmobs", "heuristic", players=3)
    replay.write(tmp_path / "game.json")
    files = ["--html", tmp_path / "page.html", "--json", tmp_path / "review.json"]
    code, out, _ = run_command("review", tmp_path / "game.json", *files)
    found, page = json.loads(files[3].read_text()), files[1].read_text(encoding="utf-8")
    assert code == 0 and "estimates" in out and "Better was" in out
    assert len(found["chances"]) == len(replay.actions) + 1
    assert found["chances"][-1] == [seat["result"] for seat in found["seats"]]
    assert sum(seat["luck"] for seat in found["seats"]) == pytest.approx(0, abs=0.1)
    assert page.count("<polyline") == 3 and "<b>" not in page


def test_a_game_that_was_conceded_at_once_can_be_reviewed():
    match = Match(set_up("combat"), [None, None], ["Ann", "Bo"], seed=0)
    match.give_up(0, "conceded")
    review = cardclash.review(match.replay())
    assert [seat["result"] for seat in review.seats] == [0, 1] and "conceded" in review.to_html()
