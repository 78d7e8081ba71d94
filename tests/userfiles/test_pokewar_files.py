"""PokéWar's card data, and the decks and cards that users bring."""

import json
import warnings
from hashlib import sha256

import pytest

from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.pokewar.effects import attack_effects
from cardclash.envs.pokewar.files.catalog import Catalog, built_in_cards, theme_decks
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS

pytestmark = pytest.mark.filterwarnings("ignore::cardclash.envs.errors.CardclashNote")

CLEAN = "Pokémon (7)\n4 Charmander\n2 Nidoran M\n1 Farfetch’d\n"
COUNTS = {"base1-46": 4, "base1-55": 2, "base1-27": 1}
TABLE = """name,hp,type,weakness,retreat,attack_1,damage_1,effects_1
Sparkmouse,60,Lightning,Fighting,1,Zap,20,status paralyzed if heads
"""
LATER = {
    "id": "zz9-12",
    "name": "Ironwing VMAX",
    "supertype": "Pokémon",
    "subtypes": ["VMAX"],
    "evolvesFrom": "Ironwing V",
    "hp": "340",
    "types": ["Metal", "Dragon"],
    "abilities": [{"name": "Plating", "text": "Something intricate.", "type": "Ability"}],
    "attacks": [
        {"name": "Crash", "damage": "200", "text": "This Pokémon also does 30 damage to itself."},
        {"name": "Scrap Storm", "damage": "120+", "text": "Something about the Bench."},
    ],
    "weaknesses": [{"type": "Fire", "value": "+20"}, {"type": "Fairy", "value": "×2"}],
    "retreatCost": ["Colorless", "Colorless"],
}


@pytest.fixture
def save(tmp_path):
    def write(text, name="deck.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return write


def options(deck, **others):
    return set_up("pokewar", decks=[deck, "Zap!"], **others).options


def counts(deck, **others):
    return dict(options(deck, **others).decks[0].counts)


def test_there_are_158_cards_and_nine_decks():
    assert (len(built_in_cards()), len(theme_decks())) == (158, 9)


def test_cards_and_decks_are_as_they_were_compared_with_pokemon_tcg_data():
    prints = {key: each.card and each.card.model_dump() for key, each in Catalog().prints.items()}
    decks = [deck.model_dump() for deck in theme_decks()]
    assert sha256(repr((prints, decks)).encode()).hexdigest()[:16] == "9f70a1e6b38be7d2"


def test_importing_a_built_in_set_keeps_its_effects(save):
    its_own = next(deck for deck in theme_decks() if deck.name == "Blackout").counts[0][0]
    cards = save(json.dumps([LATER | {"id": its_own}]), "base1.json")
    with pytest.warns(CardclashNote, match="built-in ones stand"):
        assert not options("Blackout", cards=cards).cards


@pytest.mark.parametrize(
    "line",
    [
        "4 Charmander",
        "4x charmander",
        "4 x CHARMANDER",
        "4xCharmander",
        "Charmander x4",
        "Charmander ×4",
        "Charmander, 4",
        "4;Charmander;;",
        '"4","Charmander"',
        "4.0\tCharmander",
        "4 Charmander BS 46",
        "* 4 Charmander BS 46  # the starter",
        "4 Charmander (Base Set 46/102)",
        "4 Charmander #46",
        "4 Charmander - base1-46",
        "4 base1-46",
        "4 BASE1-46 Charmander",
        "3 Charmander\nCharmander BS 46",
        "My fire deck\n\n4 Charmander",
        "format: 1\n4 Charmander",
        "##Pokémon - 4\n4 Charmander\n##Trainer Cards - 2\n2 Rare Candy SVI 191\nTotal Cards - 6",
        "4 Charmander\n2 Bill\n1 base1-88\n9 Fire Energy\n3 Basic {R} Energy SVE 2",
        "Qty;Card Name;Set;Number\n4;Charmander;Base Set;46.0",
        '{"cards": [{"id": "base1-46", "count": 4}]}',
    ],
)
def test_ways_to_write_a_deck(line, save):
    assert counts(save(line)) == {"base1-46": 4}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(encoding, save):
    assert counts(save(CLEAN.replace("\n", "\r\n"), encoding=encoding)) == COUNTS


@pytest.mark.parametrize(
    "deck",
    [
        CLEAN,
        ["1 farfetchd", "2 Nidoran♂", "4 Charmander"],
        {"Charmander": 4, "Nidoran ♂": 2, "base1-27": 1},
        [(4, "Charmander"), ("Nidoran (male)", 2), "Farfetch'd"],
    ],
)
def test_decks_from_python(deck):
    assert counts(deck) == COUNTS


def test_one_option_string_names_both_decks(save):
    decks = set_up("pokewar", decks=f"water blast,{save(CLEAN)}").options.decks
    assert [deck.name for deck in decks] == ["Water Blast", "deck"]


def test_a_shared_name_takes_the_earliest_set_with_a_note():
    with pytest.warns(CardclashNote, match="line 1: Pikachu names 2 cards.*'Pikachu base2-60'"):
        assert counts(["Pikachu"]) == {"base1-58": 1}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        chosen = counts(["Pikachu Jungle", "Scyther", "Scyther JU 26", "Raichu FO 29"])
    assert chosen == {"base2-60": 1, "base2-10": 2, "base3-14": 1}


def test_an_evolution_without_its_parent_gets_a_note():
    with pytest.warns(CardclashNote, match="Dewgong can never fight, as the deck has no Seel"):
        counts(["Abra", "Dewgong"])


def test_trainers_and_energy_are_skipped_with_a_note():
    with pytest.warns(CardclashNote, match="skipped.*2 Bill, 9 Fire Energy"):
        counts(["Abra", "2 Bill", "9 Fire Energy"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 Abra\n4 Charmandr", "deck.txt, line 2: unknown card 'Charmandr'.*are Charmander"),
        ("Abra\nNidoran", "line 2: unknown card.*Nidoran"),
        ("1 Charmander BS 47", "no Charmander is known as 'bs 47'; write one of base1-46"),
        ("1 Charmander OBF 26", "no Charmander is known"),
        ("1 Charizard ex", "'Charizard ex' is a real Pokémon"),
        ("Charmandr\n4 Abra", "line 1: unknown card"),
        ("1 base1-999", "no card has the id"),
        ("count,name\n#REF!,Abra\n1,Seel", "line 2: the count must be a whole number"),
        ("-1 Abra", "the count must be a whole number"),
        ("40 Abra\n21 Seel", "1 to 60 Pokémon, not 61"),
        ("4 Bill", "1 to 60 Pokémon, not 0"),
        ("format 2\nAbra", "format version 2"),
        pytest.param("0 Abra\n" * 2000, "at most 1,000 lines", id="long"),
    ],
)
def test_wrong_decks_are_refused(text, message, save):
    with pytest.raises(CardclashError, match=message):
        counts(save(text))


def test_a_wrong_theme_deck_lists_the_right_ones():
    with pytest.raises(CardclashError, match=r"neither a file nor a theme deck.*Overgrowth"):
        counts("Overgrown")


@pytest.mark.parametrize(
    "text", [TABLE, TABLE + "Total,60,,,1,,20", "My cards\n\n" + TABLE.replace(",", ";").upper()]
)
def test_further_cards_in_a_table(text, save):
    [card] = options(["2 sparkmouse"], cards=save(text, "cards.csv")).cards
    assert (card.id, card.hp, card.weaknesses) == ("sparkmouse", 60, ("Fighting",))
    assert attack_effects(card.attacks[0].effects) == attack_effects("status paralyzed if heads")


def test_a_card_with_a_built_in_id_replaces_it_in_the_theme_decks(save):
    edited = save("id,name,hp,type\nbase1-46,Charmander,200,Fire", "cards.csv")
    cards = set_up("pokewar", cards=edited).options.in_play.cards
    assert [card.hp for card in cards if card.name == "Charmander"] == [200]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Lightning", "Plasma", "line 2: unknown type 'Plasma'"),
        (",60,", ",9000,", "line 2: hp must be a whole number from 1 to 1,000"),
        ("paralyzed", "burned", "line 2: unknown effect 'status burned'; choose from: status"),
        ("heads", "rain", "unknown gate 'rain'"),
        ("status paralyzed", "coins 9", "must be from 0 to 8"),
        ("status paralyzed", "immune", "only a Power"),
        ("status paralyzed", "boost Bite 50", "no attack 'bite' to boost"),
        ("Zap", "", "no name"),
        ("heads\n", "heads\nSparkmouse,70,Fire", "line 3: another card has the id"),
    ],
)
def test_wrong_cards_are_refused(old, new, message, save):
    with pytest.raises(CardclashError, match=message):
        options("Zap!", cards=save(TABLE.replace(old, new), "cards.csv"))


@pytest.mark.parametrize("document", [[LATER], {"data": [LATER]}, LATER])
def test_a_later_card_is_imported_and_its_gaps_are_named(document, save):
    gaps = "Power Plating does nothing; Scrap Storm does only its printed damage of 120$"
    with pytest.warns(CardclashNote, match=gaps):
        [card] = options(["Ironwing VMAX ZZZ 12"], cards=save(json.dumps(document), "z.json")).cards
    assert (card.hp, card.retreat, card.weaknesses) == (340, 2, ("Fire", "Fairy"))
    assert [attack.effects for attack in card.attacks] == ["recoil 30", ""]
    assert not card.is_basic


def test_too_many_cards_are_refused(save):
    with pytest.raises(CardclashError, match="limit of 5,000 cards"):
        options("Zap!", cards=save(json.dumps([{}] * 5001), "z.json"))


@pytest.mark.parametrize("check", ["declarations", "observations", "text"])
def test_further_cards_conform(check, save):
    cards = [
        save(TABLE, "cards.csv"),
        LATER,
        LATER | {"id": "zz9-11", "name": "Ironwing V", "subtypes": ["Basic"]},
    ]
    decks = [["2 Sparkmouse", "Abra"], ["zz9-12", "2 Ironwing V"]]
    CHECKS[check](set_up("pokewar_tactical", decks=decks, cards=cards))


@pytest.mark.parametrize(
    ("deck", "problem"),
    [
        ("# 12 trainers\n4 Charmandr BS 46\n4 Vulpix", "line 2: unknown card"),
        ("Trainers: 12\n4 Vulpix\n4 Chrmndr", "line 3: unknown card"),
        ("4 Vulpix\nChansey (3)", "write '3 Chansey' or '1 Chansey 3'"),
    ],
)
def test_a_doubtful_line_is_never_dropped_or_guessed(deck, problem):
    with pytest.raises(CardclashError, match=problem):
        counts(deck)


@pytest.mark.parametrize(
    "deck",
    [
        [{"Name": "Vulpix", "Qty": 4}],
        "Name,Count,Type\nVulpix,4,Fire\nUltra Ball,2,Trainer\nTotal,6,",
        "Basics\n4 Vulpix\nStage 1\nPokémon Tools\n2 Snorlax Doll",
    ],
)
def test_other_spellings_of_counts_and_sections(deck):
    assert counts(deck) == {"base1-68": 4}


def test_an_own_card_is_chosen_and_stored_by_its_id(save):
    cards = save("id,name,hp,type\nmine,Pikachu,50,Fire\nmewtwo,Mega Mewtwo,90,Fire", "cards.csv")
    chosen = options(["4 Pikachu mine", "1 Mega Mewtwo"], cards=cards)
    assert dict(chosen.decks[0].counts) == {"mine": 4, "mewtwo": 1}
    assert set_up("pokewar", **chosen.model_dump(mode="json")).options == chosen
