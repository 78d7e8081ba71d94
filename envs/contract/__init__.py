"""Everything that a game is written with. `docs/new-games.md` is the guide."""

from .balance import CardDesign, CardNumber, Components, Edit, ForBalance, Plays, Trial
from .chance import below, draw_from, flip, open_stream, roll, shuffle
from .events import Event, Log, emit, whisper
from .extras import ForDrawing, ForPositions, ForSearch, ForTraining
from .game import Game, action_names
from .legend import Legend
from .observation import Feature, Observation
from .options import FromFile, Options
from .position import Part, Position
from .records import Array, Bool, Cells, Float, Int, Nested, Record, Records
from .rule import rule
from .state import GameState, GameTable, end_game, has_lost, is_over, lose, seat_name

__all__ = [
    "Array",
    "Bool",
    "CardDesign",
    "CardNumber",
    "Cells",
    "Components",
    "Edit",
    "Event",
    "Feature",
    "Float",
    "ForBalance",
    "ForDrawing",
    "ForPositions",
    "ForSearch",
    "ForTraining",
    "FromFile",
    "Game",
    "GameState",
    "GameTable",
    "Int",
    "Legend",
    "Log",
    "Nested",
    "Observation",
    "Options",
    "Part",
    "Plays",
    "Position",
    "Record",
    "Records",
    "Trial",
    "action_names",
    "below",
    "draw_from",
    "emit",
    "end_game",
    "flip",
    "has_lost",
    "is_over",
    "lose",
    "open_stream",
    "roll",
    "rule",
    "seat_name",
    "shuffle",
    "whisper",
]
