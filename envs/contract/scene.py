"""A position as things on a table. The browser and the `rgb_array` picture both draw from this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Zone:
    label: str
    cards: Sequence[Face]
    small: bool = False
    #: Empty places are drawn up to this many.
    places: int = 0


@dataclass(frozen=True)
class Side:
    name: str
    meters: Sequence[Meter]
    zones: Sequence[Zone]


@dataclass(frozen=True)
class Die:
    label: str
    #: The pips, or for a coin `heads` or `tails`.
    shows: int | str


@dataclass(frozen=True)
class Move:
    action: int
    label: str
    #: The cards to click, in order. Without any the move is a button.
    clicks: Sequence[str] = ()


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

    def faces(self) -> list[Face]:
        zones = [*(zone for side in self.sides for zone in side.zones), *self.centre]
        return [face for zone in zones for face in zone.cards]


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


def pile(count: int, title: str = "", lines: Iterable[str] = ()) -> Face:
    return Face(title=title, count=int(count), lines=list(lines), dim=not count)
