"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from numbers import Real

from .place import Place, quoted

NUMBER = re.compile(r"[+-]?(?:\d{1,18}(?:[.,]\d{0,18})?|[.,]\d{1,18})(?:[eE][+-]?\d{1,2})?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _number(value: object, what: str, place: Place) -> float | None:
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value) if abs(value) < 1e300 else None  # type: ignore[operator]
    if not isinstance(value, str):
        return None
    text = unicodedata.normalize("NFKC", value).strip().removeprefix("'")
    text = text.replace("−", "-").replace("–", "-")
    if THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise place.error(
            f"{what} {quoted(value)} could mean thousands or decimals; "
            "write it without the separator or with another number of decimals"
        )
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def parse_number(value: object, what: str, place: Place, low: float, high: float) -> float:
    """Read a number with a decimal point or a decimal comma.

    `1,000` and `1.000` are refused, because each may mean one or a thousand.

    Args:
        value: A number, or its text.
        what: What the number is called in a message.
        place: Where it stands.
        low: The least value allowed.
        high: The greatest value allowed.

    Returns:
        The number.

    Example:
        >>> from cardclash.envs.userfiles import Place, parse_number
        >>> parse_number("0,5", "chance", Place("cards.csv", 2), 0, 1)
        0.5
    """
    number = _number(value, what, place)
    if number is None or not low <= number <= high:
        raise place.error(f"{what} must be a number from {low:,} to {high:,}, not {quoted(value)}")
    return number


def parse_whole(value: object, what: str, place: Place, low: int, high: int) -> int:
    """Read a whole number, which a spreadsheet may have saved as `25.0`, `25,00` or `'25`.

    Args:
        value: A number, or its text.
        what: What the number is called in a message.
        place: Where it stands.
        low: The least value allowed.
        high: The greatest value allowed.

    Returns:
        The number.

    Example:
        >>> from cardclash.envs.userfiles import Place, parse_whole
        >>> parse_whole("25,0", "level", Place("team.csv", 2), 1, 100)
        25
    """
    number = _number(value, what, place)
    if number is None or not number.is_integer() or not low <= number <= high:
        raise place.error(
            f"{what} must be a whole number from {low:,} to {high:,}, not {quoted(value)}"
        )
    return int(number)
