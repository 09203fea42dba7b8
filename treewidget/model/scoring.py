"""Applying a tree to rows."""

from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.frames import as_frame
from ..errors import DataError, some
from ..kernels.records import Floats, Ints
from ..parallel import Job
from .model import Model
from .routing import chunks, route, spread
from .structure import Structure


def estimate(
    model: Model, structure: Structure, values: Floats, rows: Ints, job: Job | None = None
) -> Floats:
    """Each row's class probabilities or amount, blended where a split is fractional."""
    if not structure.blends:
        return model.estimates.take(route(structure, values, rows, job), axis=0)
    at, leaves, shares = spread(structure, values, rows, job)
    columns = [np.bincount(at, each[leaves] * shares, len(rows)) for each in model.estimates.T]
    return np.column_stack(columns).astype(np.float64, copy=False)


def leaves_of(model: Model, data: Any) -> Ints:
    return _in_chunks(model, data, route)


def estimates_of(model: Model, data: Any) -> Floats:
    return _in_chunks(model, data, lambda *routed: estimate(model, *routed))


def predictions_of(model: Model, data: Any) -> NDArray[Any]:
    if model.structure.blends:
        return model.predict_from(estimates_of(model, data))
    return model.predictions[leaves_of(model, data)]


def require_columns(model: Model, known: Collection[Hashable]) -> None:
    names = [model.variables[position].name for position in model.structure.used_variables()]
    if lacking := [name for name in names if name not in known]:
        raise DataError(f"The data lacks columns that the tree uses: {some(lacking)}.")


def _in_chunks(
    model: Model, data: Any, score: Callable[[Structure, Floats, Ints], NDArray[Any]]
) -> NDArray[Any]:
    """Chunks of just the columns that the tree uses stay in the cache, and need little memory."""
    used = model.structure.used_variables()
    variables = [model.variables[position] for position in used]
    frame = as_frame(data, only=[variable.name for variable in variables])
    require_columns(model, frame.columns)
    columns = [variable.encode(frame[variable.name]) for variable in variables]
    structure = model.structure.with_variables(used, np.arange(len(used)))

    def score_chunk(chunk: slice) -> NDArray[Any]:
        values = np.empty((len(columns), chunk.stop - chunk.start))
        for line, column in zip(values, columns, strict=True):
            line[:] = column[chunk]
        return score(structure, values, np.arange(values.shape[1]))

    parts = list(chunks(len(frame))) or [slice(0, 0)]
    return np.concatenate(Job().sized(len(frame)).map(score_chunk, parts))
