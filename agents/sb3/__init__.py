"""Stable-Baselines3's models as agents, live or from their zips."""
