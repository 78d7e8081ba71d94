"""The effect vocabulary: what attacks and Powers can do, and how card files spell it."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ..errors import CardclashError
from ..userfiles.place import quoted

MAX_POINTS = 1000
MAX_COINS = 8
MAX_EFFECTS = 4
COUNTER = 10
PRINTED = -1  # Counters are added to the printed damage unless the effect names a start.


class Does(IntEnum):
    """An attack's effects resolve in this order."""

    NOTHING = 0
    COPY = 1
    FAIL = 2
    COINS = 3
    COINS_UNTIL_TAILS = 4
    OWN_COUNTERS = 5
    FOE_COUNTERS = 6
    HALF_HP = 7
    MIRROR = 8
    BONUS = 9
    STATUS = 10
    BLOCK = 11
    HEAL = 12
    HEAL_ON_HIT = 13
    HEAL_ALL = 14
    HEAL_DEALT = 15
    HEAL_HALF_DEALT = 16
    RECOIL = 17
    SELF_STATUS = 18
    GUARD = 19
    BOND = 20
    BOOST = 21
    RETALIATE = 22
    IMMUNE = 23
    SUPPRESS = 24
    TRANSFORM = 25


class Gate(IntEnum):
    ALWAYS = 0
    HEADS = 1
    TAILS = 2
    FOE_NOT_ASLEEP = 3


class Condition(IntEnum):
    NONE = 0
    ASLEEP = 1
    CONFUSED = 2
    PARALYZED = 3
    POISONED = 4


class GuardKind(IntEnum):
    NONE = 0
    DAMAGE = 1
    EVERYTHING = 2
    UP_TO = 3
    FROM = 4
    MINUS = 5
    HALF = 6


class BlockKind(IntEnum):
    NONE = 0
    COIN = 1
    SURE = 2


class Effect(NamedTuple):
    does: Does
    #: The condition, the kind of guard or block, or the damage that counters start from.
    detail: int = 0
    amount: int = 0
    gate: Gate = Gate.ALWAYS
    #: The attack that a boost names.
    attack: str = ""


# `N` is the amount, `START` the detail and `ATTACK` an attack's name.
FORMS = {
    "copy": Effect(Does.COPY),
    "fail": Effect(Does.FAIL),
    "coins N": Effect(Does.COINS),
    "coins until tails": Effect(Does.COINS_UNTIL_TAILS),
    "counters self N": Effect(Does.OWN_COUNTERS, PRINTED),
    "counters self N from START": Effect(Does.OWN_COUNTERS),
    "counters foe N": Effect(Does.FOE_COUNTERS, PRINTED),
    "counters foe N from START": Effect(Does.FOE_COUNTERS),
    "half hp": Effect(Does.HALF_HP),
    "mirror": Effect(Does.MIRROR),
    "bonus N": Effect(Does.BONUS),
    "block coin": Effect(Does.BLOCK, BlockKind.COIN),
    "block sure": Effect(Does.BLOCK, BlockKind.SURE),
    "heal N": Effect(Does.HEAL),
    "heal N on hit": Effect(Does.HEAL_ON_HIT),
    "heal all": Effect(Does.HEAL_ALL),
    "heal dealt": Effect(Does.HEAL_DEALT),
    "heal half dealt": Effect(Does.HEAL_HALF_DEALT),
    "recoil N": Effect(Does.RECOIL),
    "guard damage": Effect(Does.GUARD, GuardKind.DAMAGE),
    "guard everything": Effect(Does.GUARD, GuardKind.EVERYTHING),
    "guard up to N": Effect(Does.GUARD, GuardKind.UP_TO),
    "guard from N": Effect(Does.GUARD, GuardKind.FROM),
    "guard minus N": Effect(Does.GUARD, GuardKind.MINUS),
    "guard half": Effect(Does.GUARD, GuardKind.HALF),
    "bond": Effect(Does.BOND),
    "boost ATTACK N": Effect(Does.BOOST),
    "retaliate N": Effect(Does.RETALIATE),
    "immune": Effect(Does.IMMUNE),
    "suppress": Effect(Does.SUPPRESS),
    "transform": Effect(Does.TRANSFORM),
} | {
    f"{verb} {words}": Effect(does, condition, amount)
    for verb, does in (("status", Does.STATUS), ("status self", Does.SELF_STATUS))
    for words, condition, amount in (
        ("asleep", Condition.ASLEEP, 0),
        ("confused", Condition.CONFUSED, 0),
        ("paralyzed", Condition.PARALYZED, 0),
        ("poisoned", Condition.POISONED, COUNTER),
        ("poisoned N", Condition.POISONED, 0),
    )
}
BLANKS = {"N": r"(?P<amount>[+-]?\d{1,9})", "START": r"(?P<start>\d{1,9})", "ATTACK": "(?P<of>.+)"}
GATES = {"heads": Gate.HEADS, "tails": Gate.TAILS, "foe not asleep": Gate.FOE_NOT_ASLEEP}
ONLY_POWERS = {Does.RETALIATE, Does.IMMUNE, Does.SUPPRESS, Does.TRANSFORM}
GATED_POWERS = {Does.GUARD, Does.HEAL, Does.HEAL_ALL}
SETS_DAMAGE = {does for does in Does if Does.COINS <= does <= Does.MIRROR}
CHANGES_DAMAGE = {*SETS_DAMAGE, Does.BONUS, Does.BOOST}
BETWEEN_EFFECTS = re.compile(r"[,;&]| and ")


def _match_form(words: str) -> tuple[Effect, dict[str, str]]:
    verb = words.partition(" ")[0]
    forms = [form for form in FORMS if form.partition(" ")[0] == verb]
    for form in forms:
        pattern = " ".join(BLANKS.get(word, word) for word in form.split())
        if found := re.fullmatch(pattern, words):
            return FORMS[form], found.groupdict()
    choices = forms or dict.fromkeys(form.partition(" ")[0] for form in FORMS)
    raise CardclashError(f"unknown effect {quoted(words)}; choose from: {', '.join(choices)}")


def _parse_effect(text: str) -> Effect:
    words, gated, gate = text.partition(" if ")
    if gated and gate not in GATES:
        raise CardclashError(f"unknown gate {quoted(gate)}; choose from: {', '.join(GATES)}")
    form, blanks = _match_form(words)
    effect = form._replace(
        amount=int(blanks.get("amount", form.amount)),
        detail=int(blanks.get("start", form.detail)),
        attack=blanks.get("of", ""),
        gate=GATES.get(gate, Gate.ALWAYS),
    )
    signed = effect.does in (Does.OWN_COUNTERS, Does.FOE_COUNTERS, Does.BONUS)
    low, high = -MAX_POINTS if signed else 0, MAX_COINS if effect.does == Does.COINS else MAX_POINTS
    if not low <= effect.amount <= high or effect.detail > high:
        raise CardclashError(f"the numbers in {quoted(words)} must be from {low:,} to {high:,}")
    return effect


def _split_effects(text: str) -> list[str]:
    plain = " ".join(text.casefold().replace("_", " ").replace("−", "-").split())
    parts = [part.strip() for part in BETWEEN_EFFECTS.split(plain) if part.strip()]
    if len(parts) > MAX_EFFECTS:
        raise CardclashError(f"{quoted(text)} has more than the limit of {MAX_EFFECTS} effects")
    return [part for part in parts if part != "none"]


def _parse_effects(text: str) -> list[Effect]:
    return [_parse_effect(part) for part in _split_effects(text)]


def with_printed_damage(text: str) -> str:
    """An attack's effects, less those that would change its damage."""
    parts = _split_effects(text)
    return " and ".join(part for part in parts if _parse_effect(part).does not in CHANGES_DAMAGE)


@lru_cache(maxsize=1024)
def attack_effects(text: str) -> tuple[Effect, ...]:
    """Reads `bonus 10 if heads and recoil 10 if tails`, into the order of resolution."""
    effects = sorted(_parse_effects(text), key=lambda effect: effect.does)
    kinds = [effect.does for effect in effects]
    if powers := ONLY_POWERS.intersection(kinds):
        raise CardclashError(f"only a Power can have the effect {min(powers).name.lower()}")
    if Does.COPY in kinds and effects != [FORMS["copy"]]:
        raise CardclashError("copy stands alone, without a gate or another effect")
    if sum(kind in SETS_DAMAGE for kind in kinds) > 1:
        raise CardclashError("an attack takes only one of coins, counters, half_hp and mirror")
    return tuple(effects)


@lru_cache(maxsize=1024)
def power_effect(text: str) -> Effect:
    effect, *others = _parse_effects(text) or [Effect(Does.NOTHING)]
    if others or effect.does not in {Does.NOTHING, *ONLY_POWERS, *GATED_POWERS}:
        raise CardclashError(
            "a Power has one effect: retaliate, guard, immune, suppress, transform, heal N or "
            f"heal all, not {quoted(text)}"
        )
    gates = (Gate.HEADS, Gate.TAILS) if effect.does in GATED_POWERS else ()
    if effect.gate not in (Gate.ALWAYS, *gates):
        raise CardclashError("among Powers only guard and heal take a gate: heads or tails")
    return effect
