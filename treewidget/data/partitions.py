"""Reading the `test` and `cv` options into samples."""

import numbers
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, OptionError
from ..kernels.records import Bools, Ints
from .encoding import factorize
from .sampling import NO_ROWS, Sample, deal_folds, hold_out


def read_partitions(
    index: pd.Index, test: Any, cv: Any, seed: int | None, everything: Sample, labels: Ints
) -> tuple[Sample, Sample, tuple[Sample, ...]]:
    """The training rows, the test rows and the folds. For a column's name, give its values."""
    random = np.random.default_rng(seed)
    held = _test_rows(index, test, everything, labels, random)
    train = everything.without(held) if len(held) else everything
    if not len(train):
        raise DataError("No rows are left for training: test takes them all.")
    return train, held, tuple(_folds(index, cv, train, labels, random))


def _test_rows(
    index: pd.Index, test: Any, everything: Sample, labels: Ints, random: np.random.Generator
) -> Sample:
    if test is None:
        return NO_ROWS
    if isinstance(test, pd.DataFrame):
        return everything.where(everything.rows >= len(index))
    if np.ndim(test) == 0:
        if isinstance(test, bool) or not isinstance(test, numbers.Real) or not 0 < float(test) < 1:
            raise OptionError(
                "test must be a share between 0 and 1, a boolean mask or column, a second table "
                f"or None, not {test!r}."
            )
        return hold_out(everything, labels, float(test), random)
    column = _per_row(index, test, "test")
    if column.isna().any() or pd.api.types.infer_dtype(column) != "boolean":
        raise OptionError("The mask or column given as test must be True or False in every row.")
    mask: Bools = column.to_numpy(np.bool_)
    return everything.where(mask[everything.rows])


def _folds(
    index: pd.Index, cv: Any, train: Sample, labels: Ints, random: np.random.Generator
) -> list[Sample]:
    if cv is None:
        return []
    if np.ndim(cv) == 0:
        if not isinstance(cv, numbers.Integral) or int(cv) < 2:
            raise OptionError(f"cv must be 2 folds or more, fold labels or None, not {cv!r}.")
        return deal_folds(train, labels, int(cv), random)
    codes = factorize(_per_row(index, cv, "cv"))[0][train.rows]
    distinct = np.unique(codes)
    if distinct[0] < 0 or len(distinct) < 2:
        raise OptionError("cv must give every training row a fold label, and have two or more.")
    return [train.where(codes == code) for code in distinct]


def _per_row(index: pd.Index, given: Any, option: str) -> pd.Series:
    if np.ndim(given) != 1 or len(given) != len(index):
        raise OptionError(f"{option} must have one value for each of the {len(index):,} rows.")
    return aligned(given, index, option) if isinstance(given, pd.Series) else pd.Series(given)


def aligned(given: pd.Series, index: pd.Index, option: str) -> pd.Series:
    """In the order of the data's rows: by label, unless it has no labels of its own."""
    if given.index.equals(index):
        return given
    if given.index.is_unique and index.is_unique and index.isin(given.index).all():
        return given.reindex(index)
    if not isinstance(given.index, pd.RangeIndex):
        raise OptionError(f"The index of {option} does not match the index of the data.")
    return given
