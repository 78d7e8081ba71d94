"""Information-set Monte Carlo tree search, for any game."""

from .agent import DEFAULT_SIMULATIONS, MAX_SIMULATIONS, SearchAgent
from .guided import GuidedSearchAgent

__all__ = ["DEFAULT_SIMULATIONS", "MAX_SIMULATIONS", "GuidedSearchAgent", "SearchAgent"]
