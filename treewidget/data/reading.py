"""From a table and its options to a Dataset."""

import numbers
import os
from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, OptionError, counted_rows, some, suggest
from ..kernels.records import Floats
from ..parallel import Job
from .dataset import MAX_ROWS, DataOptions, Dataset
from .doubts import doubts
from .encoding import as_numbers
from .expecting import Expected, Findings, refuse_unread
from .frames import as_frame
from .notation import Notation
from .outcome import read_outcome
from .partitions import read_partitions
from .predictors import read_predictors
from .sampling import Sample
from .source import Source
from .variables import MOST_CODES, Variable, kind_of, read_variable


def expected_of(options: DataOptions, known: Mapping[Hashable, Variable]) -> Expected:
    """What the options say of a file of training data."""
    named = [options.weights, options.frequency, *(options.features or ())]
    named = [name for name in named if name is not None and isinstance(name, Hashable)]
    target = options.target if isinstance(options.target, Hashable) else None
    categorical = [name for name in options.categorical or () if isinstance(name, Hashable)]
    return Expected(known, target, named, categorical)


def expected_of_test(
    frame: pd.DataFrame, options: DataOptions, known: Mapping[Hashable, Variable]
) -> Expected:
    """A file of test rows is read as the training table's columns were."""
    expected, findings, variables = expected_of(options, known), Findings.of(frame), {}
    for name in frame.columns if isinstance(options.test, str | os.PathLike) else ():
        is_unread = name in findings.problems and name not in expected.categorical
        if not is_unread and frame[name].notna().any():
            with suppress(DataError):  # That is said later, if the column is used.
                variables[name] = read_variable(
                    frame[name], name in expected.categorical, findings.notation_of(name)
                )[0]
    return replace(expected, variables=variables | dict(known))


def read_dataset(
    frame: pd.DataFrame,
    options: DataOptions,
    has_classes: bool | None,
    known: Mapping[Hashable, Variable],
    job: Job,
    expansions: Floats | None = None,
) -> Dataset:
    """`expansions` say how many rows of a larger table each row stands for."""
    tables, n = _tables(frame, options), len(frame)
    notices = [notice for table in tables for notice in Findings.of(table).notices]
    options = _with_groups_spelled_out(frame.columns, options)
    roles = _roles(frame, options)

    refuse_unread(tables[1:] if has_classes else tables, options.target)
    target = _stacked(tables, options.target, "target")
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
    (train, test, folds), (variables, values, unseen) = job.sized(n).together(
        partial(read_partitions, frame.index, *asked, everything, labels),
        partial(read_predictors, tables, names, options, known, notices, job),
    )
    variables = _with_special(variables, options.special or {}, Findings.of(frame), known)

    notices += doubts(variables, values[:, :n], responses, train.rows, bool(outcome.classes))
    absent = np.flatnonzero(np.bincount(labels[train.rows], minlength=len(outcome.classes)) == 0)
    if len(absent):
        named = some(outcome.classes[k] for k in absent)
        notices.append(f"No training row is of class {named}, so the tree never predicts it.")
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
        unseen=unseen,
    )


def _tables(frame: pd.DataFrame, options: DataOptions) -> list[pd.DataFrame]:
    """The data, and the test rows if they are a table of their own."""
    tables = [frame]
    if isinstance(options.test, pd.DataFrame):
        tables.append(as_frame(options.test, "test"))
    for role, table in zip(("data", "test"), tables, strict=False):
        if not len(table):
            raise DataError(f"{role} has no rows.")
    if sum(map(len, tables)) > MAX_ROWS:
        raise DataError(f"The data has more than {MAX_ROWS:,} rows, which is the limit.")
    return tables


def _with_special(
    variables: tuple[Variable, ...],
    special: Any,
    findings: Findings,
    known: Mapping[Hashable, Variable],
) -> tuple[Variable, ...]:
    if not isinstance(special, Mapping):
        raise OptionError(f"special must map columns to lists of codes, not {special!r}.")
    by_name = {variable.name: variable for variable in variables}
    for name, codes in findings.special.items():
        if name in by_name and by_name[name].kind == "number" and name not in known:
            by_name[name] = replace(by_name[name], special=codes)
    for name, given in special.items():
        if name not in by_name or by_name[name].kind != "number":
            numeric = [each.name for each in variables if each.kind == "number"]
            raise OptionError(
                f"special names {name!r}, which is no numeric predictor. {suggest(name, numeric)}"
            )
        try:
            codes = tuple(
                sorted(set(map(by_name[name].parse_cutoff, np.atleast_1d(given).tolist())))
            )
        except OptionError:
            raise OptionError(
                f"The special codes of {name!r} must be finite numbers, not {given!r}."
            ) from None
        if len(codes) > MOST_CODES:
            raise OptionError(f"special gives {name!r} over {MOST_CODES} codes, the limit.")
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
    if name not in (list(columns) if isinstance(columns, pd.MultiIndex) else columns):
        error = DataError if option == "target" else OptionError
        raise error(f"{option} names {name!r}, which is no column. {suggest(name, columns)}")


def _with_groups_spelled_out(columns: pd.Index, options: DataOptions) -> DataOptions:
    """Under a MultiIndex, the name of a group stands for all its columns."""
    if not isinstance(columns, pd.MultiIndex):
        return options

    def members(name: Hashable) -> list[Hashable]:
        start = name if isinstance(name, tuple) else (name,)
        return [each for each in columns if each[: len(start)] == start] or [name]

    lists = {option: getattr(options, option) for option in ("features", "exclude", "categorical")}
    changes: dict[str, Any] = {
        option: given and [each for name in given for each in members(name)]
        for option, given in lists.items()
    }
    return replace(options, **changes)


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
    if name not in tables[-1].columns:
        raise DataError(f"The test table has no column {name!r}, which is the {option}.")
    first, *others = (_without_codes(table, name) for table in tables)
    if not others:
        return first
    second = others[0]
    if kind_of(first) in ("category", "ordered"):  # This refuses another spelling, or type.
        read_variable(first, True, Notation())[0].read(second)
    if isinstance(first.dtype, pd.CategoricalDtype):
        levels = dict.fromkeys([*first.cat.categories, *second.dropna().unique()])
        dtype = pd.CategoricalDtype(list(levels))
        first, second = first.astype(object).astype(dtype), second.astype(object).astype(dtype)
    elif (kind_of(first) == "number") != (kind_of(second.astype(object)) == "number"):
        raise DataError(f"Column {name!r} holds numbers in only one of data and test.")
    return pd.concat([first, second], ignore_index=True)


def _without_codes(table: pd.DataFrame, name: Hashable) -> pd.Series:
    """A file's special codes are missing values in any column but a predictor."""
    codes = Findings.of(table).special.get(name)
    column: pd.Series = table[name]
    return column.mask(column.isin(codes)) if codes else column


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
            notices.append(f"Left out {counted_rows(count)} with {reason}.")
    everything, usable = Sample(np.arange(len(cases)), cases, weights), ~(lacking | weightless)
    if not usable.any():
        raise DataError("Every row with a target has a weight or frequency of zero.")
    return everything if usable.all() else everything.where(usable)


def read_sizes(tables: list[pd.DataFrame], name: Hashable | None, option: str) -> Floats:
    if name is None:
        return np.ones(sum(map(len, tables)))
    refuse_unread(tables, name)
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
