"""CSV and Parquet files. DuckDB reads them; we see to what people put around the table."""

import glob
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError
from . import text
from .summaries import without_summaries

PROBLEMS = "treewidget.problems"
"""In a frame's `attrs`: why a column was left as text. That matters only if the column is used."""
NOTICES = "treewidget.notices"

_MOST_TITLE_ROWS = 20
_CURE = (
    " Save it as UTF-8 CSV, with one kind of line ending, as many cells on each line as the header "
    "has, and no notes under the table."
)


def read_file(path: Path, labels: Collection[Hashable]) -> Any:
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
            query = f"FROM {reader}, hive_partitioning=false)"
            database.execute("SET TimeZone='UTC'")
            table: Any = database.sql(
                query, params=[glob.escape(str(path.resolve()))]
            ).to_arrow_table()
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible")[0].split("The search space")[0].split())
        cure = "" if is_parquet else _CURE
        raise DataError(f"{path.name} cannot be read: {cause[:400].rstrip('.')}.{cure}") from None
    return (
        table
        if is_parquet
        else _table_of(table.to_pandas(types_mapper=pd.ArrowDtype), path.name, labels)
    )


def refuse_unread(tables: list[pd.DataFrame], name: Hashable) -> None:
    for table in tables:
        if problem := table.attrs.get(PROBLEMS, {}).get(name):
            raise DataError(problem)


def _table_of(cells: pd.DataFrame, file: str, labels: Collection[Hashable]) -> pd.DataFrame:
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
    body, n_dropped = without_summaries(body)
    notices += [f"Left out {n_dropped} rows of totals or notes in {file}."] * bool(n_dropped)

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
            typed = _typed(column.rename(name), samples[at], marks, gap_words)
            merges = (
                name in labels
                and typed.dtype.kind == "f"
                and typed.nunique() < column[typed.notna()].nunique()
            )
            columns.append(column.rename(name) if merges else typed)  # As labels, 1.1 is not 1.10.
            if typed.dtype == column.dtype and len(lost := column[typed.isna()].dropna()):
                notices.append(
                    f"In {name!r}, {len(lost):,} cells of {lost.iloc[0]!r} are read as gaps."
                )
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
