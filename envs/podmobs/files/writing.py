"""A card set written out in each format, to be edited."""

import json
from pathlib import Path
from typing import Any

import tomli_w

from ...errors import CardclashError
from ...storage import write_new_files
from ...userfiles.tables import FORMAT, csv_text
from ...validation import validate
from ..cards import MOB_NUMBERS, as_document
from ..options import PodmobsOptions
from .reading import COLUMNS, PLURALS


def _stated(kind: str, card: dict[str, Any]) -> dict[str, Any]:
    """A card's fields without those that may be left out."""
    needed = {"mob": MOB_NUMBERS, "ability": ("cost",), "item": ()}[kind]
    is_aimless = card.get("target") == "none" and "effects" in card
    return {
        key: value
        for key, value in card.items()
        if key in needed or (value and not (key == "target" and is_aimless))
    }


def write_cards(model: type[PodmobsOptions], folder: Path, /, **given: Any) -> list[Path]:
    """The set that these options play with. If a file there differs, nothing is written."""
    if others := given.keys() - {"cards", "card_seeds", "card_effects"}:
        raise CardclashError(f"the option {min(others)} does not change which cards are written")
    options = validate(model, given, "podmobs option")
    if options.card_seeds:
        if not options.card_seeds.isdecimal():
            raise CardclashError("one set is written, so card_seeds must be one seed")
        options = options.with_generated(int(options.card_seeds))
    whole = as_document(options.written_cards)
    cards = {kind: [_stated(kind, card) for card in whole[key]] for kind, key in PLURALS.items()}
    rows = [list(COLUMNS)] + [
        [{"kind": kind, **card}.get(column, "") for column in COLUMNS]
        for kind, listed in cards.items()
        for card in listed
    ]
    document = {"format": FORMAT} | {PLURALS[kind]: listed for kind, listed in cards.items()}
    files = {
        "podmobs.toml": tomli_w.dumps(document).encode(),
        "podmobs.json": f"{json.dumps(document, indent=2)}\n".encode(),
        "podmobs.csv": csv_text(rows).encode("utf-8-sig"),
    }
    return write_new_files(folder, files)
