"""A large CSV file, parsed once into a private DuckDB table that spills to disk.

Its first rows are read as a small file's are. Each column then gets the SQL that gives those same
values, and a later cell that this cannot read is an error.
"""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data import text
from ..data.files import find_header, table_of
from ..data.lazy import DuckTable
from ..data.summaries import LABEL
from ..data.variables import Variable, kind_of
from ..errors import DataError, EngineError
from ..export.sql_writer import Sql
from ..parallel import Job

ROW = "treewidget_row"
_PROBED_ROWS = 20_000
_LAST_ROWS = 6
_CURE = "Save it as plain CSV or as Parquet, or raise sample= so that it is read whole."


def stage_csv(
    cells: DuckTable, file: str, labels: Collection[Hashable], job: Job
) -> tuple[DuckTable, dict[Any, Any]]:
    """The table, with each row's number last, and what its reading has to say."""
    job.begin(f"Reading {file}", 0)
    sql, head = Sql((), "duckdb"), cells.head(_PROBED_ROWS).fetch(job)
    probe, (trimmed, header) = table_of(head, file, labels), find_header(head, file)
    texts = {
        name: f"NULLIF(TRIM({sql.quote(name)}, {sql.string(' ' + chr(9))}), '')" for name in trimmed
    }
    is_header = " AND ".join(
        f"{texts[name]} IS NOT DISTINCT FROM {'NULL' if pd.isna(cell) else sql.string(cell)}"
        for name, cell in trimmed.iloc[header].items()
    )
    body = replace(cells, native=cells.native.limit(2**62, int(trimmed.index[header])))
    body = body.where(f"NOT ({is_header}) AND COALESCE({', '.join(texts.values())}) IS NOT NULL")
    readings = {
        sql.quote(name): _reading(body.head(len(probe)), raw, column, file, job)
        for (name, column), raw in zip(probe.items(), texts.values(), strict=True)
    }
    typed = body.select(*(f"{reading} AS {name}" for name, reading in readings.items()))
    database = cells.connection
    try:
        typed.save_as("staged", job)
    except EngineError as error:
        cause = str(error.__cause__).split("\n")[0].rstrip(".")
        raise DataError(f"{file} cannot be read beyond its first rows: {cause}. {_CURE}") from None
    staged = replace(cells, native=database.sql(f"SELECT *, rowid AS {ROW} FROM staged"))
    numbers = [sql.quote(name) for name, column in probe.items() if column.dtype.kind in "if"]
    figures = {"n": "COUNT(*)"} | {f"sum_{i}": f"SUM({name})" for i, name in enumerate(numbers)}
    figures |= {
        f"whole_{i}": f"BOOL_AND(({name} = ROUND({name}) AND ABS({name}) < 2**53) IS TRUE)"
        for i, name in enumerate(numbers)
    }
    totals = staged.grouped({}, figures).fetch(job).iloc[0]
    last = staged.where(f"{ROW} >= {totals['n'] - _LAST_ROWS}").fetch(job).iloc[:, :-1]
    _refuse_summaries(last, probe, totals.filter(like="sum_").to_numpy(np.float64), file)
    whole = {name for i, name in enumerate(numbers) if totals[f"whole_{i}"]}
    final = (f"CAST({name} AS BIGINT) AS {name}" if name in whole else name for name in readings)
    return staged.select(*final, ROW), probe.attrs


def _reading(rows: DuckTable, cell: str, column: pd.Series, file: str, job: Job) -> str:
    """The first expression that gives the column's values on its first rows."""

    def without(words: Collection[str]) -> str:
        listed = ", ".join(f"'{word}'" for word in sorted(words))
        return f"CASE WHEN LOWER({cell}) NOT IN ({listed}) THEN {cell} END"

    value, kind = without(text.GAPS_AMONG_NUMBERS), kind_of(column)
    if kind == "number":
        forms = [
            value,
            f"REPLACE({value}, ',', '')",
            f"REPLACE(REPLACE({value}, '.', ''), ',', '.')",
        ]
        forms = [f"CAST({form} AS DOUBLE)" for form in forms]
    elif kind == "date":
        forms = [f"CAST({value} AS TIMESTAMP{'TZ' if column.dt.tz else ''})"]
        forms += [f"STRPTIME({value}, {[day + time for time in text.TIMES]})" for day in text.DAYS]
    elif column.dtype.kind == "b":
        forms = [f"CAST({value} AS BOOLEAN)"]
    else:
        forms = [cell, without(text.GAP_WORDS), without(text.GAP_WORDS | {"?"})]
    levels = tuple(column.dropna().unique()) if kind == "category" else ()
    variable = Variable(
        column.name, kind, levels, "UTC" if kind == "date" and column.dt.tz else None
    )
    for form in forms:
        found = rows.select(f"TRY({form}) AS cell").fetch(job)["cell"]
        alike = np.array_equal(variable.encode(found), variable.encode(column), equal_nan=True)
        if alike and found.count() == column.count():
            return form
    raise DataError(f"{file} is large, and the form of {column.name!r} is unusual. {_CURE}")


def _refuse_summaries(last: pd.DataFrame, probe: pd.DataFrame, sums: Any, file: str) -> None:
    numbers = last.loc[:, [column.dtype.kind in "if" for _, column in probe.items()]]
    halves = np.isclose(2 * numbers.to_numpy(np.float64, na_value=np.nan), sums, 5e-3) & (sums != 0)
    labelled = any(
        isinstance(cell, str) and LABEL.fullmatch(cell) and not (probe[name] == cell).any()
        for name, column in last.items()
        for cell in column
    )
    if labelled or (2 * halves.sum(axis=1) > numbers.count(axis=1)).any():
        raise DataError(f"{file} is large, and ends in rows of totals. Remove them.")
