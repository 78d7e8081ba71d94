"""The compiled rules. `moves` is where the engine comes in."""
