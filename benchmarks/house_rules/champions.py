"""`champion` against `heuristic` over a grid of each game's options.

    python benchmarks/house_rules/champions.py --seed 1 --save
    python benchmarks/house_rules/champions.py warriors --agents champion-v1 master

The grid has each option alone, at its ends and in between, mixes of a few options and of many, and
teams, decks and card sets of a user's own. The seed draws all but the ends. Each game's `champion`
field was chosen on the grid of seed 0, so judge it on another. The worst settings are played again
on more deals, as the lowest of many scores is too low. It exits with 1 if one is then under 0.47.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from random import Random

from conformance import Options, accepted, each_alone, house_rules, mixes

import cardclash
from cardclash.agents.spec import AgentSpec
from cardclash.arena.tournament import play_pair
from cardclash.envs.dice_duel.species import all_species
from cardclash.envs.podmobs import CardSet, generate_cards, shipped_cards
from cardclash.envs.podmobs.cards import MOB_NUMBERS
from cardclash.envs.pokewar.files.catalog import built_in_cards, theme_decks
from cardclash.envs.registry import set_up

sys.path.insert(0, str(Path(__file__).parents[1]))

import results
import tables

LEAST_SCORE, WORST, REPLAYED, MORE = 0.47, 5, 10, 8
EXAMPLES = Path(__file__).parents[2] / "examples"
#: A label, and the options that it stands for.
Setting = tuple[str, Options]


def teams(rng: Random) -> Iterator[Setting]:
    for number in count():
        size, top = rng.randint(5, 6), rng.choice([10, 50, 100])
        pair = [
            [f"{each.name}, {rng.randint(1, top)}" for each in rng.sample(all_species(), size)]
            for _ in range(2)
        ]
        yield f"teams=#{number}", {"teams": pair}


def decks(rng: Random) -> Iterator[Setting]:
    basics = sorted({card.name for card in built_in_cards().values() if not card.evolves_from})
    for number in count():
        names = [deck.name for deck in rng.sample(theme_decks(), 2)]
        yield f"decks={','.join(names)}", {"decks": names}
        size = rng.randint(3, 8)
        lists = [
            [f"{rng.randint(1, 4)} {name}" for name in rng.sample(basics, size)] for _ in names
        ]
        yield f"decks=#{number}", {"decks": lists}


def edited_set(rng: Random, share: float, nudge: int) -> CardSet:
    """The shipped set, with that share of generated cards, and every mob's numbers nudged."""

    def nudged(mob):
        numbers = {key: getattr(mob, key) + rng.randint(-nudge, nudge) for key in MOB_NUMBERS}
        return replace(mob, **{key: max(numbers[key], MOB_NUMBERS[key][0]) for key in numbers})

    kinds, new = [], vars(generate_cards(rng.randrange(10**8, 10**9)))
    for kind, cards in vars(shipped_cards()).items():
        swapped = min(round(share * len(cards)), len(new[kind]))
        kept = rng.sample(cards, len(cards) - swapped)
        kinds.append((*(map(nudged, kept) if kind == "mobs" else kept), *new[kind][:swapped]))
    return CardSet(*kinds)


def card_sets(rng: Random) -> Iterator[Setting]:
    yield "cards=tidepool", {"cards": EXAMPLES / "tidepool.csv"}
    yield "cards=carnival", {"cards": "carnival"}
    while True:
        seed = rng.randrange(10**8, 10**9)
        yield f"card_seeds={seed}", {"card_seeds": seed}
        for share, nudge in [(0.05, 0), (0.1, 1), (0, 2), (0.2, 2), (0.3, 0), (0, 4), (0.5, 0)]:
            label = f"cards=({share:.0%} new, mobs ±{nudge})"
            yield label, {"cards": edited_set(rng, share, nudge)}


OWN_CARDS = {"dice_duel": teams, "pokewar": decks, "podmobs": card_sets}


def grid(game: str, rng: Random, size: int, players: bool) -> Iterator[Setting]:
    rules, usual = house_rules(game), set_up(game).options

    def few() -> Iterator[Options]:
        while True:
            yield {name: rng.choice(rules[name]) for name in rng.sample(list(rules), 2)}

    between = ({name: rng.choice(each[1:-1])} for name, each in rules.items() if len(each) > 3)
    plain = [*each_alone(game), *between, *islice(few(), size), *islice(mixes(game, rng), size)]
    settings = [("", {}), *(("", options) for options in plain)]
    if own := OWN_CARDS.get(game.removesuffix("_tactical").removesuffix("_open")):
        cards = own(rng)
        settings += islice(cards, size)
        settings += [(label, given | next(few())) for label, given in islice(cards, size)]
    seen = set()
    for label, given in settings:
        options = {name: each for name, each in given.items() if each != getattr(usual, name)}
        if not players:
            options.pop("players", None)
        words = [label, *(f"{name}={each}" for name, each in options.items() if name in rules)]
        if (label := " ".join(words).strip()) not in seen and list(accepted(game, [options])):
            seen.add(label)
            yield label, options


def match(game: str, options: Options, agent: str, games: int, seed: int) -> dict:
    """With more than two players, the figure is scaled so that an even one is still 0.5."""
    setup = set_up(game, **options)
    who = str(AgentSpec.parse(agent).resolve(setup))
    agents = (cardclash.load_agent(each, setup) for each in (agent, "heuristic"))
    # Against itself it can only be even.
    share = play_pair(setup, *agents, 2 if who == "heuristic" else games, seed).share
    score, *bounds = (
        each / (each + (1 - each) / (setup.players - 1))
        for each in (share.value, *share.interval())
    )
    return {"who": who, "score": score, "ci95": bounds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ids", nargs="*", default=cardclash.games(), help="by default, all")
    parser.add_argument("--agents", nargs="+", help="only compare these, in place of champion")
    parser.add_argument("--games", type=int, default=1000, help="for each setting")
    parser.add_argument("--size", type=int, default=8, help="settings of each drawn kind")
    parser.add_argument("--two-players", action="store_true", help="leave out three and four")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cardclash.CardclashNote)
    played, games, seed = [], arguments.games, 2000 + 2 * arguments.seed
    for game in arguments.ids:
        rng = Random(f"{game} {arguments.seed}")
        for label, options in grid(game, rng, arguments.size, not arguments.two_players):
            found = [
                match(game, options, each, games, seed) for each in arguments.agents or ["champion"]
            ]
            played.append((game, label, options, found[0]))
            who = "" if arguments.agents else found[0]["who"]
            print(*(f"{each['score']:.2f}" for each in found), game, label, who, flush=True)
    if not arguments.agents:
        report(played, arguments, seed + 1)


def report(played: list, arguments: argparse.Namespace, seed: int) -> None:
    others = [each for each in played if each[3]["who"] != "heuristic"]
    again = [
        (game, label, match(game, options, "champion", MORE * arguments.games, seed))
        for game, label, options, _ in sorted(others, key=lambda each: each[3]["score"])[:REPLAYED]
    ]
    worst = sorted(again, key=lambda each: each[2]["score"])[:WORST]
    rows = [
        {"Id": f"`{game}`", "Options": f"`{label}`" if label else "The defaults"}
        | {"Played as": f"`{found['who']}`", "Score": tables.estimate(found, "score")}
        for game, label, found in worst
    ]
    print(tables.figures(rows))
    if arguments.save:
        words = [word for word in sys.argv[1:] if word != "--save"]
        counts = {"settings": len(played), "heuristic": len(played) - len(others)}
        counts |= {"games": arguments.games, "replayed": REPLAYED, "more": MORE * arguments.games}
        command = " ".join(["python benchmarks/house_rules/champions.py", *words])
        results.save("champions", {"command": command, **counts, "rows": rows})
    sys.exit(bool(worst and worst[0][2]["score"] < LEAST_SCORE))


if __name__ == "__main__":
    main()
