"""New rows near those of a table."""

import numpy as np
import pandas as pd

from ..kernels.records import Ints
from .variables import kind_of

_FEW_VALUES = 12  # A number with no more is a code or a count, and takes only those.


def rows_near(
    frame: pd.DataFrame, parents: Ints, noise: float, random: np.random.Generator
) -> pd.DataFrame:
    """A neighbour of each parent, with the frame's own types.

    A number moves along its column's distribution, by `noise` of a deviation, so it stays in
    range however skewed that is. Any other value is swapped for another row's, half that often.
    """
    n, columns = len(parents), {}
    for name, column in frame.items():
        ordered = kind_of(column) != "category" and column.nunique() > _FEW_VALUES
        swapped = random.random(n) < noise / 2
        donors = np.where(swapped, random.integers(len(frame), size=n), parents)
        if not ordered:
            columns[name] = column.take(donors).reset_index(drop=True)
            continue
        order = column.reset_index(drop=True).dropna().sort_values(kind="stable").index.to_numpy()
        rank, last = np.full(len(frame), -1), len(order) - 1
        rank[order] = np.arange(len(order))
        moved = rank[parents] + random.normal(size=n) * noise * last / np.sqrt(12)
        moved = last - abs(last - abs(moved) % (2 * last))  # Reflected at both ends.
        donors = np.where(rank[parents] < 0, parents, order[moved.round().astype(np.int64)])
        columns[name] = column.take(donors).reset_index(drop=True)
    return pd.DataFrame(columns)
