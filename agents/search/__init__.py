"""Information-set Monte Carlo tree search, for any game."""

from .guided import GuidedSearchAgent
from .ismcts import DEFAULT_SIMULATIONS, MAX_SIMULATIONS, SearchAgent

__all__ = ["DEFAULT_SIMULATIONS", "MAX_SIMULATIONS", "GuidedSearchAgent", "SearchAgent"]
