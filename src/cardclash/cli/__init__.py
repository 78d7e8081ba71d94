"""The `cardclash` command."""

from .main import main

__all__ = ["main"]
