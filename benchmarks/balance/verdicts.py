"""How far balance verdicts can be trusted: `python benchmarks/balance/verdicts.py CHECK`.

`planted` adds eight cards that are plainly too strong or too weak to each of five generated sets.
`search` tries every flagged card of three sets again, with search as the only player.
`tune` tunes two overpowered cards, and measures them in a fresh study.
"""

import argparse
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import cardclash
from cardclash.arena.balance.players import Players
from cardclash.arena.balance.study import Study, find_cards
from cardclash.arena.schedule import Scheduler
from cardclash.envs.podmobs import PODMOBS, MobCard, SupportCard, generate_cards, shipped_cards
from cardclash.envs.registry import set_up
from cardclash.envs.runtime.processes import open_workers

GAME = "podmobs_open"
#: Training never draws these sets.
FIRST_SET = 2_000_000_200
#: The figures on seats and lengths are of no interest here. Cards get their usual games.
CARDS_ALONE = {"games": 200, "card_games": 2000}


def planted_set(number: int):
    """The set, and by name what each planted card should be called."""
    cards = generate_cards(FIRST_SET + number, "all" if number % 2 else "basic")
    rng = np.random.default_rng(number)

    def between(low: int, high: int) -> int:
        return int(rng.integers(low, high + 1))

    def mob(name: str, factor: float) -> MobCard:
        usual = {
            stat: np.median([getattr(each, stat) for each in cards.mobs])
            for stat in ("attack", "defence", "health", "mana")
        }
        stats = {
            stat: max(round(value * factor), stat == "health") for stat, value in usual.items()
        }
        return MobCard(name, str(rng.choice([each.region for each in cards.mobs])), **stats)

    mobs = mob("Strong mob", rng.uniform(1.8, 2.2)), mob("Weak mob", rng.uniform(0.2, 0.35))
    abilities = (
        SupportCard("Strong blow", "enemy", cost=1, damage=between(11, 14)),
        SupportCard("Strong storm", "enemies", cost=between(1, 2), damage=between(6, 8)),
        SupportCard("Weak cure", "ally", cost=between(7, 9), roll=between(4, 6), heal=1),
        SupportCard("Weak curse", "allies", cost=between(1, 3), damage=between(3, 6)),
    )
    items = (
        SupportCard("Strong bomb", "enemies", damage=between(10, 14)),
        SupportCard("Weak poison", "allies", damage=between(4, 8)),
    )
    truth = {card.name: card.name.split()[0].lower() for card in (*mobs, *abilities, *items)}
    added = cards.mobs + mobs, cards.abilities + abilities, cards.items + items
    return type(cards)(*added), truth


def rows_of(study) -> dict:
    kinds = study.settings[-1]["components"].values()
    return {row["name"]: row for rows in kinds for row in rows if row["method"] == "changed"}


def planted(numbers: list[int]) -> None:
    outcomes = Counter()
    for number in numbers or range(5):
        (cards, truth), start = planted_set(number), time.perf_counter()
        rows = rows_of(cardclash.balance(GAME, cards=cards, **CARDS_ALONE))
        print(f"set {number}, in {time.perf_counter() - start:.0f} s:")
        for name, right in truth.items():
            flag, scores = (
                rows[name]["outlier"],
                (rows[name]["score"], rows[name]["second"]["score"]),
            )
            outcomes[
                "right" if flag == right else "missed" if flag in (None, "unsure") else "wrong"
            ] += 1
            print(f"  {name}: {flag}, {scores[0]:.3f} and {scores[1]:.3f}", flush=True)
    print(dict(outcomes))


def search(numbers: list[int], agent: str = "search@32", games: int = 300) -> None:
    sets = [
        shipped_cards(),
        shipped_cards("carnival"),
        Path(__file__).parents[2] / "examples/tidepool.csv",
    ]
    outcomes = Counter()
    for number in numbers or range(len(sets)):
        rows = rows_of(cardclash.balance(GAME, cards=sets[number], **CARDS_ALONE))
        flags = {
            name: row["outlier"]
            for name, row in rows.items()
            if row["outlier"] in ("strong", "weak")
        }
        print(f"set {number}: {Counter(row['outlier'] for row in rows.values())}", flush=True)
        for name, row in _searched(sets[number], flags, agent, games).items():
            side = 1 if flags[name] == "strong" else -1
            low, high = sorted(side * (end - 0.5) for end in row["ci95"])
            outcome = "confirmed" if low > 0 else "reversed" if high < 0 else "not told apart"
            outcomes[outcome] += 1
            both = f"{rows[name]['score']:.3f}, and with search {row['score']:.3f}"
            print(f"  {name}: {flags[name]} at {both}: {outcome}", flush=True)
    print(dict(outcomes))


def _searched(cards, flags: dict, agent: str, games: int) -> dict:
    """Each card gets the same games, which a study with `only` would spend where it liked."""
    if not flags:
        return {}
    setup = set_up(GAME, cards=cards)
    players = Players([agent], 1, 1, games, None, False)
    study = Study(players, {"": setup}, find_cards(flags, [setup]), is_adaptive=False)
    with open_workers() as run_all:
        study.play(Scheduler(run_all, False, None), cards_alone=True)
    kinds = study.reports()[0]["components"].values()
    return {row["name"]: row for rows in kinds for row in rows}


def tune(numbers: list[int]) -> None:
    cards, changed = shipped_cards(), {"Riftfang": {"attack": 16}, "Spark Jab": {"damage": 12}}
    kinds = (
        tuple(replace(card, **changed.get(card.name, {})) for card in kind)
        for kind in vars(cards).values()
    )
    with tempfile.TemporaryDirectory() as folder:
        PODMOBS.write_cards(Path(folder), cards=type(cards)(*kinds))
        given, out = Path(folder) / "podmobs.csv", Path(folder) / "tuned.csv"
        for seed in numbers or [0]:
            start = time.perf_counter()
            print(
                cardclash.balance(
                    "podmobs", seed=seed, cards=given, tune=out, tuning_progress=print
                )
            )
            print(f"tuned in {time.perf_counter() - start:.0f} s", flush=True)
            fresh = cardclash.balance(
                "podmobs",
                games=200,
                seed=seed + 1000,
                card_games=12_000,
                cards=out,
                only=list(changed),
                judge="none",
            )
            for name, row in rows_of(fresh).items():
                print(f"{name}: {row['score']:.3f} {np.round(row['ci95'], 3)} in a fresh study")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    checks = {check.__name__: check for check in (planted, search, tune)}
    parser.add_argument("check", choices=checks)
    parser.add_argument("numbers", nargs="*", type=int, help="only these sets, or seeds of tune")
    given = parser.parse_args()
    checks[given.check](given.numbers)
