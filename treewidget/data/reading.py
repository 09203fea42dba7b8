"""From a table and its options to a Dataset."""

import numbers
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, OptionError, some, suggest
from ..kernels.records import Floats
from ..parallel import Job
from .dataset import MAX_ROWS, DataOptions, Dataset
from .doubts import doubts
from .files import NOTICES, refuse_unread
from .frames import as_frame
from .outcome import read_outcome
from .partitions import read_partitions
from .predictors import read_predictors
from .sampling import Sample
from .source import Source
from .variables import SUM, Variable, as_numbers, kind_of

_MOST_CODES = 30


def read_dataset(
    data: Any,
    options: DataOptions,
    has_classes: bool | None,
    known: Mapping[Hashable, Variable],
    job: Job,
    expansions: Floats | None = None,
) -> Dataset:
    """`expansions` say how many rows of a larger table each row stands for."""
    tables = _tables(data, options)
    frame, n = tables[0], len(tables[0])
    notices = [notice for table in tables for notice in table.attrs.get(NOTICES, ())]
    roles = _roles(frame, options)

    target = _stacked(tables, options.target, "target")
    if not has_classes:
        refuse_unread(tables, options.target)
    outcome, responses = read_outcome(target, has_classes, options.positive, notices)
    everything = _usable_rows(tables, options, responses, notices)
    labels = outcome.positions(responses)
    standing_for = everything.cases
    if expansions is not None:
        standing_for = standing_for * expansions[everything.rows]
        everything = replace(everything, weights=everything.weights * expansions[everything.rows])
    if outcome.positive < 0:
        sizes = np.bincount(labels[everything.rows], standing_for, len(outcome.classes))
        outcome = replace(outcome, positive=len(sizes) - 1 - int(np.argmin(sizes[::-1])))

    names = _predictor_names(frame, options, roles, known)
    # Taking a column out of a frame is not safe on threads.
    columns = {role: frame[name] for name, role in roles.items()}
    asked = columns.get("test", options.test), columns.get("cv", options.cv), options.random_state
    (train, test, folds), (variables, values) = job.sized(n).together(
        partial(read_partitions, frame.index, *asked, everything, labels),
        partial(read_predictors, tables, names, options, known, notices, job),
    )
    variables = _with_special(variables, options.special or {}, known)

    notices += doubts(variables, values[:, :n], responses, train.rows, bool(outcome.classes))
    absent = np.flatnonzero(np.bincount(labels[train.rows], minlength=len(outcome.classes)) == 0)
    if len(absent):
        unseen = some(outcome.classes[k] for k in absent)
        notices.append(f"No training row is of class {unseen}, so the tree never predicts it.")
    return Dataset(
        variables=variables,
        outcome=outcome,
        values=values,
        responses=responses,
        labels=labels,
        train=train,
        test=test,
        folds=folds,
        source=Source(frame, variables, values[:, :n]),
        second_source=Source(tables[1], variables, values[:, n:]) if tables[1:] else None,
        notices=tuple(notices),
    )


def _tables(data: Any, options: DataOptions) -> list[pd.DataFrame]:
    """The data, and the test rows if they are a table of their own."""
    tables = [as_frame(data, labels=options.categorical or ())]
    if isinstance(options.test, pd.DataFrame):
        tables.append(as_frame(options.test, "test"))
    for role, table in zip(("data", "test"), tables, strict=False):
        if not len(table):
            raise DataError(f"{role} has no rows.")
    if sum(map(len, tables)) > MAX_ROWS:
        raise DataError(f"The data has more than {MAX_ROWS:,} rows, which is the limit.")
    return tables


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
        if len(codes) > _MOST_CODES:
            raise OptionError(f"special gives {name!r} over {_MOST_CODES} codes, the limit.")
        if name in known and codes != known[name].special:
            raise OptionError(
                f"The given tree, or a locked node, splits {name!r} under other special codes. "
                "Keep those codes, or do without that split."
            )
        by_name[name] = replace(by_name[name], special=codes)
    return tuple(by_name.values())


def require_column(columns: Collection[Hashable], name: Any, option: str) -> None:
    if not isinstance(name, Hashable):
        raise OptionError(f"{option} must be a column's name, not a {type(name).__name__}.")
    if name not in columns:
        error = DataError if option == "target" else OptionError
        raise error(f"{option} names {name!r}, which is no column. {suggest(name, columns)}")


def _roles(frame: pd.DataFrame, options: DataOptions) -> dict[Hashable, str]:
    """The columns that have a job other than predicting."""
    named = {"target": options.target, "weights": options.weights, "frequency": options.frequency}
    named["test"] = options.test if _names_column(frame, options.test) else None
    named["cv"] = options.cv if isinstance(options.cv, str) else None
    roles: dict[Hashable, str] = {}
    for option, name in named.items():
        if name is not None or option == "target":
            require_column(frame.columns, name, option)
            if name in roles:
                raise OptionError(f"Column {name!r} cannot be both {roles[name]} and {option}.")
            roles[name] = option
    return roles


def _predictor_names(
    frame: pd.DataFrame,
    options: DataOptions,
    roles: dict[Hashable, str],
    known: Collection[Hashable],
) -> list[Hashable]:
    for option in ("features", "exclude", "categorical"):
        for name in getattr(options, option) or ():
            require_column(frame.columns, name, option)
            if option == "features" and roles.get(name) == "target":
                raise OptionError(f"features names {name!r}, which is the target.")
    excluded = set(options.exclude or ())
    free: list[Hashable] = [name for name in frame.columns if name not in roles]
    chosen = free if options.features is None else dict.fromkeys(options.features)
    names = [name for name in chosen if name not in excluded]
    if lacking := [name for name in known if name not in names]:
        raise DataError(
            "The given tree, or a locked node, splits on columns that are not among the "
            f"predictors: {some(lacking)}."
        )
    return names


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


def _names_column(frame: pd.DataFrame, test: Any) -> bool:
    """Columns may be named by integers, and no whole number is a valid share."""
    whole = isinstance(test, numbers.Integral) and not isinstance(test, bool)
    return isinstance(test, str) or (whole and test in frame.columns)
