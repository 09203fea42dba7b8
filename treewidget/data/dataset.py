"""A table made ready for trees: encoded, and divided into training, test and fold samples."""

import numbers
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, OptionError, some, suggest
from ..kernels.entries import ROW_MASK
from ..kernels.records import Bools, Floats, Ints
from ..parallel import Job
from .doubts import doubts
from .files import NOTICES, refuse_unread
from .frames import as_frame
from .outcome import Outcome, read_outcome
from .predictors import read_predictors
from .sampling import Sample, deal_folds, hold_out
from .source import Source
from .variables import SUM, Variable, as_numbers, factorize, kind_of

MAX_ROWS = ROW_MASK
_MOST_CODES = 30


@dataclass(frozen=True)
class DataOptions:
    target: Hashable
    features: Sequence[Hashable] | None = None
    exclude: Sequence[Hashable] | None = None
    categorical: Sequence[Hashable] | None = None
    weights: Hashable | None = None
    frequency: Hashable | None = None
    positive: Any = None
    special: Mapping[Hashable, Any] | None = None
    test: Any = 0.25
    cv: Any = 10
    random_state: int | None = 0
    sample: int = 1_000_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of a second table follow those of the first. Rows left out are in no sample."""

    variables: tuple[Variable, ...]
    outcome: Outcome
    values: Floats  # By variable, then row.
    responses: Floats
    labels: Ints  # The responses as class positions; 0 in regression.
    train: Sample
    test: Sample
    folds: tuple[Sample, ...]  # The held-out parts.
    source: Source
    second_source: Source | None
    notices: tuple[str, ...]
    is_sample: bool = False  # Of a larger table, which its weights add up to.

    @property
    def n_rows(self) -> int:
        return len(self.responses)

    @cached_property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(self.source.columns.tolist())

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {variable.name: position for position, variable in enumerate(self.variables)}

    def has_column(self, name: Any) -> bool:
        return isinstance(name, Hashable) and name in self.source.columns

    def position_of(self, name: Any) -> int:
        if isinstance(name, Hashable) and name in self._positions:
            return self._positions[name]
        if self.has_column(name):
            raise OptionError(f"Column {name!r} is not one of this tree's predictors.")
        raise OptionError(f"There is no variable {name!r}. {suggest(name, self._positions)}")

    def sample(self, on: str) -> Sample:
        if on not in ("train", "test"):
            raise OptionError(f'on must be "train" or "test", not {on!r}.')
        if on == "test" and not len(self.test):
            raise OptionError('on="test" needs test rows, and there are none. Set test=.')
        return self.train if on == "train" else self.test

    def source_of(self, on: str) -> tuple[Source, int]:
        """The table that holds a sample, and the number of its first row here."""
        if on == "test" and self.second_source is not None:
            return self.second_source, len(self.source)
        return self.source, 0

    def class_weights(self, sample: Sample) -> Floats:
        counted = np.bincount(self.labels[sample.rows], sample.weights, len(self.outcome.classes))
        return np.asarray(counted, np.float64)


def read_dataset(
    data: Any,
    options: DataOptions,
    has_classes: bool | None,
    known: Mapping[Hashable, Variable],
    job: Job,
    expansions: Floats | None = None,
) -> Dataset:
    """`expansions` say how many rows of a larger table each row stands for."""
    frame = as_frame(data, labels=options.categorical or ())
    second = as_frame(options.test, "test") if isinstance(options.test, pd.DataFrame) else None
    tables = [frame] if second is None else [frame, second]
    for role, table in zip(("data", "test"), tables, strict=False):
        if not len(table):
            raise DataError(f"{role} has no rows.")
    if sum(map(len, tables)) > MAX_ROWS:
        raise DataError(f"The data has more than {MAX_ROWS:,} rows, which is the limit.")

    notices = [notice for table in tables for notice in table.attrs.get(NOTICES, ())]
    roles = _roles(frame, options)
    target = _stacked(tables, options.target, "target")
    if not has_classes:
        refuse_unread(tables, options.target)
    outcome, responses = read_outcome(target, has_classes, options.positive, notices)
    everything = _usable_rows(tables, options, responses, notices)
    labels = np.zeros(len(responses), np.int64)
    if outcome.classes:
        labels[everything.rows] = responses[everything.rows]
    standing_for = everything.cases
    if expansions is not None:
        standing_for, weights = (
            np.array([standing_for, everything.weights]) * expansions[everything.rows]
        )
        everything = replace(everything, weights=weights)
    if outcome.positive < 0:
        sizes = np.bincount(labels[everything.rows], standing_for, len(outcome.classes))
        outcome = replace(outcome, positive=len(sizes) - 1 - int(np.argmin(sizes[::-1])))

    random = np.random.default_rng(options.random_state)
    test = _test_sample(frame, options.test, everything, labels, random)
    train = everything.without(test) if len(test) else everything
    if not len(train):
        raise DataError("No rows are left for training: test takes them all.")
    folds = _folds(frame, options.cv, train, labels, random)

    names = _predictor_names(frame, options, roles)
    if lacking := [name for name in known if name not in names]:
        raise DataError(
            "The given tree, or a locked node, splits on columns that are not among the "
            f"predictors: {some(lacking)}."
        )
    variables, values = read_predictors(
        tables, names, options.categorical or (), options.features is not None, known, notices, job
    )
    variables = _with_special(variables, options.special or {}, known)
    n = len(frame)
    notices += doubts(variables, values[:, :n], responses, train.rows, bool(outcome.classes))
    if (
        outcome.classes
        and (absent := np.bincount(labels[train.rows], minlength=len(outcome.classes)) == 0).any()
    ):
        unseen = some(outcome.classes[k] for k in np.flatnonzero(absent))
        notices.append(f"No training row is of class {unseen}, so the tree never predicts it.")
    return Dataset(
        *(variables, outcome, values, responses, labels, train, test, tuple(folds)),
        source=Source(frame, variables, values[:, :n]),
        second_source=None if second is None else Source(second, variables, values[:, n:]),
        notices=tuple(notices),
    )


def _with_special(
    variables: tuple[Variable, ...], special: Any, known: Mapping[Hashable, Variable]
) -> tuple[Variable, ...]:
    if not isinstance(special, Mapping):
        raise OptionError(f"special must map columns to lists of codes, not {special!r}.")
    by_name = {variable.name: variable for variable in variables}
    for name, given in special.items():
        if name not in by_name or by_name[name].kind != "number":
            numeric = [each.name for each in variables if each.kind == "number"]
            raise OptionError(
                f"special names {name!r}, which is no numeric predictor. {suggest(name, numeric)}"
            )
        try:
            codes = tuple(
                sorted({SUM.parse_cutoff(code) for code in np.atleast_1d(given).tolist()})
            )
        except OptionError:
            raise OptionError(
                f"The special codes of {name!r} must be finite numbers, not {given!r}."
            ) from None
        if len(codes) > _MOST_CODES or (name in known and codes != known[name].special):
            raise OptionError(
                f"special gives {name!r} over {_MOST_CODES} codes, or others than the kept "
                "splits have."
            )
        by_name[name] = replace(by_name[name], special=codes)
    return tuple(by_name.values())


def _require(frame: pd.DataFrame, name: Any, option: str) -> None:
    if not isinstance(name, Hashable):
        raise OptionError(f"{option} must be a column's name, not a {type(name).__name__}.")
    if name not in frame.columns:
        error = DataError if option == "target" else OptionError
        raise error(f"{option} names {name!r}, which is no column. {suggest(name, frame.columns)}")


def _names_column(frame: pd.DataFrame, test: Any) -> bool:
    """Columns may be named by integers, and no whole number is a valid share."""
    whole = isinstance(test, numbers.Integral) and not isinstance(test, bool)
    return isinstance(test, str) or (whole and test in frame.columns)


def _roles(frame: pd.DataFrame, options: DataOptions) -> dict[Hashable, str]:
    """The columns that have a job other than predicting."""
    named = {"target": options.target, "weights": options.weights, "frequency": options.frequency}
    named["test"] = options.test if _names_column(frame, options.test) else None
    named["cv"] = options.cv if isinstance(options.cv, str) else None
    roles: dict[Hashable, str] = {}
    for option, name in named.items():
        if name is not None or option == "target":
            _require(frame, name, option)
            if name in roles:
                raise OptionError(f"Column {name!r} cannot be both {roles[name]} and {option}.")
            roles[name] = option
    return roles


def _predictor_names(
    frame: pd.DataFrame, options: DataOptions, roles: dict[Hashable, str]
) -> list[Hashable]:
    for option in ("features", "exclude", "categorical"):
        for name in getattr(options, option) or ():
            _require(frame, name, option)
            if option == "features" and roles.get(name) == "target":
                raise OptionError(f"features names {name!r}, which is the target.")
    excluded = set(options.exclude or ())
    if options.features is None:
        return [name for name in frame.columns if name not in roles and name not in excluded]
    return [name for name in dict.fromkeys(options.features) if name not in excluded]


def _stacked(tables: list[pd.DataFrame], name: Hashable, option: str) -> pd.Series:
    if len(tables) == 1:
        return tables[0][name]
    if name not in tables[1].columns:
        raise DataError(f"The test table has no column {name!r}, which is the {option}.")
    first, second = tables[0][name], tables[1][name]
    if isinstance(first.dtype, pd.CategoricalDtype):
        levels = dict.fromkeys([*first.cat.categories, *second.dropna().unique()])
        dtype = pd.CategoricalDtype(list(levels))
        first, second = first.astype(object).astype(dtype), second.astype(object).astype(dtype)
    elif (kind_of(first) == "number") != (kind_of(second.astype(object)) == "number"):
        raise DataError(f"Column {name!r} holds numbers in only one of data and test.")
    return pd.concat([first, second], ignore_index=True)


def _usable_rows(
    tables: list[pd.DataFrame], options: DataOptions, responses: Floats, notices: list[str]
) -> Sample:
    cases = read_sizes(tables, options.frequency, "frequency")
    weights = (
        cases if options.weights is None else cases * read_sizes(tables, options.weights, "weights")
    )
    lacking = np.isnan(responses)
    weightless = (weights == 0) & ~lacking
    for left_out, reason in (
        (lacking, f"no value of the target {options.target!r}"),
        (weightless, "a weight or frequency of zero"),
    ):
        if count := int(left_out.sum()):
            notices.append(f"Left out {count:,} {'row' if count == 1 else 'rows'} with {reason}.")
    everything, usable = Sample(np.arange(len(cases)), cases, weights), ~(lacking | weightless)
    if not usable.any():
        raise DataError("Every row with a target has a weight or frequency of zero.")
    return everything if usable.all() else everything.where(usable)


def read_sizes(tables: list[pd.DataFrame], name: Hashable | None, option: str) -> Floats:
    if name is None:
        return np.ones(sum(map(len, tables)))
    column = _stacked(tables, name, option)
    if kind_of(column) != "number":
        raise DataError(f"The {option} column {name!r} must hold numbers.")
    sizes = as_numbers(column).copy()
    faults = {"missing": np.isnan(sizes), "negative": sizes < 0, "infinite": sizes > 1e100}
    if option == "frequency":
        faults["fractional"] = sizes != np.floor(sizes)
    for fault, found in faults.items():
        if found.any():
            raise DataError(f"The {option} column {name!r} has {found.sum():,} {fault} values.")
    return sizes


def _per_row(frame: pd.DataFrame, given: Any, option: str) -> pd.Series:
    if _names_column(frame, given):
        column: pd.Series = frame[given]
        return column
    if np.ndim(given) != 1 or len(given) != len(frame):
        raise OptionError(f"{option} must have one value for each of the {len(frame):,} rows.")
    return aligned(given, frame.index, option) if isinstance(given, pd.Series) else pd.Series(given)


def aligned(given: pd.Series, index: pd.Index, option: str) -> pd.Series:
    """In the order of the data's rows: by label, unless it has no labels of its own."""
    if given.index.equals(index):
        return given
    if given.index.is_unique and index.is_unique and index.isin(given.index).all():
        return given.reindex(index)
    if not isinstance(given.index, pd.RangeIndex):
        raise OptionError(f"The index of {option} does not match the index of the data.")
    return given


def _test_sample(
    frame: pd.DataFrame, test: Any, everything: Sample, labels: Ints, random: np.random.Generator
) -> Sample:
    if test is None:
        return everything.where(np.zeros(0, np.bool_))
    if isinstance(test, pd.DataFrame):
        return everything.where(everything.rows >= len(frame))
    if np.ndim(test) == 0 and not _names_column(frame, test):
        if isinstance(test, bool) or not isinstance(test, numbers.Real) or not 0 < float(test) < 1:
            raise OptionError(
                "test must be a share between 0 and 1, a boolean mask or column, a second table "
                f"or None, not {test!r}."
            )
        return hold_out(everything, labels, float(test), random)
    column = _per_row(frame, test, "test")
    if column.isna().any() or pd.api.types.infer_dtype(column) != "boolean":
        raise OptionError("The mask or column given as test must be True or False in every row.")
    mask: Bools = column.to_numpy(np.bool_)
    return everything.where(mask[everything.rows])


def _folds(
    frame: pd.DataFrame, cv: Any, train: Sample, labels: Ints, random: np.random.Generator
) -> list[Sample]:
    if cv is None:
        return []
    if np.ndim(cv) == 0 and not isinstance(cv, str):
        if not isinstance(cv, numbers.Integral) or int(cv) < 2:
            raise OptionError(f"cv must be 2 folds or more, fold labels or None, not {cv!r}.")
        return deal_folds(train, labels, int(cv), random)
    codes = factorize(_per_row(frame, cv, "cv"))[0][train.rows]
    distinct = np.unique(codes)
    if distinct[0] < 0 or len(distinct) < 2:
        raise OptionError("cv must give every training row a fold label, and have two or more.")
    return [train.where(codes == code) for code in distinct]
