"""Tournaments, their statistics and reports, and balance studies."""
