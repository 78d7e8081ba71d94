"""One rule-based strategy for each game, as a compiled rule so that search can use it too."""

from .agent import Heuristic

__all__ = ["Heuristic"]
