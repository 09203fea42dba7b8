"""What `monotone` and `min_positives` ask of a split.

Below a split on a monotone variable, each side's values must stay on its own side of the middle.
Then every pruning of the tree is monotone too.
"""

import math

from ..compiling.decorators import helper
from ..records import MASS, SUMS, Floats

# The places in `Work.rules`. A node's value is its mean, or its probability of the positive class.
ACTIVE, LOW, HIGH, DIRECTION, CENTRE, POSITIVE, LEAST_POSITIVE, PRIORS = range(8)
_ROUNDING = 1e-14


@helper
def value_of(part: Floats, sign: float, total: Floats, rules: Floats) -> float:
    """Of `part` for +1, or of the rest of `total` for -1. NaN if it has too few positives."""
    whole, n_classes = 0.5 - sign / 2, len(rules) - PRIORS
    at = SUMS + int(rules[POSITIVE])
    hits, mass = whole * total[at] + sign * part[at], whole * total[MASS] + sign * part[MASS]
    if not n_classes:
        return float(rules[CENTRE] + hits / mass)
    mass = 0.0
    for k in range(n_classes):
        mass += (whole * total[SUMS + k] + sign * part[SUMS + k]) * rules[PRIORS + k]
    return (
        float(hits * rules[PRIORS + at - SUMS] / mass)
        if hits >= rules[LEAST_POSITIVE]
        else math.nan
    )


@helper
def admits(branch: Floats, rules: Floats) -> bool:
    return not rules[ACTIVE] or rules[LOW] <= value_of(branch, 1.0, branch, rules) <= rules[HIGH]


@helper
def allows(left: Floats, total: Floats, rules: Floats) -> bool:
    if not rules[ACTIVE]:
        return True
    first, second = value_of(left, 1.0, total, rules), value_of(left, -1.0, total, rules)
    slack = _ROUNDING * (abs(first) + abs(second))  # A value may lie exactly on its bound.
    low, high = rules[LOW] - slack, rules[HIGH] + slack
    within = low <= first <= high and low <= second <= high
    return bool(within and (second - first) * rules[DIRECTION] >= 0)
