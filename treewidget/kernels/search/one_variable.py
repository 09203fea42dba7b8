"""The best split of one node on one variable. Growth and the goodness list both come here.

numba drops a branch that tests an argument which is None. So `medians` is None unless the
criterion is absolute error, `multiclass` is None unless there are three classes or more, and
neither is compiled until it is used.
"""

import numpy as np

from ..compiling.decorators import helper, kernel
from ..records import (
    ASIDE,
    BRANCH,
    CASES,
    LEFT,
    MASS,
    NONE,
    OF_GAPS,
    OF_LEFT,
    OF_NODE,
    OF_NOTHING,
    OF_PRESENT,
    RIGHT,
    SIDE,
    SUMS,
    SURROGATE,
    TIE,
    Floats,
    Ints,
    Medians,
    Record,
    Search,
    Target,
    Work,
)
from .allowed_splits import CENTRE, DIRECTION, allows
from .criteria import class_impurity, combine, goodness, sum_run
from .cutoffs import allowed_positions, scan_classes, scan_one_sum
from .entries import case_of, count_present, is_constant, rank_of
from .level_penalty import share_beyond_chance
from .levels import NOT_FOUND, cut_by_rate, group_for_classes, most_goodness, tabulate
from .median_levels import group_for_medians
from .medians import fill_median_goodness, place_rows, scan_medians

# Goodness, position and the branch for missing values. A position of NONE means no split, and one
# past the last value parts the missing from the rest. Groups of levels are left in `Work.groups`.
Found = tuple[float, int, int]


@kernel
def enter_node(
    rows: Ints, target: Target, totals: Floats, medians: Medians | None
) -> tuple[float, float]:
    """Sum a node's rows, ready for its search. Returns its centre and its impurity."""
    total = totals[OF_NODE]
    # Centring on a row first makes a constant response exactly constant.
    centre = 0.0 if target.n_classes else case_of(rows[0], target)["response"]
    sum_run(rows, 0, centre, target, total, True)
    if target.n_classes:
        return centre, class_impurity(total, target.criterion, target.costs)
    if medians is not None:
        centre, error = place_rows(rows, total[MASS], target, medians)
        return centre, error / total[MASS]
    centre += total[SUMS] / total[MASS]
    moment = squares = 0.0
    for i in range(len(rows)):
        case = case_of(rows[i], target)
        distance = case["response"] - centre
        moment += case["mass"] * distance
        squares += case["mass"] * distance * distance
    total[SUMS] = moment
    return centre, squares / total[MASS]


@helper
def search_variable(
    entries: Ints,
    column: Record,
    centre: float,
    floor: float,
    only: int,
    search: Search,
    multiclass: bool | None,
    medians: Medians | None,
) -> Found:
    """The best split whose goodness is above `floor`, at the position `only` if there is one."""
    if is_constant(entries):
        return 0.0, NONE, NONE
    target, limits, work = search
    total, lacking, nothing = work.totals[OF_NODE], work.totals[OF_GAPS], work.totals[OF_NOTHING]
    work.rules[CENTRE], work.rules[DIRECTION] = centre, 0.0
    n_present = count_present(entries)
    present, groups = entries[:n_present], work.groups[column["first_slot"] :]
    grouped = column["nominal"] and only == NONE

    policy, alone = _weigh_gaps(entries, n_present, centre, search, medians)
    bonus, share = 0.0, 1.0  # What the gaps gain as a branch, and the share of the other rows.
    if policy != SIDE and n_present < len(entries):
        bonus, share = max(alone, 0.0), 1 - lacking[MASS] / total[MASS]
        combine(total, -1.0, lacking, work.totals[OF_PRESENT])
        total = work.totals[OF_PRESENT]

    n_levels, earned, most = 0, 1.0, np.inf
    if grouped:
        judged = present if policy == SURROGATE else entries
        n_judged, earned = _tabulate_levels(judged, column["many_levels"], centre, target, work)
        n_levels = n_judged - (len(judged) > n_present)
        if medians is None:
            most = most_goodness(n_judged if policy == SIDE else n_levels, total, target, work)

    best, position, missing, work.rules[DIRECTION] = 0.0, NONE, NONE, column["direction"]
    for gaps in range(LEFT if policy == SIDE else ASIDE, ASIDE if policy == SIDE else ASIDE + 1):
        if earned * (bonus + share * most) <= floor:
            break
        head = lacking if gaps == LEFT else nothing
        bar = max((floor - bonus) / share, NOT_FOUND / 2)
        if position != NONE:  # Let a tie through, in case its cutoff is lower.
            bar = max(bar, best * (1 + TIE if grouped else 1 - TIE))
        score, found = NOT_FOUND, NONE
        if not grouped:
            tail = lacking[CASES] if gaps == RIGHT else 0.0
            first, last = allowed_positions(
                present, limits.min_leaf - head[CASES], limits.min_leaf - tail, target
            )
            if only != NONE:
                first, last = max(first, only), min(last, only)
            if first > last:
                continue
            if medians is not None:
                score, found = scan_medians(entries, n_present, first, last, gaps, bar, medians)
            elif multiclass is not None:
                score, found = scan_classes(
                    present, first, last, head, total, bar, target, work.totals, work.rules
                )
            else:
                score, found = scan_one_sum(
                    present, first, last, head, total, centre, bar, target, work.totals, work.rules
                )
        else:
            if medians is not None:
                score = group_for_medians(
                    entries, n_present, n_levels, gaps, head, total, bar, search, medians, groups
                )
            elif multiclass is not None:
                score = group_for_classes(n_levels, head, total, bar, search, groups)
            else:
                score = cut_by_rate(n_levels, len(total) - 1, head, total, bar, search, groups)
            found = 0 if score > NOT_FOUND else NONE
        score = bonus + share * score
        if found != NONE and (
            position == NONE or grouped or found < position or score > best * (1 + TIE)
        ):
            best, position, missing = score, found, NONE if policy == SURROGATE else gaps

    best *= earned  # Whether a value is there is no matter of many levels.
    if alone > floor and (position == NONE or alone > best * (1 + TIE)):
        best, position, missing = alone, n_present, RIGHT
    if position == NONE or not column["nominal"]:
        return best, position, missing

    if position > 0:
        for i in range(n_present):
            groups[rank_of(entries[i])] = i >= position
    elif groups[work.ranks[0]]:  # The first level takes the first branch.
        for level in range(n_levels):
            groups[work.ranks[level]] ^= 1
        missing = 1 - missing if policy == SIDE else missing
    return (best, position, missing) if best > floor else (0.0, NONE, NONE)


@helper
def _weigh_gaps(
    entries: Ints, n_present: int, centre: float, search: Search, medians: Medians | None
) -> tuple[int, float]:
    """Sum the rows with gaps. Returns the policy for them, and their goodness against the rest."""
    if n_present == len(entries):
        return SURROGATE, NOT_FOUND
    target, limits, work = search
    total, lacking = work.totals[OF_NODE], work.totals[OF_GAPS]
    sum_run(entries, n_present, centre, target, lacking, True)
    policy = min(limits.missing, SURROGATE)  # Fractional cases are set aside just the same.
    may_be_leaf = lacking[CASES] >= limits.min_leaf and allows(lacking, total, work.rules)
    if policy == SURROGATE or not may_be_leaf:
        return SIDE if policy == BRANCH else policy, NOT_FOUND
    if total[CASES] - lacking[CASES] < limits.min_leaf:
        return policy, NOT_FOUND
    if medians is not None:
        fill_median_goodness(entries, n_present, RIGHT, medians)
        return policy, float(medians.goodness[n_present])
    return policy, goodness(lacking, total, target.criterion, target.costs)


@helper
def _tabulate_levels(
    entries: Ints, are_many: bool, centre: float, target: Target, work: Work
) -> tuple[int, float]:
    """Returns their number, and the share of a grouping's goodness that is more than chance."""
    n_levels = tabulate(entries, centre, target, work, not are_many)
    if not are_many:
        return n_levels, 1.0
    earned = share_beyond_chance(entries, n_levels, centre, target, work)
    if target.weighted:
        tabulate(entries, centre, target, work, True)
    return n_levels, earned


@kernel
def fill_goodness(
    entries: Ints,
    gaps: int,
    centre: float,
    target: Target,
    totals: Floats,
    medians: Medians | None,
    scores: Floats,
) -> None:
    """Set the goodness at each position between two values, and at both ends, with no limits."""
    n_present = count_present(entries)
    total, lacking, left = totals[OF_PRESENT], totals[OF_GAPS], totals[OF_LEFT]
    sum_run(entries, n_present, centre, target, lacking, True)
    combine(totals[OF_NODE], -1.0 if gaps == ASIDE else 0.0, lacking, total)
    share = total[MASS] / totals[OF_NODE, MASS]
    if medians is not None:
        fill_median_goodness(entries, n_present, gaps, medians)
        for position in range(n_present + 1):
            scores[position] = share * medians.goodness[position]
        return
    combine(totals[OF_NOTHING], 1.0 if gaps == LEFT else 0.0, lacking, left)
    position = 0
    while True:
        scores[position] = share * goodness(left, total, target.criterion, target.costs)
        if position == n_present:
            return
        position = sum_run(entries, position, centre, target, lacking, True)
        combine(left, 1.0, lacking, left)
