"""Which encoded rows meet a condition."""

from collections.abc import Sequence

import numpy as np

from ..data.variables import Variable
from ..kernels.records import Bools, Floats
from .conditions import AnyOf, Condition, Levels, Linear, Part


def meets(condition: Condition, variables: Sequence[Variable], values: Floats) -> Bools:
    met = np.ones(values.shape[1], np.bool_)
    for part in condition:
        met &= _meets(part, variables, values)
    return met


def _meets(part: Part, variables: Sequence[Variable], values: Floats) -> Bools:
    if isinstance(part, AnyOf):
        met = np.zeros(values.shape[1], np.bool_)
        for option in part.options:
            met |= meets(option, variables, values)
        return met
    if isinstance(part, Linear):
        with np.errstate(all="ignore"):
            x = np.asarray(sum(coefficient * values[at] for coefficient, at in part.terms))
        return np.isnan(x) if part.missing else _between(x, part.low, part.high)
    x, special = values[part.variable], variables[part.variable].special
    if isinstance(part, Levels):
        met = np.isin(x, list(part.codes))
    else:
        met = _between(x, part.low, part.high)
        if special:
            met = np.where(np.isin(x, special), np.isin(x, list(part.codes)), met)
    return met | np.isnan(x) if part.missing else met


def _between(x: Floats, low: float, high: float | None) -> Bools:
    return x >= low if high is None else (x >= low) & (x < high)
