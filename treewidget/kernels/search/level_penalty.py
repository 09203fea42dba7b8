"""How much of what a many-levelled column seems to explain is more than chance."""

import math

from ..compiling.decorators import helper
from ..records import CASES, OF_NOTHING, SPARE, SUMS, Ints, Target, Work
from .criteria import combine
from .entries import case_of

_DEVIATIONS = 2.5


@helper
def share_beyond_chance(
    entries: Ints, n_levels: int, centre: float, target: Target, work: Work
) -> float:
    """The share of the sum of squares between levels that shuffling the target would not reach.

    Shuffling deals out cases, so the levels must have been tabulated without weights or priors.
    A class is a vector of indicators. Missing values are one more level.
    """
    whole, reciprocals, between = work.totals[SPARE], 0.0, 0.0
    combine(work.totals[OF_NOTHING], 0.0, work.totals[OF_NOTHING], whole)
    for level in range(n_levels):
        run = work.levels[level]
        combine(whole, 1.0, run, whole)
        per_case = 1 / run[CASES]
        reciprocals += per_case
        for k in range(SUMS, len(run)):
            between += run[k] * run[k] * per_case
    n, squares, cubes = whole[CASES], 0.0, 0.0
    for k in range(SUMS, len(whole)):
        mean = whole[k] / n
        squares += mean * mean
        cubes += mean * mean * mean
    between -= n * squares
    variance = 1 - squares
    paired = squares - 2 * cubes + squares * squares  # The trace of the squared covariance.
    fourth = variance * variance + 4 * (cubes - squares * squares)
    if not target.n_classes:
        variance = fourth = 0.0
        for i in range(len(entries)):
            case = case_of(entries[i], target)
            distance = case["response"] - centre - whole[SUMS] / n
            variance += case["cases"] * distance * distance / n
            fourth += case["cases"] * distance * distance * distance * distance / n
        paired = variance * variance
    kurtosis = max(fourth - variance * variance - 2 * paired, 0.0)
    scatter = 2 * paired * (n_levels - 1) * (n - n_levels) / n
    scatter += kurtosis * max(reciprocals - n_levels * n_levels / n, 0.0)
    chance = variance * n * (n_levels - 1) / (n - 1) + _DEVIATIONS * math.sqrt(max(scatter, 0.0))
    return float(1 - chance / between) if between > chance * (1 + 1e-9) else 0.0
