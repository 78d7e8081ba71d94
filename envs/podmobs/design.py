"""Podmobs' cards, for balance studies: trying one alone, and the numbers on each."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import CardDesign, CardNumber, Edit, Plays, Trial
from ..errors import unknown
from ..userfiles.names import NameIndex
from ..userfiles.place import Place
from . import actions
from .cards import MAX_ABILITIES, MOB_NUMBERS, SUPPORT_NUMBERS, CardSet, MobCard, SupportCard
from .checks import components, mid_move
from .display.scene import mob_face, support_face
from .effects import FOR_GOOD, MAX_STAT, MAX_TURNS, VERBS, Effect, Target
from .files.reading import PLURALS, shipped_cards
from .language import MOST_DICE, effects_of, parse, sentences
from .options import PodmobsOptions
from .state import ABILITIES, FIELD, SUPPORT, TEAM
from .worth import USUAL_DAMAGE, mean_amount, rough_worth

Card = MobCard | SupportCard
#: It needs a caster with more mana than a mob can have.
BLANK = SupportCard("Blank", "caster", cost=MAX_STAT + 1, heal=1)
#: The action ids that bring a mob onto the field, and that mob's place in the team.
ENTRANCES = {
    **{actions.FIELD_MOB + place: place for place in range(TEAM)},
    **{actions.SUMMON + reserve - FIELD: reserve for reserve in range(FIELD, TEAM)},
    **{actions.SWAP + step: FIELD + step // FIELD for step in range(actions.PLAY - actions.SWAP)},
}


def _with_card(cards: CardSet, kind: str, place: int, card: Any) -> CardSet:
    listed = getattr(cards, PLURALS[kind])
    changed: dict[str, Any] = {PLURALS[kind]: (*listed[:place], card, *listed[place + 1 :])}
    return replace(cards, **changed)


def _written(options: PodmobsOptions) -> Iterator[tuple[str, int, Any]]:
    """Each card, after its kind and its place there."""
    for kind, plural in PLURALS.items():
        for place, card in enumerate(getattr(options.written_cards, plural)):
            yield kind, place, card


def plays(states: NDArray[np.void], options: PodmobsOptions) -> Plays:
    """A mob is played when it comes onto the field."""
    if options.card_seeds:
        return {}
    mover = np.arange(len(states)), states["player"]
    mobs, support = states["mobs"]["card"][mover], states["support"][mover]
    held = {
        "mob": (list(ENTRANCES), mobs[:, list(ENTRANCES.values())]),
        "ability": (range(actions.PLAY, actions.PLAY + ABILITIES), support[:, :ABILITIES]),
        "item": (
            range(actions.PLAY + ABILITIES, actions.END_TURN),
            support[:, ABILITIES:] - MAX_ABILITIES,
        ),
    }
    found = {}
    for kind, (moves, copies) in held.items():
        listed = getattr(options.written_cards, PLURALS[kind])
        originals = np.arange(len(listed)).repeat([card.copies for card in listed])
        found[kind] = moves, originals[copies.clip(0)]  # An empty slot has no legal move.
    return found


def trials(options: PodmobsOptions) -> dict[str, list[Trial]]:
    """Every card of a kind takes the last one's place in turn, so all meet the very same games.

    The stand-in is a shipped card, which stays the same when the last one is swept.
    """
    found: dict[str, list[Trial]] = {}
    if options.card_seeds:
        return found
    for kind, plural in PLURALS.items():
        in_last_place = partial(_in_last_place, options, kind)
        shared: dict[str, Any] = {
            "without": in_last_place(getattr(shipped_cards(), plural)[-1]),
            "holders": partial(_holds_the_last, options, kind),
        }
        if kind != "mob":
            last = len(getattr(options.card_set, plural)) - 1 + MAX_ABILITIES * (kind == "item")
            shared |= {"blank": in_last_place(BLANK), "moves": partial(_moves_of, last)}
        cards = getattr(options.written_cards, plural)
        found[kind] = [Trial(card.name, in_last_place(card), **shared) for card in cards]
    return found


def _in_last_place(options: PodmobsOptions, kind: str, card: Any) -> PodmobsOptions:
    listed = getattr(options.card_set, PLURALS[kind])
    cards = _with_card(
        options.card_set, kind, len(listed) - 1, replace(card, name=listed[-1].name, copies=1)
    )
    return options.model_copy(update={"cards": cards})


def _holds_the_last(options: PodmobsOptions, kind: str, states: Any) -> NDArray[np.bool_]:
    apart = options.model_copy(update={"cards": options.card_set})
    return components(states, apart)[kind][1][..., -1]


def _moves_of(card: int, states: NDArray[np.void]) -> NDArray[np.bool_]:
    rows = np.arange(len(states))
    slots = states["support"][rows, states["player"]] == card
    flags = np.zeros((len(states), len(actions.NAMES)), np.bool_)
    flags[:, actions.PLAY : actions.PLAY + SUPPORT] = slots
    flags[mid_move(states) & (states["slot"] >= 0) & slots[rows, states["slot"]]] = True
    return flags


def designs(options: PodmobsOptions) -> list[CardDesign]:
    if options.card_seeds:
        return []
    found = []
    for kind, place, card in _written(options):
        if kind == "mob":
            face, family = mob_face(card, options), card.region
        else:
            number = place + MAX_ABILITIES * (kind == "item")
            face, family = support_face(options.written_cards, number), None
        found.append(CardDesign(kind, card.name, face, _numbers(kind, card), _merits(card), family))
    return found


def _said(card: Card) -> tuple[Effect, ...]:
    return parse(card.effects, isinstance(card, MobCard), Place(card.name))


def _number(value: int, least: int, most: int, helps: bool) -> CardNumber:
    """It keeps its sign, and `helps` says whether a larger size makes the card stronger."""
    sign = -1 if value < 0 else 1
    values = range(sign * min(least, abs(value)), sign * (most + 1), sign)
    return CardNumber(value, values if helps else values[::-1])


def _worth(*effects: Effect) -> float:
    return sum(rough_worth(effect, USUAL_DAMAGE) for effect in effects)


def _numbers(kind: str, card: Card) -> dict[str, CardNumber]:
    """An effect lasts 2 turns at least, as many end at once with 1."""
    said, found = _said(card), {}
    if isinstance(card, MobCard):
        for name, limits in MOB_NUMBERS.items():
            found[name] = _number(getattr(card, name), *limits, helps=True)
    else:
        for name in ["cost"] * (kind == "ability") + ["roll"] * (card.roll > 1):
            found[name] = _number(
                getattr(card, name), name == "roll", SUPPORT_NUMBERS[name][1], False
            )
        columns = effects_of(replace(card, effects=""))
        for effect in columns:
            usage = VERBS[effect.verb]
            found[usage.column] = _number(effect.amount, 1, usage.most, _worth(effect) > 0)
        if timed := [effect for effect in columns if effect.turns]:
            found["turns"] = _number(card.turns, 2, MAX_TURNS, _worth(*timed) > 0)
    for count, effect in enumerate(said, 1):
        most, helps = VERBS[effect.verb].most, _worth(effect) > 0
        most = min(most // effect.sides, MOST_DICE) if effect.sides else most
        found[f"effect{count}"] = _number(effect.amount, 1, most, helps)
        if 0 < effect.turns < FOR_GOOD:
            found[f"turns{count}"] = _number(effect.turns, 2, MAX_TURNS, helps)
    return found


def _merits(card: Card) -> dict[Hashable, float]:
    merits = defaultdict[Any, float](float)
    if isinstance(card, MobCard):
        merits.update({name: getattr(card, name) for name in MOB_NUMBERS})
    else:
        merits.update(cost=-card.cost, roll=-max(card.roll, 1))
    for effect in effects_of(card):
        # What falls on both sides may cut either way, so less of it is no better or worse.
        ways = (1, -1) if effect.target == Target.EVERYONE else (np.sign(_worth(effect)),)
        for way in ways:
            what = effect.trigger, effect.verb, effect.target, effect.region, effect.amount > 0, way
            merits[what, "amount"] += way * abs(mean_amount(effect))
            merits[what, "turns"] += way * effect.turns
    return dict(merits)


def edit_card(options: PodmobsOptions, name: str, number: str, value: int) -> Edit:
    places = ((card.name, (kind, place, card)) for kind, place, card in _written(options))
    kind, place, card = NameIndex("card", places).find(name, Place("sweep"))
    said = list(_said(card))
    in_sentences = {f"effect{count + 1}": (count, "amount") for count in range(len(said))}
    in_sentences |= {f"turns{n + 1}": (n, "turns") for n, each in enumerate(said) if each.turns}
    columns = list(MOB_NUMBERS if kind == "mob" else SUPPORT_NUMBERS)
    if kind != "mob" and len(said) == len(effects_of(card)):  # Its columns have no target.
        columns = ["cost", "roll", "ap"]
    if number not in (numbers := [*columns, "copies", *in_sentences]):
        raise unknown(f"number of {card.name}", number, numbers)
    change: dict[str, Any] = {number: value}
    if number in in_sentences:
        count, part = in_sentences[number]
        if part == "turns" and not 1 <= value <= MAX_TURNS:
            raise Place("sweep").error(f"an effect lasts 1 to {MAX_TURNS} turns, not {value}")
        said[count] = said[count]._replace(**{part: value})  # type: ignore[arg-type]
        change = {"effects": sentences(said)}
    changed = _with_card(options.written_cards, kind, place, replace(card, **change))
    return Edit(kind, card.name, {"cards": changed})
