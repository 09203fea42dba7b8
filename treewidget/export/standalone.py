"""The functions that `to_python` copies out: all that follows the first two blank lines."""

from typing import Any

import numpy as np
import pandas as pd

COLUMNS: list[str]
CLASSES: list[Any]
COSTS: list[list[float]]
VARIABLES: dict[int, tuple[Any, str, list[Any]]]
LABELS: dict[int, str]
NODES: dict[int, Any]


def _encode(column: "pd.Series[Any]", kind: str, levels: "list[Any]") -> "Any":
    """Floats, with NaN for a gap or an unknown level. Times are in microseconds."""
    if column.isna().all():
        return np.full(len(column), np.nan)
    if kind in ("category", "ordered"):
        codes, found = pd.factorize(column)
        if {isinstance(each, str) for each in found}.isdisjoint(
            isinstance(each, str) for each in levels
        ):
            raise ValueError(f"Column {column.name!r} must hold levels such as {levels[:3]}")
        known = {level: code for code, level in enumerate(levels)}
        return np.array([*(known.get(level, np.nan) for level in found.tolist()), np.nan])[codes]
    if kind == "number":
        if column.dtype.kind in "iufb":
            return column.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        return np.array(
            [np.nan if pd.isna(each) or not str(each).strip() else float(each) for each in column]
        )
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if isinstance(column.dropna().iloc[0], (str, int, float)):
        raise ValueError(f"Column {column.name!r} must hold {kind}s")
    if kind == "date":
        times = (
            pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_convert(None).to_numpy("M8[us]")
        )
    else:
        times = pd.TimedeltaIndex(column).to_numpy("m8[us]")
    return np.where(np.isnat(times), np.nan, times.view(np.int64))


def _decide(test: "Any", values: "dict[int, Any]", rows: "Any") -> "Any":
    """Each row's branch, or -1 if the test cannot tell."""
    subject, grouped, steps, branches, codes = test
    with np.errstate(all="ignore"):
        terms = subject if isinstance(subject, list) else [(1.0, subject)]
        x = sum(coefficient * values[variable][rows] for coefficient, variable in terms)
    step = np.maximum(np.searchsorted(steps, x, "right") - 1, 0)
    known = np.take(steps, step) == x if grouped else ~np.isnan(x)
    taken = np.where(known, np.take(branches, step), -1)
    for code, branch in codes.items():
        taken[x == code] = branch
    return taken


def score(frame: pd.DataFrame) -> pd.DataFrame:
    """Each row's leaf, prediction and probabilities, under the frame's index."""
    if lacking := [name for name, _, _ in VARIABLES.values() if name not in frame.columns]:
        raise ValueError(f"The frame lacks columns that the tree uses: {lacking}")
    values = {at: _encode(frame[each[0]], each[1], each[2]) for at, each in VARIABLES.items()}
    n = len(frame)
    leaves, estimates = np.zeros(n, np.int64), np.zeros((n, len(CLASSES) or 1))
    # With each node go its rows, their shares in it, and whether it is on their heaviest way.
    stack = [(0, np.arange(n), np.ones(n), np.ones(n, bool))]
    while stack:
        node, rows, weights, main = stack.pop()
        if isinstance(NODES[node], list):
            leaves[rows[main]] = node
            estimates[rows] += np.outer(weights, NODES[node])
        elif len(rows):
            children, tests, missing, shares = NODES[node]
            taken = np.full(len(rows), -1)
            for test in tests:
                taken = np.where(taken < 0, _decide(test, values, rows), taken)
                taken[taken < 0] = missing
            for branch, child in enumerate(children):
                part = np.where(taken < 0, shares[branch], taken == branch)
                heaviest = main & (
                    (taken == branch) | ((taken < 0) & (branch == np.argmax(shares)))
                )
                stack.append(
                    (child, rows[part > 0], (weights * part)[part > 0], heaviest[part > 0])
                )
    prediction = estimates[:, 0]
    if CLASSES:
        expected = estimates @ np.array(COSTS)
        cheapest = np.argmax(expected <= expected.min(axis=1, keepdims=True) * (1 + 1e-10), axis=1)
        prediction = np.asarray(pd.Index(CLASSES, tupleize_cols=False))[cheapest]
    columns = dict(zip(COLUMNS, [leaves, prediction, *estimates.T[: len(CLASSES)]], strict=False))
    if LABELS:
        columns[COLUMNS[-1]] = pd.Series(leaves).map(LABELS).to_numpy()
    return pd.DataFrame(columns, index=frame.index)
