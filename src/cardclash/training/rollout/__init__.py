"""Collecting experience from games."""
