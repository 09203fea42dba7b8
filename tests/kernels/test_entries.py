import numpy as np
import pytest

from treewidget.kernels.search.entries import CLASS_MASK, MISSING_RANK, RANK_SHIFT
from treewidget.search.lists import rows_of, sort_into

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "normal": RANDOM.normal(size=5000),
    "tied": RANDOM.integers(-3, 4, 5000).astype(float),
    "odd": RANDOM.choice([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 5e-324, -5e-324, 1.0], 5000),
    "some alike in their high bits": 1 + RANDOM.integers(0, 2**24, 5000) * 2.0**-52,
    "all alike in their high bits": -1 - RANDOM.integers(0, 900, 5000) * 2.0**-52,
    "counted": RANDOM.choice([-7.0, -0.0, 0.0, 3.0, 4000.0, np.nan], 5000),
    "huge": RANDOM.choice([1e300, np.nan], 5000),
    "infinite": np.full(5000, np.inf),
    "empty": np.full(5000, np.nan),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_entries_hold_the_stable_order_and_dense_ranks(name):
    values, rows, labels = COLUMNS[name], np.arange(0, 5000, 2), np.arange(5000) % 1000
    listed = sort_into(np.empty_like(rows), values, rows, labels)
    order = rows[np.argsort(values[rows], kind="stable")]
    ranks = np.searchsorted(np.unique(values[rows]), values[order])
    assert rows_of(listed).tolist() == order.tolist()
    assert (listed >> RANK_SHIFT).tolist() == np.where(
        np.isnan(values[order]), MISSING_RANK, ranks
    ).tolist()
    assert (listed & CLASS_MASK).tolist() == labels[order].tolist()
