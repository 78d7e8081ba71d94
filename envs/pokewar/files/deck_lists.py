"""From a deck list's entries to a deck of known cards."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...errors import CardclashError
from ...userfiles.formats import parse_text, read_one_part
from ...userfiles.names import NameIndex, fold
from ...userfiles.place import Place, parse_whole, quoted
from ...userfiles.pokemon_names import TITLE_WORD
from ...userfiles.text import is_file
from ...validation import validate
from ..cards import MAX_DECK, Deck
from .catalog import CARD_ID, Catalog, Print, theme_decks
from .deck_entries import COLUMNS, DeckEntry, given_entries, part_entries, without_remark
from .sets import set_ids, split_printing

BARE_NUMBER_LAST = re.compile(r"(?P<card>.+?)[\s(-]+(?P<number>\d+)\)?")


def _refuse_a_bare_number(entry: DeckEntry, catalog: Catalog) -> None:
    bare = BARE_NUMBER_LAST.fullmatch(entry.card) if entry.copies is None else None
    if bare and entry.card not in catalog.names and bare["card"] in catalog.names:
        card, number = bare.groups()
        raise entry.place.error(
            f"{number} may be a count or a card number; "
            f"write '{number} {card}' or '1 {card} {number}'"
        )


def _is_title(entry: DeckEntry, catalog: Catalog, heads_counted_list: bool) -> bool:
    """Among lines that are bare names, only its words can show that one is a title."""
    if not entry.may_be_title or CARD_ID.fullmatch(entry.card.casefold()):
        return False
    _, printing = split_printing(entry.card.casefold())
    if TITLE_WORD.search(entry.card):
        return not catalog.may_be_a_pokemon(entry.card)
    has_printing = printing and set_ids(printing.set_name) and 0 < len(printing.number) <= 3
    return heads_counted_list and not has_printing and not catalog.may_be_a_pokemon(entry.card)


def _find(entry: DeckEntry, catalog: Catalog, may_be_unknown: bool) -> tuple[DeckEntry, Print]:
    """The entry without any remark, and its card. A Trainer or an Energy needs no set's file."""
    _refuse_a_bare_number(entry, catalog)
    if entry.copies is not None and not entry.is_under("pokemon"):
        may_be_unknown |= catalog.is_a_later_trainer(f"{entry.name} {entry.card}")
    may_be_unknown |= bool(entry.name) and catalog.is_trainer_or_energy(entry.name)
    try:
        found = catalog.find(entry.card, entry.place, may_be_unknown)
    except CardclashError:
        # Only now, as a name or a set may hold the same marks as a remark.
        if (bare := without_remark(entry)) is None:
            raise
        return _find(bare._replace(line=""), catalog, may_be_unknown=False)
    return entry, found if found.id else Print("", entry.name or entry.card)


def _collect(
    entries: list[DeckEntry], name: str, whole: Place, catalog: Catalog, by_id: bool = False
) -> Deck:
    counts: Counter[str] = Counter()
    skipped, with_pokemon = [], set()
    has_counts = any(entry.copies is not None for entry in entries)
    for entry in entries:
        is_title = _is_title(entry, catalog, has_counts and not counts)
        # A Pokémon under such a heading shows that it was only a summary line.
        is_other = entry.is_under("other") and entry.heading not in with_pokemon
        is_other = is_other and not catalog.may_be_a_pokemon(entry.name or entry.card)
        stored = catalog.prints.get(entry.card) if by_id else None
        entry, found = (entry, stored) if stored else _find(entry, catalog, is_other or is_title)
        count = 1 if entry.copies is None else entry.copies
        copies = parse_whole(count, "the count", entry.place, 0, MAX_DECK)
        if found.card:
            counts[found.card.id] += copies
            with_pokemon.add(entry.heading)
        elif is_title and not found.id:
            entry.place.note(f"{quoted(entry.card)} is no card, and was taken for a title")
        else:
            skipped.append(f"{copies} {found.name}")
    if skipped:
        whole.note(f"skipped Trainers and Energy, which PokéWar does not use: {', '.join(skipped)}")
    if not 1 <= counts.total() <= MAX_DECK:
        raise whole.error(f"a deck holds 1 to {MAX_DECK} Pokémon, not {counts.total()}")
    cards = [catalog.prints[card_id].card for card_id in +counts]
    names = {fold(card.name) for card in cards if card}
    for card in filter(None, cards):
        if not card.is_basic and fold(card.evolves_from) not in names:
            whole.note(f"{card.name} can never fight, as the deck has no {card.evolves_from}")
    # Sorted, so that the order of the lines makes no other game.
    return Deck(name=name, counts=tuple(sorted((+counts).items())))


def read_deck(source: Any, label: str, catalog: Catalog) -> Deck:
    """`source` is a theme deck's name, a file, a list's text, its lines, or a stored deck."""
    if isinstance(source, Mapping) and "counts" in source:
        source = validate(Deck, source, label)
    if isinstance(source, Deck):
        entries = [DeckEntry(Place(label), card, count) for card, count in source.counts]
        return _collect(entries, source.name, Place(label), catalog, by_id=True)
    if isinstance(source, str) and "\n" in source:
        entries = part_entries(parse_text(source, label, COLUMNS), label)
        return _collect(entries, label, Place(label), catalog)
    if not isinstance(source, str | os.PathLike):
        return _collect(list(given_entries(source, label)), label, Place(label), catalog)
    themes = NameIndex("theme deck", ((deck.name, deck) for deck in theme_decks()))
    if isinstance(source, str) and not is_file(source):
        if source in themes or fold(source) in ("starter", "starterset"):
            return read_deck((themes.matches(source) or theme_decks())[0], label, catalog)
        if not re.search(r"[./\\]", source):
            raise Place(label).error(
                f"{quoted(source)} is neither a file nor a theme deck; those are: "
                + ", ".join(deck.name for deck in theme_decks())
            )
    entries = part_entries(read_one_part(source, COLUMNS, catalog.names, "deck"), str(source))
    return _collect(entries, Path(source).stem, Place(source), catalog)
