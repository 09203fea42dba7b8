import numpy as np

from treewidget.data.encoding import as_printed
from treewidget.data.variables import widen


def test_a_float32_becomes_the_decimal_that_numpy_prints():
    random = np.random.default_rng(0)
    any_bits = random.integers(2**32, size=200_000, dtype=np.uint32).view(np.float32)
    usual = random.normal(size=100_000) * 10.0 ** random.integers(-3, 9, 100_000)
    edges = [0, np.inf, -np.inf, *(10.0 ** np.arange(-30, 30)), *(2.0 ** np.arange(-60, 80))]
    singles = np.concatenate(
        [any_bits[~np.isnan(any_bits)], usual, usual.round(2), edges, [np.nan]]
    )
    singles = singles.astype(np.float32)
    np.testing.assert_array_equal(widen(singles), as_printed(singles))
