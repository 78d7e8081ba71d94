"""`--tune`: the search for the least change, and the copy of the user's file."""

import json
import math
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from support import run_command

import cardclash
from cardclash.arena.balance.tuning.card_file import CardFile
from cardclash.arena.balance.tuning.search import CardSearch
from cardclash.arena.stats.intervals import Estimate
from cardclash.envs.contract import CardNumber
from cardclash.envs.podmobs import read_cards, shipped_cards
from cardclash.envs.registry import set_up

MOBS = [f"Mob;Mob {n};fire;15;5;1;4;;;;;" for n in range(10)]
ABILITIES = [f"Ability;Jab {n};;;;;;enemy;1;3;;" for n in range(6)]
ITEMS = [f"Item;Thorn {n};;;;;;enemy;;6;;" for n in range(4)]
LINES = [
    "My 12 cards",
    "",
    "Kind;Name;Region;HP;ATK;Defence;Mana;Target;Cost;Damage;Effects;Price",
    *MOBS,
    "# Météor 12 was too much",
    "Ability;Météor;;;;;;enemy;1;12;;12",
    'Ability;Venom;;;;;;;2;;"Poison 2 to enemy for 2; attack -2 to enemy for 2";2',
    *ABILITIES,
    *ITEMS,
]
CHANGES = {
    ("ability", "Météor"): {"damage": 4},
    ("ability", "Venom"): {"turns1": 3, "effect2": -11},
}
pytestmark = pytest.mark.filterwarnings("ignore::cardclash.CardclashNote")


def tuned(text):
    text = text.replace("enemy;1;12;;12", "enemy;1;4;;12")
    return text.replace("for 2; attack -2", "for 3; attack -11")


def rewritten(game, path, changes, **options):
    out = path.with_stem("out")
    CardFile(set_up(game, cards=path, **options), path, out).write(changes)
    return out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_keeps_every_byte_but_the_numbers(tmp_path, encoding):
    path, text = tmp_path / "cards.csv", "\r\n".join(LINES)
    path.write_bytes(text.encode(encoding))
    assert rewritten("podmobs_open", path, CHANGES).read_bytes() == tuned(text).encode(encoding)


def test_a_workbook_keeps_its_other_cells_and_their_looks(tmp_path):
    def rows(text):
        cells = (line.replace("; ", ", ").replace('"', "").split(";") for line in text.split("\n"))
        return [[int(cell) if cell.isdecimal() else cell or None for cell in row] for row in cells]

    book, path = openpyxl.Workbook(), tmp_path / "cards.xlsx"
    for row in rows("\n".join(LINES)):
        book.active.append(row)
    book.active["A1"].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    sheet = openpyxl.load_workbook(rewritten("podmobs_open", path, CHANGES)).active
    expected = rows(tuned("\n".join(LINES)))
    assert [
        list(row[: len(wanted)]) for row, wanted in zip(sheet.values, expected, strict=True)
    ] == expected
    assert sheet["A1"].font.bold


@pytest.mark.parametrize("suffix", ["toml", "json", "csv"])
def test_without_a_file_the_shipped_cards_are_written_with_the_change(tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    CardFile(set_up("podmobs"), None, out).write({("mob", "Kilnback"): {"mana": 10}})
    first, kilnback, *rest = shipped_cards().mobs
    assert read_cards(out) == replace(
        shipped_cards(), mobs=(first, replace(kilnback, mana=10), *rest)
    )


def test_pokewars_numbers_change_in_effects_too_and_a_built_in_card_is_not_in_the_file(tmp_path):
    path, decks = tmp_path / "cards.csv", [["4 Zapper"], ["4 Rattata"]]
    text = "name,hp,type,attack_1,damage_1,effects_1\nZapper,30,Fire,Zap,30,recoil 30 if tails\n"
    path.write_text(text)
    file = CardFile(set_up("pokewar", cards=path, decks=decks), path, tmp_path / "out.csv")
    numbers = file.tunable(("card", "Zapper (zapper)"))
    assert {name: each.values.step for name, each in numbers.items()} == {
        "hp": 10,
        "damage_1": 10,
        "effects_1_1": -10,
    }
    assert not file.tunable(("card", "Rattata (base1-61)"))
    file.write({("card", "Zapper (zapper)"): {"effects_1_1": 10, "hp": 120}})
    assert file.out.read_text() == text.replace("recoil 30", "recoil 10").replace("r,30", "r,120")


@pytest.mark.parametrize(
    ("powers", "start", "least"),
    [
        ({"attack": 0.2, "health": 0.1}, {"attack": 16, "health": 15}, {"attack": 6}),
        ({"attack": 0.2, "health": 0.1}, {"attack": 2, "health": 15}, {"attack": 6}),
        ({"attack": 0.0, "health": 0.2}, {"attack": 9, "health": 30}, {"health": 16}),
        ({"attack": 0.2, "health": 0.1}, {"attack": 6, "health": 16}, {}),
        ({"attack": 0.01, "luck": 0.2}, {"attack": 16, "luck": 2}, {}),
    ],
)
def test_the_search_finds_the_least_change_of_a_card_whose_strength_is_known(powers, start, least):
    even, kept = {"attack": 6, "health": 15, "luck": 1}, [{}]

    def edge(change):
        return sum(
            powers[name] * math.log(value / even[name]) for name, value in (start | change).items()
        )

    def measure(change, is_enough):
        return Estimate(edge(change), np.zeros(1), np.zeros(2), np.array([-1.0, 1.0]))

    numbers = {name: CardNumber(value, range(1, 100)) for name, value in start.items()}
    numbers.pop("luck", None)  # It stands for what is not a number on the card.
    CardSearch(numbers, measure, kept.append).run({})
    assert kept[-1] == least


@pytest.fixture
def plain_cards(tmp_path):
    path = tmp_path / "cards.csv"
    path.write_text("\n".join(line for line in LINES if "Venom" not in line), encoding="utf-8")
    return path


@pytest.mark.slow
def test_an_overpowered_card_is_found_and_made_even(plain_cards):
    out, report = plain_cards.with_stem("out"), plain_cards.with_suffix(".json")
    words = ["--agent=heuristic", "--judge=none", "--games=20", "--card-games=300"]
    words += [f"--option=cards={plain_cards}", f"--tune={out}", f"--json={report}"]
    code, said, errors = run_command("balance", "podmobs", *words)
    assert code == 0 and "Changed Météor" in said and "Tuning Météor" in errors
    study = json.loads(report.read_text())
    before, after = (
        next(row for row in each["components"]["ability"] if row["name"] == "Météor")
        for each in study["settings"]
    )
    assert before["score"] > 0.7 and abs(after["score"] - 0.5) < 0.06
    for change in study["tuning"]["changes"]:
        card = next(each for each in read_cards(out).abilities if each.name == change["name"])
        assert getattr(card, change["number"]) == change["after"]


def test_ctrl_c_keeps_the_best_numbers_so_far(plain_cards):
    out = plain_cards.with_stem("out")

    def stop_at_the_first_change(played, planned):
        if out.exists():
            raise KeyboardInterrupt

    asked = {"judge": "none", "only": "meteor", "tune": out, "progress": stop_at_the_first_change}
    with pytest.raises(KeyboardInterrupt) as stop:
        cardclash.balance("podmobs", "heuristic", 200, cards=plain_cards, **asked)
    partial = stop.value.partial_result
    (change,) = partial.tuning["changes"]
    assert getattr(read_cards(out).abilities[0], change["number"]) == change["after"]
    assert "was not measured again" in str(partial) and "partial" in partial.to_html()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("podmobs --option=cards=cards.csv --tune=cards.csv", "is being read"),
        ("podmobs --option=cards=cards.csv --tune=out.json", "needs the same suffix"),
        ("podmobs --tune=cards.csv", "would be replaced"),
        ("podmobs --tune=out.xlsx", "must end in"),
        ("podmobs --tune=out.csv --only=Riftfng", "the nearest are Riftfang"),
        ("podmobs --tune=out.csv --compare=hand_size=3", "use --option"),
        ("podmobs --tune=out.csv --sweep=Riftfang.attack=6,7", "drop sweep"),
        ("podmobs --tune=out.csv --option=card_seeds=1..9", "no cards here"),
        ("warriors --tune=out.csv", "no cards here"),
        ("combat --only=Strike", "no cards that are tried"),
        ("combat --judge=search", "no cards that are tried"),
    ],
)
def test_what_cannot_be_tuned_is_refused_and_nothing_is_written(
    plain_cards, monkeypatch, words, cause
):
    monkeypatch.chdir(plain_cards.parent)
    content = plain_cards.read_bytes()
    code, _, errors = run_command("balance", *words.split())
    assert code == 2 and cause in errors
    assert (
        list(plain_cards.parent.iterdir()) == [plain_cards] and plain_cards.read_bytes() == content
    )


def test_a_card_that_is_even_is_left_alone(plain_cards):
    out, asked = plain_cards.with_stem("out"), {"judge": "none", "only": "Mob 3"}
    study = cardclash.balance("podmobs", "heuristic", 20, cards=plain_cards, tune=out, **asked)
    assert out.read_bytes() == plain_cards.read_bytes() and "Mob 3 (mob) was left" in str(study)
    assert "too few to tell" in str(study)
