"""Card sets from TOML, JSON, CSV, a workbook or Python."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import IntEnum
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from ...errors import CardclashError, unknown
from ...storage import check_format
from ...userfiles.formats import Document, read_parts
from ...userfiles.names import NameIndex, fold
from ...userfiles.place import FilePath, Place, parse_whole, quoted
from ...userfiles.tables import FORMAT, Sheet
from ..cards import (
    MAX_ABILITIES,
    MAX_ITEMS,
    MAX_MOBS,
    MOB_EFFECTS,
    MOB_NUMBERS,
    SUPPORT_NUMBERS,
    TIMED_EFFECTS,
    CardSet,
    MobCard,
    SupportCard,
    copy_name,
)
from ..effects import Region, Target, Trigger, Verb
from ..language import OPENING, TRIGGERS, effects_of, parse, sentences

LONGEST_NAME, LONGEST_TEXT = 60, 500
PLURALS = {"mob": "mobs", "ability": "abilities", "item": "items"}
LIMITS = {"mob": MAX_MOBS, "ability": MAX_ABILITIES, "item": MAX_ITEMS}
COLUMNS = {
    "kind": ("type", "card type"),
    "name": ("card", "card name"),
    "region": (),
    "health": ("hp",),
    "attack": ("atk",),
    "defence": ("defense", "def"),
    "mana": (),
    "target": (),
    "cost": ("mana cost",),
    "roll": (),
    "damage": (),
    "heal": (),
    "shield": ("temporary health",),
    "turns": ("duration",),
    "stun": (),
    "ap": ("extra ap",),
    "text": ("flavour", "flavor", "description"),
    "copies": ("count", "quantity", "qty"),
    # Last, so that a `;` that a table of that separator leaves unquoted runs off the row.
    "effects": (),
}
#: The files of the shipped sets, by name.
SHIPPED = {"classic": "cards.csv", "carnival": "carnival.csv"}
FIELDS = NameIndex("field", ((alias, name) for name in COLUMNS for alias in (name, *COLUMNS[name])))
KINDS = NameIndex("kind", ((name, kind) for kind in PLURALS for name in (kind, PLURALS[kind])))
NAME_KEY = re.compile(r"""\bname["']?\s*[:=]\s*("(?:[^"\\\n]|\\.)*"|'[^'\n]*')""", re.IGNORECASE)

#: A card's kind, where it stands, and its fields.
CardEntry = tuple[str, Place, Mapping[str, Any]]


@cache
def shipped_cards(name: str = "classic") -> CardSet:
    """Get one of the card sets that come with Podmobs.

    Args:
        name: `"classic"` is played unless the option `cards` names another. `"carnival"` has every
            kind of effect, for `podmobs_open`.

    Returns:
        The set. It is frozen, so `dataclasses.replace` makes an edited copy.

    Example:
        >>> from dataclasses import replace
        >>> from cardclash.envs.podmobs import shipped_cards
        >>> smaller = replace(shipped_cards(), mobs=shipped_cards().mobs[:10])
        >>> len(smaller.mobs)
        10
    """
    if name not in SHIPPED:
        raise unknown("card set", name, SHIPPED)
    path = Path(__file__).parent.with_name(SHIPPED[name])
    rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    return _build(_table_entries(Sheet(path, enumerate(rows, 1))))


def read_cards(source: Any) -> CardSet:
    """Read a Podmobs card set and check every card, as the option `cards` does.

    Args:
        source: The path of a CSV, `.xlsx`, TOML or JSON file; a mapping with the lists `mobs`,
            `abilities` and `items`, as a TOML or JSON file holds it; a `CardSet`; or the name of a
            shipped set.

    Returns:
        The checked set. Whether it has enough cards is checked when a game is made, since that
        depends on the number of players.

    Raises:
        CardclashError: A card is wrong. The message names its place and the cause.

    Example:
        >>> from cardclash.envs.podmobs import read_cards
        >>> cards = read_cards({"items": [{"name": "Dart", "target": "enemy", "damage": 3}]})
        >>> cards.items[0].damage
        3
    """
    if isinstance(source, str) and source.strip().lower() in SHIPPED:
        return shipped_cards(source.strip().lower())
    if isinstance(source, str | PathLike):
        return _build(_file_entries(source))
    if isinstance(source, CardSet):
        source = vars(source)
    if not isinstance(source, Mapping):
        raise CardclashError(f"option cards takes one file or a card set, not {quoted(source)}")
    return _build(_document_entries(source, "cards", ""))


def _file_entries(path: FilePath) -> Iterator[CardEntry]:
    for part in read_parts(path, COLUMNS, titles=KINDS):
        if isinstance(part, Document):
            yield from _document_entries(part.value, path, part.text)
        else:
            yield from _table_entries(part)


def _table_entries(sheet: Sheet) -> Iterator[CardEntry]:
    """A sheet that is named for a kind of card needs no column for it."""
    named_kind = sheet.name if sheet.name in KINDS else ""
    required = ("name",) if named_kind else ("kind", "name")
    for row in sheet.table(COLUMNS, required):
        yield _kind(row["kind"] or named_kind, row.place), row.place, row.cells


def _kind(name: object, place: Place) -> str:
    if found := KINDS.matches(str(name)):
        return found[0]
    raise place.error(f"a card's kind is mob, ability or item, not {quoted(name)}")


def _document_entries(document: Any, file: FilePath, text: str) -> Iterator[CardEntry]:
    if not isinstance(document, Mapping):
        raise Place(file).error("a card set is an object with the lists mobs, abilities and items")
    lines = _name_lines(text)
    versions = [key for key in document if fold(str(key)) in ("format", "formatversion")]
    for key in versions:
        version = parse_whole(document[key], key, Place(file), 1, 10**9)
        check_format(f"{file}: the file", version, FORMAT)
    for key, cards in document.items():
        if key in versions:
            continue
        if str(key) not in KINDS:
            if _holds_cards(cards):
                raise Place(file).error(
                    f"{quoted(key)} holds cards, but the lists are mobs, abilities and items"
                )
            Place(file).note(f"ignored {quoted(key)}; the lists are mobs, abilities and items")
            continue
        kind = _kind(key, Place(file))
        if not isinstance(cards, list | tuple):
            raise Place(file).error(f"{key} must be a list of cards, not {quoted(cards)}")
        for number, given in enumerate(cards, 1):
            card = vars(given) if is_dataclass(given) else given
            place = Place(f"{file}, {kind} {number}")
            if not isinstance(card, Mapping):
                raise place.error(f"a card is a table of fields, not {quoted(card)}")
            name = next((str(card[key]) for key in card if fold(str(key)) == "name"), "")
            if lines.get(name):
                place = Place(file, lines[name].pop(0))
            yield kind, place, _known_fields(card, place)


def _holds_cards(value: Any) -> bool:
    """A name and a description may be the set's own, but any other field is a card's."""
    tables = value if isinstance(value, list | tuple) else [value]
    keys = (key for table in tables if isinstance(table, Mapping) for key in table)
    named = {field for key in keys for field in FIELDS.matches(str(key))}
    return bool(named - {"name", "text", "kind"})


def _name_lines(text: str) -> dict[str, list[int]]:
    """The parsers keep no positions, so a card is placed by the line that names it."""
    lines: dict[str, list[int]] = {}
    for found in islice(NAME_KEY.finditer(text), 2 * sum(LIMITS.values())):
        line_start = text.rfind("\n", 0, found.start()) + 1
        if text[line_start : found.start()].lstrip().startswith("#"):
            continue
        try:
            name = json.loads(found[1])
        except ValueError:
            name = found[1][1:-1]
        lines.setdefault(name, []).append(text.count("\n", 0, line_start) + 1)
    return lines


def _known_fields(card: Mapping[Any, Any], place: Place) -> dict[str, Any]:
    names = [FIELDS.find(str(key), place) for key in card]
    for name, count in Counter(names).items():
        if count > 1:
            raise place.error(f"this card gives {name} more than once")
    return dict(zip(names, card.values(), strict=True))


def _build(entries: Iterable[CardEntry]) -> CardSet:
    cards: dict[str, list[Any]] = {kind: [] for kind in PLURALS}
    seen: dict[str, Place] = {}
    for kind, place, cells in entries:
        given = {key: value for key, value in cells.items() if value not in (None, "", "-", "–")}
        if _kind(given.pop("kind", kind), place) != kind:
            raise place.error(f"this card is listed under {PLURALS[kind]} but is of another kind")
        card = _mob(given, place) if kind == "mob" else _support(kind, given, place)
        if sum(each.copies for each in cards[kind]) + card.copies > LIMITS[kind]:
            raise place.error(
                f"a set holds at most {LIMITS[kind]} {PLURALS[kind]}, with all copies"
            )
        for name in (copy_name(card.name, copy) for copy in range(1, card.copies + 1)):
            if (key := fold(name) or name) in seen:
                raise place.error(f"{quoted(name)} is already the name of a card ({seen[key]})")
            seen[key] = place
        for doubt in dict.fromkeys(_doubts(card)):
            place.note(f"{quoted(card.name)} {doubt}")
        cards[kind].append(card)
    return CardSet(*map(tuple, cards.values()))


def _mob(given: Mapping[str, Any], place: Place) -> MobCard:
    _check_fields("mob", MobCard, given, place, ("name", "region", *MOB_NUMBERS))
    region = _choice("region", Region, given["region"], place)
    return MobCard(
        region=region, **_common("mob", given, place), **_numbers(MOB_NUMBERS, given, place)
    )


def _support(kind: str, given: Mapping[str, Any], place: Place) -> SupportCard:
    required = ("name", "cost") if kind == "ability" else ("name",)
    _check_fields(kind, SupportCard, given, place, required)
    target = _choice("target", list(Target)[: Target.ATTACKER], given.get("target", "none"), place)
    numbers = _numbers(SUPPORT_NUMBERS, given, place)
    card = SupportCard(target=target, **_common(kind, given, place), **numbers)
    affects_mobs = any(numbers[effect] for effect in MOB_EFFECTS)
    timed = any(numbers[effect] for effect in TIMED_EFFECTS)
    problems = {
        f"has no effect; give it one of {', '.join(MOB_EFFECTS)}, ap or effects": not (
            affects_mobs or card.ap or card.effects
        ),
        "needs a target for its effects": affects_mobs and target == "none",
        "has a target or turns, which are only for its columns; say them in its sentences": (
            card.effects and not affects_mobs and (target != "none" or card.turns)
        ),
        "has a target but no column that affects a mob": not affects_mobs and target != "none",
        "needs turns, to say how long its shield, attack or defence lasts": timed
        and not card.turns,
        "has turns but no shield, attack or defence; stun takes its own number of turns": card.turns
        and not timed,
        "is an item, which has no cost": kind == "item" and card.cost,
        "is an item, which has no caster; target an ally": kind == "item" and target == "caster",
    }
    for problem, found in problems.items():
        if found:
            raise place.error(f"{quoted(card.name)} {problem}")
    return card


def _doubts(card: MobCard | SupportCard) -> Iterator[str]:
    """What a card may say, but its author can hardly mean."""
    own, effects = (Target.CASTER, Target.ALLY, Target.ALLIES), effects_of(card)
    for each in effects:
        is_guard = each.verb in (Verb.SHIELD, Verb.DEFENCE) and each.amount > 0
        in_own_turn = each.trigger in (Trigger.PLAYED, Trigger.SUMMONED, Trigger.EACH_TURN)
        in_targets_turn = each.target == Target.ATTACKER or (in_own_turn and each.target in own)
        if each.turns == 1 and in_targets_turn and (is_guard or each.verb == Verb.POISON):
            when = "it acts in" if each.trigger else "it is played in"
            yield f"ends with the turn {when}; give it 2 turns"
        if (each.trigger, each.target) == (Trigger.FALLS, Target.CASTER):
            yield "has left the field when it falls, so an effect on itself does nothing"
    # Such as the second half of a cell that an unquoted separator has cut in two.
    if OPENING.match(card.text):
        trigger = TRIGGERS.get(effects[-1].trigger) if effects else None
        told = f"{trigger}: {card.text}" if trigger and ":" not in card.text else card.text
        with suppress(CardclashError):
            if not set(parse(told, isinstance(card, MobCard), Place(card.name))) <= set(effects):
                yield f"has the text {quoted(card.text)}, which is only flavour; put it in effects"


def _check_fields(
    kind: str, model: Any, given: Mapping[str, Any], place: Place, required: Iterable[str]
) -> None:
    if missing := [name for name in required if name not in given]:
        raise place.error(f"this {kind} needs {', '.join(missing)}")
    allowed = [field.name for field in fields(model)]
    for name, value in given.items():
        if name not in allowed and not _is_padding(value):
            raise place.error(f"{PLURALS[kind]} have no {name}, only {', '.join(allowed)}")


def _choice(what: str, choices: Iterable[IntEnum], value: object, place: Place) -> str:
    names = [choice.name.lower() for choice in choices]
    if (name := fold(str(value))) not in names:
        raise place.error(f"{what} must be one of {', '.join(names)}, not {quoted(value)}")
    return name


def _common(kind: str, given: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """The fields that cards of every kind have. Sentences are kept in one spelling."""
    text = given.get("effects", "")
    if isinstance(text, list | tuple) and all(isinstance(each, str) for each in text):
        text = "; ".join(text)
    if _is_padding(text):
        text = ""
    if not isinstance(text, str):
        raise place.error(f"effects must be sentences, not {quoted(text)}")
    copies = parse_whole(given.get("copies", 1), "copies", place, 1, LIMITS[kind])
    effects = sentences(parse(text, kind == "mob", place))
    return _words(given, place) | {"effects": effects, "copies": copies}


def _is_padding(value: object) -> bool:
    """Spreadsheets are often padded with zeros where a column does not apply."""
    return re.fullmatch(r"0([.,]0+)?", str(value)) is not None


def _words(given: Mapping[str, Any], place: Place) -> dict[str, Any]:
    words = {}
    for key, longest in (("name", LONGEST_NAME), ("text", LONGEST_TEXT)):
        value = given.get(key, "")
        words[key] = " ".join(str(value).split())
        if not isinstance(value, str) or len(words[key]) > longest:
            raise place.error(f"{key} must be text of up to {longest} letters, not {quoted(value)}")
        if re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", words[key]):
            raise place.error(f"{key} {quoted(value)} has a character that cannot be shown")
    if not words["name"]:
        raise place.error("this card needs a name")
    return words


def _numbers(
    limits: Mapping[str, tuple[int, int]], given: Mapping[str, Any], place: Place
) -> dict[str, Any]:
    return {key: parse_whole(given.get(key, 0), key, place, *limits[key]) for key in limits}
