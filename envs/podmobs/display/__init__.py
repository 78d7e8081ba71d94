"""Podmobs for people: its words and its table."""
