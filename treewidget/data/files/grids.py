"""From the lines of a CSV file or a sheet to a header and batches of cells."""

from collections.abc import Collection, Hashable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import DataError, counted_rows
from .. import text
from ..expecting import Expected, Findings

Line = list[str]

N_FIRST_LINES = 60  # Enough to find the header, and to compare it with the rows below.
_MOST_TITLE_LINES = 20
_BATCH_CELLS = 2_000_000


class Grid(NamedTuple):
    file: str
    header: Line
    rows: Iterator[Line]  # Each as wide as the header.
    findings: Findings
    native: Collection[int] = ()  # Columns whose numbers and dates were not text in the file.

    def names(self, expected: Expected) -> list[Hashable]:
        return expected.matched([cell or f"Unnamed: {at}" for at, cell in enumerate(self.header)])

    def batches(self, n_first: int) -> Iterator[pd.DataFrame]:
        """The cells as they are written, by position. The first batch has `n_first` rows."""
        width, n_wanted = len(self.header), n_first
        size = max(_BATCH_CELLS // width, 100)
        while True:
            parts = [self._part(min(size, n_wanted))]
            while (n_wanted := n_wanted - len(parts[-1])) and len(parts[-1]):
                parts.append(self._part(min(size, n_wanted)))
            yield pa.concat_tables(parts).to_pandas(types_mapper=pd.ArrowDtype)
            if n_wanted:
                return
            n_wanted = size

    def _part(self, n_rows: int) -> Any:
        width = len(self.header)
        cells = pa.array(list(chain.from_iterable(islice(self.rows, n_rows))), pa.string())
        starts = np.arange(0, len(cells), width)
        return pa.table({str(at): cells.take(starts + at) for at in range(width)})


def _rows(
    file: str, header: Line, lines: Iterator[Line], expected: Expected, findings: Findings
) -> Iterator[Line]:
    """Only a note under the table may be a line of one cell."""
    width, note = len(header), None
    n_named = max(at for at, cell in enumerate(header) if cell) + 1
    for number, line in enumerate(lines, 1):
        if len(line) != width or note:
            if width > 1 and len(line) <= 1 and not "".join(line).strip():
                continue
            if len(line) == 1 < n_named:
                note = note or line
                if not expected.is_scored:
                    findings.notices.append(f"Left out the note {line[0]!r} at the end of {file}.")
                    continue
                findings.warnings.append(f"Every line is scored, but {line[0]!r} may be a note.")
            elif note or 0 < len(line) < n_named or "".join(line[width:]).strip():
                raise DataError(
                    f"Every line of {file} must have as many cells as its header, which has "
                    f"{width}. One has {len(note or line)}, about {number:,} lines below it: "
                    f"{(note or line)[:12]}."
                )
            line = (line + [""] * width)[:width]
        yield line


def find_header(lines: list[Line], expected: Expected) -> int:
    """The first line with the expected names, or else the first that is about as full as any."""
    cells = [[cell.strip() for cell in line] for line in lines[: _MOST_TITLE_LINES + 1]]
    filled = [sum(map(bool, line)) for line in cells]
    # A title or a note fills a cell or two. A header may lack only the name of an index.
    enough = max(max(filled) - 1, min(max(filled), 2))
    return max(
        range(len(cells)), key=lambda at: (expected.n_found_in(cells[at]), filled[at] >= enough)
    )


def grid_of(file: str, lines: Iterator[Line], expected: Expected, findings: Findings) -> Grid:
    first = list(islice(lines, N_FIRST_LINES))
    at = find_header(first, expected) if first else 0
    if not first or not "".join(first[at]).strip():
        raise DataError(f"{file} is empty.")
    header, below = [cell.strip() for cell in first[at]], first[at + 1 :]
    # A row of data can hold an expected name by chance, but then hardly all of them.
    if expected.n_found_in(header) < max(len(expected.names), 1) and _is_data(header, below):
        raise DataError(
            f"{file} has no header: its first line, {header[:8]}, looks like the rows below it. "
            "Add a line with the names of the columns."
        )
    n_titles = sum(bool("".join(line).strip()) for line in first[:at])
    if n_titles:
        findings.notices.append(f"Skipped {counted_rows(n_titles)} above the header of {file}.")
    return Grid(
        file, header, _rows(file, header, chain(below, lines), expected, findings), findings
    )


def _is_data(header: Line, below: list[Line]) -> bool:
    """Whether a cell of it looks like the values under it, and none looks like their name."""
    columns = zip(*(line for line in below if len(line) == len(header)), strict=True)
    alike = []
    for cell, column in zip(header, columns, strict=False):
        values = [value.strip() for value in column]
        if (kind := text.kind_of_text(values)) != "category":
            alike += [text.kind_of_text([cell]) == kind] if cell else []
        elif cell in values:
            alike.append(True)
    is_numbering = header[1:] == [str(at) for at in range(1, len(header))]
    return bool(alike) and all(alike) and not is_numbering
