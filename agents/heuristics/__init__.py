"""One rule-based strategy for each game, as a compiled rule so that search can use it too."""

from .agent import Heuristic, HeuristicAgent, NoNotes, find_heuristic

__all__ = ["Heuristic", "HeuristicAgent", "NoNotes", "find_heuristic"]
