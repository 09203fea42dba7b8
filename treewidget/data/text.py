"""Deciding what a column of text really holds: numbers, dates, booleans, or text."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, some
from ..kernels.records import Floats

GAP_WORDS = frozenset({"na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"})
GAPS_AMONG_NUMBERS = GAP_WORDS | {"none", "nat", "?", "-", "–", "—", "."}
_MOSTLY = 0.8
_LOOKED_AT = 2000

_PLAIN = re.compile(
    r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE | re.ASCII
)
_NUMBER_LIKE = re.compile(
    r"['(]?[-+−]?\s*[$€£¥]?\s*[-−]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?\s*[%$€£¥]?[-)]?", re.IGNORECASE
)
_WITH_UNIT = re.compile(r'([A-Z]{3} |R?[^\w\s#] ?|=")-?\d[\d.,]*"?|-?\d[\d.,]* ?([^\W\d]{1,3})')
_CODE = re.compile(r"0\d+")
_BY_MARK = {  # Numbers with this decimal mark, and perhaps the other between the thousands.
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}([{other} '’\xa0\u202f]\d{{3}})+)?(\{mark}\d*)?"
        r"(?<=[\d.])(e[-+]?\d+)?|[-+]?inf",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"\d{1,2}(st|nd|rd|th)?"
_DATE_LIKE = re.compile(
    rf"{_WEEKDAY}(\d{{1,4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,4}}日?"
    rf"|{_DAY}[-/. ]*{_MONTH}[-/, ]*\d{{2,4}}"
    rf"|{_MONTH}[-/ ]+{_DAY}[-/, ]+([\d:]+ )?\d{{2,4}}|\d{{4}}[-/ ]{_MONTH}[-/ ]{_DAY})"
    r"([T ,:]+\d{1,2}:\d\d.*)?",
    re.IGNORECASE,
)
_NAMED_MONTH = re.compile(rf"(?=.*{_MONTH})(?=.*\d{{4}}).*", re.IGNORECASE)  # It has one reading.
DAYS = (
    *(form.replace("/", mark) for form in ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d") for mark in "/.-"),
    "%Y年%m月%d日",
)
TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def _mostly(pattern: re.Pattern[str], texts: list[str]) -> bool:
    counts = {
        text: count
        for text, count in Counter(texts).items()
        if text and text.casefold() not in GAPS_AMONG_NUMBERS and text[0] != "#"
    }
    n_matching = sum(count for text, count in counts.items() if pattern.fullmatch(text))
    return bool(counts) and n_matching >= _MOSTLY * sum(counts.values())


def sample_of(column: pd.Series, most: int = _LOOKED_AT) -> list[str]:
    spaced = column.iloc[:: len(column) // most + 1].dropna()
    spaced = spaced if len(spaced) else column.dropna()[:most]
    return [str(each).strip() for each in spaced.tolist()]


def is_plainly_text(column: pd.Series) -> bool:
    """By a glance at a few rows, none of which is a number or a gap."""
    glance = sample_of(column, 60)
    return len(glance) >= 20 and all(
        text[:1].isalpha()
        and text.casefold() not in GAPS_AMONG_NUMBERS
        and not _WITH_UNIT.match(text)
        for text in set(glance)
    )


def holds_dates(sample: list[str]) -> bool:
    return _mostly(_DATE_LIKE, sample)


def holds_numbers(sample: list[str]) -> bool:
    """Leading zeros show that digits are codes."""
    if holds_dates(sample):
        return False
    if not _mostly(_NUMBER_LIKE, sample):  # With a unit, a few values are as likely to be labels.
        units = {
            found[1] or found[2] for each in set(sample) if (found := _WITH_UNIT.fullmatch(each))
        }
        return len(units) == 1 and len(set(sample)) > 12 and _mostly(_WITH_UNIT, sample)
    n_codes = sum(bool(_CODE.fullmatch(each)) for each in sample)
    return n_codes == 0 or (n_codes < 0.02 * len(sample) and max(map(len, sample)) < 4)


def plain_numbers(column: pd.Series) -> Floats:
    """Text that any program reads alike. Anything else is refused, and never guessed at."""
    codes, found = pd.factorize(column)
    texts = [str(each).strip(" ") for each in found]
    if strays := [text for text in texts if text and not _PLAIN.fullmatch(text)]:
        raise _not_numbers(column.name, strays)
    return np.array([*(float(text or "nan") for text in texts), np.nan])[codes]


def _not_numbers(name: Hashable, strays: list[str]) -> DataError:
    return DataError(
        f"Column {name!r} must hold numbers, but has values such as {some(strays, 5)}. "
        "Write them as plain numbers or leave them empty; or, if the column holds labels, name it "
        "in categorical=."
    )


def decimal_marks(texts: list[str]) -> set[str]:
    """The decimal marks under which all of these are numbers."""
    return {mark for mark, form in _BY_MARK.items() if all(map(form.fullmatch, texts))}


def without_gaps(texts: list[str]) -> list[str]:
    return [
        text.replace("−", "-")
        for text in texts
        if text and text.casefold() not in GAPS_AMONG_NUMBERS
    ]


def read_numbers(column: pd.Series, marks_elsewhere: set[str]) -> pd.Series:
    """A file's column. Where its own values leave the decimal mark open, the others' settle it."""
    sample = without_gaps(sample_of(column))
    if marks_elsewhere <= {"."} and not _may_be_thousands(sample, "."):
        for dtype in ("int64[pyarrow]", "double[pyarrow]"):  # Nearly every column ends here.
            try:
                return _as_numpy(column.astype(pd.api.types.pandas_dtype(dtype)))
            except (ValueError, TypeError):
                continue
    codes, found = pd.factorize(column)
    texts = without_gaps(list(found))
    marks = decimal_marks(texts)
    if not marks:
        strays = min(
            ([t for t in texts if not form.fullmatch(t)] for form in _BY_MARK.values()), key=len
        )
        raise _not_numbers(column.name, strays)
    if len(marks) == 2 and len(marks_elsewhere) == 1:
        marks = marks_elsewhere
    unclear = [t for t in texts if "," in t or ("." in t and _may_be_thousands(sample, "."))]
    if len(marks) == 2 and unclear:
        raise DataError(
            f"In column {column.name!r}, {some(unclear, 3)} could have a decimal mark or a "
            "thousands separator. Save the file without thousands separators, and with a point."
        )
    mark = "." if "." in marks else ","
    cleaned = {text: _plain(text, mark) for text in texts}
    numbers = [cleaned.get(text.replace("−", "-")) for text in found]
    plain = pd.Series(
        pd.array(numbers, "string[pyarrow]").take(codes, allow_fill=True), name=column.name
    )
    whole = all(re.fullmatch(r"[-+]?\d{1,18}", text) for text in cleaned.values())
    return _as_numpy(plain.str.lstrip("+").astype("int64[pyarrow]" if whole else "double[pyarrow]"))


def _plain(text: str, mark: str) -> str:
    return re.sub(rf"[^\w+\-{mark}]", "", text).replace(",", ".")


def to_float(text: str, mark: str) -> float:
    return float(_plain(text, mark))


def _may_be_thousands(texts: list[str], mark: str) -> bool:
    """Whatever writes 987 without decimals would not write three on every other number."""
    marked = [text for text in texts if mark in text]
    if not marked or len(marked) == len(texts) or len(decimal_marks(texts)) < 2:
        return False
    return len(set(marked)) >= 30 or any(text.endswith("0") for text in marked)


def _as_numpy(column: pd.Series) -> pd.Series:
    """As pandas would read it, but for integers that a float could not hold."""
    if column.dtype.kind == "i" and not column.hasnans:
        return column.astype(np.int64)
    if column.dtype.kind == "i" and column.abs().max() > 2**53:
        return column.astype("Int64")
    return pd.Series(column.to_numpy(np.float64, na_value=np.nan), name=column.name)


def read_dates(column: pd.Series) -> pd.Series:
    codes, found = pd.factorize(column)
    texts = pd.Index([text if without_gaps([text]) else None for text in found], dtype=object)
    readings: list[Any] = []
    first = texts.dropna()[:1]
    named = all(map(_NAMED_MONTH.fullmatch, texts.dropna()))
    for form in ["mixed"] if named else ["ISO8601", *(d + t for d in DAYS for t in TIMES)]:
        zoned = form == "ISO8601" and bool(
            re.search(r":\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)$", first[0])
        )
        try:
            pd.to_datetime(first, format=form, utc=zoned)
            dates = pd.to_datetime(texts, format=form, utc=zoned)
        except ValueError:
            continue
        if dates.year.min() >= 1000 and not any(dates.equals(other) for other in readings):
            readings.append(dates)
    if len(readings) != 1:
        trouble = "could be day first or month first" if readings else "have no one clear form"
        odd = [text for text in texts.dropna() if not _DATE_LIKE.fullmatch(text)]
        raise DataError(
            f"The dates in column {column.name!r}, such as {some(odd or texts.dropna(), 3)}, "
            f"{trouble}. Write them as 2024-03-01, or name the column in categorical= or exclude=."
        )
    return pd.Series(readings[0].take(codes, fill_value=pd.NaT), name=column.name)
