"""A position of Podmobs, written down: its format, writing it and reading it."""
