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
    """The value of `part` if `sign` is +1, or that of the rest of `total` if it is -1.

    It is NaN if those rows have too few positives, and NaN fails every comparison with a bound.
    """
    takes_total = 0.5 - sign / 2  # 1 for the rest, and 0 for the part itself.
    positive, n_classes = int(rules[POSITIVE]), len(rules) - PRIORS
    hits = takes_total * total[SUMS + positive] + sign * part[SUMS + positive]
    if not n_classes:
        return float(rules[CENTRE] + hits / (takes_total * total[MASS] + sign * part[MASS]))
    if hits < rules[LEAST_POSITIVE]:
        return math.nan
    mass = 0.0
    for k in range(n_classes):
        mass += (takes_total * total[SUMS + k] + sign * part[SUMS + k]) * rules[PRIORS + k]
    return float(hits * rules[PRIORS + positive] / mass)


@helper
def admits(branch: Floats, rules: Floats) -> bool:
    """Whether one branch keeps within the bounds."""
    return not rules[ACTIVE] or rules[LOW] <= value_of(branch, 1.0, branch, rules) <= rules[HIGH]


@helper
def allows(left: Floats, total: Floats, rules: Floats) -> bool:
    """Whether both sides of a binary split keep within the bounds, and go the right direction."""
    if not rules[ACTIVE]:
        return True
    first, second = value_of(left, 1.0, total, rules), value_of(left, -1.0, total, rules)
    slack = _ROUNDING * (abs(first) + abs(second))  # A value may lie exactly on its bound.
    low, high = rules[LOW] - slack, rules[HIGH] + slack
    within = low <= first <= high and low <= second <= high
    return bool(within and (second - first) * rules[DIRECTION] >= 0)
