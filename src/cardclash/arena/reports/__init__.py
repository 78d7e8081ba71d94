"""Results as text, CSV and HTML. Each is made from the same dict that `--json` writes."""

from .balance import balance_html, balance_text
from .page import tournament_html
from .spreadsheet import tournament_csv
from .text import tournament_text

__all__ = ["balance_html", "balance_text", "tournament_csv", "tournament_html", "tournament_text"]
