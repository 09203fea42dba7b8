"""Reading text as numbers, dates or times, once it is known how a column writes them.

Nothing here guesses, so a cell's value never depends on another cell. `to_python` copies this
module out, so it may use only pandas, NumPy and the standard library.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

ISO, ISO_WITH_ZONE, MONTH_NAMES, CLOCK = "ISO8601", "ISO8601 with a zone", "month names", "clock"
THOUSANDS_SPACES = " '’\xa0\u202f"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME_OF_DAY = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[aApP][mM])?"
DURATION = r"-?\d+ days?(?:,? \+?\d+:\d\d:\d\d(?:\.\d+)?)?"
_ZONE = r".*:\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)"


class Notation(NamedTuple):
    """How a column's values were written as text. The default is what any program reads alike."""

    decimal: str = ""  # "." or ",", if the numbers have commas or thousands separators.
    symbol: str = ""  # "%", or a currency.
    time_format: str = ""  # One for strptime, or one of the four above.
    missing: tuple[str, ...] = ()  # The words for a missing value, in lower case.


def parse(texts: pd.Series, kind: str, notation: Notation) -> pd.Series:
    """The values of that kind. Text that does not follow the notation gives a missing value."""
    if kind == "number":
        return _parse_numbers(texts, notation)
    if kind == "date":
        return _parse_dates(texts, notation.time_format)
    if kind == "duration":
        fitting = _matching(texts, rf"{DURATION}|\d+:\d\d:\d\d(?:\.\d+)?")
        return pd.to_timedelta(fitting, errors="coerce")
    dated = "2000-01-01 " + _matching(texts, TIME_OF_DAY).astype("string")
    return pd.to_datetime(dated, format="mixed", errors="coerce").dt.time


def number_pattern(decimal: str) -> str:
    whole, mark = "[0-9]+", re.escape(decimal or ".")
    if decimal:
        separators = ("," if decimal == "." else ".") + THOUSANDS_SPACES
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separators}][0-9]{{3}})+)"
    unsigned = f"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"[-+{'−' if decimal else ''}]?(?:{unsigned}|(?i:inf(?:inity)?))"


def replacements(notation: Notation) -> list[tuple[str, str]]:
    """What turns a number that follows the notation into a plain one, in this order."""
    pairs = [("−", "-")] if notation.symbol or notation.decimal else []
    if notation.symbol:
        pairs += [(notation.symbol, "e-2" if notation.symbol == "%" else ""), ("(", "-"), (")", "")]
    if notation.symbol or notation.decimal:
        pairs += [(space, "") for space in THOUSANDS_SPACES]
    return pairs + {"": [], ".": [(",", "")], ",": [(".", ""), (",", ".")]}[notation.decimal]


def _parse_numbers(texts: pd.Series, notation: Notation) -> pd.Series:
    number, symbol = number_pattern(notation.decimal), re.escape(notation.symbol)
    space = "[ \xa0\u202f]*"
    if notation.symbol == "%":  # A bare 12 could be 12% or 1,200%.
        number = f"{number}{space}%|0"
    elif notation.symbol:  # An accountant writes a negative amount in brackets.
        before, after = f"(?:{symbol}{space})?", f"(?:{space}{symbol})?"
        number = rf"[-−]?{before}{number}{after}|{before}\({before}{number}{after}\)"
    plain = _matching(texts, number)
    for old, new in replacements(notation):
        plain = plain.str.replace(old, new, regex=False)
    plain = _matching(plain, number_pattern(""))
    return pd.Series(plain.to_numpy(object, na_value=np.nan).astype(np.float64), texts.index)


def _parse_dates(texts: pd.Series, time_format: str) -> pd.Series:
    is_zoned = time_format == ISO_WITH_ZONE
    if time_format in (ISO, ISO_WITH_ZONE):
        texts = _matching(texts, r"\d{4}[-/.]\d.*|\d{8}")
        texts, time_format = texts.where(_matching(texts, _ZONE).notna() == is_zoned), ISO
    elif time_format == MONTH_NAMES:  # With a year of four digits, these have one reading.
        texts, time_format = _matching(_matching(texts, f".*(?i:{MONTH}).*"), r".*\d{4}.*"), "mixed"
    dates = pd.to_datetime(texts, format=time_format, utc=is_zoned, errors="coerce")
    return dates.where(dates.dt.year >= 1000)


def _matching(texts: pd.Series, pattern: str) -> pd.Series:
    return texts.where(texts.str.fullmatch(f"(?:{pattern})", na=False).to_numpy(np.bool_))
