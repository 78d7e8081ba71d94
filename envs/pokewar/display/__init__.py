"""PokéWar for people: its words and its table."""
