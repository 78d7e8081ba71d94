"""A drawn set as cards with names."""

from functools import lru_cache
from typing import Any

from ...contract import rule
from ...errors import unknown, whole_number
from ..card_table import DrawnCards, as_columns, effects_in, support_of
from ..cards import MAX_ABILITIES, MOB_NUMBERS, CardSet, MobCard, SupportCard
from ..effects import Region, Verb
from ..language import sentences
from .drawing import draw_set

EFFECTS, LAST_SEED = ("basic", "all"), 2**63 - 1
#: By region. No two mobs of a set share an end, and no two cards of a kind an adjective.
MOB_STARTS = (
    ("Ash", "Blaze", "Coal", "Soot"),
    ("Chill", "Frost", "Hail", "Slush"),
    ("Burr", "Fern", "Reed", "Root"),
    ("Clay", "Dust", "Grit", "Salt"),
    ("Dusk", "Murk", "Pale", "Shade"),
)
MOB_ENDS = (
    *("back", "bat", "beak", "bug", "claw", "crab", "crow", "eel", "fang", "finch"),
    *("frog", "grub", "hog", "horn", "hound", "imp", "lark", "ling", "maw", "mite"),
    *("mole", "moth", "newt", "paw", "ram", "snail", "tail", "toad", "wing", "worm"),
)
#: By a card's first verb.
NOUNS = {
    Verb.DEAL: ("Bolt", "Dart"),
    Verb.HEAL: ("Touch", "Salve"),
    Verb.MANA: ("Trance", "Crystal"),
    Verb.SHIELD: ("Ward", "Buckler"),
    Verb.ATTACK: ("Roar", "Banner"),
    Verb.DEFENCE: ("Stance", "Resin"),
    Verb.STUN: ("Gaze", "Snare"),
    Verb.POISON: ("Blight", "Venom"),
    Verb.AP: ("Rush", "Clock"),
    Verb.DRAW: ("Hunch", "Map"),
    Verb.REVIVE: ("Summons", "Feather"),
}
ADJECTIVES = (
    *("Amber", "Bitter", "Bold", "Bright", "Crooked", "Deep", "Elder", "Faint"),
    *("Fierce", "Gilded", "Grim", "Hidden", "Hollow", "Lucky", "Misty", "Noble"),
    *("Odd", "Quiet", "Rough", "Silver", "Sly", "Sudden", "Twin", "Wild"),
)
START_COUNT, END_COUNT, ADJECTIVE_COUNT = len(MOB_STARTS[0]), len(MOB_ENDS), len(ADJECTIVES)
MOB_NAMES = [start + end for starts in MOB_STARTS for start in starts for end in MOB_ENDS]
#: Every name that a drawn card can have.
NAMES = [
    *MOB_NAMES,
    *(f"{adjective} {noun}" for verb in Verb for noun in NOUNS[verb] for adjective in ADJECTIVES),
]
FIRST_SUPPORT_NAME = len(MOB_NAMES)


@rule
def mob_name(cards: DrawnCards, number: int) -> int:
    """Its place in `NAMES`."""
    row = cards.mobs[number]
    start: int = row.region * START_COUNT + row.health % START_COUNT
    return start * END_COUNT + (cards.seed % END_COUNT + 7 * number) % END_COUNT


@rule
def support_name(cards: Any, number: int) -> int:
    """Its place in `NAMES`."""
    is_item, place = divmod(number, MAX_ABILITIES)
    noun: int = 2 * (support_of(cards, number).effects[0].verb - Verb.DEAL) + is_item
    adjective: int = (cards.seed % ADJECTIVE_COUNT + 5 * place) % ADJECTIVE_COUNT
    return FIRST_SUPPORT_NAME + noun * ADJECTIVE_COUNT + adjective


def generate_cards(seed: int, effects: str = "basic") -> CardSet:
    """Draw a whole card set from nothing, with enough cards for four players.

    It is uneven on purpose: it has weak and strong cards, lopsided regions, and cards that are best
    left unplayed. The option `card_seeds` draws the same sets.

    Args:
        seed: From 0 up. It gives the same set in every release.
        effects: `"basic"` for what the columns can say, which `podmobs` plays. `"all"` adds
            sentences and mobs with effects, for `podmobs_open`.

    Returns:
        The set.

    Example:
        >>> from cardclash.envs.podmobs import generate_cards
        >>> env = cardclash.make("podmobs_open", cards=generate_cards(7, effects="all"))
    """
    if effects not in EFFECTS:
        raise unknown("kind of effects", effects, EFFECTS)
    return _named(whole_number("seed", seed, 0, LAST_SEED), effects == "all")


@lru_cache(maxsize=256)
def drawn_cards(seed: int, all_effects: bool) -> DrawnCards:
    cards = DrawnCards.blank()
    draw_set(cards, seed, all_effects)
    return cards


@lru_cache(maxsize=256)
def _named(seed: int, all_effects: bool) -> CardSet:
    cards = drawn_cards(seed, all_effects)
    return CardSet(
        tuple(_mob(cards, number) for number in range(cards.mob_count)),
        tuple(_support(cards, number) for number in range(cards.ability_count)),
        tuple(_support(cards, MAX_ABILITIES + number) for number in range(cards.item_count)),
    )


def _mob(cards: DrawnCards, number: int) -> MobCard:
    row, name = cards.mobs[number], NAMES[mob_name(cards, number)]
    numbers = {key: getattr(row, key) for key in MOB_NUMBERS}
    region = Region(row.region).name.lower()
    return MobCard(name, region, effects=sentences(effects_in(row)), **numbers)


def _support(cards: Any, number: int) -> SupportCard:
    row = support_of(cards, number)
    effects, name = effects_in(row), NAMES[support_name(cards, number)]
    in_order = [effect.verb for effect in effects] == sorted(effect.verb for effect in effects)
    if in_order and row.is_plain:
        return as_columns(row, name)
    return SupportCard(name, cost=row.cost, roll=row.roll, effects=sentences(effects))
