"""The sentences in a card's `effects`: reading them, and writing them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from ..errors import joined
from ..userfiles.place import Place, quoted
from .cards import CardSet, MobCard, SupportCard
from .effects import (
    ANY_REGION,
    FOR_GOOD,
    MAX_MOB_SENTENCES,
    MAX_SENTENCES,
    MAX_TURNS,
    TIMED,
    VERBS,
    Effect,
    Region,
    Target,
    Trigger,
    Verb,
)

LONGEST_EFFECTS, MOST_DICE, MOST_SIDES = 300, 3, 20
TRIGGERS = {
    Trigger.HIT: "when hit",
    Trigger.SUMMONED: "when summoned",
    Trigger.FALLS: "when falls",
    Trigger.EACH_TURN: "each turn",
}
VERB_WORDS = {verb.name.lower(): verb for verb in Verb}
TARGET_WORDS = {target.name.lower(): target for target in Target if target} | {
    "self": Target.CASTER
}
PLAYERS = (Target.OPPONENT, Target.OPPONENTS)
GROUPS = (Target.ALLIES, Target.ENEMIES, Target.EVERYONE, Target.OPPONENTS)
#: The grammar's words, by terminal.
WORDS = {
    "WHEN": ["when"],
    "EVENT": ["hit", "summoned", "falls"],
    "EACH": ["each"],
    "TURN": ["turn"],
    "VERB": list(VERB_WORDS),
    "_DAMAGE": ["damage"],
    "_CARDS": ["card", "cards"],
    "_TO": ["to"],
    "ALL": ["all"],
    "_THE": ["a", "an", "the"],
    "REGION": [region.name.lower() for region in Region],
    "TARGET": list(TARGET_WORDS),
    "_FOR": ["for"],
    "TURNS": ["turns"],
    "GOOD": ["good"],
}
#: Words that a sentence may have, but that no message asks for.
FILLERS = {"_DAMAGE", "_CARDS", "ALL", "_THE"}
SIGNS = {
    "AMOUNT": "an amount, such as 3 or 1d6",
    "NUMBER": "a number of turns",
    "COLON": "':'",
}
GRAMMAR = r"""
start: [trigger] VERB AMOUNT (_DAMAGE | _CARDS)? [_TO _THE? [ALL] [REGION] TARGET] [_FOR duration]
trigger: (WHEN EVENT | EACH TURN) ":"
duration: NUMBER (TURN | TURNS)? | GOOD
AMOUNT: /[+-]?(\d*d\d+|\d+)(?![\w.,])/
NUMBER: /\d+(?![\w.,])/
%ignore " "
"""
#: How a sentence begins.
OPENING = re.compile(
    rf"(?:when \w+|each turn) ?:|(?:{'|'.join(VERB_WORDS)}) [+-]?d?\d", re.IGNORECASE
)
#: A workbook's cell loses its line breaks, so a sentence also ends where the next one opens.
BREAK = re.compile(rf"[;\n]|\.(?!\d)|(?<![: ]),? +(?:and +|then +)?(?={OPENING.pattern})")


@cache
def _parser() -> Any:
    import lark  # Most card sets have no sentences.

    terminals = (rf"{name}: /({'|'.join(words)})\b/" for name, words in WORDS.items())
    return lark.Lark(GRAMMAR + "\n".join(terminals), parser="lalr")


def parse(text: str, of_mob: bool, place: Place) -> tuple[Effect, ...]:
    """The effects that a mob's or a support card's sentences state."""
    if len(text) > LONGEST_EFFECTS:
        raise place.error(f"effects take up to {LONGEST_EFFECTS} letters, not {len(text):,}")
    plain = unicodedata.normalize("NFKC", text).lower().replace("defense", "defence")
    written = (" ".join(each.split()) for each in BREAK.split(re.sub("[−–]", "-", plain)))
    sentences = list(filter(None, written))
    effects: list[Effect] = []
    for sentence in sentences:
        trigger = effects[-1].trigger if effects else Trigger.PLAYED
        try:
            effects.append(_effect(_tree(sentence).children, trigger, of_mob))
        except ValueError as problem:
            raise place.error(f"in {quoted(sentence)}, {problem}") from None
    if len(effects) > (most := MAX_MOB_SENTENCES if of_mob else MAX_SENTENCES):
        whose = "a mob's" if of_mob else "a card's"
        raise place.error(f"{whose} effects hold up to {most} sentences, not {len(effects)}")
    return tuple(effects)


def _tree(sentence: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(sentence)
    except UnexpectedInput as error:
        allowed = error.interactive_parser.accepts() - FILLERS  # type: ignore[no-untyped-call]
        choices = [word for name, words in WORDS.items() if name in allowed for word in words]
        wanted = [*choices, *(sign for name, sign in SIGNS.items() if name in allowed)]
        wanted += ["';'"] * ("$END" in allowed)
        if getattr(error, "token", None) is not None and error.token.type == "$END":  # type: ignore[attr-defined]
            raise ValueError(f"the end is missing: go on with {joined(wanted, 'or')}") from None
        word = re.split("(?<=.)[ :]", sentence[error.pos_in_stream :])[0]
        nearest = get_close_matches(word, choices)
        hint = f" The nearest words are {', '.join(nearest)}." if nearest else ""
        problem = f"{quoted(word)} cannot stand there.{hint} Write {joined(wanted, 'or')}"
        raise ValueError(problem) from None


def _effect(parts: list[Any], trigger: Trigger, of_mob: bool) -> Effect:
    """A sentence without a trigger has that of the one before."""
    opening, action, size, every, kind, whom, duration = parts
    if opening:
        trigger = next(
            key for key, words in TRIGGERS.items() if words == " ".join(opening.children)
        )
    if of_mob != (trigger != Trigger.PLAYED):
        openings = joined([f"'{words}:'" for words in TRIGGERS.values()], "or")
        raise ValueError(
            f"a mob's effect must begin with {openings}"
            if of_mob
            else f"'{TRIGGERS[trigger]}' is for mobs; a card's effects happen when it is played"
        )
    verb, target = VERB_WORDS[action], TARGET_WORDS.get(whom, Target.NONE)
    _check_target(verb, target, trigger)
    if every and target not in GROUPS:
        raise ValueError(f"'all' cannot stand there, as '{whom}' is only one")
    if kind and target in PLAYERS:
        raise ValueError(f"'{kind}' cannot stand there, as a player has no region")
    region = 1 + Region[kind.upper()] if kind else ANY_REGION
    amount, sides = _amount(verb, str(size))
    return Effect(verb, amount, target, _turns(verb, duration), sides, region, trigger)


def _check_target(verb: Verb, target: Target, trigger: Trigger) -> None:
    allowed = [Target.NONE, *PLAYERS] if verb == Verb.AP else [Target.NONE]
    if verb < Verb.AP:
        allowed = [each for each in Target if Target.NONE < each <= Target.EVERYONE]
        allowed += [Target.ATTACKER] * (trigger in (Trigger.HIT, Trigger.FALLS))
    if target not in allowed:
        words = joined([target_word(each, trigger) for each in allowed if each] or ["nobody"], "or")
        wrong = f"cannot go to '{target_word(target, trigger)}'" if target else "lacks a target"
        advice = f"it goes to {words}" if any(allowed) else "it is for the player, and takes none"
        raise ValueError(f"'{verb.name.lower()}' {wrong}: {advice}")


def _amount(verb: Verb, word: str) -> tuple[int, int]:
    """The amount, and the sides of its dice."""
    count, is_rolled, faces = word.lstrip("+-").partition("d")
    size, sides, usage = int(count or 1), int(faces or 0), VERBS[verb]
    if is_rolled and not (1 <= size <= MOST_DICE and 2 <= sides <= MOST_SIDES):
        raise ValueError(f"{quoted(word)} must be 1 to {MOST_DICE} dice of 2 to {MOST_SIDES} sides")
    is_negative = word.startswith("-")
    if not 1 <= size * max(sides, 1) <= usage.most or (is_negative and not usage.is_signed):
        span = f"{-usage.most} to +{usage.most}, but not 0" if usage.is_signed else ""
        raise ValueError(
            f"{quoted(word)} is out of range: {verb.name.lower()} takes "
            f"{span or f'1 to {usage.most}'}"
        )
    return -size if is_negative else size, sides


def _turns(verb: Verb, duration: Any) -> int:
    if verb not in TIMED:
        if duration:
            lasting = joined([each.name.lower() for each in TIMED])
            reason = "its amount is its turns" if verb == Verb.STUN else f"only {lasting} last"
            raise ValueError(f"'for' cannot follow {verb.name.lower()}, as {reason}")
        return 0
    if not duration or duration.children[0] == "good":
        return FOR_GOOD
    if not 1 <= int(turns := duration.children[0]) <= MAX_TURNS:
        raise ValueError(f"'{turns}' is out of range: an effect lasts 1 to {MAX_TURNS} turns")
    return int(turns)


def target_word(target: Target, trigger: Trigger) -> str:
    return "self" if target == Target.CASTER and trigger else target.name.lower()


def amount_word(effect: Effect) -> str:
    number = f"{effect.amount:+}" if VERBS[effect.verb].is_signed else str(effect.amount)
    return f"{number}d{effect.sides}" if effect.sides else number


def region_word(effect: Effect) -> str:
    return "" if effect.region == ANY_REGION else Region(effect.region - 1).name.lower()


def sentences(effects: Iterable[Effect]) -> str:
    """Undo `parse`."""

    def words(effect: Effect) -> Iterator[str]:
        if effect.trigger:
            yield f"{TRIGGERS[effect.trigger]}:"
        yield from (effect.verb.name.lower(), amount_word(effect))
        if effect.target:
            yield from ("to", region_word(effect), target_word(effect.target, effect.trigger))
        if 0 < effect.turns < FOR_GOOD:
            yield f"for {effect.turns}"

    return "; ".join(" ".join(filter(None, words(effect))) for effect in effects)


@lru_cache(maxsize=4096)
def effects_of(card: MobCard | SupportCard) -> tuple[Effect, ...]:
    """All that a checked card does, in order: its columns, and then its sentences."""
    said = parse(card.effects, isinstance(card, MobCard), Place(card.name))
    if isinstance(card, MobCard):
        return said
    columns = []
    for verb, usage in VERBS.items():
        if amount := usage.column and getattr(card, usage.column):
            target = Target.NONE if verb == Verb.AP else Target[card.target.upper()]
            columns.append(Effect(verb, amount, target, card.turns if verb in TIMED else 0))
    return (*columns, *said)


@lru_cache(maxsize=256)
def verbs_of(cards: CardSet) -> frozenset[Verb]:
    every = (*cards.mobs, *cards.abilities, *cards.items)
    return frozenset(effect.verb for card in every for effect in effects_of(card))
