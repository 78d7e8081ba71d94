"""The action ids. Each constant is the first id of its family.

A side counts seats in turn order from the mover, whose own side is 0.
"""

from ..contract import rule
from .cards import MAX_ITEMS, MAX_MOBS
from .state import FIELD, SEATS, SUPPORT, TEAM

_FIELD, _RESERVE = range(FIELD), range(FIELD, TEAM)
NAMES = (
    *(f"draft_{mob}" for mob in range(MAX_MOBS)),
    *(f"pick_item_{item}" for item in range(MAX_ITEMS)),
    *(f"field_{place}" for place in range(TEAM)),
    "lucky_draw",
    *(
        f"attack_side_{side}_mob_{place}_with_{own}"
        for side in range(1, SEATS)
        for place in _FIELD
        for own in _FIELD
    ),
    *(f"summon_{reserve}" for reserve in _RESERVE),
    *(f"swap_{place}_for_{reserve}" for reserve in _RESERVE for place in _FIELD),
    *(f"play_{slot}" for slot in range(SUPPORT)),
    "end_turn",
    *(f"cast_with_{place}" for place in _FIELD),
    *(f"target_side_{side}_mob_{place}" for side in range(SEATS) for place in _FIELD),
    "roll_defence",
    "take_hit",
)

DRAFT = NAMES.index("draft_0")
PICK_ITEM = NAMES.index("pick_item_0")
FIELD_MOB = NAMES.index("field_0")
LUCKY_DRAW = NAMES.index("lucky_draw")
ATTACK = NAMES.index("attack_side_1_mob_0_with_0")
SUMMON = NAMES.index("summon_3")
SWAP = NAMES.index("swap_0_for_3")
PLAY = NAMES.index("play_0")
END_TURN = NAMES.index("end_turn")
CAST_WITH = NAMES.index("cast_with_0")
TARGET = NAMES.index("target_side_0_mob_0")
ROLL_DEFENCE = NAMES.index("roll_defence")
TAKE_HIT = NAMES.index("take_hit")


@rule
def attack_action(side: int, place: int, own: int) -> int:
    return ATTACK + ((side - 1) * FIELD + place) * FIELD + own


@rule
def swap_action(place: int, reserve: int) -> int:
    return SWAP + (reserve - FIELD) * FIELD + place


@rule
def target_action(side: int, place: int) -> int:
    return TARGET + side * FIELD + place
