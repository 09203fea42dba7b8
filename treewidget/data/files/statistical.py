"""Stata, SPSS and SAS files, with their value labels and their codes for missing values."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from ...errors import counted_rows, some
from ..expecting import Expected, Findings
from ..variables import MOST_CODES, Variable, format_number, widen
from .columns import as_integers, as_levels

_LONGEST_SCALE = 11  # From 0 to 10, with labels on some of its points.


def read_statistical(path: Path, expected: Expected) -> pd.DataFrame:
    raw, meta = _read(path)
    findings, table = Findings(), {}
    own_names = list(map(str, raw))
    for name, own_name in zip(expected.matched(own_names), own_names, strict=True):
        column, variable = pd.Series(raw[own_name], name=name), expected.variables.get(name)
        if meta.readstat_variable_types[own_name] == "float" and column.dtype.kind == "f":
            column = pd.Series(widen(column.to_numpy(np.float32)), name=name)
        is_coded = pd.Series(False, column.index)
        for span in meta.missing_ranges.get(own_name, ()):
            is_coded |= column.between(span["lo"], span["hi"])
        labels = meta.variable_value_labels.get(own_name, {})
        if pd.api.types.infer_dtype(column) == "string" or _are_levels(
            column[~is_coded], labels, variable
        ):
            is_ordinal = meta.variable_measure.get(own_name) == "ordinal"
            table[name] = _as_text(column.mask(is_coded), labels, is_ordinal, variable)
        elif pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float"):
            numbers = column.astype(np.float64)
            table[name] = _as_numbers(numbers, is_coded, labels, variable, expected, findings)
        else:
            table[name] = column
    return findings.attach_to(pd.DataFrame(table))


def _read(path: Path) -> tuple[pd.DataFrame, Any]:
    ending, options = path.suffix.lower(), dict[str, Any](dates_as_pandas_datetime=True)
    reader = {".zsav": "sav", ".xpt": "xport"}.get(ending, ending[1:])
    if reader == "sav":
        options["user_missing"] = True
    table, meta = getattr(pyreadstat, f"read_{reader}")(path, **options)
    catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if reader == "sas7bdat" and (catalogue := next(filter(Path.exists, catalogues), None)):
        formats = pyreadstat.read_sas7bcat(catalogue)[1].value_labels  # SAS keeps labels apart.
        meta.variable_value_labels = {
            name: formats[own] for name, own in meta.variable_to_label.items() if own in formats
        }
    return table, meta


def _are_levels(values: pd.Series, labels: dict[Any, str], variable: Variable | None) -> bool:
    """Whether most of its values have labels. Else the few that do are codes, or mark a scale."""
    if variable is not None:
        return bool(labels) and any(isinstance(level, str) for level in variable.levels)
    distinct = values.dropna().unique()
    return bool(labels) and 2 * sum(value in labels for value in distinct) > len(distinct)


def _as_text(
    column: pd.Series, labels: dict[Any, str], is_ordinal: bool, variable: Variable | None
) -> pd.Series:
    texts = {
        value: labels.get(value, value if isinstance(value, str) else format_number(value))
        for value in sorted(column.dropna().unique())
    }
    written = column.map(texts).astype("string[pyarrow]")
    levels = as_levels(written, variable or Variable(column.name, "category"))
    if is_ordinal and labels and variable is None:
        order = dict.fromkeys(filter(None, map(str.strip, texts.values())))
        return levels.astype(pd.CategoricalDtype(list(order), ordered=True))
    return levels


def _as_numbers(
    column: pd.Series,
    is_coded: pd.Series,
    labels: dict[Any, str],
    variable: Variable | None,
    expected: Expected,
    findings: Findings,
) -> pd.Series:
    """Codes stay as special codes where a tree can use them, and else become missing values."""
    name: Hashable = column.name
    if variable is not None:
        is_lost = is_coded & ~column.isin(variable.special)
        if is_lost.any() and name != expected.target:
            (findings.warnings if expected.is_scored else findings.notices).append(
                f"The file marks {_listed(set(column[is_lost]))} in {name!r} as missing, but the "
                f"tree has no such special code. The value is missing in "
                f"{counted_rows(is_lost.sum())}."
            )
        return as_integers(column.mask(is_lost))
    codes = set(column[is_coded]) | _labelled_codes(column[~is_coded], labels)
    if name in (expected.target, *expected.categorical) or len(codes) > MOST_CODES:
        return as_integers(column.mask(column.isin(codes)))
    if codes:
        findings.special[name] = tuple(sorted(codes))
        findings.notices.append(
            f"The file marks {_listed(codes)} in {name!r}, so these are special codes."
        )
    return as_integers(column)


def _listed(codes: set[float]) -> str:
    return some(int(code) if code.is_integer() else code for code in sorted(codes))


def _labelled_codes(values: pd.Series, labels: dict[Any, str]) -> set[float]:
    """Such as an age of 99. A labelled point of a short scale is no code, nor is 0 for "none"."""
    distinct = set(values.dropna())
    plain = distinct - labels.keys()
    return {
        value
        for value in distinct & labels.keys()
        if (plain and not min(plain) - 1 <= value <= max(plain) + 1)
        or (len(plain) >= _LONGEST_SCALE and value not in (0, 1))
    }
