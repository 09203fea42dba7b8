"""Whether a given tree was fitted on rows that are now to test it.

A tree keeps no rows, but it keeps its leaves' counts. On its own rows those come out the same, or
far more nearly so than on another sample of the same population.
"""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.records import CASES, WEIGHT, Floats
from ..model.model import Model

_LEVEL = 0.005  # The significance level of each comparison.
_CLEARLY_LESS = 0.75  # Of the distance that chance gives. Small counts make the test itself rough.


def was_fitted_on_test_rows(tree: Any, counted: Model, is_drawn: bool) -> bool:
    """`counted` is the tree on this data, whose test rows were drawn at random or else given."""
    if counted.n_leaves == 1 or not counted.has_test:
        return False
    for own, own_test, train, test in _count_tables(tree, counted):
        if _are_equal(own, train):
            return False
        if _are_equal(own + own_test, train + test) or _are_too_near(own, test):
            return True
        # Test rows that were given may well be the very rows that the tree has not seen.
        is_test_implicated = is_drawn or _distance(own, train + test) < _distance(own, train)
        if is_test_implicated and _are_too_near(own, train + test):
            return True
    return False


class _Counts(NamedTuple):
    """By leaf."""

    cases: Floats
    weights: Floats
    class_weights: Floats


def _count_tables(tree: Any, counted: Model) -> list[tuple[Floats, ...]]:
    """The leaves' train and test counts at fitting and on this data, by class too if unweighted."""
    leaves = counted.structure.leaves

    def counts_of(model: Model) -> list[_Counts]:
        return [
            _Counts(totals[:, CASES], totals[:, WEIGHT], model.objective.class_weights(totals))
            for totals in (model.train[leaves], model.test[leaves])
        ]

    if isinstance(tree, Model):
        own, own_classes = counts_of(tree), tree.outcome.classes
    else:
        fitted, ids = tree.tree_, counted.structure.ids[leaves]
        weights, own_classes = fitted.weighted_n_node_samples[ids], getattr(tree, "classes_", ())
        train = _Counts(
            fitted.n_node_samples[ids], weights, fitted.value[ids, 0] * weights[:, None]
        )
        own = [train, _Counts(*map(np.zeros_like, train))]
    tables, classes = [*own, *counts_of(counted)], counted.outcome.classes
    found = [tuple(table.cases[:, None] for table in tables)]
    is_unweighted = all(np.allclose(table.cases, table.weights) for table in tables)
    if classes and tuple(own_classes) == classes and is_unweighted:
        found.insert(0, tuple(table.class_weights for table in tables))
    return found


def _are_equal(first: Floats, second: Floats) -> bool:
    return bool(np.allclose(first, second, 1e-9, 1e-6))


def _distance(first: Floats, second: Floats) -> float:
    """Pearson's statistic for two samples."""
    ratio, both = np.sqrt(second.sum() / first.sum()), first + second
    return float(((ratio * first - second / ratio)[both > 0] ** 2 / both[both > 0]).sum())


def _are_too_near(first: Floats, second: Floats) -> bool:
    from scipy.special import chdtr  # Slow to import, and the first tree does without.

    # Samples that were stratified by class agree in each class's total.
    degrees, distance = np.count_nonzero(first + second) - first.shape[1], _distance(first, second)
    return bool(distance < _CLEARLY_LESS * degrees and chdtr(degrees, distance) < _LEVEL)
