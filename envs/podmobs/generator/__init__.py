"""Card sets that are drawn from a seed."""
