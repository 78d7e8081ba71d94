"""Card sets in files."""
