"""Agents and games as files that other programs can play."""
