"""Benchmarks that never change: fixed games, deals and opponents, and one headline score."""
