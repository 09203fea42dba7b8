"""Absolute error, which needs medians rather than sums.

A side's rows are a linked list in order of response. As they leave it one by one, its median moves
a step or so, which keeps its error current.
"""

from .compile import helper
from .entries import case_of, rank_of, row_of
from .records import ASIDE, LEFT, NONE, RIGHT, TIE, Ints, Medians, Target

_BEFORE, _AFTER = range(2)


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
def fill_median_goodness(entries: Ints, n_present: int, gaps: int, medians: Medians) -> None:
    """Set `medians.goodness` at each position."""
    for position in range(n_present + 1):
        medians.goodness[position] = 0.0
    _add_savings(entries, n_present, gaps, LEFT, medians)
    _add_savings(entries, n_present, gaps, RIGHT, medians)
    # With the gaps aside, the node's median is not quite that of the rest.
    base, mass = medians.goodness[0] if gaps == ASIDE else 0.0, 0.0
    for i in range(n_present if gaps == ASIDE else len(entries)):
        mass += medians.masses[medians.place_of_row[row_of(entries[i])]]
    for position in range(n_present + 1):
        medians.goodness[position] = max(medians.goodness[position] - base, 0.0) / mass


@helper
def _add_savings(entries: Ints, n_present: int, gaps: int, side: int, medians: Medians) -> None:
    """At each position, add the error that one side saves by its own median over the node's."""
    responses, masses, links, n = medians.responses, medians.masses, medians.links, len(entries)
    mass = below = 0.0
    pivot = 0  # The place of the node's median. The list is a ring, closed by the place `n`.
    for place in range(n):
        links[place, _BEFORE], links[place, _AFTER] = place - 1, place + 1
        mass += masses[place]
        below += masses[place] if responses[place] < 0 else 0.0
        pivot += responses[place] < 0
    links[0, _BEFORE], links[n, _BEFORE], links[n, _AFTER] = n, n - 1, 0
    median, between = pivot, 0.0  # The second is the signed sum of responses from pivot to median.

    # Gaps that are not this side's leave first. The position with no row left saves nothing.
    n_foreign = 0 if gaps == side else n - n_present
    for count in range(-n_foreign, min(n_present + 1, n - n_foreign)):
        if count >= 0:
            while median == n or (below > mass / 2 and links[median, _BEFORE] != n):
                median = links[median, _BEFORE]
                below -= masses[median]
                between -= masses[median] * responses[median]
            while below + masses[median] < mass / 2 and links[median, _AFTER] != n:
                below += masses[median]
                between += masses[median] * responses[median]
                median = links[median, _AFTER]
            saving = responses[median] * (mass - 2 * below) + 2 * between
            medians.goodness[n_present - count if side == LEFT else count] += saving
        if count < n_present:
            i = n + count if count < 0 else n_present - 1 - count if side == LEFT else count
            place = medians.place_of_row[row_of(entries[i])]
            before, after, leaving = links[place, _BEFORE], links[place, _AFTER], masses[place]
            links[before, _AFTER], links[after, _BEFORE] = after, before
            mass -= leaving
            below -= leaving * (place < median)
            between -= leaving * responses[place] * (int(place < median) - int(place < pivot))
            median = after if place == median else median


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
