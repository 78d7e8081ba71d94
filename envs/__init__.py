"""The game contract, the engine, the adapters, and one folder per game."""
