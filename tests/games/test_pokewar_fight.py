"""Each effect, condition and Power of PokéWar's fights, and the exact odds of its bouts."""

from fractions import Fraction

import numpy as np
import pytest

from cardclash.envs.contract import Log
from cardclash.envs.contract.records import RecordCells
from cardclash.envs.pokewar.cards import Card
from cardclash.envs.pokewar.display.text import narrate
from cardclash.envs.pokewar.fight import meet
from cardclash.envs.pokewar.files.catalog import Catalog, built_in_cards
from cardclash.envs.pokewar.odds import BOTH, NEITHER, ONLY_FIRST, ONLY_SECOND, bout_odds
from cardclash.envs.pokewar.options import PokeWarOptions
from cardclash.envs.pokewar.state import Arena
from cardclash.envs.pokewar.stats import Stats, write_stats
from cardclash.envs.userfiles.place import Place

CATALOG = Catalog()


def dummy(*attacks, hp=500, power=None):
    """A card that no type matters to. An attack is its damage and effects, as in `20 recoil 10`."""
    parts = [attack.partition(" ") for attack in attacks]
    return Card(
        id="dummy",
        name="Dummy",
        hp=hp,
        types=["Dragon"],
        power=power and {"name": "Gift", "effect": power},
        attacks=[{"name": "Hit", "damage": damage, "effects": rest} for damage, _, rest in parts],
    )


def named(card):
    return CATALOG.find(card, Place("test")).card if isinstance(card, str) else card


def bout(first, second, coins):
    """Each side's damage, with `!` for a knock-out. The first coin is heads if `first` leads."""
    cards = [named(first), named(second)]
    stats, arena, log = np.zeros(2, Stats.dtype), Arena.blank(), Log.blank()
    for record, card in zip(stats, cards, strict=True):
        write_stats(Stats(record), card)
    log.recording = True
    bits = sum((coin == "H") << place for place, coin in enumerate(coins))
    meet(arena, RecordCells(stats, Stats), log, 0, 1, bits)
    assert arena.flips == len(coins)
    renamed = [card.model_copy(update={"id": f"card{seat}"}) for seat, card in enumerate(cards)]
    options = PokeWarOptions(decks=[["card0"], ["card1"]], cards=renamed)
    told = [narrate(log.events[place], options) for place in range(log.count)]
    assert sum(" flips " in line for line in told) == len(coins)
    return " ".join(f"{each.damage}{'!' * each.out}" for each in arena.fighters)


IDLE, TEN, THIRTY = dummy("0"), dummy("10"), dummy("30")
SCENARIOS = {
    # Types
    "weakness knocks out at once": ("Charmander", "Squirtle", "", "0! 0"),
    "both are weak": ("Mewtwo", "Abra", "", "0! 0!"),
    "resistance knocks the other out": ("Machop", "Pidgey", "", "0! 0"),
    "weakness comes before resistance": ("Aerodactyl", "Scyther", "", "0! 0"),
    "if both resist they fight": ("Aerodactyl", "Aerodactyl", "H", "30 30"),
    # Turns
    "attacks come in order": ("Charmander", IDLE, "H", "0 40"),
    "an only attack comes twice": ("Machop", IDLE, "H", "0 40"),
    "a Power takes the first action": ("Charizard", IDLE, "H", "0 100"),
    "Energy adds no damage": ("Poliwag", IDLE, "H", "0 20"),
    "the knocked out take no turn": (dummy("50", hp=50), dummy("50", hp=50), "H", "0 50!"),
    "the coin picks the leader": (dummy("50", hp=50), dummy("50", hp=50), "T", "50! 0"),
    "both can fall together": ("Magnemite", dummy("0", hp=50), "HT", "40! 50!"),
    "a lost action is not made up": ("Charmander", dummy("0 block sure", "0"), "T", "0 30"),
    # Damage
    "fail": ("Nidoran M", IDLE, "HTH", "0 30"),
    "one gate coin serves all effects": ("Cloyster", TEN, "HHTT", "10 30"),
    "Dream Eater fails on the awake": ("Haunter BS", IDLE, "HH", "0 0"),
    "Dream Eater hits a sleeper": ("Haunter BS", IDLE, "HTTTT", "0 50"),
    "coins": ("Doduo", IDLE, "HHHHT", "0 30"),
    "Big Eggsplosion flips one coin": ("Exeggutor", IDLE, "HH", "0 20"),
    "coins until tails": ("Geodude", IDLE, "HHHHTT", "0 30"),
    "bonus on heads": ("Electabuzz", IDLE, "HTH", "0 50"),
    "recoil on tails": ("Electabuzz", IDLE, "HTT", "10 40"),
    "the foe's counters": ("Jynx", IDLE, "HHH", "0 60"),
    "own counters": ("Dodrio", THIRTY, "H", "60 40"),
    "counters from nothing": ("Magikarp", TEN, "H", "20 20"),
    "counters never take it below 0": ("Machoke", dummy("70", "0"), "T", "90! 60"),
    "half the HP, rounded up": ("Raticate", dummy("0", hp=70), "H", "0 50"),
    "boost": ("Scyther", IDLE, "H", "0 60"),
    "no boost if it was blocked": ("Scyther", dummy("0 block sure", "0"), "T", "0 30"),
    "recoil without a hit": ("Arcanine", dummy("0 guard damage"), "T", "30 0"),
    "no guard lessens recoil": (dummy("0 guard everything and recoil 20"), IDLE, "H", "40 0"),
    # Healing
    "heal on a hit": ("Bulbasaur", TEN, "H", "10 40"),
    "no heal without a hit": ("Bulbasaur", dummy("10 guard damage"), "T", "20 0"),
    "heal on heads": ("Slowpoke", TEN, "TH", "10 0"),
    "heal all": ("Kadabra", THIRTY, "T", "30 50"),
    "heal the damage dealt": ("Golbat", THIRTY, "H", "40 50"),
    "half a heal rounds up": (dummy("30 heal half dealt"), THIRTY, "T", "20 60"),
    # Conditions
    "poison hurts at every checkup": ("Gloom", dummy(), "H", "0 60"),
    "Toxic": ("Nidoking", IDLE, "HH", "0 100"),
    "new poison replaces old": (
        dummy("0 status poisoned 20", "0 status poisoned"),
        IDLE,
        "H",
        "0 60",
    ),
    "the fourth checkup counts": ("Ivysaur", dummy("0", hp=60), "T", "0 60!"),
    "a sleeper may wake at once": ("Jigglypuff", TEN, "HH", "20 20"),
    "a sleeper loses its action": ("Jigglypuff", TEN, "HTH", "10 20"),
    "Paralysis lasts one turn": ("Caterpie", TEN, "HHT", "10 20"),
    "Confusion lasts": ("Vulpix", TEN, "HHTTH", "10 40"),
    "Confusion even without damage": ("Vulpix", IDLE, "HHTTT", "0 60"),
    "self-Confusion": (dummy("10 status self confused"), IDLE, "HT", "20 10"),
    "conditions replace one another": (
        dummy("0 status confused", "0 status asleep"),
        TEN,
        "HHH",
        "20 0",
    ),
    "Foul Gas poisons or confuses": ("Koffing", TEN, "HTHHH", "20 40"),
    # Guards and blocks
    "a guard lasts one turn": ("Wartortle", THIRTY, "HH", "30 40"),
    "a damage guard lets status in": ("Wartortle", dummy("30 status poisoned", "0"), "HH", "30 40"),
    "everything stops status": (
        dummy("0 guard everything"),
        dummy("9 status poisoned"),
        "H",
        "0 0",
    ),
    "everything stops a block": (dummy("10 guard everything"), dummy("0 block sure"), "H", "0 20"),
    "up to 30 stops 30": ("Onix", THIRTY, "H", "30 10"),
    "up to 30 lets 40 through": ("Onix", dummy("40"), "H", "80 10"),
    "minus": ("Persian", THIRTY, "H", "50 50"),
    "minus stops at 0": ("Grimer", TEN, "HT", "10 10"),
    "a coin block": ("Horsea", TEN, "HTH", "10 20"),
    "Amnesia": ("Poliwhirl", THIRTY, "HTT", "30 0"),
    "a blocked attack flips for no Confusion": (
        dummy("0 block coin and status confused"),
        TEN,
        "HTHT",
        "0 20",
    ),
    "a Power is not blocked": (dummy("10 block sure"), "Vileplume", "HH", "0 10"),
    "a bond": ("Gastly BS", dummy("0", "30"), "HT", "30! 0!"),
    "a bond comes too late": ("Gastly BS", dummy("0", "30"), "TT", "30! 0"),
    "poison sets off no bond": (dummy("0 bond", hp=10), dummy("0 status poisoned"), "H", "10! 0"),
    # Copy and mirror
    "Metronome takes the highest": ("Clefable", dummy("10", "50 recoil 10"), "H", "50 60"),
    "Metronome takes the first of a tie": ("Clefable", dummy("10", "10 recoil 20"), "H", "10 30"),
    "Metronome skips Metronome": ("Clefable", "Clefable", "H", "0 0"),
    "Metronome with nothing to copy": ("Clefable", dummy(), "H", "0 0"),
    "a copied Dream Eater lands": ("Clefable", dummy("50 fail if foe not asleep"), "H", "0 50"),
    "mirror returns damage": ("Pidgeotto", dummy("10", "30"), "T", "40 50"),
    "mirror returns status": (
        "Pidgeotto",
        dummy("0", "10 status poisoned if heads"),
        "TH",
        "30 40",
    ),
    "mirror returns only the last turn": ("Pidgeotto", dummy("30", "0"), "T", "30 20"),
    # Powers
    "Strikes Back, even when out": ("Machamp", dummy("100"), "T", "100! 10"),
    "Strikes Back needs damage": ("Machamp", IDLE, "H", "0 60"),
    "a Power is off in Confusion": ("Machamp", dummy("10 status confused"), "TH", "20 70"),
    "poison leaves a Power on": ("Machamp", dummy("10 status poisoned"), "T", "60 80"),
    "Invisible Wall": ("Mr. Mime", dummy("30", "20"), "H", "20 10"),
    "status gets past the Wall": ("Mr. Mime", dummy("0", "30 status poisoned"), "H", "10 10"),
    "Kabuto Armor rounds down": ("Kabuto", dummy("30", "10"), "H", "10 10"),
    "Transparency": ("Haunter FO", TEN, "THTH", "10 10"),
    "Transparency needs a threat": ("Haunter FO", IDLE, "TH", "0 10"),
    "Thick Skinned": ("Snorlax", dummy("10 status paralyzed and status poisoned"), "TT", "20 30"),
    "Toxic Gas": ("Muk", dummy("10", power="guard damage"), "HT", "10 30"),
    "Toxic Gas is off in Confusion": (
        "Muk",
        dummy("0 status confused", power="guard damage"),
        "THT",
        "0 0",
    ),
    "Transform": ("Ditto", dummy("30", "40"), "H", "70 30"),
    "Transform takes a standing Power": ("Ditto", dummy("30", power="guard half"), "H", "10 10"),
    "Transform ends in Paralysis": ("Ditto", dummy("50 status paralyzed"), "T", "50! 0"),
    "a Confused Ditto flips no coin": ("Ditto", dummy("10 status confused"), "T", "20 0"),
    "two Dittos do nothing": ("Ditto", "Ditto", "H", "0 0"),
    "Heal": ("Vileplume", TEN, "THTTT", "10 0"),
    "Buzzap and Cowardice are not used": ("Tentacool", TEN, "H", "20 10"),
}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario):
    first, second, coins, expected = SCENARIOS[scenario]
    assert bout(first, second, coins) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("base1-10", "base1-43", "0 0 1 0"),
        ("base1-16", "base2-39", "0 15/16 1/16 0"),
        ("base1-5", "base1-22", "3/8 0 0 5/8"),
        ("base1-8", "base1-11", "1/4 1/2 0 1/4"),
        ("base1-50", "base1-66", "23/32 0 3/16 3/32"),
        ("base3-6", "base3-32", "21/128 0 0 107/128"),
        ("base1-51", "base3-3", "0 7/16 0 9/16"),
        ("base2-6", "base3-47", "1/64 0 0 63/64"),
        ("base3-3", "base3-13", "1/4 0 0 3/4"),
        ("base1-14", "base2-1", "1/8 1/2 1/4 1/8"),
        ("base1-3", "base3-39", "0 9/16 3/16 1/4"),
        ("base1-31", "base1-64", "0 1/16 0 15/16"),
    ],
)
def test_exact_odds_of_a_bout(first, second, expected):
    odds = bout_odds([named(first), named(second)])[0, 1, [ONLY_FIRST, ONLY_SECOND, BOTH, NEITHER]]
    assert odds == pytest.approx([float(Fraction(each)) for each in expected.split()], abs=1e-12)


def test_mean_odds_over_all_pairs():
    odds = bout_odds(list(built_in_cards().values())).mean(axis=(0, 1))[[ONLY_FIRST, BOTH, NEITHER]]
    assert odds == pytest.approx([0.297676352, 0.031999008, 0.372648288], abs=1e-9)


def test_odds_of_cards_with_many_coins_are_estimated_in_bounded_work():
    card = dummy("10 coins 8", hp=70)
    odds = bout_odds([card], depth=12)[0, 0]
    assert odds.sum() == pytest.approx(1)
    # Neither falls if both get at most 6 heads of 16.
    assert odds[NEITHER] == pytest.approx((14893 / 65536) ** 2, abs=0.015)
