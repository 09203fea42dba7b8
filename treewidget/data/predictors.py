"""Encoding the predictors of a table into one matrix."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import DataError, some
from ..kernels.records import Floats
from ..parallel import Job
from .outcome import respellings
from .variables import Variable, read_variable

_MIN_ROWS_FOR_ID = 50  # In fewer rows, levels that all differ may be no more than bad luck.


def read_predictors(
    tables: list[pd.DataFrame],
    names: list[Hashable],
    categorical: Sequence[Hashable],
    chosen_by_name: bool,
    notices: list[str],
    job: Job,
) -> tuple[tuple[Variable, ...], Floats]:
    """The first table decides what each column is."""
    if lacking := [name for name in names if name not in tables[-1].columns]:
        raise DataError(f"The test table lacks the predictors {some(lacking)}.")
    n = len(tables[0])
    values = np.empty((len(names), sum(map(len, tables))))
    # Taking a column out of a frame is not safe on threads.
    columns = [[table[name] for table in tables] for name in names]

    def read(position: int) -> Variable:
        first, *others = columns[position]
        variable, values[position, :n] = read_variable(first, first.name in categorical)
        for other in others:
            values[position, n:] = variable.encode(other)
        return replace(variable, has_missing=bool(np.isnan(values[position].max())))

    variables = job.sized(values.size).map(read, range(len(names)))
    kept: list[Variable] = []
    for position, variable in enumerate(variables):
        named = chosen_by_name or variable.name in categorical
        if not named and _is_identifier(variable, values[position, :n]):
            notices.append(
                f"Left out {variable.name!r}, which differs in every row, like an id. "
                "Name it in features= to keep it."
            )
            continue
        if twins := respellings(variable.levels):
            notices.append(
                f"{variable.name!r} has levels that differ only in spelling, "
                f"and they are kept apart: {some(twins)}."
            )
        if len(kept) < position:
            values[len(kept)] = values[position]
        kept.append(variable)
    return tuple(kept), values[: len(kept)]


def _is_identifier(variable: Variable, values: Floats) -> bool:
    if not variable.nominal or len(variable.levels) < _MIN_ROWS_FOR_ID:
        return False
    return len(variable.levels) == np.count_nonzero(~np.isnan(values))
