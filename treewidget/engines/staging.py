"""A large CSV file, read once in batches into a private DuckDB table that spills to disk."""

from typing import Any

import pandas as pd
import pyarrow as pa

from ..data.encoding import are_text
from ..data.expecting import Expected, Findings, refuse_unread
from ..data.files.delimited import csv_grid
from ..data.files.finding import Files
from ..data.files.parquet import connect
from ..data.files.typed_batches import tables_of
from ..data.lazy import DuckTable
from ..export.sql_writer import Sql
from ..parallel import Job

ROW = "treewidget_row"
_FIRST_ROWS = 100_000  # They say what each column is.


def stage_csv(files: Files, expected: Expected, job: Job) -> tuple[DuckTable, Findings]:
    """The table, with each row's number last, and what its reading found."""
    job.begin(f"Reading {files.name}", 0)
    database, quote = connect(), Sql((), "duckdb").quote
    types: dict[str, str | None] = {}  # None while a column has had no value.
    for table in tables_of(csv_grid(files, expected), expected, _FIRST_ROWS):
        job.check()
        arrow = as_arrow(table, expected)
        batch = database.from_arrow(arrow)
        if not types:
            batch.limit(0).to_table("staged")
            types = dict.fromkeys(batch.columns)
        for name, own, column in zip(batch.columns, batch.types, arrow.columns, strict=True):
            widens = types[name] is None or (types[name], str(own)) == ("BIGINT", "DOUBLE")
            if widens and column.null_count < len(column):
                kept = quote(name) if types[name] else "NULL"
                database.execute(f"ALTER TABLE staged ALTER {quote(name)} TYPE {own} USING {kept}")
                types[name] = str(own)
        batch.insert_into("staged")
    staged = database.sql(f"SELECT *, rowid AS {ROW} FROM staged")
    return DuckTable(staged, database), Findings.of(table)


def as_arrow(table: pd.DataFrame, expected: Expected) -> Any:
    """An engine's column has one type, so levels that SQL compares as text become text."""
    columns = {}
    for name, column in table.items():
        if variable := expected.variables.get(name):
            refuse_unread([table], name)
            if variable.has_levels and column.dtype == object:
                variable.read(column)  # As text, a value of the wrong type would pass for a level.
                column = column.astype("string") if are_text(variable.levels) else column
        columns[str(name)] = pa.array(column, from_pandas=True)
    return pa.table(columns)
