"""Runs a game's rule functions over arrays of states, compiled or not."""
