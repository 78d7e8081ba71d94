"""Results as text, CSV and HTML. Each is made from the same dict that `--json` writes."""

from .page import tournament_html
from .spreadsheet import tournament_csv
from .text import balance_text, tournament_text

__all__ = ["balance_text", "tournament_csv", "tournament_html", "tournament_text"]
