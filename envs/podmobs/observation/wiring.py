"""Each action is scored from the mobs and the card that it names.

Opponents' cards share their piles, so the same weights fit a table of any size.
"""

import re
from typing import Any

import numpy as np

from ...contract.wiring import BLANK, Positions, Where, Wiring, one_hot, other_fields
from ..actions import NAMES
from ..cards import MAX_ITEMS, MAX_MOBS
from ..state import FIELD, SEATS
from .features import CARD_COLUMNS, MOB_COLUMNS, OFFERED_MOB_COLUMNS, SUPPORT_COLUMNS, MobColumn

PAIR_FIELDS = ("matchup", "damage_dealt", "damage_taken")
SIDE_FIELDS = (
    "active",
    "seat",
    "health",
    "endurance",
    "on_field",
    "best_attack",
    "held",
    "shuffled",
)
VALUED_SIDE_FIELDS = tuple(name for name in SIDE_FIELDS if name != "seat")
#: What an action reads of the side that it is aimed at.
RIVAL_FIELDS = ("endurance", "best_attack")
#: What an action can name, and the columns that each takes.
PARTS = {
    "own": len(MOB_COLUMNS),
    "other": len(MOB_COLUMNS),
    "card": len(SUPPORT_COLUMNS),
    "pair": len(PAIR_FIELDS),
    "side": len(RIVAL_FIELDS),
}


def _named_by(action: str, where: Where) -> dict[str, Any]:
    mobs, numbers = where["mobs"], [int(number) for number in re.findall(r"\d+", action)]
    match action.partition("_")[0], numbers:
        case "draft", [mob]:
            row = _offered(where, MAX_MOBS, len(OFFERED_MOB_COLUMNS))[mob]
            # Its health and mana are also its full health and its pool, which come next.
            return {"own": [*row, row[MobColumn.HEALTH], row[MobColumn.MANA]]}
        case "pick", [item]:
            return {"card": _offered(where, MAX_ITEMS, len(CARD_COLUMNS))[item]}
        case "field" | "summon", [place]:
            return {"own": mobs[0, place]}
        case "attack", [side, place, own] if side < len(mobs):
            pair = [where[name][side - 1, place, own] for name in PAIR_FIELDS]
            return {"own": mobs[0, own], "pair": pair, **_aimed_at(where, side, place)}
        case "swap", [place, reserve]:
            return {"own": mobs[0, reserve], "other": mobs[0, place]}
        case "play", [slot]:
            return {"card": where["support"][0, slot]}
        case "cast", [place]:
            return {"own": mobs[0, place], "card": where["in_play"]}
        case "target", [side, place] if side < len(mobs):
            target = _aimed_at(where, side, place) if side else {"own": mobs[0, place]}
            return {"card": where["in_play"], **target}
        case "roll" | "take", []:
            return {"pair": [where["hit_matchup"], where["hit"]]}
    return {}


def _aimed_at(where: Where, side: int, place: int) -> dict[str, Any]:
    return {
        "other": where["mobs"][side, place],
        "side": [where[name][side] for name in RIVAL_FIELDS],
    }


def _offered(where: Where, cards: int, columns: int) -> Positions:
    return where["offer"][: cards * columns].reshape(cards, columns)


def wiring(where: Where) -> Wiring:
    parts = {part: np.full((len(NAMES), width), BLANK) for part, width in PARTS.items()}
    for action, name in enumerate(NAMES):
        for part, positions in _named_by(name, where).items():
            parts[part][action, : len(positions)] = positions
    zones = (where["mobs"][:, :FIELD], where["mobs"][:, FIELD:], where["support"])
    piles = tuple(
        cards.reshape(1, -1, zone.shape[-1]) for zone in zones for cards in (zone[:1], zone[1:])
    )
    kinds = one_hot([name.partition("_")[0] for name in NAMES])
    sides = [[f"side_{side}" in name for side in range(1, SEATS)] for name in NAMES]
    by_side = np.full((len(SIDE_FIELDS), SEATS), BLANK)
    by_side[:, : len(where["seat"])] = [where[name] for name in SIDE_FIELDS]
    elsewhere = ("mobs", "support", "offer", "struck", "actor", *PAIR_FIELDS, *SIDE_FIELDS)
    context = np.concatenate([other_fields(where, *elsewhere), by_side.ravel()])
    return Wiring(context, piles, np.hstack(list(parts.values())), np.hstack([kinds, sides]))


def value_wiring(where: Where) -> Wiring:
    """Both sides are read by the same layers, and each card knows whether its side is to move."""
    by_side = np.column_stack([where[name] for name in VALUED_SIDE_FIELDS])
    turn = [where[name].item() for name in ("ap", "may_draw_lucky")]
    sides = np.column_stack([by_side, np.tile(turn, (len(by_side), 1))])[:, None]
    mobs = np.delete(where["mobs"], MobColumn.HAS_ATTACKED, axis=2)
    active = np.broadcast_to(where["active"][:, None, None], (len(mobs), FIELD, 1))
    field = np.dstack([mobs[:, :FIELD], active])
    zones = (sides, field, mobs[:, FIELD:, : MobColumn.LUCKY_HEALTH], where["support"])
    context = [where[name].ravel() for name in ("phase", "rounds", "one_attack_per_mob")]
    return Wiring(np.concatenate([*context, where["seat"][:1]]), tuple(map(_two_piles, zones)))


def _two_piles(by_side: Positions) -> Positions:
    """One's own cards, and those of all the opponents."""
    theirs = by_side[1:].reshape(-1, by_side.shape[-1])
    piles = np.stack([np.full_like(theirs, BLANK), theirs])
    piles[0, : by_side.shape[1]] = by_side[0]
    return piles
