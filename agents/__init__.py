"""Players: random, heuristics, networks and the user's own."""

from ..envs.protocol import Agent
from .loading import load_agent

__all__ = ["Agent", "load_agent"]
