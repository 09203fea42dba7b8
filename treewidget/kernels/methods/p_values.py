"""Logarithms of p-values, which stay finite where the p-values would round to zero."""

import math

from ..compiling.decorators import helper, kernel
from ..records import Floats

_CONVERGED = 1e-14
_TINY = 1e-300


@kernel
def log_chi_square_tail(statistic: float, degrees: float) -> float:
    """The incomplete gamma function: by its series near the middle, else its continued fraction."""
    a, x = degrees / 2, statistic / 2
    if not (a > 0 and x > 0):
        return 0.0
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        while term > total * _CONVERGED:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-min(math.exp(front) * total, 1 - 1e-16))
    b = x + 1 - a
    above, below = 1 / _TINY, 1 / b
    fraction = below
    for i in range(1, 100_000):
        b += 2
        above, below, change = _next_convergent(-i * (i - a), b, above, below)
        fraction *= change
        if abs(change - 1) < _CONVERGED:
            break
    return front + math.log(fraction)


@kernel
def log_f_tail(between: float, within: float, degrees: float, within_degrees: float) -> float:
    """From the two sums of squares. A perfect fit counts as one that is exact to rounding."""
    if not (degrees > 0 and within_degrees > 0 and between > 0):
        return 0.0
    within = max(within, between * 1e-15)
    a, b = within_degrees / 2, degrees / 2
    x, rest = within / (within + between), between / (within + between)
    front = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    front += b * math.log(rest) - a * math.log1p(between / within)
    if x < (a + 1) / (a + b + 2):
        return front + math.log(_beta_fraction(a, b, x) / a)
    return math.log1p(-min(math.exp(front) * _beta_fraction(b, a, rest) / b, 1 - 1e-16))


@helper
def _beta_fraction(a: float, b: float, x: float) -> float:
    above, below, fraction = 1 / _TINY, 1.0, 1.0
    for i in range(100_000):
        m = (i + 1) // 2
        if i % 2:
            numerator = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        else:
            numerator = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        above, below, change = _next_convergent(numerator, 1.0, above, below)
        fraction *= change
        if abs(change - 1) < _CONVERGED and i > 0:
            break
    return fraction


@helper
def _next_convergent(a: float, b: float, above: float, below: float) -> tuple[float, float, float]:
    """One step of Lentz's method for a continued fraction."""
    above, below = b + a / above, b + a * below
    above = above if abs(above) > _TINY else _TINY
    below = 1 / (below if abs(below) > _TINY else _TINY)
    return above, below, above * below


@helper
def as_goodness(log_p: float) -> float:
    return max(-log_p / math.log(10), 0.0) + 0.0


@kernel
def fill_significance(gains: Floats, impurity: float, cases: float, n_classes: int) -> None:
    """Turn two-way gains by chi-square, or by squared error without classes, into goodness."""
    for i in range(len(gains)):
        if n_classes:
            gains[i] = as_goodness(log_chi_square_tail(cases * gains[i], n_classes - 1.0))
        else:
            gains[i] = as_goodness(log_f_tail(gains[i], impurity - gains[i], 1.0, cases - 2))
