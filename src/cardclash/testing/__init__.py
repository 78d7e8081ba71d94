"""The conformance suite, and helpers for testing a game's rules."""

from .playthrough import check_playthrough, playthrough
from .scenario import Scenario
from .statistics import RandomPlay, random_play
from .suite import CHECKS, check_game
from .support import ConformanceError

__all__ = [
    "CHECKS",
    "ConformanceError",
    "RandomPlay",
    "Scenario",
    "check_game",
    "check_playthrough",
    "playthrough",
    "random_play",
]
