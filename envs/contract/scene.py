"""A position as things on a table. The browser and the `rgb_array` picture both draw from this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .events import Event

SEAT_NAMES = ("Blue", "Red", "Green", "Gold", "Violet", "Teal", "Pink", "Grey")
EVENTS_IN_SIGHT = 128
#: A roll is taken off the table after this many further events.
DICE_LINGER = 12


@dataclass(frozen=True)
class Meter:
    """A bar on a card, or a row of counters beside a player."""

    label: str
    value: int
    full: int


@dataclass(frozen=True)
class Face:
    """A card, or with `count` a pile. Without a title it lies face down."""

    #: What a `Move` calls it.
    id: str = ""
    title: str = ""
    subtitle: str = ""
    #: A CSS colour in hex, dark enough for white text.
    colour: str = "#56607a"
    #: One of `drawing.art.EMBLEMS`, or `creature(name)`.
    art: str = ""
    corner: str = ""
    stats: Mapping[str, int] = field(default_factory=dict)
    meters: Sequence[Meter] = ()
    lines: Sequence[str] = ()
    #: What holds for it just now, such as a stun.
    tags: Sequence[str] = ()
    count: int | None = None
    dim: bool = False
    lit: bool = False
    #: What a player may look up, such as the cards of a pile: lines under headings.
    details: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: In a few words, why the mover cannot play it just now.
    why_not: str = ""

    def at(self, value: int, meter: int = 0) -> "Face":
        """With another value on one of its meters."""
        meters = list(self.meters)
        meters[meter] = replace(meters[meter], value=max(value, 0))
        return replace(self, meters=meters)

    def tagged(self, tag: str, **changes: Any) -> "Face":
        return replace(self, tags=list(dict.fromkeys([*self.tags, tag])), **changes)


@dataclass(frozen=True)
class Zone:
    label: str
    cards: Sequence[Face]
    small: bool = False
    #: Empty places are drawn up to this many.
    places: int = 0
    #: A line under the cards, such as how a score adds up.
    note: str = ""
    won: bool = False


@dataclass(frozen=True)
class Side:
    name: str
    meters: Sequence[Meter]
    zones: Sequence[Zone]
    #: Whether the player has been put out. The engine sets it.
    out: bool = False

    def without(self, zone: str, title: str) -> "Side":
        """With one card fewer in a zone: that of this title, or else the last."""

        def fewer(cards: Sequence[Face]) -> list[Face]:
            place = next((n for n, face in enumerate(cards) if face.title == title), len(cards) - 1)
            return [face for n, face in enumerate(cards) if n != place]

        zones = [replace(z, cards=fewer(z.cards)) if z.label == zone else z for z in self.zones]
        return replace(self, zones=zones)


@dataclass(frozen=True)
class Die:
    label: str
    #: The pips, or for a coin `heads` or `tails`.
    shows: int | str
    #: Whether it is being rolled just now.
    rolling: bool = False


@dataclass(frozen=True)
class Move:
    action: int
    label: str
    #: The cards to click, in order. Without any the move is a button.
    clicks: Sequence[str] = ()
    #: A word or two to show on the last of those, where a click could mean several things.
    verb: str = ""
    #: What to weigh before that last click, such as the match-up, in a few words.
    note: str = ""


@dataclass(frozen=True)
class Scene:
    title: str
    #: What the seat that is to move has to decide.
    prompt: str
    #: By seat.
    sides: Sequence[Side]
    centre: Sequence[Zone] = ()
    dice: Sequence[Die] = ()
    moves: Sequence[Move] = ()
    #: For a game that has no scene of its own: its text rendering.
    text: str = ""
    #: Those that belong to no player.
    meters: Sequence[Meter] = ()

    def faces(self) -> list[Face]:
        zones = [*(zone for side in self.sides for zone in side.zones), *self.centre]
        return [face for zone in zones for face in zone.cards]

    def edited(self, edit: Callable[[Face], Face]) -> "Scene":
        """With every card put through `edit`."""

        def zones(some: Sequence[Zone]) -> list[Zone]:
            return [replace(zone, cards=list(map(edit, zone.cards))) for zone in some]

        sides = [replace(side, zones=zones(side.zones)) for side in self.sides]
        return replace(self, sides=sides, centre=zones(self.centre))

    def excused(self, why_not: Callable[[Face], str]) -> "Scene":
        """With a reason on the cards that begin no move, if there are moves to make."""
        if not self.moves:
            return self
        playable = {move.clicks[0] for move in self.moves if move.clicks}
        return self.edited(
            lambda face: face if face.id in playable else replace(face, why_not=why_not(face))
        )

    def with_side(self, seat: int, side: Side) -> "Scene":
        return replace(self, sides=[*self.sides[:seat], side, *self.sides[seat + 1 :]])

    def with_cards(self, place: int, cards: Sequence[Face], **changes: Any) -> "Scene":
        """With other cards in one zone of the centre."""
        centre = list(self.centre)
        centre[place] = replace(centre[place], cards=cards, **changes)
        return replace(self, centre=centre)

    def with_roll(self, die: Die | None, most: int = 3) -> "Scene":
        if die is None:
            return self
        return replace(self, dice=[*self.dice, replace(die, rolling=True)][-most:])

    def at_rest(self) -> "Scene":
        """With no card lit and no die rolling."""
        still = replace(self, dice=[replace(die, rolling=False) for die in self.dice])
        return still.edited(lambda face: replace(face, lit=False) if face.lit else face)


@dataclass(frozen=True)
class Sight:
    """What a scene is made from, besides the state and the options."""

    #: None shows everything. Otherwise the state is redacted for this seat.
    seat: int | None
    #: The latest that the seat has seen. A vector env keeps none.
    events: Sequence[Event]
    legal: Sequence[int]

    def sees(self, owner: int) -> bool:
        return self.seat in (None, owner)

    def dice(self, read: Callable[[Event], Die | None], most: int = 3) -> list[Die]:
        """The latest rolls, which `read` finds in events."""
        return list(filter(None, map(read, self.events[-DICE_LINGER:])))[-most:]


def backs(count: int) -> list[Face]:
    return [Face()] * count


def pile(
    count: int,
    title: str = "",
    lines: Iterable[str] = (),
    details: Mapping[str, Sequence[str]] | None = None,
) -> Face:
    listed = {heading: each for heading, each in (details or {}).items() if each}
    return Face(title=title, count=int(count), lines=list(lines), dim=not count, details=listed)
