"""CSV and Parquet files. DuckDB reads them; we see to what people put around the table."""

import glob
import os
import re
import secrets
import tempfile
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import DataError
from . import text
from .summaries import without_summaries

PROBLEMS = "treewidget.problems"
"""In a frame's `attrs`: why a column was left as text. That matters only if the column is used."""
NOTICES = "treewidget.notices"

_MOST_TITLE_ROWS = 20
_PARQUET = (".parquet", ".pq")
_HIDDEN = re.compile(r"(^|[/\\])[._]")  # As Spark names its logs and unfinished parts.
_NO_HIVE = "hive_partitioning=false"
_CURE = (
    " Save it as UTF-8 CSV, with one kind of line ending, as many cells on each line as the header "
    "has, and no notes under the table."
)


class Files(NamedTuple):
    name: str
    paths: list[Path]
    are_parquet: bool

    @property
    def reader(self) -> str:
        """The call that reads them. A CSV file's cells come as text, its header too."""
        escaped = (glob.escape(str(path)).replace("'", "''") for path in self.paths)
        listed = ", ".join(f"'{path}'" for path in escaped)
        if not self.are_parquet:
            return f"read_csv([{listed}], header=false, all_varchar=true, comment='', {_NO_HIVE})"
        is_one = self.name == self.paths[0].name  # Else folders such as year=2024 are columns.
        return f"read_parquet([{listed}], can_have_nan=true{f', {_NO_HIVE}' if is_one else ''})"

    def refusal(self, error: BaseException) -> DataError:
        cause = " ".join(str(error).split("Possible")[0].split("The search space")[0].split())
        cure = "" if self.are_parquet else _CURE
        return DataError(f"{self.name} cannot be read: {cause[:400].rstrip('.')}.{cure}")


def find_files(given: "str | os.PathLike[str]") -> Files:
    """A file, those that match a pattern, or the Parquet files anywhere in a folder."""
    path = Path(given).expanduser()
    if path.is_file():
        paths = [path]
    elif path.is_dir():
        visible = (
            each for each in path.rglob("*") if not _HIDDEN.search(str(each.relative_to(path)))
        )
        paths = [each for each in visible if each.suffix.lower() in _PARQUET and each.is_file()]
    else:
        paths = [each for each in map(Path, glob.glob(str(path), recursive=True)) if each.is_file()]
    if not paths:
        raise DataError(
            f"There is no {'Parquet file in' if path.is_dir() else 'file'} {str(path)!r}."
        )
    if paths[0].suffix.lower() in (".xls", ".xlsx", ".ods"):
        raise DataError(f"{path.name} is a workbook. Save it as CSV, or read it with pandas.")
    kinds = {each.suffix.lower() in _PARQUET for each in paths}
    if len(kinds) > 1:
        raise DataError(f"{path.name} matches Parquet files and others. Narrow it to one kind.")
    files = Files(path.name, sorted(each.absolute() for each in paths), kinds.pop())
    if not files.are_parquet and len(paths) > 1:
        _refuse_other_headers(files)
    return files


def _refuse_other_headers(files: Files) -> None:
    first, *others = (_read(Files(p.name, [p], False), "LIMIT 1").to_pylist() for p in files.paths)
    for path, header in zip(files.paths[1:], others, strict=True):
        if header != first:
            raise DataError(f"{path.name} does not start as {files.paths[0].name} does.")


def connect() -> Any:
    """A database of our own, in bounded memory."""
    import duckdb

    spill = Path(tempfile.gettempdir(), f"treewidget-{secrets.token_hex(8)}")
    database = duckdb.connect(config={"memory_limit": "768MB", "temp_directory": str(spill)})
    return database.execute("SET TimeZone='UTC'; SET enable_progress_bar=false")


def _read(files: Files, clause: str = "") -> Any:
    import duckdb

    try:
        with connect() as database:
            return database.sql(f"FROM {files.reader} {clause}").to_arrow_table()
    except duckdb.Error as error:
        raise files.refusal(error) from None


def read_file(path: "str | os.PathLike[str]", labels: Collection[Hashable]) -> Any:
    """A DataFrame, or for Parquet an Arrow table."""
    files = find_files(path)
    table = _read(files)
    if files.are_parquet:
        return table
    return table_of(table.to_pandas(types_mapper=pd.ArrowDtype), files.name, labels)


def refuse_unread(tables: list[pd.DataFrame], name: Hashable) -> None:
    for table in tables:
        if problem := table.attrs.get(PROBLEMS, {}).get(name):
            raise DataError(problem)


def find_header(cells: pd.DataFrame, file: str) -> tuple[pd.DataFrame, int]:
    """The cells without spaces, empty rows and empty columns, and the header's place in them."""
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
    return cells, int(np.argmax(filled >= max(filled.max() - 1, min(filled.max(), 2))))


def table_of(cells: pd.DataFrame, file: str, labels: Collection[Hashable]) -> pd.DataFrame:
    cells, header = find_header(cells, file)
    names = [
        f"Unnamed: {i}" if pd.isna(name) else name for i, name in enumerate(cells.iloc[header])
    ]
    repeats = (cells.fillna("") == cells.iloc[header].fillna("")).all(axis=1).to_numpy(np.bool_)
    body = cells[header:][~repeats[header:]].reset_index(drop=True)
    notices = [f"Skipped {header} lines above the header of {file}."] if header else []
    body, n_dropped = without_summaries(body)
    notices += [f"Left out {n_dropped} rows of totals or notes in {file}."] if n_dropped else []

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
