"""Each action is scored from the mobs and the card that it names.

Opponents' cards share their piles, so the same weights fit a table of any size. What only
`podmobs_open` sees comes after the other columns, so that they also fit both ids.
"""

import re
from typing import Any

import numpy as np

from ...contract.wiring import BLANK, Positions, Where, Wiring, one_hot, other_fields
from ..actions import NAMES
from ..cards import MAX_ITEMS, MAX_MOBS
from ..state import FIELD, SEATS
from .extended import CARD_GIST_WIDTH, CARD_WIDTH, MOB_GIST_WIDTH, MOB_WIDTH
from .features import (
    CARD_COLUMNS,
    LASTING_COLUMNS,
    MOB_COLUMNS,
    OFFERED_MOB_COLUMNS,
    SUPPORT_COLUMNS,
    MobColumn,
)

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
#: The columns that `podmobs_open` adds to those.
OPEN_PARTS = {
    "own": MOB_GIST_WIDTH + len(LASTING_COLUMNS),
    "other": MOB_GIST_WIDTH + len(LASTING_COLUMNS),
    "card": CARD_GIST_WIDTH,
}


def _plain_fields(where: Where) -> Where:
    names = list(where)
    return {name: where[name] for name in names[: names.index("offer") + 1]}


def _plain_cards(where: Where) -> Where:
    """By the place of a card, its columns."""
    offered = _rows(where["offer"], MAX_MOBS, len(OFFERED_MOB_COLUMNS))
    return {
        **where,
        # Its health and mana are also its full health and its pool, which come next.
        "draft": np.hstack([offered, offered[:, [MobColumn.HEALTH, MobColumn.MANA]]]),
        "pick": _rows(where["offer"], MAX_ITEMS, len(CARD_COLUMNS)),
    }


def _open_cards(where: Where) -> Where:
    """The same for the columns that `podmobs_open` adds, but for the digits."""
    offered = where["offered_effects"]
    return {
        **where,
        "mobs": np.dstack([where["mob_effects"][..., :MOB_GIST_WIDTH], where["lasting"]]),
        "support": where["support_effects"][..., :CARD_GIST_WIDTH],
        "in_play": where["in_play_effects"][:CARD_GIST_WIDTH],
        "draft": _rows(offered, MAX_MOBS, MOB_WIDTH)[:, :MOB_GIST_WIDTH],
        "pick": _rows(offered, MAX_ITEMS, CARD_WIDTH)[:, :CARD_GIST_WIDTH],
    }


def _rows(field: Positions, cards: int, columns: int) -> Positions:
    return field.ravel()[: cards * columns].reshape(cards, columns)


def _named_by(action: str, where: Where) -> dict[str, Any]:
    mobs, numbers = where["mobs"], [int(number) for number in re.findall(r"\d+", action)]
    match action.partition("_")[0], numbers:
        case "draft", [mob]:
            return {"own": where["draft"][mob]}
        case "pick", [item]:
            return {"card": where["pick"][item]}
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


def _named(cards: Where, widths: dict[str, int]) -> Positions:
    parts = {part: np.full((len(NAMES), width), BLANK) for part, width in widths.items()}
    for action, name in enumerate(NAMES):
        for part, positions in _named_by(name, cards).items():
            if part in parts:
                parts[part][action, : len(positions)] = positions
    return np.hstack(list(parts.values()))


def _by_side(where: Where, *names: str) -> Positions:
    """With room for the largest table."""
    columns = np.column_stack([where[name] for name in names]).T
    return np.pad(columns, ((0, 0), (0, SEATS - columns.shape[1])), constant_values=BLANK).ravel()


def wiring(where: Where) -> Wiring:
    mobs, support, named = where["mobs"], where["support"], _named(_plain_cards(where), PARTS)
    elsewhere = ("mobs", "support", "offer", "struck", "actor", *PAIR_FIELDS, *SIDE_FIELDS)
    context = [other_fields(_plain_fields(where), *elsewhere), _by_side(where, *SIDE_FIELDS)]
    if "house_rules" in where:
        more = _open_cards(where)
        mobs, support = np.dstack([mobs, more["mobs"]]), np.dstack([support, more["support"]])
        named = np.hstack([named, _named(more, OPEN_PARTS)])
        context += [where["house_rules"], where["ap_gained"].ravel(), more["in_play"]]
        context.append(_by_side(where, "next_ap", "next_revived"))
    piles = tuple(
        cards.reshape(1, -1, zone.shape[-1])
        for zone in (mobs[:, :FIELD], mobs[:, FIELD:], support)
        for cards in (zone[:1], zone[1:])
    )
    kinds = one_hot([name.partition("_")[0] for name in NAMES])
    sides = [[f"side_{side}" in name for side in range(1, SEATS)] for name in NAMES]
    traits = np.hstack([kinds, sides])
    return Wiring(np.concatenate(context), piles, named, traits, extensible=True)


def value_wiring(where: Where) -> Wiring:
    """Both sides are read by the same layers, and each card knows whether its side is to move."""
    by_side = np.column_stack([where[name] for name in VALUED_SIDE_FIELDS])
    turn = [where[name].item() for name in ("ap", "may_draw_lucky")]
    sides = np.column_stack([by_side, np.tile(turn, (len(by_side), 1))])[:, None]
    mobs = np.delete(where["mobs"], MobColumn.HAS_ATTACKED, axis=2)
    active = np.broadcast_to(where["active"][:, None, None], (len(mobs), FIELD, 1))
    field = np.dstack([mobs[:, :FIELD], active])
    zones = [sides, field, mobs[:, FIELD:, : MobColumn.LUCKY_HEALTH], where["support"]]
    context = [where[name].ravel() for name in ("phase", "rounds", "one_attack_per_mob")]
    context.append(where["seat"][:1])
    if "house_rules" in where:
        more = _open_cards(where)
        of_sides = np.column_stack([where["next_ap"], where["next_revived"]])[:, None]
        added = (of_sides, more["mobs"][:, :FIELD], more["mobs"][:, FIELD:], more["support"])
        zones = [np.dstack(pair) for pair in zip(zones, added, strict=True)]
        context.append(where["house_rules"])
    return Wiring(np.concatenate(context), tuple(map(_two_piles, zones)), extensible=True)


def _two_piles(by_side: Positions) -> Positions:
    """One's own cards, and those of all the opponents."""
    theirs = by_side[1:].reshape(-1, by_side.shape[-1])
    piles = np.stack([np.full_like(theirs, BLANK), theirs])
    piles[0, : by_side.shape[1]] = by_side[0]
    return piles
