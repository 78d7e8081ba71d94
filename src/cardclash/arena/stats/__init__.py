"""Intervals, ratings and equilibria."""
