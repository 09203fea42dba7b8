"""Which rows must stay together, and which columns are no predictors, for a test to be honest."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, counted_rows
from ..kernels.records import Floats, Ints
from .copies import count_repeated, find_copies
from .dataset import DataOptions, Grouping, Safeguard
from .encoding import factorize
from .identifiers import Identifier, find_identifier
from .partitions import per_row
from .sampling import Sample
from .text import kind_of_text, sample_of

MANY_FOLD_LABELS = 20  # More than anyone would ask for as folds: they are customers or the like.


def find_identifiers(
    frame: pd.DataFrame, names: Sequence[Hashable], responses: Floats, n_whole: float
) -> list[Identifier]:
    found = (find_identifier(frame[name], responses, n_whole) for name in names)
    return [each for each in found if each is not None]


def set_aside(
    identifiers: list[Identifier],
    names: list[Hashable],
    options: DataOptions,
    known: Mapping[Hashable, Any],
) -> list[Identifier]:
    """Those of the identifiers that are not to be predictors, although `names` may have them."""
    asked_for = {*(options.features or ()), *known}
    asked_for |= set(options.categorical or ()).intersection(names)
    is_only = len(names) == 1
    return [
        each
        for each in identifiers
        if each.name not in asked_for and (each.is_private or not is_only or each.name != names[0])
    ]


def identifier_safeguard(
    frame: pd.DataFrame, name: Hashable, predictors: Sequence[Hashable]
) -> Safeguard:
    if kind_of_text(sample_of(frame[name], 20)) == "date":
        reason = "which holds dates as text that differ in every row"
        cure = "Convert it with pd.to_datetime"
    else:
        reason, cure = "which identifies a row, a person or a record", "Name it in features="
    features = [each for each in frame.columns if each == name or each in predictors]
    return Safeguard(
        f"Left out {name!r}, {reason}. {cure} to keep it.",
        f"{name!r} is left out as an identifier",
        "Use it",
        {"features": features},
    )


def given_grouping(frame: pd.DataFrame, options: DataOptions) -> Grouping | None:
    """That of `groups`, or of many fold labels."""
    if options.groups is False:
        return None
    if options.groups is not None:
        codes = _numbered(factorize(frame[options.groups])[0])
        if not codes.max():
            raise DataError(f"The groups column {options.groups!r} has only one value.")
        return Grouping((options.groups,), codes, None)
    if isinstance(options.cv, str) or np.ndim(options.cv):
        column = frame[options.cv] if isinstance(options.cv, str) else options.cv
        codes = _numbered(factorize(per_row(frame.index, column, "cv"))[0])
        if MANY_FOLD_LABELS <= codes.max() < len(codes) - 1:
            columns = (options.cv,) if isinstance(options.cv, str) else ()
            subject = repr(options.cv) if columns else "fold label"
            return Grouping(columns, codes, _together(subject, "It has many labels"))
    return None


def identifiers_grouping(identifiers: list[Identifier]) -> Grouping | None:
    """Of several that repeat, a person's comes first, and then the one with the largest groups."""
    repeating = [(each, each.groups) for each in identifiers if each.groups is not None]
    if not repeating:
        return None
    chosen, codes = min(repeating, key=lambda pair: (not pair[0].is_subject, pair[1].max()))
    safeguard = _together(repr(chosen.name), "It is an identifier that repeats")
    return Grouping((chosen.name,), _numbered(codes), safeguard)


def _together(subject: str, reason: str) -> Safeguard:
    return Safeguard(
        f"Rows with the same {subject} stay together in the test share and the folds. {reason}. "
        "Pass groups=False to divide them.",
        f"Rows with the same {subject} stay together",
        "Divide them",
        {"groups": False},
    )


def with_copies(
    grouping: Grouping | None,
    columns: Mapping[Hashable, Floats],
    labels: Ints,
    sampled_share: float,
) -> Grouping | None:
    """`columns` are the predictors and then the target."""
    groups = None if grouping is None else grouping.codes
    copies = find_copies(list(columns.values()), labels, groups, sampled_share)
    if copies is None:
        return grouping
    codes = np.asarray(pd.factorize(copies.hashes)[0], np.int64)
    n_copies = counted_rows(len(codes) - codes.max() - 1)
    but = "" if len(copies.columns) == len(columns) else " in the target and most other columns"
    notice = (
        f"{n_copies} repeat other rows{but}, which is more than chance explains. Copies stay "
        "together in the test share and the folds."
    )
    brief = f"Copies stay together ({n_copies})"
    if grouping is None:
        names = list(columns)
        notice += " Pass groups=False to divide them."
        safeguard = Safeguard(notice, brief, "Divide them", {"groups": False})
        return Grouping(tuple(names[at] for at in copies.columns), codes, safeguard)
    joined = _joined(grouping.codes, codes)
    if np.bincount(joined).max() > len(joined) / 2:  # Then next to nothing could be held out.
        return grouping
    own = grouping.safeguard
    notice = f"{own.notice} {notice}" if own else notice
    brief = f"{own.brief}, as do copies" if own else brief
    return Grouping(
        grouping.columns, joined, Safeguard(notice, brief, "Divide them", {"groups": False})
    )


def _numbered(codes: Ints) -> Ints:
    """A row with a missing value is a group of its own."""
    is_missing = codes < 0
    return np.where(is_missing, codes.max() + np.cumsum(is_missing), codes).astype(np.int64)


def _joined(first: Ints, second: Ints) -> Ints:
    """Groups in which rows are together if they are so in either."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][first], np.int64)


def with_test_table(grouping: Grouping, tables: list[pd.DataFrame]) -> Grouping:
    """With a group for each row of the second table too: its own, unless a column says which."""
    codes, (first, second) = grouping.codes, tables
    added = np.full(len(second), -1)
    if len(grouping.columns) == 1 and (name := grouping.columns[0]) in second.columns:
        both = factorize(pd.concat([first[name], second[name]], ignore_index=True))[0]
        by_value = codes.max() + 1 + np.arange(both.max() + 1)
        is_present = both[: len(first)] >= 0
        by_value[both[: len(first)][is_present]] = codes[is_present]
        added = np.append(by_value, -1)[both[len(first) :]]
    return grouping._replace(codes=_numbered(np.append(codes, added)))


def overlaps(
    grouping: Grouping | None, columns: Sequence[Floats], train: Sample, test: Sample
) -> list[str]:
    """Notices for test rows that were not drawn here, and so may not be new to the tree."""
    notices = []
    if n_repeated := count_repeated(columns, train.rows, test.rows):
        notices.append(
            f"{n_repeated:,} of the {len(test):,} test rows repeat a training row, so the test "
            "figures are too good."
        )
    if grouping is not None and len(grouping.columns) == 1:
        n_shared = int(np.isin(grouping.codes[test.rows], grouping.codes[train.rows]).sum())
        if n_shared:
            notices.append(
                f"{n_shared:,} of the {len(test):,} test rows have the same "
                f"{grouping.columns[0]!r} as a training row, so the test says less of new ones."
            )
    return notices
