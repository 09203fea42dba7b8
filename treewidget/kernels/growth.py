"""The growth loop.

`lists` has a sorted list for each column and, last, a plain list of the rows. A node is a span of
positions in all of them. Spans nest, so threads can grow different nodes in place, and sorting the
finished nodes by start and depth puts them in preorder, whoever grew them.
"""

from typing import NamedTuple

import numpy as np

from .compile import helper, kernel
from .division import (
    choose_greedily,
    divide_columns,
    divide_list,
    mark_rows,
    mark_the_rest,
    may_split,
)
from .entries import count_present, rank_of, row_of
from .lookahead import Grower, Trials, choose_by_looking_ahead
from .records import (
    CASES,
    MASS,
    MAX_SURROGATES,
    NONE,
    OF_NODE,
    UNDECIDED,
    Bytes,
    Floats,
    Ints,
    Medians,
    Record,
    Records,
    Search,
)
from .search import enter_node
from .surrogates import StandIns, find_surrogates, weigh_branches

SPAN = np.dtype([("start", "i8"), ("stop", "i8"), ("depth", "i8"), ("share", "f8")])
_N_NODES, N_TESTS, N_STEPS = range(3)


class Output(NamedTuple):
    """Finished nodes. A cutoff's two steps hold the values on each side of it, to be rounded."""

    spans: Records
    nodes: Records
    tests: Records
    steps: Records
    counts: Ints  # Of nodes, tests and steps written.
    spare_steps: int  # The most that one node can write.


@kernel
def grow(
    lists: Ints,
    values: Floats,
    pending: Records,
    n_pending: int,
    budget: int,
    output: Output,
    grower: Grower,
    search: Search,
    multiclass: bool | None,
    medians: Medians | None,
    stand_ins: StandIns | None,
    trials: Trials | None,
) -> int:
    """Grow the stack of pending nodes, depth first, until `budget` rows have been divided or the
    output is full. Returns the number still pending.
    """
    target, limits, work = search
    columns, cancelled, marks, counts = (
        grower.columns,
        grower.cancelled,
        grower.marks,
        output.counts,
    )
    while (
        0 < n_pending < len(pending) - 2
        and budget > 0
        and not cancelled[0]
        and counts[_N_NODES] < len(output.nodes)
        and counts[N_TESTS] + MAX_SURROGATES < len(output.tests)
        and counts[N_STEPS] + output.spare_steps <= len(output.steps)
    ):
        n_pending -= 1
        span, node = pending[n_pending], output.nodes[counts[_N_NODES]]
        output.spans[counts[_N_NODES]] = span
        counts[_N_NODES] += 1
        start, stop, depth = span["start"], span["stop"], span["depth"]
        node["n_branches"], node["n_tests"], node["missing"], node["gain"] = 0, 0, NONE, 0.0
        if depth >= limits.last_depth:
            continue
        rows = lists[len(columns), start:stop]
        centre, impurity = enter_node(rows, target, work.totals, medians)
        if not may_split(impurity, grower.priors, search):
            continue
        budget -= stop - start
        mass, cases = work.totals[OF_NODE, MASS], work.totals[OF_NODE, CASES]

        choice = (0.0, NONE, NONE, NONE)
        ahead = min(limits.lookahead, limits.max_depth - depth - 1)
        if trials is not None:  # noqa: SIM102 - numba drops only a test that stands alone.
            if ahead > 0:
                choice = choose_by_looking_ahead(
                    lists, start, stop, ahead, impurity, grower, search, multiclass, medians, trials
                )
        if ahead <= 0:
            choice = choose_greedily(
                lists,
                start,
                stop,
                centre,
                impurity,
                columns,
                cancelled,
                search,
                multiclass,
                medians,
            )
        score, variable, position, missing = choice
        if variable == NONE:
            continue

        n_branches, entries = max(2, missing + 1), lists[variable, start:stop]
        node["n_branches"], node["n_tests"], node["missing"] = n_branches, 1, missing
        node["gain"] = score * mass
        mark_rows(entries, columns[variable], position, missing, work.groups, marks)
        write_test(entries, variable, position, columns, values, work.groups, output)
        if stand_ins is not None:  # noqa: SIM102
            if columns[variable]["wants_surrogates"]:
                node["n_tests"] += add_surrogates(
                    lists,
                    start,
                    stop,
                    variable,
                    n_branches,
                    values,
                    output,
                    grower,
                    search,
                    stand_ins,
                )
        heaviest = weigh_branches(rows, marks, n_branches, target, grower.weights)
        if grower.weights[UNDECIDED] > 0:
            mark_the_rest(rows, heaviest, marks)

        ends, largest = grower.ends, 0
        divide_list(rows, n_branches, marks, grower.spill, ends)
        for branch in range(n_branches - 1, -1, -1):
            child, first = pending[n_pending], ends[branch - 1] if branch else 0
            child["start"], child["stop"] = start + first, start + ends[branch]
            child["depth"], child["share"] = depth + 1, branch == heaviest
            largest = max(largest, ends[branch] - first)
            n_pending += 1
        if depth + 1 < limits.last_depth and largest + cases - len(rows) >= limits.min_split:
            divide_columns(lists, start, stop, n_branches, marks, grower.spill, ends)
    return n_pending


@kernel
def write_test(
    entries: Ints,
    variable: int,
    position: int,
    columns: Records,
    values: Floats,
    groups: Bytes,
    output: Output,
) -> None:
    test: Record = output.tests[output.counts[N_TESTS]]
    steps, column = output.steps[output.counts[N_STEPS] :], columns[variable]
    n_steps, n_present = 0, count_present(entries)
    if column["nominal"]:
        for i in range(n_present):
            if i == 0 or rank_of(entries[i]) != rank_of(entries[i - 1]):
                branch = groups[column["first_slot"] + rank_of(entries[i])]
                steps[n_steps]["value"] = values[variable, row_of(entries[i])]
                steps[n_steps]["branch"] = branch
                n_steps += branch != UNDECIDED
    else:
        for i in range(position - 1, min(position + 1, n_present)):
            steps[n_steps]["value"] = values[variable, row_of(entries[i])]
            steps[n_steps]["branch"] = n_steps
            n_steps += 1
    test["variable"], test["grouped"], test["n_steps"] = variable, column["nominal"], n_steps
    test["agreement"] = test["credit"] = 1.0
    output.counts[N_TESTS] += 1
    output.counts[N_STEPS] += n_steps


@kernel
def add_surrogates(
    lists: Ints,
    start: int,
    stop: int,
    variable: int,
    n_branches: int,
    values: Floats,
    output: Output,
    grower: Grower,
    search: Search,
    stand_ins: StandIns,
) -> int:
    """Write the surrogates of the marked split, and let them mark the rows that it left."""
    columns, marks, groups = grower.columns, grower.marks, search.work.groups
    n_found = find_surrogates(
        lists, start, stop, variable, n_branches, marks, columns, search.target, groups, stand_ins
    )
    undecided = stand_ins.weights[0, UNDECIDED] > 0
    for place in range(n_found):
        found = stand_ins.best[place]
        other = found["variable"]
        entries, first_step = lists[other, start:stop], output.counts[N_STEPS]
        write_test(entries, other, found["position"], columns, values, groups, output)
        test = output.tests[output.counts[N_TESTS] - 1]
        test["agreement"], test["credit"] = found["agreement"], found["credit"]
        if not test["grouped"]:
            output.steps[first_step]["branch"] = found["low"]
            output.steps[first_step + 1]["branch"] = found["high"]
        if undecided:
            _mark_undecided(entries, columns[other], found, groups, marks)
    return n_found


@helper
def _mark_undecided(
    entries: Ints, column: Record, found: Record, groups: Bytes, marks: Bytes
) -> None:
    for i in range(count_present(entries)):
        row = row_of(entries[i])
        if marks[row] != UNDECIDED:
            continue
        if column["nominal"]:
            marks[row] = groups[column["first_slot"] + rank_of(entries[i])]
        else:
            marks[row] = found["low"] if i < found["position"] else found["high"]
