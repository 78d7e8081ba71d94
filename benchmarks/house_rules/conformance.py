"""The conformance suite under each house rule alone, and under random mixes of them.

    python benchmarks/house_rules/conformance.py
    python benchmarks/house_rules/conformance.py podmobs --mixes 20 --skip redeal

The house rules are read from each game's options: every other value of a switch or a choice, and
both ends of a number's range, or the nearest that the game accepts. Beside the suite, the shipped
agents must finish games under each setting. It exits with 1 if anything fails.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from random import Random
from typing import Any

import cardclash
from cardclash.envs.engine.setup import Setup
from cardclash.envs.errors import CardclashNote
from cardclash.envs.registry import find_game, set_up
from cardclash.envs.validation import choices_of
from cardclash.testing import CHECKS

Options = dict[str, Any]
AGENTS = ("heuristic", "champion", "search@20")


def check_agents(setup: Setup) -> None:
    for agent in AGENTS:
        cardclash.evaluate(setup, [agent, "random"], 2 * setup.players, exact=False)


ALL_CHECKS: dict[str, Callable[[Setup], None]] = CHECKS | {"agents": check_agents}


def house_rules(game: str) -> dict[str, Sequence[Any]]:
    fields = find_game(game).options.model_fields
    rules = {name: choices_of(field) for name, field in fields.items() if name != "max_steps"}
    return {name: values for name, values in rules.items() if values}


def accepted(game: str, candidates: Iterable[Options]) -> Iterator[Options]:
    for options in candidates:
        with suppress(cardclash.CardclashError):
            set_up(game, **options)
            yield options


def each_alone(game: str) -> Iterator[Options]:
    usual = set_up(game).options
    for name, values in house_rules(game).items():
        if isinstance(values, range):
            ends = (({name: value} for value in end) for end in (values, reversed(values)))
            tried = chain.from_iterable(islice(accepted(game, end), 1) for end in ends)
        else:
            tried = ({name: value} for value in values)
        yield from (options for options in tried if options[name] != getattr(usual, name))


def mixes(game: str, rng: Random) -> Iterator[Options]:
    """Each option is drawn afresh, or else left alone, with even chances."""
    rules = house_rules(game)
    while True:
        yield {name: rng.choice(values) for name, values in rules.items() if rng.random() < 0.5}


def failures(game: str, options: Options, checks: Iterable[str]) -> Iterator[str]:
    for name in checks:
        try:
            ALL_CHECKS[name](set_up(game, **options))
        except Exception as error:
            yield f"{name}: {type(error).__name__}: {error}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("games", nargs="*", default=cardclash.games(), help="by default, all")
    parser.add_argument("--mixes", type=int, default=5, help="for each game")
    parser.add_argument("--only-mixes", action="store_true", help="try no rule alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", nargs="+", default=[], choices=ALL_CHECKS, metavar="CHECK")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CardclashNote)
    checks, failed, count = [name for name in ALL_CHECKS if name not in arguments.skip], 0, 0
    for game in arguments.games:
        drawn = accepted(game, mixes(game, Random(f"{game} {arguments.seed}")))
        alone = () if arguments.only_mixes else each_alone(game)
        for options in chain(alone, islice(drawn, arguments.mixes)):
            start, found = time.process_time(), list(failures(game, options, checks))
            words = " ".join(f"{name}={value}" for name, value in options.items())
            verdict = f"{'FAIL' if found else 'ok':4} {time.process_time() - start:4.0f} s"
            print(f"{verdict}  {game} {words}", *found, sep="\n    ", flush=True)
            failed, count = failed + bool(found), count + 1
    print(f"{count - failed} of {count} settings passed all {len(checks)} checks.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
