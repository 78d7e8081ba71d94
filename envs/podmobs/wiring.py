"""Each action is scored from the mobs and the card that it names."""

import re
from typing import Any

import numpy as np

from ..contract.wiring import BLANK, Positions, Where, Wiring, one_hot, other_fields
from .actions import NAMES
from .cards import MAX_ITEMS, MAX_MOBS
from .features import CARD_COLUMNS, MOB_COLUMNS, OFFERED_MOB_COLUMNS, SUPPORT_COLUMNS
from .state import FIELD

PAIR_FIELDS = ("matchup", "damage_dealt", "damage_taken")
#: What an action can name, and the columns that each takes.
PARTS = {
    "own": len(MOB_COLUMNS),
    "other": len(MOB_COLUMNS),
    "card": len(SUPPORT_COLUMNS),
    "pair": len(PAIR_FIELDS),
}


def _named_by(action: str, where: Where) -> dict[str, Any]:
    mobs, numbers = where["mobs"], [int(number) for number in re.findall(r"\d+", action)]
    match action.partition("_")[0], numbers:
        case "draft", [mob]:
            return {"own": _offered(where, MAX_MOBS, len(OFFERED_MOB_COLUMNS))[mob]}
        case "pick", [item]:
            return {"card": _offered(where, MAX_ITEMS, len(CARD_COLUMNS))[item]}
        case "field" | "summon", [place]:
            return {"own": mobs[0, place]}
        case "attack", [side, place, own] if side < len(mobs):
            pair = [where[name][side - 1, place, own] for name in PAIR_FIELDS]
            return {"own": mobs[0, own], "other": mobs[side, place], "pair": pair}
        case "swap", [place, reserve]:
            return {"own": mobs[0, reserve], "other": mobs[0, place]}
        case "play", [slot]:
            return {"card": where["support"][0, slot]}
        case "cast", [place]:
            return {"own": mobs[0, place], "card": where["in_play"]}
        case "target", [side, place] if side < len(mobs):
            return {"other" if side else "own": mobs[side, place], "card": where["in_play"]}
        case "roll" | "take", []:
            return {"pair": [where["hit_matchup"], where["hit"]]}
    return {}


def _offered(where: Where, cards: int, columns: int) -> Positions:
    return where["offer"][: cards * columns].reshape(cards, columns)


def wiring(where: Where) -> Wiring:
    parts = {part: np.full((len(NAMES), width), BLANK) for part, width in PARTS.items()}
    for action, name in enumerate(NAMES):
        for part, positions in _named_by(name, where).items():
            parts[part][action, : len(positions)] = positions
    mobs = where["mobs"]
    reserve = np.full_like(mobs[:, :FIELD], BLANK)
    reserve[:, : mobs.shape[1] - FIELD] = mobs[:, FIELD:]
    piles = (np.concatenate([mobs[:, :FIELD], reserve]), where["support"])
    kinds = one_hot([name.partition("_")[0] for name in NAMES])
    sides = [[f"side_{side}" in name for side in range(1, len(mobs))] for name in NAMES]
    context = other_fields(where, "mobs", "support", "offer", "struck", "actor", *PAIR_FIELDS)
    return Wiring(context, piles, np.hstack(list(parts.values())), np.hstack([kinds, sides]))
