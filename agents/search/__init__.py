"""Agents that search: by tree, guided by a network, and one move ahead."""
