"""Sums over sets of rows that are held as bits, 64 to a word."""

import numpy as np

from ..compiling.decorators import kernel
from ..records import Floats, Ints

# The powers of two that fit in a word leave different remainders by 67.
_PLACE = np.zeros(67, np.int64)
_PLACE[[pow(2, place, 67) for place in range(64)]] = range(64)


@kernel
def weigh_sets(sets: Ints, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each set's weight in each class to `totals`, in time that goes with the set's size."""
    for i in range(len(sets)):
        for j in range(sets.shape[1]):
            word = sets[i, j]
            while word:
                rest = word & (word - np.uint64(1))
                row = 64 * j + _PLACE[(word ^ rest) % np.uint64(67)]
                totals[i, labels[row]] += weights[row]
                word = rest
