"""The lines of a workbook's sheet. Its cells become text, and follow a CSV file's rules."""

import datetime
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError, some, suggest
from ..expecting import Expected, Findings
from .finding import Files
from .grids import N_FIRST_LINES, Grid, Line, find_header, grid_of

_LEAST_ROWS_OF_DATA = 5  # A sheet with fewer, and none of the expected columns, holds notes.


def sheet_grid(files: Files, expected: Expected) -> Grid:
    with CalamineWorkbook.from_path(files.paths[0]) as book:
        has_merges = files.paths[0].suffix.lower() != ".ods"  # The reader cannot list those.
        name = _chosen_sheet(book, files, expected)
        rows = _rows_of(book.get_sheet_by_name(name, load_merged_cells=has_merges), has_merges)
    grid = grid_of(files.name, map(_line, rows), expected, Findings())
    body = rows[find_header([_line(row) for row in rows[:N_FIRST_LINES]], expected) + 1 :]
    native = {
        at
        for at, column in enumerate(zip(*body, strict=True))
        # A whole number reads alike in any notation, so it may stand among numbers that are text.
        if not any(isinstance(cell, str) and any(map(str.isdigit, cell)) for cell in column)
    }
    return grid._replace(native=native)


def _chosen_sheet(book: Any, files: Files, expected: Expected) -> str:
    if files.sheet is not None:
        if files.sheet not in book.sheet_names:
            hint = suggest(files.sheet, book.sheet_names)
            raise DataError(f"{files.name} has no sheet {files.sheet!r}. {hint}")
        return files.sheet
    shown: list[str] = [
        each.name
        for each in book.sheets_metadata
        if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    ] or book.sheet_names
    if len(shown) == 1:
        return shown[0]
    with_data = [name for name in shown if _holds_data(book, name, expected)]
    if len(with_data) > 1:
        raise DataError(
            f"{files.name} has several sheets of data: {some(with_data)}. Add one's name to the "
            f"path, as in {f'{files.name}#{with_data[0]}'!r}. In the Validation tab, type it in "
            "the Sheet box."
        )
    return (with_data or shown)[0]


def _rows_of(sheet: Any, has_merges: bool) -> list[list[Any]]:
    """A cell that is merged down a column gives its value to each of those rows."""
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges and rows else ():
        first, column = top - sheet.start[0], left - sheet.start[1]
        if left == right and 0 <= first < len(rows) and 0 <= column < len(rows[0]):
            for row in rows[first + 1 : first + 1 + bottom - top]:
                row[column] = rows[first][column]
    return rows


def _holds_data(book: Any, name: str, expected: Expected) -> bool:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    lines = [_line(row) for row in sheet.to_python(nrows=N_FIRST_LINES)]
    if sum(sum(map(bool, line)) > 1 for line in lines) > _LEAST_ROWS_OF_DATA:
        return True
    n_needed = max(len(expected.names) / 2, 1)
    return any(expected.n_found_in(line) >= n_needed for line in lines[:-1])


def _line(row: list[Any]) -> Line:
    return [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return str(pd.Timedelta(cell))
    return cell.value if isinstance(cell, CellError) else str(cell)
