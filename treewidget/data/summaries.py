"""Telling a file's rows of totals, averages and notes from its data."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError
from . import text

LABEL = re.compile(
    r"(grand |sub-?)?(totals?|totale|sum|summe|gesamt|all|overall|average|mean|median|count):?",
    re.IGNORECASE,
)
_MOST_AT_END = 6
_DIGITS = 5e-3  # Summaries are often rounded.


def without_summaries(body: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """They stand at the end, or first. The rows are left out and counted."""
    n = len(body)
    at_end = range(max(n - _MOST_AT_END, 2), n)
    # Summaries are of the rows above the first of them, and only notes and summaries follow it.
    for stop in at_end:
        if all(
            _is_note(body.iloc[i]) or _sums_up(body.iloc[i], body[:stop]) for i in range(stop, n)
        ):
            body = body[:stop]
            break
    if len(body) > 3 and _sums_up(body.iloc[0], body[1:]):
        body = body[1:]
    for _, column in body.items():
        if column.str.lower().isin(["subtotal", "sub-total", "grand total"]).any():
            raise DataError("The file has rows of subtotals among its data. Remove them.")
    return body.reset_index(drop=True), n - len(body)


def _is_note(row: pd.Series) -> bool:
    return len(row) > 2 and row.count() == 1 and pd.notna(row.iloc[0]) and " " in row.iloc[0]


def _sums_up(row: pd.Series, rest: pd.DataFrame) -> bool:
    """By a label of its own and a gap, or by numbers that are their columns' sums or means."""
    cells = row.dropna()
    labels: list[Any] = [
        at for at, cell in cells.items() if LABEL.match(cell) and not (rest[at] == cell).any()
    ]
    if len(cells) < len(row) and any(LABEL.fullmatch(cells[at]) for at in labels):
        return True
    n_right = n_wrong = 0
    for at, cell in cells.items():
        if not text.holds_numbers([cell]):
            continue
        head = text.without_gaps([cell, *rest[at][:200].dropna()])
        if marks := text.decimal_marks(head):  # An ordinary row shows itself in the first rows.
            own, *others = (text.to_float(each, max(marks)) for each in head)
            is_right = (bool(labels) or own > max(others, default=np.inf)) and _is_sum_or_mean(
                own, rest[at], marks, bool(labels)
            )
            n_right, n_wrong = n_right + is_right, n_wrong + (not is_right)
    return n_right >= max(n_wrong, 1) and (bool(labels) or len(cells) < len(row) or n_right > 1)


def _is_sum_or_mean(own: float, column: pd.Series, marks: set[str], may_be_mean: bool) -> bool:
    try:
        numbers = text.read_numbers(column, {max(marks)})
    except DataError:
        return False
    return bool(
        np.isclose(own, [numbers.sum(), *([numbers.mean()] if may_be_mean else [])], _DIGITS).any()
    )
