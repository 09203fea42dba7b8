"""A private copy of the caller's table."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, some
from ..kernels.records import Floats, Ints
from .variables import Variable


def as_frame(data: Any, role: str = "data") -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        raise DataError(f"{role} must be a pandas DataFrame, not {type(data).__name__}.")
    if data.columns.has_duplicates:
        repeated = data.columns[data.columns.duplicated()].unique()
        raise DataError(f"{role} has duplicate column names: {some(repeated)}.")
    return data


class Source:
    """Gives back the table's rows. Numbers are rebuilt from their encoding, not kept twice."""

    def __init__(self, frame: pd.DataFrame, variables: Sequence[Variable], values: Floats) -> None:
        self.index, self.columns = frame.index.copy(deep=True), frame.columns.copy()
        self._encoded: dict[Hashable, tuple[Floats, Any]] = {}
        for variable, encoded in zip(variables, values, strict=True):
            dtype = frame[variable.name].dtype
            if variable.kind == "number" and _survives(dtype, encoded):
                self._encoded[variable.name] = encoded, dtype
        self._copied = {
            name: column.array.copy() for name, column in frame.items() if name not in self._encoded
        }

    def __len__(self) -> int:
        return len(self.index)

    def column(self, name: Hashable, rows: Ints | slice = slice(None)) -> pd.Series:
        if name in self._copied:
            kept = self._copied[name][rows]
            # Saying `object` stops pandas 3 from turning such a column into another type.
            return pd.Series(kept, name=name, dtype=object if kept.dtype.name == "object" else None)
        encoded, dtype = self._encoded[name]
        return pd.Series(encoded[rows].astype(dtype), name=name, copy=False)

    def frame(self, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        frame = pd.concat([self.column(name, rows) for name in self.columns], axis=1)
        frame.index, frame.columns = self.index[rows], self.columns
        return frame


def _survives(dtype: Any, encoded: Floats) -> bool:
    if not isinstance(dtype, np.dtype) or dtype.kind not in "iuf" or dtype.itemsize > 8:
        return False
    return dtype.kind == "f" or bool(encoded.min() > -(2**53) and encoded.max() < 2**53)
