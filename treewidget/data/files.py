"""CSV and Parquet files. DuckDB reads them; we see to what people put around the table."""

import glob
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError
from . import text

PROBLEMS = "treewidget.problems"
"""In a frame's `attrs`: why a column was left as text. That matters only if the column is used."""
NOTICES = "treewidget.notices"

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|totale|average|mean)\b.{0,12}", re.IGNORECASE
)
_MOST_TITLE_ROWS = 20
_CURE = (
    " Save it as UTF-8 CSV, with one kind of line ending, as many cells on each line as the header "
    "has, and no notes under the table."
)


def read_file(path: Path) -> Any:
    """A DataFrame, or for Parquet an Arrow table."""
    import duckdb

    if not path.is_file():
        raise DataError(f"There is no file {str(path)!r}.")
    if path.suffix.lower() in (".xls", ".xlsx", ".ods"):
        raise DataError(f"{path.name} is a workbook. Save it as CSV, or read it with pandas.")
    is_parquet = path.suffix.lower() in (".parquet", ".pq")
    reader = (
        "read_parquet(?" if is_parquet else "read_csv(?, header=false, all_varchar=true, comment=''"
    )
    try:
        with duckdb.connect() as database:
            query = f"SET TimeZone='UTC'; FROM {reader}, hive_partitioning=false)"
            table: Any = database.execute(
                query, [glob.escape(str(path.resolve()))]
            ).to_arrow_table()
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible")[0].split("The search space")[0].split())
        cure = "" if is_parquet else _CURE
        raise DataError(f"{path.name} cannot be read: {cause[:400].rstrip('.')}.{cure}") from None
    return (
        table if is_parquet else _table_of(table.to_pandas(types_mapper=pd.ArrowDtype), path.name)
    )


def refuse_unread(tables: list[pd.DataFrame], name: Hashable) -> None:
    for table in tables:
        if problem := table.attrs.get(PROBLEMS, {}).get(name):
            raise DataError(problem)


def _table_of(cells: pd.DataFrame, file: str) -> pd.DataFrame:
    cells = cells.astype("string[pyarrow]").apply(
        lambda column: column.str.strip().replace("", pd.NA)
    )
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    if not len(cells):
        raise DataError(f"{file} is empty.")
    if cells.shape[1] == 1:
        raise DataError(
            f"{file} reads as one column, since its lines differ in their cells.{_CURE}"
        )
    filled = cells[:_MOST_TITLE_ROWS].notna().sum(axis=1)
    # A title or a note fills a cell or two. A header may lack only the name of an index.
    header = int(np.argmax(filled >= max(filled.max() - 1, min(filled.max(), 2))))
    names = [
        f"Unnamed: {i}" if pd.isna(name) else name for i, name in enumerate(cells.iloc[header])
    ]
    repeats = (cells.fillna("") == cells.iloc[header].fillna("")).all(axis=1).to_numpy(np.bool_)
    body = cells[header:][~repeats[header:]].reset_index(drop=True)
    notices = [f"Skipped {header} lines above the header of {file}."] if header else []
    if len(body) > 2 and _ends_in_totals(body):
        body = body[:-1]
        notices.append(f"Left out the last row of {file}, which holds totals.")

    samples = {at: text.sample_of(column) for at, column in body.items()}
    numeric = {at: text.without_gaps(s) for at, s in samples.items() if text.holds_numbers(s)}
    settled = [text.decimal_marks(sample) for sample in numeric.values()]
    marks = {mark for each in settled if len(each) == 1 for mark in each}
    # `NA` in text is a gap, and not Namibia, if that is how this file writes its gaps.
    written = {each.casefold() for at in numeric for each in samples[at]}
    gap_words = (text.GAP_WORDS | {"?"}) & written or (
        frozenset() if body.isna().any(axis=None) else text.GAP_WORDS
    )
    columns, problems = [], {}
    for name, (at, column) in zip(names, body.items(), strict=True):
        try:
            columns.append(_typed(column.rename(name), samples[at], marks, gap_words))
        except DataError as error:
            problems[name] = str(error)
            columns.append(column.rename(name))
    frame = pd.concat(columns, axis=1)
    frame.attrs = {PROBLEMS: problems, NOTICES: notices}
    return frame


def _typed(
    column: pd.Series, sample: list[str], marks: set[str], gap_words: frozenset[str]
) -> pd.Series:
    if text.holds_dates(sample):
        return text.read_dates(column)
    if text.holds_numbers(sample):
        return text.read_numbers(column, marks)
    folded = column.str.lower()
    column = column.mask(folded.isin(gap_words))
    if column.notna().any() and folded[column.notna()].isin(["true", "false"]).all():
        flags = (folded == "true").astype("boolean").mask(column.isna())
        return flags if flags.hasnans else flags.astype(np.bool_)
    return column


def _ends_in_totals(body: pd.DataFrame) -> bool:
    """By a label that no other row has, or by numbers that are the sums of their columns."""
    last, n_sums, n_others = body.iloc[-1].dropna(), 0, 0
    for at, cell in last.items():
        above = body[at][:-1]
        if _TOTAL.fullmatch(cell) and not above.str.fullmatch(_TOTAL.pattern, case=False).any():
            return True
        if len(last) < body.shape[1] and text.holds_numbers([cell]):
            numbers = pd.to_numeric(body[at].str.replace(",", "."), errors="coerce").to_numpy(
                float, na_value=np.nan
            )
            is_sum = numbers[-1] != 0 and np.isclose(
                np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3
            )
            n_sums, n_others = n_sums + is_sum, n_others + (not is_sum)
    return n_sums > n_others
