"""Playing with people: matches, replays, the terminal and the web service."""

from .match import Match
from .replay import Replay

__all__ = ["Match", "Replay"]
