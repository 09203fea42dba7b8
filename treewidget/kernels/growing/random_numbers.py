"""Random numbers that belong to a node, so that threads cannot change a tree."""

from ..compiling.decorators import helper
from ..records import Ints
from ..search.entries import row_of

MODULUS = 2147483647


@helper
def first_draw(seed: int, rows: Ints) -> int:
    return 1 + (seed * 7919 + row_of(rows[0]) * 31 + len(rows)) % (MODULUS - 1)


@helper
def next_draw(state: int) -> int:
    """Park and Miller's generator."""
    return (state * 48271) % MODULUS
