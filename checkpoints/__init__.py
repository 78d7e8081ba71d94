"""The shipped opponents, in a folder for each game. A released file never changes."""

from pathlib import Path

FOLDER = Path(__file__).parent
