"""Applying a model to a table."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.frames import as_frame
from ..data.variables import Variable
from ..errors import DataError, some
from ..kernels.records import Floats, Ints
from ..parallel import Job
from .model import Model
from .routing import chunks, route


def leaves_of(model: Model, data: Any) -> Ints:
    return in_chunks(model.compact.variables, data, partial(route, model.compact.structure), Job())


def estimates_of(model: Model, data: Any) -> Floats:
    return in_chunks(model.compact.variables, data, model.compact.estimate, Job())


def predictions_of(model: Model, data: Any) -> NDArray[Any]:
    if model.structure.blends:
        return model.predict_from(estimates_of(model, data))
    return model.predictions[leaves_of(model, data)]


def require_columns(variables: Sequence[Variable], known: Collection[Hashable]) -> None:
    if lacking := [variable.name for variable in variables if variable.name not in known]:
        raise DataError(f"The data lacks columns that the tree uses: {some(lacking)}.")


def encode(variables: Sequence[Variable], data: Any) -> tuple[list[Floats], int]:
    """The variables' columns and their length. An array's columns are named by their numbers."""
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data, copy=False)
    frame = as_frame(data, only=[variable.name for variable in variables])
    require_columns(variables, frame.columns)
    return [variable.encode(frame[variable.name]) for variable in variables], len(frame)


def in_chunks(
    variables: Sequence[Variable],
    data: Any,
    score: Callable[[Floats, Ints], NDArray[Any]],
    job: Job,
    effort: int = 1,
) -> NDArray[Any]:
    """Chunks stay in the cache, and need little memory. `effort` is that of a row, in trees."""
    columns, n_rows = encode(variables, data)

    def score_chunk(chunk: slice) -> NDArray[Any]:
        values = np.empty((len(columns), chunk.stop - chunk.start))
        for line, column in zip(values, columns, strict=True):
            line[:] = column[chunk]
        return score(values, np.arange(values.shape[1]))

    job = job.sized(n_rows * effort)
    return np.concatenate(job.map(score_chunk, chunks(n_rows, job.n_threads)))
