"""A network as files that other programs can play."""
