"""Choosing a node's split among all variables, and dividing its lists by it."""

import numpy as np

from .compile import helper
from .entries import count_present, move_to_front, rank_of, row_of
from .records import (
    CASES,
    NONE,
    OF_NODE,
    SUMS,
    TIE,
    UNDECIDED,
    ZERO,
    Bytes,
    Floats,
    Ints,
    Medians,
    Record,
    Records,
    Search,
)
from .search import search_variable

Choice = tuple[float, int, int, int]  # Goodness, variable, position, branch for missing values.


@helper
def may_split(impurity: float, priors: Floats, search: Search) -> bool:
    """Whether the node just entered passes the stopping rules. `priors` undoes the costs."""
    total, limits = search.work.totals[OF_NODE], search.limits
    if impurity <= 0 or total[CASES] < max(limits.min_split, 2 * limits.min_leaf):
        return False
    largest = whole = 0.0
    for k in range(search.target.n_classes):
        largest = max(largest, total[SUMS + k] * priors[k])
        whole += total[SUMS + k] * priors[k]
    return limits.max_purity >= 1 or largest * (1 + TIE) < limits.max_purity * whole


@helper
def choose_greedily(
    lists: Ints,
    start: int,
    stop: int,
    centre: float,
    impurity: float,
    columns: Records,
    cancelled: Bytes,
    search: Search,
    multiclass: bool | None,
    medians: Medians | None,
) -> Choice:
    best, floor = (0.0, NONE, NONE, NONE), ZERO * impurity
    for variable in range(len(columns)):
        if cancelled[0]:
            break
        entries = lists[variable, start:stop]
        score, position, missing = search_variable(
            entries, columns[variable], centre, floor, NONE, search, multiclass, medians
        )
        if position != NONE:
            best, floor = (score, variable, position, missing), score * (1 + TIE)
    return best


@helper
def mark_rows(
    entries: Ints, column: Record, position: int, missing: int, groups: Bytes, marks: Bytes
) -> None:
    n_present, nominal, own = (
        count_present(entries),
        column["nominal"],
        groups[column["first_slot"] :],
    )
    for i in range(n_present):
        marks[row_of(entries[i])] = (
            own[np.uint64(rank_of(entries[i]))] if nominal else i >= position
        )
    for i in range(n_present, len(entries)):
        marks[row_of(entries[i])] = UNDECIDED if missing == NONE else missing


@helper
def mark_the_rest(rows: Ints, branch: int, marks: Bytes) -> None:
    for i in range(len(rows)):
        if marks[row_of(rows[i])] == UNDECIDED:
            marks[row_of(rows[i])] = branch


@helper
def divide_list(entries: Ints, n_branches: int, marks: Bytes, spill: Ints, ends: Ints) -> None:
    """Put a list's entries in order of branch, and note where each branch ends."""
    start = 0
    for branch in range(n_branches - 1):
        start += move_to_front(entries[start:], marks, branch, spill)
        ends[branch] = start
    ends[n_branches - 1] = len(entries)


@helper
def divide_columns(
    lists: Ints, start: int, stop: int, n_branches: int, marks: Bytes, spill: Ints, ends: Ints
) -> None:
    for variable in range(len(lists) - 1):
        entries = lists[variable, start:stop]
        # Every part of a constant list is constant, and nothing else is ever read from one.
        if rank_of(entries[0]) != rank_of(entries[len(entries) - 1]):
            divide_list(entries, n_branches, marks, spill, ends)
