"""Absolute error, which needs medians rather than sums.

A Fenwick tree over the node's responses gives the error of a growing set of rows in O(log n) a
row, whatever the weights.
"""

import numpy as np

from .compile import helper
from .entries import case_of, rank_of, row_of
from .records import ASIDE, LEFT, NONE, RIGHT, TIE, Floats, Ints, Medians, Target


@helper
def place_rows(rows: Ints, whole: float, target: Target, medians: Medians) -> tuple[float, float]:
    """Index a node's rows, which are in order of response. Returns its median and error."""
    median = below = error = 0.0
    for place in range(len(rows)):
        case = case_of(rows[place], target)
        median = case["response"]
        below += case["mass"]
        if below >= whole / 2:
            break
    for place in range(len(rows)):
        case = case_of(rows[place], target)
        medians.place_of_row[row_of(rows[place])] = place
        medians.responses[place] = case["response"] - median
        medians.masses[place] = case["mass"]
        error += case["mass"] * abs(case["response"] - median)
    return median, error


@helper
def error_about(
    median: float, mass_below: float, sum_below: float, mass: float, total: float
) -> float:
    return median * (2 * mass_below - mass) + total - 2 * sum_below


@helper
def _error(sums: Floats, responses: Floats, n: int, top: int, mass: float, total: float) -> float:
    place, mass_below, sum_below = 0, 0.0, 0.0
    while top:
        probe = np.uint64(min(place + top, n))  # The last cell is infinite: it is never taken.
        taken = mass_below + sums[probe, 0] < mass / 2
        mass_below += sums[probe, 0] if taken else 0.0
        sum_below += sums[probe, 1] if taken else 0.0
        place += top if taken else 0
        top >>= 1
    return error_about(responses[place], mass_below, sum_below, mass, total)


@helper
def fill_median_goodness(entries: Ints, n_present: int, gaps: int, medians: Medians) -> None:
    """Set `medians.goodness` at each position between two values, and at both ends."""
    n, sums, scores = len(entries), medians.sums, medians.goodness
    top = 1
    while 2 * top < n:
        top *= 2
    for position in range(n_present + 1):
        scores[position] = 0.0
    mass = error = 0.0
    for side in range(2):
        for place in range(n):
            sums[place, 0] = sums[place, 1] = 0.0
        sums[n, 0] = np.inf
        mass = total = 0.0
        # Each side starts with the gaps if they are its own, and else ends with them.
        begin = n_present - n if gaps == side else 0
        for count in range(begin, n_present if gaps == ASIDE else begin + n):
            if count < 0:
                i = n + count
            else:
                i = n_present - 1 - count if side == RIGHT and count < n_present else count
            place = medians.place_of_row[row_of(entries[i])]
            added = medians.masses[place]
            moment = added * medians.responses[place]
            mass += added
            total += moment
            cell = place + 1
            while cell < n:
                sums[np.uint64(cell), 0] += added
                sums[np.uint64(cell), 1] += moment
                cell += cell & -cell
            if -1 <= count < n_present:
                position = count + 1 if side == LEFT else n_present - 1 - count
                if position in (0, n_present) or (
                    rank_of(entries[position - 1]) != rank_of(entries[position])
                ):
                    scores[position] += _error(sums, medians.responses, n, top, mass, total)
        error = _error(sums, medians.responses, n, top, mass, total)
    for position in range(n_present + 1):
        scores[position] = max(error - scores[position], 0.0) / mass


@helper
def scan_medians(
    entries: Ints, n_present: int, first: int, last: int, gaps: int, floor: float, medians: Medians
) -> tuple[float, int]:
    fill_median_goodness(entries, n_present, gaps, medians)
    best, position = 0.0, NONE
    for i in range(first, last + 1):
        if medians.goodness[i] > floor and rank_of(entries[i - 1]) != rank_of(entries[i]):
            best, position = medians.goodness[i], i
            floor = best * (1 + TIE)
    return best, position
