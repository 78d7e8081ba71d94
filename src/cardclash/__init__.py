"""Fast reinforcement-learning environments for five hobbyist card and dice games."""

from importlib.metadata import version

from .agents import Agent, load_agent
from .arena.balance import balance
from .arena.tournament import evaluate
from .envs.contract import Game
from .envs.engine.view import View
from .envs.errors import CardclashError, CardclashNote, IllegalActionError
from .envs.registry import games, register
from .factories import make, make_batch, make_sb3_vec, make_single, make_vector
from .training.start import train

__version__ = version("cardclash")

__all__ = [
    "Agent",
    "CardclashError",
    "CardclashNote",
    "Game",
    "IllegalActionError",
    "View",
    "balance",
    "evaluate",
    "games",
    "load_agent",
    "make",
    "make_batch",
    "make_sb3_vec",
    "make_single",
    "make_vector",
    "register",
    "train",
]
