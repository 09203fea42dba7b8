"""Notices about predictors that are kept, but that a tree should perhaps not use."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..kernels.records import Floats, Ints
from .outcome import Outcome
from .variables import Variable

_ROWS_LOOKED_AT = 1000
_MIN_ROWS = 20
_NEXT_TO_NOTHING = 0.02


def doubts(
    variables: Sequence[Variable], values: Floats, responses: Floats, rows: Ints, outcome: Outcome
) -> Iterator[str]:
    if len(rows) < _MIN_ROWS:
        return
    rows = np.random.default_rng(0).permutation(rows[:: len(rows) // _ROWS_LOOKED_AT + 1])
    # In order of a column that gives the target away, neighbours have the same target.
    orders = np.vstack([np.arange(len(rows)), np.argsort(values[:, rows], axis=1)])
    roughness, least = outcome.roughness(responses[rows], orders)
    by_chance, by_column = roughness[0], roughness[1:]
    smooth = by_column - least < _NEXT_TO_NOTHING * (by_chance - 3 * least)
    for variable, leaks in zip(variables, smooth, strict=True):
        if leaks:
            yield f"{variable.name!r} all but gives the target away, so it may be a leak."
