"""The value network: what a position is worth to a seat, whoever is to move."""
