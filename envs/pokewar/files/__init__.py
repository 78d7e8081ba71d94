"""Reading deck lists and card files."""
