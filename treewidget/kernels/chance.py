"""How much of what a many-levelled column seems to explain is more than chance."""

import math

from .compile import helper
from .entries import CLASS_MASK, case_of, rank_of
from .records import AXIS, NEXT_AXIS, SUMS, Floats, Ints, Target

_DEVIATIONS = 2.5


@helper
def share_beyond_chance(entries: Ints, centre: float, target: Target, totals: Floats) -> float:
    """The share of the sum of squares between levels that shuffling the target would not reach.

    Shuffling deals out cases, so this counts cases, without weights or priors. A class is a vector
    of indicators. Missing values are one more level.
    """
    whole, run = totals[AXIS][SUMS:], totals[NEXT_AXIS][SUMS:]
    for k in range(len(whole)):
        whole[k] = run[k] = 0.0
    n = n_run = n_levels = reciprocals = between = second = fourth = 0.0
    for i in range(len(entries)):
        case = case_of(entries[i], target)
        value = 1.0 if target.n_classes else case["response"] - centre
        run[entries[i] & CLASS_MASK] += case["cases"] * value
        n_run += case["cases"]
        second += case["cases"] * value * value
        fourth += case["cases"] * value * value * value * value
        if i + 1 == len(entries) or rank_of(entries[i + 1]) != rank_of(entries[i]):
            for k in range(len(whole)):
                between += run[k] * run[k] / n_run
                whole[k] += run[k]
                run[k] = 0.0
            n += n_run
            n_levels += 1
            reciprocals += 1 / n_run
            n_run = 0.0
    squares = cubes = 0.0
    for k in range(len(whole)):
        mean = whole[k] / n
        squares += mean * mean
        cubes += mean * mean * mean
    between -= n * squares
    variance = second / n - squares
    if target.n_classes:
        paired = squares - 2 * cubes + squares * squares  # The trace of the squared covariance.
        fourth = variance * variance + 4 * (cubes - squares * squares)
    else:
        paired = variance * variance
        fourth /= n
    kurtosis = max(fourth - variance * variance - 2 * paired, 0.0)
    scatter = 2 * paired * (n_levels - 1) * (n - n_levels) / n
    scatter += kurtosis * max(reciprocals - n_levels * n_levels / n, 0.0)
    chance = variance * n * (n_levels - 1) / (n - 1) + _DEVIATIONS * math.sqrt(max(scatter, 0.0))
    return float(1 - chance / between) if between > chance * (1 + 1e-9) else 0.0
