"""The lines of a workbook's sheet. Its cells become text, and follow a CSV file's rules."""

import datetime
import decimal
import re
from dataclasses import replace
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError, SeveralSheetsError, some, suggest
from ..expecting import Expected, Findings
from ..text import kind_of_text
from .finding import Files
from .grids import N_FIRST_LINES, Grid, Line, find_header, grid_of

_LEAST_ROWS_OF_DATA = 5


def sheet_grid(files: Files, expected: Expected) -> Grid:
    with CalamineWorkbook.from_path(files.paths[0]) as book:
        has_merges = files.paths[0].suffix.lower() != ".ods"  # The reader cannot list those.
        name = _chosen_sheet(book, files, expected)
        rows = _rows_of(book.get_sheet_by_name(name, load_merged_cells=has_merges), has_merges)
    header = find_header([_line(row) for row in rows[:N_FIRST_LINES]], expected) if rows else 0
    native = set()
    for at, column in enumerate(zip(*rows[header + 1 :], strict=True)):
        texts = "\n".join(cell for cell in column if isinstance(cell, str))
        if not re.search(r"\d", texts):
            native.add(at)
        elif re.search(r"\d,\d", texts):  # Beside the text 1,5 the number 2.125 must not be 2125.
            for row in rows[header + 1 :]:
                row[at] = _without_mark(row[at]) if isinstance(row[at], float) else row[at]
    return grid_of(files.name, map(_line, rows), expected, Findings())._replace(native=native)


def _without_mark(number: float) -> str:
    whole, _, fraction = format(decimal.Decimal(repr(number)), "f").partition(".")
    return whole if number.is_integer() else f"{int(whole + fraction)}e-{len(fraction)}"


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
    first_lines = {name: _first_lines(book, name) for name in shown}
    with_data = [name for name in shown if _holds_data(first_lines[name], expected)]
    needed = replace(expected, target=None, named=())
    fitting = [name for name in with_data if _n_found(first_lines[name], needed)]
    with_data = fitting if expected.is_scored and fitting else with_data
    if len(with_data) > 1:
        raise SeveralSheetsError(
            f"{files.name} has several sheets of data: {some(with_data)}. Add one's name to the "
            f"path, as in {f'{files.name}#{with_data[0]}'!r}.",
            with_data,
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


def _first_lines(book: Any, name: str) -> list[Line]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return [_line(row) for row in sheet.to_python(nrows=N_FIRST_LINES)]


def _holds_data(lines: list[Line], expected: Expected) -> bool:
    """Notes and dictionaries have neither the expected header nor rows with numbers."""
    is_row = (sum(map(bool, line)) > 1 and "number" in map(_kind, line) for line in lines)
    has_header = _n_found(lines, expected) >= max(len(expected.names) / 2, 1)
    return has_header or sum(is_row) >= _LEAST_ROWS_OF_DATA


def _n_found(lines: list[Line], expected: Expected) -> int:
    """The number of expected names in the line that is as full as a header."""
    return expected.n_found_in(lines[find_header(lines, Expected())]) if lines[1:] else 0


def _kind(cell: str) -> str:
    return kind_of_text([cell])


def _line(row: list[Any]) -> Line:
    return [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return str(pd.Timedelta(cell))
    return cell.value if isinstance(cell, CellError) else str(cell)
