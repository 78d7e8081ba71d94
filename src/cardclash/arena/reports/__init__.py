"""Results as text, CSV and HTML. Each is made from the same dict that `--json` writes."""
