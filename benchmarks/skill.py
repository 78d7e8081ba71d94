"""The dial of `skill@N`: `python benchmarks/skill.py [GAME...] [--tune] [--save]`.

It plays each step of 20 against the one below. With `--tune` it first measures how the rating grows
with the champion's sharpness, and writes a dial whose steps are even.
"""

import argparse
import tomllib
from itertools import pairwise

import numpy as np
import results
import tables
import tomli_w

import cardclash
from cardclash.agents.checkpoint import sha256_of
from cardclash.agents.network import NetworkAgent, read_networks
from cardclash.agents.shipped import find_shipped
from cardclash.agents.skill import DIAL_FILE, DIAL_FORMAT, TOP, USUAL_DIAL, sharpened
from cardclash.arena.tournament import play_pair
from cardclash.envs.podmobs import actions
from cardclash.envs.registry import set_up

TUNING_SEED, SEED = 500, 1000
#: For each pair. Long games have fewer, and those where skill hardly shows have more.
GAMES = {"podmobs": 2000, "pokewar": 40_000}
USUAL_GAMES, ROUNDS = 20_000, 2


class Beginner:
    """Podmobs with a random draft, and then always the attack that does the most damage."""

    batched = True

    def act(self, views):
        weights = np.random.random(views.masks.shape)
        weights[:, actions.SUMMON : actions.SWAP] += 2
        best = views["damage_dealt"].reshape(len(views), -1)
        weights[:, actions.ATTACK : actions.ATTACK + best.shape[1]] = 4 + best
        return np.where(views.masks, weights, -1).argmax(axis=1)


def tune(game: str, games: int) -> None:
    """Rate a ladder of sharpnesses by its neighbours' games, and move its rungs to even steps."""
    setup, dial = set_up(game), USUAL_DIAL
    path = find_shipped("champion", setup).path
    network = read_networks(path, setup)[0]
    for attempt in range(ROUNDS):
        ladder = [NetworkAgent(sharpened(network, each)) for each in dial]
        scores = np.array(
            [
                play_pair(setup, upper, lower, games, TUNING_SEED + attempt).score.value
                for lower, upper in pairwise(ladder)
            ]
        ).clip(0.5001, 0.999)
        ratings = np.r_[0, np.log(scores / (1 - scores)).cumsum()]
        dial = np.interp(np.linspace(0, ratings[-1], len(dial)), ratings, dial)
    # The networks for more players were trained on from this one, and share its dial.
    files = sorted(path.parent.glob(f"{path.stem}*"))
    dials = {sha256_of(each): dial.round(4).tolist() for each in files}
    if (file := path.with_name(DIAL_FILE)).is_file():  # Older versions keep their dials.
        dials = tomllib.loads(file.read_text(encoding="utf-8"))["sharpness"] | dials
    stored = {"format_version": DIAL_FORMAT, "sharpness": dials}
    heading = "# From benchmarks/skill.py: at skill 0, 10 and so on, by the champion's SHA-256.\n"
    file.write_text(heading + tomli_w.dumps(stored), encoding="utf-8")


def score(game: str, agents: list, games: int) -> str:
    return tables.estimate(
        cardclash.evaluate(game, agents, games, SEED, exact=False).pairs[0], "score"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    ids = [game for game in cardclash.games() if game != "podmobs_open"]  # It shares Podmobs'.
    parser.add_argument("ids", nargs="*", default=ids)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--beginner", type=int, nargs="*", default=[], metavar="SKILL")
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    for skill in arguments.beginner:
        print(skill, score("podmobs", [Beginner(), f"skill@{skill}"], GAMES["podmobs"]))
    for game in [] if arguments.beginner else arguments.ids:
        games = GAMES.get(game, USUAL_GAMES)
        if arguments.tune:
            tune(game, games)
        row = {"Id": f"`{game}`"}
        for lower, upper in pairwise(range(0, TOP + 1, 20)):
            row[f"{upper} against {lower}"] = score(
                game, [f"skill@{upper}", f"skill@{lower}"], games
            )
        print(tables.figures([row]), flush=True)
        if arguments.save:
            results.save("skill", results.read().get("skill", {}) | {game: row})


if __name__ == "__main__":
    main()
