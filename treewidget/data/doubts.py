"""Notices about predictors that are kept, but that a tree should perhaps not use."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..kernels.records import Floats, Ints
from .variables import Variable

_ROWS_LOOKED_AT = 1000
_MIN_ROWS = 20
_NEXT_TO_NOTHING = 0.02


def doubts(
    variables: Sequence[Variable], values: Floats, responses: Floats, rows: Ints, has_classes: bool
) -> Iterator[str]:
    if len(rows) < _MIN_ROWS:
        return
    rows = np.random.default_rng(0).permutation(rows[:: len(rows) // _ROWS_LOOKED_AT + 1])
    seen = responses[rows]
    if not has_classes:  # Ranks, so that one far value cannot hide or fake a leak.
        seen = np.searchsorted(np.sort(seen), seen).astype(np.float64)

    def roughness(ordered: Floats) -> Floats:
        steps = np.diff(ordered, axis=-1)
        return np.asarray(
            np.count_nonzero(steps, axis=-1) if has_classes else (steps**2).sum(axis=-1)
        )

    # In order of a column that gives the target away, neighbours have the same target.
    by_chance, needed = roughness(seen), len(np.unique(seen)) - 1 if has_classes else 0
    smooth = roughness(seen[np.argsort(values[:, rows], axis=1)]) - needed < _NEXT_TO_NOTHING * (
        by_chance - 3 * needed
    )
    for variable, leaks in zip(variables, smooth, strict=True):
        if leaks:
            yield f"{variable.name!r} all but gives the target away, so it may be a leak."
