"""Deck lists as PTCGO, PTCG Live, deck sites and spreadsheets export them."""

import csv
import json

import pytest
from support import ROOT

from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.pokewar.files.catalog import Catalog
from cardclash.envs.pokewar.files.deck_lists import read_deck
from cardclash.envs.pokewar.files.further_cards import read_further_cards

SEEL, ONIX = "base1-41", "base1-56"
LATER = {
    "sv2-7": "Skiddo",
    "sv3-7": "Skiddo",
    "sv3-12": "Skiddo",
    "xy1-1": "Zorua",
    "xy1-72": "Zorua",
    "smp-SM09": "Zorua",
    "swsh11-5": "Zorua",
    "swsh11tg-TG05": "Zorua",
    "ex10-Q": "Unown",
    "ecard1-70": "Onix",
    "ex13-79": "Pikachu δ",
    "ex15-97": "Rayquaza ex δ",
}


def catalog_of(names):
    card = {"supertype": "Pokémon", "subtypes": ["Basic"], "hp": "50", "types": ["Grass"]}
    return Catalog(read_further_cards([card | {"id": key, "name": names[key]} for key in names]))


@pytest.fixture(scope="module")
def counts():
    catalog = catalog_of(LATER)
    return lambda text: dict(read_deck(f"{text}\n", "deck", catalog).counts)


@pytest.mark.parametrize(
    ("line", "card"),
    [
        ("Skiddo PAL 7", "sv2-7"),
        ("Skiddo OBF 7", "sv3-7"),
        ("Skiddo OBF 007 PH", "sv3-7"),
        ("Skiddo (Obsidian Flames 12/197) Reverse Holo", "sv3-12"),
        ("Skiddo Paldea Evolved", "sv2-7"),
        ("OBF 12", "sv3-12"),
        ("Zorua XY 72", "xy1-72"),
        ("Zorua XY 1", "xy1-1"),
        ("Zorua PR-SM 9", "smp-sm09"),
        ("Zorua SMP SM09", "smp-sm09"),
        ("Zorua LOR 5", "swsh11-5"),
        ("Zorua LOR TG5", "swsh11tg-tg05"),
        ("Zorua LOR-TG 5", "swsh11tg-tg05"),
        ("Unown UF Q", "ex10-q"),
        ("Onix EX 70", "ecard1-70"),
        ("Pikachu ex13-79", "ex13-79"),
        ("ex13-79 Pikachu", "ex13-79"),
        ("Pikachu Delta Species HP 79", "ex13-79"),
        ("Rayquaza δ (Dragon Frontiers 97/101)", "ex15-97"),
    ],
)
def test_a_set_and_number_pick_that_printing(counts, line, card):
    assert counts(f"Pokémon: 1\n* 3 {line}") == {card: 3}


def test_every_set_is_found_by_each_of_its_codes():
    with (ROOT / "envs/pokewar/data/sets.csv").open(encoding="utf-8") as file:
        sets = list(csv.DictReader(file))
    catalog = catalog_of({f"{row['id']}-{n}": "Zorua" for n, row in enumerate(sets, 300)})
    assert len(sets) > 150
    for number, row in enumerate(sets, 300):
        for code in filter(None, [row["id"], row["name"], *row["codes"].split("/")]):
            deck = read_deck([f"2 Zorua {code} {number}"], "deck", catalog)
            assert deck.counts == ((f"{row['id']}-{number}", 2),)


@pytest.mark.parametrize(
    "heading",
    ["Pokémon", "PokÃ©mon", "Pok?mon", "Pok\ufffdmon", "Pok√©mon", "Pok&eacute;mon", "POKEMON"],
)
def test_a_garbled_heading_still_ends_the_trainers(counts, heading):
    assert counts(f"Trainer: 1\n1 Bill\n{heading}: 1\n3 Seel BS 41") == {SEEL: 3}
    with pytest.raises(CardclashError, match="line 4: unknown card"):
        counts(f"Trainer: 1\n1 Bill\n{heading}: 1\n3 Sparkmouse")


@pytest.mark.parametrize(
    "others",
    [
        "Trainer: 3\n2 Professor Birch RS 89\n1 Magma Basin BRS 144 PH\n1 Super Potion 2",
        "##Trainer Cards - 2\n* 1 Onix Spirit Link EVO 75\n* 1 Switch SVI 194",
        "Dresseur : 1\n4 Hyper Ball SVI 196\nÉnergie : 1\n2 Énergie Eau SVE 3",
        "Energy: 2\n8 Basic {W} Energy Energy 3\n1 Unit Energy GRW UPR 137\nTotal Cards: 60",
        "4 Darkness Energy SVE 7 PH\n2 sve-3",
    ],
)
def test_trainers_and_energy_of_any_set_are_skipped(counts, others):
    assert counts(f"Pokémon: 1\n3 Seel BS 41\n\n{others}") == {SEEL: 3}


@pytest.mark.parametrize(
    "text",
    [
        "4 Ultra Ball SVI 196\n3 Seel BS 41\n2 Iono PAL 185 PH\n1 Nest Ball sv1-181",
        "count,name,set,number\n3,Seel,BS,41\n4,Ultra Ball,SVI,196",
        '[{"id": "base1-41", "count": 3}, {"id": "sv1-196", "name": "Ultra Ball", "count": 4}]',
    ],
)
def test_a_later_trainer_needs_no_heading(counts, text):
    with pytest.warns(CardclashNote, match="skipped Trainers and Energy.*4 Ultra Ball"):
        assert counts(text) == {SEEL: 3}


@pytest.mark.parametrize(
    "line",
    [
        "3 Onix - need 2 more",
        "3 Onix - need 2",
        "3 Onix BS 56 (borrowed from Bo)",
        "3 Onix (Base Set) <- better than Geodude",
        "Onix x3 — 2 more to buy",
        "Onix,3,one is bent",
        "3 Onix\n2 Bill - maybe 3\n2 Ultra Ball SVI 196 - on order",
    ],
)
def test_a_remark_after_a_card_is_skipped(counts, line):
    with pytest.warns(CardclashNote, match="as a remark"):
        assert counts(line) == {ONIX: 3}


@pytest.mark.parametrize(
    "document",
    [
        ["Exported by some builder", SEEL, SEEL, SEEL],
        [{"id": SEEL, "count": 3}, {"id": "sm1-166", "name": "Metal Energy", "count": 8}],
        [{"id": SEEL, "count": 3}, {"id": "sv1-194", "name": "Switch", "count": 2}],
        [{"id": SEEL, "count": 3}, {"id": "sv1-181", "name": "Nest Ball", "supertype": "Trainer"}],
        [{"name": "Seel", "set": "BS", "number": 41, "qty": 3}],
    ],
)
def test_decks_in_json(counts, document):
    assert counts(json.dumps(document)) == {SEEL: 3}


@pytest.mark.parametrize(
    "text",
    [
        "#;Card;Set\n3;Seel;BS\n2;Onix;BS",
        "Name,Set,Number,#\nSeel,BS,41,3\nOnix,BS,56,2",
        "#,count,name,set\n1,3,Seel,BS\n2,2,Onix,BS",
        "name,set,price\n" + "Seel,BS,0.25\n" * 3 + "Onix,BS,2\n" * 2,
        "Onix Rush\n3 Seel\n2 Onix BS 56",
    ],
)
def test_counts_are_told_from_other_numbers_and_titles_from_cards(counts, text):
    assert counts(text) == {SEEL: 3, ONIX: 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 Skiddo PAR 7", r"the set Paradox Rift \(sv4\) is not loaded"),
        ("2 Zorua TEF 72", r"the set Temporal Forces \(sv5\) is not loaded"),
        ("2 Absol TEF 72", r"unknown card 'Absol TEF 72'; the set Temporal Forces"),
        ("2 Skiddo PAL 12", "no Skiddo is known as 'pal 12'; write one of"),
        ("2 Onix ex", "'Onix ex' is a real Pokémon, but no such card is loaded; add its set"),
        ("2 Lucario - need 2 more", "'Lucario' is a real Pokémon"),
        ("2 Lucario ZZZ 12", "'Lucario' is a real Pokémon"),
        ("Absol\n3 Seel", "line 1: 'Absol' is a real Pokémon"),
        ("Dark Onix\n3 Seel", "line 1: 'Dark Onix' is a real Pokémon"),
        ("2 Onix ex13-79", "no Onix is known as 'ex13-79'"),
        ("2 ex13-80", r"no card has the id 'ex13-80'; check its number in Holon Phantoms"),
        ("3 Seel\n2 Charmandr SVI 26", "line 2: unknown card"),
        ("3 Seel\n2 Surfing Pikachu CEL 8", "line 2: unknown card"),
        ("3 Seel\n2 Glurak ex SVI 26", "line 2: unknown card"),
        ("Pokémon: 2\n3 Seel\n2 Glurak SVI 26", "line 3: unknown card"),
        ("2 Onix (Alolan)", "is a real Pokémon"),
        ("2 Onix (SVI 26) - need more", "the set Scarlet & Violet"),
        ("2 Onix, 3 Seel", "unknown card"),
        ("2 Onix - and 3 Seel too", "unknown card"),
        ("3 Seel\nOnix - 2 copies", "line 2: unknown card"),
        ("Glurak OBF 26\n3 Seel", "line 1: unknown card"),
        ("Sparkmouse\nSeel", "line 1: unknown card"),
        ("Seel\nSparkmouse\n2 Onix", "line 2: unknown card"),
        ("Trainer: 2\n1 Bill\n2 Absol ex OBF 135\nPokémon\n1 Seel", "line 3: 'Absol ex' is a"),
        ("1 Seel\n4 Onix 9 Fire Energy", "line 2: unknown card"),
        ('["sv9-1", "base1-41"]', "no card has the id"),
        ('[{"id": "sv9-1", "name": "Onix"}, "Seel"]', "no card has the id"),
        ('[{"name": "Seel", "n": 3}]', "the numbers under 'n' may be counts"),
        ("Anzahl,name,set\n3,Seel,BS", "the numbers under 'Anzahl' may be counts"),
        ("name,set,#\nSeel,BS,41", "the numbers under '#' may be counts"),
        ("#,name,set\n1,Seel,BS\n2,Onix,BS", "the numbers under '#' may be counts"),
        ("3,Seel\ncount,name\n2,Onix", "line 1: this row stands above the header"),
    ],
)
def test_nothing_that_may_be_a_card_or_a_count_is_dropped(counts, text, message):
    with pytest.raises(CardclashError, match=message):
        counts(text)
